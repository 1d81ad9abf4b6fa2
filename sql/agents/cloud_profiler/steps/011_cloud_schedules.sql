CREATE TABLE profilex.cloud_schedules (
	service text COLLATE "C" PRIMARY KEY,
	period interval NOT NULL,
	duration interval NOT NULL,
	CHECK (duration > '0' AND duration <= period)
);
COMMENT ON TABLE profilex.cloud_schedules IS
	'how often and how long Cloud Profiler agents record, where that is not the default';
