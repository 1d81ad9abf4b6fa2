/*
 * The index of find_function: one list of names for each service.
 *
 * A service's row has at least the names of its rollups that are marked is_indexed.  Readers open
 * the unmarked ones themselves, and take a service with no row to have any name.  A name cannot be
 * taken out of a list, so a deleted rollup takes the row with it, and maintain() makes it again.
 */

CREATE FUNCTION _profilex.names_step(internal, profilex.profile) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_names_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION _profilex.names_step IS 'transition function of the aggregate list_names';

CREATE AGGREGATE _profilex.list_names(profile profilex.profile) (
	SFUNC = _profilex.names_step,
	STYPE = internal,
	SSPACE = 1048576,
	FINALFUNC = profilex.merge_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE _profilex.list_names(profilex.profile) IS
	'a profile that has each function of these once';

CREATE FUNCTION _profilex.name_filter(profile profilex.profile) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_name_filter' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION _profilex.name_filter IS 'a Bloom filter of the names in a profile';

CREATE FUNCTION _profilex.may_have_name(name_filter bytea, name text) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_may_have_name' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _profilex.may_have_name IS 'false only if a name did not go into a name_filter';

CREATE FUNCTION _profilex.needs_indexing(service text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN NOT EXISTS (SELECT FROM profilex.function_names n WHERE n.service = service COLLATE "C")
			AND (EXISTS (SELECT FROM profilex.rollups r WHERE r.service = service COLLATE "C")
				OR EXISTS (SELECT FROM profilex.profiles p WHERE p.service = service COLLATE "C"))
		OR EXISTS (SELECT FROM profilex.rollups r WHERE r.service = service COLLATE "C"
			AND NOT r.is_indexed AND (r.is_day OR NOT r.is_rolled_up));
END
$$;
COMMENT ON FUNCTION _profilex.needs_indexing IS
	'whether a service''s rollups have changed since it was indexed';

CREATE FUNCTION _profilex.index_names(service text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	is_anew constant boolean := NOT EXISTS (
		SELECT FROM profilex.function_names n WHERE n.service = service COLLATE "C");
BEGIN
	WITH marked AS (
		UPDATE profilex.rollups r SET is_indexed = true
		WHERE r.service = service COLLATE "C" AND NOT r.is_indexed
			AND (r.is_day OR NOT r.is_rolled_up)
		RETURNING r.profile),
	parts AS (
		TABLE marked
		UNION ALL
		SELECT n.names FROM profilex.function_names n WHERE n.service = service COLLATE "C"
		UNION ALL
		SELECT r.profile FROM profilex.rollups r
		WHERE is_anew AND r.service = service COLLATE "C" AND r.is_indexed
			AND (r.is_day OR NOT r.is_rolled_up)
		UNION ALL
		-- So that a service with no rollup yet has a list too.
		SELECT NULL WHERE EXISTS (SELECT FROM profilex.profiles p WHERE p.service = service COLLATE "C"))
	INSERT INTO profilex.function_names (service, names, name_filter)
	SELECT service, l.names, _profilex.name_filter(l.names)
	FROM (SELECT _profilex.list_names(p.profile) FROM parts p HAVING count(*) > 0) l (names)
	ON CONFLICT ON CONSTRAINT function_names_pkey
		DO UPDATE SET names = excluded.names, name_filter = excluded.name_filter;
END
$$;
COMMENT ON FUNCTION _profilex.index_names IS 'brings a service''s list of names up to date';

-- Dumps name this function.
CREATE FUNCTION _profilex.mark_unindexed() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	NEW.is_indexed := false;
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION _profilex.mark_unindexed IS 'a new or changed rollup is not in the index';
