CREATE TABLE profilex.function_names (
	service text COLLATE "C" PRIMARY KEY,
	names profilex.profile NOT NULL,
	name_filter bytea NOT NULL
);
ALTER TABLE profilex.function_names ALTER name_filter SET STORAGE MAIN;

-- Its rows are few, large and rewritten hourly, so the default of 50 dead ones would be most of it.
ALTER TABLE profilex.function_names
	SET (autovacuum_vacuum_threshold = 0, toast.autovacuum_vacuum_threshold = 0);

CREATE POLICY "profilex own policies" ON profilex.function_names AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.function_names IS
	'the index of find_function: a stack of one frame for each function in a service''s rollups';
COMMENT ON COLUMN profilex.function_names.name_filter IS
	'of the names, so that a search for a whole one need not unpack them';
