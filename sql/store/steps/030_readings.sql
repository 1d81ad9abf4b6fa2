CREATE TABLE profilex.readings (
	service text COLLATE "C" NOT NULL,
	instance text COLLATE "C" NOT NULL,
	labels jsonb NOT NULL,
	kind text COLLATE "C" NOT NULL,
	labels_key bytea NOT NULL,
	read_at timestamptz NOT NULL DEFAULT '-infinity',
	received_at timestamptz NOT NULL DEFAULT now(),
	profile profilex.profile,
	PRIMARY KEY (service, instance, labels_key, kind)
) WITH (fillfactor = 70);

-- Under a user's own policy on profiles, a role sees a reading with the recordings of its source.
CREATE POLICY "profilex own policies" ON profilex.readings AS RESTRICTIVE
	USING (CASE WHEN (SELECT profilex.would_evade_policy('readings', 'restrictive'))
		THEN _profilex.has_recording_from(service, instance, labels) ELSE true END)
	WITH CHECK (true);
COMMENT ON TABLE profilex.readings IS
	'the last reading of each running total; ingest stores what the next has beyond it';
