CREATE TABLE profilex.comparisons (
	service text COLLATE "C" NOT NULL,
	label text COLLATE "C" NOT NULL,
	base text COLLATE "C" NOT NULL,
	target text COLLATE "C" NOT NULL,
	event text COLLATE "C" NOT NULL,
	outcome text NOT NULL CHECK (outcome IN ('regression', 'pass', 'too little data')),
	compared_at timestamptz NOT NULL DEFAULT now(),
	tenant text COLLATE "C" NOT NULL,
	base_during tstzrange NOT NULL,
	during tstzrange NOT NULL,
	base_recordings bigint NOT NULL,
	recordings bigint NOT NULL,
	PRIMARY KEY (service, tenant, label, base, target, event, during)
);
CREATE POLICY "profilex own policies" ON profilex.comparisons AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.comparisons IS
	'each release of a version against the one that it took over from, as maintain() last saw them';
COMMENT ON COLUMN profilex.comparisons.during IS 'when the target was looked at, from its release';
