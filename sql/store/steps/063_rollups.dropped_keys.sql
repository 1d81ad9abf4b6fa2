ALTER TABLE profilex.rollups ADD dropped_keys text[] NOT NULL DEFAULT '{}', ADD sample_keys text[];

-- A user's policy might test one of them.
CREATE POLICY "profilex dropped keys" ON profilex.rollups AS RESTRICTIVE
	USING (dropped_keys = '{}' OR (SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.rollups IS
	'the merge of the recordings with these labels and dropped keys that start in a UTC hour or day';
COMMENT ON COLUMN profilex.rollups.dropped_keys IS 'labels that its recordings have, with any value';
COMMENT ON COLUMN profilex.rollups.sample_keys IS
	'the keys that the samples of an hour had; NULL if that is unknown';
