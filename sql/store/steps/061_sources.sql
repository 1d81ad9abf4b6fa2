-- No index has the times, so adding to them is a heap-only update.
CREATE TABLE profilex.sources (
	service text COLLATE "C" NOT NULL,
	source_key bytea NOT NULL,
	instance text COLLATE "C" NOT NULL,
	labels jsonb NOT NULL,
	hours tstzmultirange NOT NULL,
	starts tstzrange NOT NULL,
	PRIMARY KEY (service, source_key)
) WITH (fillfactor = 70);
CREATE POLICY "profilex own policies" ON profilex.sources AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.sources IS
	'the catalogue: each instance with each of its sets of labels, and when its recordings start';

-- In case an earlier table was dropped.
UPDATE profilex.profiles SET is_catalogued = false WHERE is_catalogued;
