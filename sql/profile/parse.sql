-- Recordings in.

CREATE FUNCTION profilex.parse(
	data bytea,
	format text DEFAULT NULL,
	started_at timestamptz DEFAULT NULL,
	jfr_labels bytea DEFAULT NULL,
	event text DEFAULT NULL,
	unit text DEFAULT NULL,
	period_ns bigint DEFAULT NULL,
	duration interval DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_parse'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.parse IS
	'reads a recording, finding its format and its gzip, zip or zstd wrapper from the bytes';

/*
 * "chunks" has a row for each chunk of a JFR recording: its offset from the start and its duration
 * in microseconds, its number of events, and its own start in nanoseconds and in ticks.  "counted"
 * has one too: how many of its events to leave out, and of its microseconds.
 */
CREATE FUNCTION profilex.parse_upload(
	data bytea, format text, started_at timestamptz, jfr_labels bytea, event text, unit text,
	period_ns bigint, duration interval, labels jsonb, file_name text,
	counted bigint[] DEFAULT NULL, OUT profile profilex.profile, OUT chunks bigint[])
	AS 'MODULE_PATHNAME', 'profilex_parse_upload'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.parse_upload IS
	'parse, with the labels and the file name in which a sender may say what its values are';

CREATE FUNCTION profilex.parse_all(data bytea, format text DEFAULT NULL)
	RETURNS TABLE (service text, instance text, labels jsonb, profile profilex.profile)
	AS 'MODULE_PATHNAME', 'profilex_parse_all'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 5;
COMMENT ON FUNCTION profilex.parse_all IS
	'reads a file that may hold several services, as a recording for each sender';

CREATE FUNCTION _profilex.parse_parts(data bytea, format text, takes_faults boolean)
	RETURNS TABLE (
		service text, instance text, labels jsonb, profile profilex.profile, profile_count bigint,
		fault text)
	AS 'MODULE_PATHNAME', 'profilex_parse_all'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 5;
COMMENT ON FUNCTION _profilex.parse_parts IS
	'parse_all, with how many of the file''s profiles each row joins, and perhaps why it has none';

CREATE FUNCTION profilex.move_to(profile profilex.profile, started_at timestamptz)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_move_to' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION profilex.move_to IS 'the same profile, samples included, starting at another time';
