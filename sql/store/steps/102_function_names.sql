CREATE TABLE profilex.function_names (
	service text COLLATE "C" PRIMARY KEY,
	names profilex.profile NOT NULL
);
CREATE POLICY "profilex own policies" ON profilex.function_names AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.function_names IS
	'the index of find_function: a stack of one frame for each function in a service''s rollups';
