-- Rows in.  A partial state is a profile, so workers combine as they do for merge.

CREATE FUNCTION profilex.from_stacks_final(internal) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_from_stacks_final'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.from_stacks_final IS 'final function of the aggregate from_stacks';

CREATE FUNCTION profilex.from_stacks_step(internal, text[], bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_from_stacks_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION profilex.from_stacks_step(internal, text[], bigint) IS
	'transition function of the aggregate from_stacks';

CREATE AGGREGATE profilex.from_stacks(stack text[], weight bigint) (
	SFUNC = profilex.from_stacks_step,
	STYPE = internal,
	SSPACE = 65536,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.from_stacks_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE profilex.from_stacks(text[], bigint) IS
	'a profile of stacks, root first, as the event "samples"';

CREATE FUNCTION profilex.from_stacks_step(internal, text[], bigint, text) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_from_stacks_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION profilex.from_stacks_step(internal, text[], bigint, text) IS
	'transition function of the aggregate from_stacks';

CREATE AGGREGATE profilex.from_stacks(stack text[], weight bigint, event text) (
	SFUNC = profilex.from_stacks_step,
	STYPE = internal,
	SSPACE = 65536,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.from_stacks_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE profilex.from_stacks(text[], bigint, text) IS
	'a profile of stacks, root first, as counts of their events';

CREATE FUNCTION profilex.from_stacks_step(internal, text[], bigint, text, text) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_from_stacks_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION profilex.from_stacks_step(internal, text[], bigint, text, text) IS
	'transition function of the aggregate from_stacks';

CREATE AGGREGATE profilex.from_stacks(stack text[], weight bigint, event text, unit text) (
	SFUNC = profilex.from_stacks_step,
	STYPE = internal,
	SSPACE = 65536,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.from_stacks_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE profilex.from_stacks(text[], bigint, text, text) IS
	'a profile of stacks, root first, in their events and units';
