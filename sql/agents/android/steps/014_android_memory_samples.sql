CREATE TABLE profilex.android_memory_samples (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	time_ns bigint NOT NULL,
	received_at timestamptz NOT NULL DEFAULT now(),
	java_kib int,
	native_kib int,
	stack_kib int,
	graphics_kib int,
	code_kib int,
	others_kib int,
	total_kib int,
	PRIMARY KEY (service, session_id, time_ns)
);
COMMENT ON TABLE profilex.android_memory_samples IS 'how much memory an app was using';
