CREATE TABLE profilex.android_stacks (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	ordinal int NOT NULL,
	stack_id int NOT NULL,
	method_ids bigint[],
	lines int[],
	class_descriptors text[],
	method_names text[],
	file_names text[],
	module_names text[],
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_stacks IS
	'the stacks that allocation events refer to, leaf first';
COMMENT ON COLUMN profilex.android_stacks.method_names IS
	'NULL, as are the other names, unless the stack was sent in full';
