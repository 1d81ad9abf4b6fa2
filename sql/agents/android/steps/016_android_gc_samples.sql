CREATE TABLE profilex.android_gc_samples (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	start_ns bigint NOT NULL,
	end_ns bigint NOT NULL,
	received_at timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (service, session_id, start_ns)
);
COMMENT ON TABLE profilex.android_gc_samples IS 'the garbage collections of an app';
