-- Pictures out.

CREATE FUNCTION profilex.flamegraph(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	title text DEFAULT NULL)
	RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_flamegraph'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.flamegraph IS 'an interactive flame graph, as one self-contained HTML page';

CREATE FUNCTION profilex.diff_flamegraph(
	base profilex.profile,
	target profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	title text DEFAULT NULL)
	RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_diff_flamegraph'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.diff_flamegraph IS 'a flame graph of two profiles, coloured by change of share';

CREATE FUNCTION profilex.flame_data(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	max_nodes int DEFAULT NULL)
	RETURNS json
	AS 'MODULE_PATHNAME', 'profilex_flame_data'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.flame_data IS
	'the rows of stack_elements, as the flame graph viewer takes them';

CREATE FUNCTION profilex.diff_flame_data(
	base profilex.profile,
	target profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	max_nodes int DEFAULT NULL)
	RETURNS json
	AS 'MODULE_PATHNAME', 'profilex_diff_flame_data'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.diff_flame_data IS
	'the rows of diff, as the flame graph viewer takes them';
