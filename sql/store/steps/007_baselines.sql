CREATE TABLE profilex.baselines (
	service text COLLATE "C" NOT NULL,
	name text COLLATE "C" NOT NULL,
	during tstzrange NOT NULL,
	labels jsonb NOT NULL,
	pinned_at timestamptz NOT NULL DEFAULT now(),
	profile profilex.profile NOT NULL,
	PRIMARY KEY (service, name)
);
CREATE POLICY "profilex own policies" ON profilex.baselines AS RESTRICTIVE
	USING ((SELECT NOT profilex.would_evade_policy('baselines', 'restrictive')));
COMMENT ON TABLE profilex.baselines IS 'merges that were pinned by name, and never expire';
