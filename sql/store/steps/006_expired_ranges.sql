-- Apart from retentions, since a longer retention brings nothing back.
CREATE TABLE profilex.expired_ranges (
	service text COLLATE "C" PRIMARY KEY,
	recordings tstzrange NOT NULL,
	rollups tstzrange NOT NULL
);
COMMENT ON TABLE profilex.expired_ranges IS
	'the times of which maintain() has deleted recordings, and rollups too';
