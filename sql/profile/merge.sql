-- Adding profiles together.

CREATE FUNCTION profilex.merge(a profilex.profile, b profilex.profile) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_merge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.merge(profilex.profile, profilex.profile) IS
	'the sum of two profiles, without their single samples';

CREATE FUNCTION profilex.compact(profile profilex.profile) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_merge' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.compact IS 'the same trees and totals, without the single samples';

-- The cost is what makes the planner choose workers for a table whose heap is tiny.
CREATE FUNCTION profilex.merge_step(internal, profilex.profile) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_merge_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.merge_step IS 'transition function of the aggregate merge';

CREATE FUNCTION profilex.merge_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_merge_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.merge_combine IS 'combine function of the aggregate merge';

CREATE FUNCTION profilex.merge_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_merge_result' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.merge_serialize IS 'serialization function of the aggregate merge';

CREATE FUNCTION profilex.merge_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_merge_deserialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION profilex.merge_deserialize IS 'deserialization function of the aggregate merge';

CREATE FUNCTION profilex.merge_final(internal) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_merge_result' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.merge_final IS 'final function of the aggregate merge';

CREATE AGGREGATE profilex.merge(profile profilex.profile) (
	SFUNC = profilex.merge_step,
	STYPE = internal,
	SSPACE = 1048576,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.merge_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE profilex.merge(profilex.profile) IS
	'the sum of any number of profiles, without their single samples';
