CREATE TABLE profilex.rollups (
	service text COLLATE "C" NOT NULL,
	labels jsonb NOT NULL,
	during tstzrange NOT NULL,
	profile profilex.profile NOT NULL,
	started_at timestamptz NOT NULL,
	is_day boolean NOT NULL,
	labels_key bytea NOT NULL,
	is_rolled_up boolean NOT NULL DEFAULT false,
	retry_at timestamptz,
	has_expired boolean NOT NULL DEFAULT false,
	upload_keys bytea[],
	profile_ids bigint[],
	PRIMARY KEY (service, started_at, is_day, labels_key)
) WITH (parallel_workers = 4);
CREATE INDEX rollups_time ON profilex.rollups (started_at, is_day);
CREATE INDEX rollups_pending ON profilex.rollups (service, started_at)
	WHERE NOT is_day AND NOT is_rolled_up;
CREATE TRIGGER profilex_reopen AFTER DELETE ON profilex.rollups
	FOR EACH ROW EXECUTE FUNCTION profilex.reopen_rollup();
CREATE TRIGGER profilex_reopen_all AFTER TRUNCATE ON profilex.rollups
	EXECUTE FUNCTION profilex.reopen_rollup();
CREATE POLICY "profilex own policies" ON profilex.rollups AS RESTRICTIVE
	USING ((SELECT NOT profilex.would_evade_policy('rollups', 'restrictive')));
COMMENT ON TABLE profilex.rollups IS
	'the merge of the recordings with exactly these labels that start in a UTC hour or day';
COMMENT ON COLUMN profilex.rollups.started_at IS 'the start of during, for the indexes';
COMMENT ON COLUMN profilex.rollups.is_rolled_up IS 'this hour is in the rollup of its day';
COMMENT ON COLUMN profilex.rollups.has_expired IS 'recordings of this hour have been deleted';
COMMENT ON COLUMN profilex.rollups.upload_keys IS
	'those of an hour, by which a repeated upload is known once the first has expired';

-- In case an earlier table was dropped.
UPDATE profilex.profiles SET is_rolled_up = false WHERE is_rolled_up;
