-- No index has granted_at, so a grant is a heap-only update.
CREATE TABLE profilex.cloud_turns (
	service text COLLATE "C" NOT NULL,
	turn_key bytea NOT NULL,
	project text COLLATE "C" NOT NULL,
	labels jsonb NOT NULL,
	profile_type text NOT NULL,
	granted_at timestamptz NOT NULL,
	PRIMARY KEY (service, turn_key)
) WITH (fillfactor = 70);
COMMENT ON TABLE profilex.cloud_turns IS
	'when each Cloud Profiler deployment was last asked for each type of profile';
COMMENT ON COLUMN profilex.cloud_turns.turn_key IS
	'a hash of the deployment and the type, which could be too long for an index';
