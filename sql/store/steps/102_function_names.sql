CREATE TABLE profilex.function_names (
	service text COLLATE "C" PRIMARY KEY,
	names profilex.profile NOT NULL,
	hashes int[] NOT NULL
);
CREATE POLICY "profilex own policies" ON profilex.function_names AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.function_names IS
	'the index of find_function: a stack of one frame for each function in a service''s rollups';
COMMENT ON COLUMN profilex.function_names.hashes IS
	'of the names, so that a search for a whole one need not unpack them';
