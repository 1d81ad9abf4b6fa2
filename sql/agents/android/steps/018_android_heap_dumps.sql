CREATE TABLE profilex.android_heap_dumps (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	start_ns bigint NOT NULL,
	end_ns bigint,
	success boolean NOT NULL,
	received_at timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (service, session_id, start_ns)
);
COMMENT ON TABLE profilex.android_heap_dumps IS
	'when heap dumps were taken; their contents are in android_files';
COMMENT ON COLUMN profilex.android_heap_dumps.end_ns IS 'NULL until it has finished';
