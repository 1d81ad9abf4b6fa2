CREATE TABLE profilex.android_files (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	kind text NOT NULL CHECK (kind IN ('heap_dump', 'allocations')),
	start_ns bigint NOT NULL,
	stream_id bigint NOT NULL,
	received_at timestamptz NOT NULL DEFAULT clock_timestamp(),
	error text,
	profile profilex.profile,
	original bytea,
	PRIMARY KEY (service, session_id, kind, start_ns)
);
-- As in profiles, so that a cancel does not wait for TOAST's compression.
ALTER TABLE profilex.android_files ALTER original SET STORAGE EXTERNAL;
COMMENT ON TABLE profilex.android_files IS
	'heap dumps and legacy allocation recordings, imported or fetched from a device';
COMMENT ON COLUMN profilex.android_files.error IS 'why there is no profile';
