CREATE TABLE profilex.findings (
	service text COLLATE "C" NOT NULL,
	label text COLLATE "C" NOT NULL,
	base text COLLATE "C" NOT NULL,
	target text COLLATE "C" NOT NULL,
	event text COLLATE "C" NOT NULL,
	code_signature text COLLATE "C" NOT NULL,
	base_share float8 NOT NULL,
	share float8 NOT NULL,
	base_cost float8 NOT NULL,
	cost float8 NOT NULL,
	q_value float8 NOT NULL,
	unit text NOT NULL,
	tenant text COLLATE "C" NOT NULL,
	during tstzrange NOT NULL,
	place int NOT NULL,
	PRIMARY KEY (service, tenant, label, base, target, event, during, place),
	FOREIGN KEY (service, tenant, label, base, target, event, during) REFERENCES profilex.comparisons
		ON DELETE CASCADE
);
CREATE POLICY "profilex own policies" ON profilex.findings AS RESTRICTIVE
	USING ((SELECT NOT _profilex.has_own_policy()));
COMMENT ON TABLE profilex.findings IS 'the functions that a comparison found to be dearer';
COMMENT ON COLUMN profilex.findings.cost IS 'for a recorded second, at the load that the base had';
COMMENT ON COLUMN profilex.findings.place IS 'in its comparison, from 1 for the greatest rise';
