CREATE TABLE profilex.source_labels (
	service text COLLATE "C" NOT NULL,
	source_key bytea NOT NULL,
	key text COLLATE "C" NOT NULL,
	value text COLLATE "C" NOT NULL,
	hours tstzmultirange NOT NULL,
	PRIMARY KEY (service, source_key, key, value)
) WITH (fillfactor = 90);
CREATE POLICY "profilex own policies" ON profilex.source_labels AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.source_labels IS
	'the catalogue: the events, threads and labels of samples that each source has, and when';
COMMENT ON COLUMN profilex.source_labels.key IS 'empty for an event';
COMMENT ON COLUMN profilex.source_labels.value IS 'empty in place of ids';

-- In case an earlier table was dropped.
UPDATE profilex.profiles SET is_catalogued = false WHERE is_catalogued;
