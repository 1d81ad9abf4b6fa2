CREATE TABLE profilex.android_allocation_events (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	time_ns bigint NOT NULL,
	ordinal int NOT NULL,
	kind text COLLATE "C" NOT NULL,
	tag int,
	class_id int,
	size_bytes bigint,
	length int,
	thread_id int,
	stack_id int,
	heap_id int,
	message jsonb,
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_allocation_events IS 'objects being allocated and freed';
COMMENT ON COLUMN profilex.android_allocation_events.kind IS 'alloc, free or other';
COMMENT ON COLUMN profilex.android_allocation_events.tag IS
	'the object; it starts over in each tracking period, as thread_id and stack_id do';
COMMENT ON COLUMN profilex.android_allocation_events.message IS
	'the whole event, if it has a field that agents leave empty and that has no column';
