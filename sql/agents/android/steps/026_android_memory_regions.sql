CREATE TABLE profilex.android_memory_regions (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	batch_ns bigint NOT NULL,
	start_address bigint NOT NULL,
	end_address bigint NOT NULL,
	file_offset bigint NOT NULL,
	ordinal int NOT NULL,
	name text COLLATE "C" NOT NULL,
	PRIMARY KEY (service, session_id, batch_ns, ordinal)
);
COMMENT ON TABLE profilex.android_memory_regions IS
	'where native libraries were mapped; the rows of one batch are one memory map';
