CREATE TABLE profilex.android_tracking_periods (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	start_ns bigint NOT NULL,
	end_ns bigint,
	legacy boolean NOT NULL,
	success boolean NOT NULL,
	received_at timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (service, session_id, start_ns)
);
COMMENT ON TABLE profilex.android_tracking_periods IS 'when allocations were being tracked';
COMMENT ON COLUMN profilex.android_tracking_periods.end_ns IS 'NULL until it has finished';
COMMENT ON COLUMN profilex.android_tracking_periods.legacy IS
	'it gives a row of android_files, and no events';
