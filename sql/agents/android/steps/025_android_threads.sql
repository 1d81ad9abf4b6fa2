CREATE TABLE profilex.android_threads (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	ordinal int NOT NULL,
	thread_id int NOT NULL,
	thread_name text COLLATE "C" NOT NULL,
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_threads IS 'the names of threads that events refer to';
