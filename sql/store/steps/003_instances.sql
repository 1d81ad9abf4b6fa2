-- No index has last_seen, so a heartbeat is a heap-only update.
CREATE TABLE profilex.instances (
	service text COLLATE "C" NOT NULL,
	instance text COLLATE "C" NOT NULL,
	properties jsonb NOT NULL DEFAULT '{}',
	first_seen timestamptz NOT NULL DEFAULT now(),
	last_seen timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (service, instance)
) WITH (fillfactor = 70);
COMMENT ON TABLE profilex.instances IS 'the agents that have registered or polled';
