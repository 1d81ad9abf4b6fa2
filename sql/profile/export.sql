-- Standard formats out.

CREATE FUNCTION profilex.to_pprof(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL)
	RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_to_pprof'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.to_pprof IS 'one event, or all of them, as a gzipped pprof file';

CREATE FUNCTION profilex.to_collapsed(
	profile profilex.profile,
	event text DEFAULT NULL,
	measure text DEFAULT NULL)
	RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_to_collapsed'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.to_collapsed IS 'the stacks of an event as lines of "root;leaf count"';
