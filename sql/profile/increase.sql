-- From readings of running totals, such as pulls of Go's /debug/pprof/heap, to what they grew by.

CREATE FUNCTION _profilex.reading_kind(profile profilex.profile) RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_reading_kind' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.reading_kind IS
	'the kind of a profile''s running totals; NULL if it has none';

CREATE FUNCTION _profilex.increase_since(
	reading profilex.profile, last profilex.profile,
	OUT profile profilex.profile, OUT is_latest boolean)
	AS 'MODULE_PATHNAME', 'profilex_increase_since'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.increase_since IS
	'what a reading adds to the last, and whether it takes that one''s place';

CREATE FUNCTION _profilex.increase_step(internal, profilex.profile) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_increase_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.increase_step IS 'transition function of the aggregate increase';

CREATE FUNCTION _profilex.increase_final(internal) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_increase_result'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.increase_final IS 'final function of the aggregate increase';

CREATE AGGREGATE profilex.increase(profile profilex.profile) (
	SFUNC = _profilex.increase_step,
	STYPE = internal,
	SSPACE = 1048576,
	FINALFUNC = _profilex.increase_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE profilex.increase(profilex.profile) IS
	'as merge, but a running total gives what it grew by from one recording to the next';
