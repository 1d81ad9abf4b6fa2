ALTER TABLE profilex.profiles ADD stays_whole boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN profilex.profiles.stays_whole IS 'packing has tried it, to no gain';
