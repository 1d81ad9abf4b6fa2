-- All that a JFR recording holds, from its own bytes.

CREATE FUNCTION profilex.jfr_types(data bytea)
	RETURNS TABLE (type text, events bigint, fields jsonb)
	AS 'MODULE_PATHNAME', 'profilex_jfr_types'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION profilex.jfr_types IS
	'the event types that occur in a JFR recording, with their counts and the types of their fields';

CREATE FUNCTION profilex.other_jfr_types(data bytea)
	RETURNS TABLE (type text, events bigint)
	AS 'MODULE_PATHNAME', 'profilex_other_jfr_types'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 100;
COMMENT ON FUNCTION profilex.other_jfr_types IS
	'those of jfr_types that feed no event of the profile, without repeating the warnings of parse';

CREATE FUNCTION profilex.jfr_events(data bytea, type text, during tstzrange DEFAULT NULL)
	RETURNS TABLE (started_at timestamptz, duration interval, thread_name text, stack text[],
		fields jsonb)
	AS 'MODULE_PATHNAME', 'profilex_jfr_events'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION profilex.jfr_events IS
	'the events of one type in a JFR recording, with their fields as jfr print --json has them';
