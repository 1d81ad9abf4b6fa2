CREATE TABLE profilex.android_sampling_rates (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	time_ns bigint NOT NULL,
	sampling_interval int,
	PRIMARY KEY (service, session_id, time_ns)
);
COMMENT ON TABLE profilex.android_sampling_rates IS 'changes of the rate of allocation events';
COMMENT ON COLUMN profilex.android_sampling_rates.sampling_interval IS
	'one in this many allocations is reported; 0 for none';
