ALTER TABLE profilex.expired_ranges ADD dropped tstzrange NOT NULL DEFAULT 'empty';
COMMENT ON COLUMN profilex.expired_ranges.dropped IS
	'the part of "recordings" that may be left only in rollups with dropped keys';
