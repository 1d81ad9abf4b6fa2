-- Comparing two profiles, or two sets of recordings, by one event.

CREATE FUNCTION profilex.diff(
	base profilex.profile,
	target profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL,
	max_nodes int DEFAULT NULL)
	RETURNS TABLE (id int, parent_id int, code_signature text, base_total bigint, base_self bigint,
		total bigint, self bigint, depth int)
	AS 'MODULE_PATHNAME', 'profilex_diff'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION profilex.diff IS 'the union of two flame trees, in depth-first preorder';

CREATE FUNCTION profilex.diff_functions(
	base profilex.profile,
	target profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL)
	RETURNS TABLE (code_signature text, base_self bigint, self bigint, base_total bigint,
		total bigint, self_change float8, total_change float8)
	AS 'MODULE_PATHNAME', 'profilex_diff_functions'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 500;
COMMENT ON FUNCTION profilex.diff_functions IS 'the change of each function, greatest first';

CREATE FUNCTION profilex.distance(
	a profilex.profile,
	b profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL)
	RETURNS float8
	AS 'MODULE_PATHNAME', 'profilex_distance'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.distance IS 'how unlike two profiles are in their self shares, from 0 to 1';

CREATE FUNCTION profilex.regressions(
	base profilex.profile[],
	target profilex.profile[],
	event text DEFAULT NULL,
	min_change float8 DEFAULT 0.001,
	fdr float8 DEFAULT 0.05,
	measure text DEFAULT NULL,
	granularity text DEFAULT NULL,
	per text DEFAULT NULL)
	RETURNS TABLE (code_signature text, basis text, base_share float8, share float8, q_value float8,
		base_cost float8, cost float8)
	AS 'MODULE_PATHNAME', 'profilex_regressions'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100000 ROWS 10;
COMMENT ON FUNCTION profilex.regressions IS 'the functions whose cost rose by more than the spread between recordings explains';
