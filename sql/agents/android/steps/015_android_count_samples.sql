CREATE TABLE profilex.android_count_samples (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	time_ns bigint NOT NULL,
	received_at timestamptz NOT NULL DEFAULT now(),
	allocated int,
	freed int,
	PRIMARY KEY (service, session_id, time_ns)
);
COMMENT ON TABLE profilex.android_count_samples IS
	'running totals of the objects that an app allocated and freed, sampled or not';
