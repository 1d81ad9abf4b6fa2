CREATE TABLE profilex.chunks (
	service text COLLATE "C" NOT NULL,
	chunk_key bytea NOT NULL,
	turn int NOT NULL,
	is_continued boolean NOT NULL,
	events bigint NOT NULL,
	duration_us bigint NOT NULL,
	upload_key bytea NOT NULL,
	started_at timestamptz NOT NULL,
	PRIMARY KEY (chunk_key, service, turn)
);
CREATE INDEX chunks_service_time ON profilex.chunks (service, started_at);
COMMENT ON TABLE profilex.chunks IS 'which upload has counted each JFR chunk, and how far';
COMMENT ON COLUMN profilex.chunks.chunk_key IS 'a hash of its instance and tenant, its start and its clock';
COMMENT ON COLUMN profilex.chunks.is_continued IS 'an earlier turn has counted its first events';
COMMENT ON COLUMN profilex.chunks.started_at IS 'that of the upload''s recording';
