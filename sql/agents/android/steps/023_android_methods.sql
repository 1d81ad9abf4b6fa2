CREATE TABLE profilex.android_methods (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	method_id bigint NOT NULL,
	ordinal int NOT NULL,
	line int NOT NULL,
	class_descriptor text COLLATE "C" NOT NULL,
	method_name text COLLATE "C" NOT NULL,
	file_name text COLLATE "C" NOT NULL,
	module_name text COLLATE "C" NOT NULL,
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
CREATE INDEX android_methods_id ON profilex.android_methods
	(service, session_id, method_id, batch_ns, ordinal);
COMMENT ON TABLE profilex.android_methods IS 'the methods that stacks refer to';
