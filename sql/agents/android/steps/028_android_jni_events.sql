CREATE TABLE profilex.android_jni_events (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	time_ns bigint NOT NULL,
	ref_value bigint NOT NULL,
	ordinal int NOT NULL,
	event_type int NOT NULL,
	tag int NOT NULL,
	thread_id int NOT NULL,
	thread_name text COLLATE "C" NOT NULL,
	backtrace bigint[],
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_jni_events IS 'JNI references being created and deleted';
COMMENT ON COLUMN profilex.android_jni_events.event_type IS
	'1 creates a global reference and 2 deletes one; 3 and 4 are for weak ones';
COMMENT ON COLUMN profilex.android_jni_events.backtrace IS 'addresses, innermost first';
