CREATE TABLE profilex.symbols (
	service text COLLATE "C" NOT NULL,
	build_id text COLLATE "C" NOT NULL,
	file_name text,
	stored_at timestamptz NOT NULL DEFAULT now(),
	ranges bigint NOT NULL GENERATED ALWAYS AS (_profilex.count_symbol_ranges(symbols)) STORED,
	symbols bytea NOT NULL,
	PRIMARY KEY (service, build_id)
);

-- They are compressed already, and a query fetches slices.
ALTER TABLE profilex.symbols ALTER symbols SET STORAGE EXTERNAL;

-- Those for all services may be another team's code: a reader gets the builds whose ids it knows.
CREATE POLICY "profilex default" ON profilex.symbols FOR SELECT USING (service = '' AND build_id = ANY (
	(SELECT lower(nullif(current_setting('_profilex.sought_builds', true), '') COLLATE "C")::text[])::text[]));
COMMENT ON TABLE profilex.symbols IS 'the names, lines and inlined calls of native code, by build';
COMMENT ON COLUMN profilex.symbols.service IS 'whose frames they name; empty for all services';
COMMENT ON COLUMN profilex.symbols.ranges IS
	'how many runs of addresses they tell apart; of two copies of a build, the better has more';
