CREATE TABLE profilex.android_classes (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	ordinal int NOT NULL,
	class_id int NOT NULL,
	class_loader_id int NOT NULL,
	class_name text COLLATE "C" NOT NULL,
	descriptor text COLLATE "C" NOT NULL,
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_classes IS 'the classes that allocation events refer to';
COMMENT ON COLUMN profilex.android_classes.descriptor IS 'the name as it was sent';
