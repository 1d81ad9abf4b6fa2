/*
 * Names for native frames.  Recordings and rollups keep their addresses, and are named as they are
 * read, so symbols that come late serve all history.
 *
 * Nothing proves that symbols are those of the build that they claim.  So they name only the frames
 * of a service that their sender may write; the empty service stands for all, and is on every shard.
 */

-- Dumps name this function.
CREATE FUNCTION _profilex.count_symbol_ranges(symbols bytea) RETURNS bigint
	AS 'MODULE_PATHNAME', 'profilex_count_symbol_ranges'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.count_symbol_ranges IS
	'validates symbols, and counts their runs of addresses';

CREATE FUNCTION _profilex.put_symbols(service text, build_id text, symbols bytea, file_name text)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN (SELECT bool_or(is_new) FROM profilex_shards.put_symbols(
			nullif(service, ''), service, build_id, symbols, file_name) is_new);
	END IF;
	PERFORM _profilex.require_insert('symbols'), _profilex.require_own_service(nullif(service, ''));
	INSERT INTO profilex.symbols AS s (service, build_id, file_name, symbols)
	VALUES (service, lower(build_id COLLATE "C"), file_name, symbols)
	ON CONFLICT ON CONSTRAINT symbols_pkey DO UPDATE
		SET file_name = excluded.file_name, stored_at = excluded.stored_at,
			symbols = excluded.symbols
		WHERE excluded.ranges > s.ranges;
	RETURN FOUND;
END
$$;
COMMENT ON FUNCTION _profilex.put_symbols IS 'store_symbols, for one service or the empty name';

CREATE FUNCTION profilex.store_symbols(
	build_id text, symbols bytea, service text DEFAULT NULL, file_name text DEFAULT NULL)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.check_name('build_id', build_id),
		CASE WHEN service IS NOT NULL THEN _profilex.check_name('service', service) END,
		CASE WHEN symbols IS NULL THEN
			_profilex.refuse('invalid_parameter_value', 'symbols cannot be null') END;
	RETURN (SELECT bool_or(_profilex.put_symbols(s, build_id, symbols, left(file_name, 255)))
		FROM unnest(CASE WHEN service IS NULL THEN _profilex.own_services('writer')
			ELSE ARRAY[service] END) s);
END
$$;
COMMENT ON FUNCTION profilex.store_symbols IS
	'keeps a build''s symbols for a service, or all that the caller writes; false if it had as good';

CREATE FUNCTION _profilex.best_symbols(for_service text, build_ids text[])
	RETURNS TABLE (build_id text, service text, symbols bytea)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
BEGIN
	RETURN QUERY
		SELECT id, best.service, best.symbols
		FROM unnest(build_ids) id, LATERAL (
			SELECT s.service, s.symbols FROM profilex.symbols s
			WHERE s.service IN (for_service COLLATE "C", '') AND s.build_id = lower(id COLLATE "C")
			ORDER BY s.ranges DESC, s.service DESC LIMIT 1) best;
END
$$;
COMMENT ON FUNCTION _profilex.best_symbols IS 'the symbols that name a service''s frames';

-- Call it through EXECUTE: it keeps what it has read for as long as its expression lives.
CREATE FUNCTION _profilex.name_frames(profile profilex.profile, service text)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_name_frames'
	LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.name_frames IS 'symbolize, with the symbols of this database';

CREATE FUNCTION _profilex.has_build_ids(profile profilex.profile) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_has_build_ids'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION _profilex.has_build_ids IS 'whether symbols could name a frame';

-- One index probe for each service.
CREATE FUNCTION _profilex.services_with_symbols(service text) RETURNS text[]
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	has_shared boolean;
BEGIN
	IF has_table_privilege(to_regclass('profilex.symbols'), 'SELECT') IS NOT TRUE
		OR pg_relation_size(to_regclass('profilex.symbols')) = 0
	THEN
		RETURN '{}';
	END IF;

	-- Under a grant, those for all services show only when they are asked for by build.
	has_shared := row_security_active('profilex.symbols')
		OR EXISTS (SELECT FROM profilex.symbols s WHERE s.service = '');
	IF service IS NOT NULL THEN
		RETURN ARRAY(SELECT '' WHERE has_shared
			UNION ALL
			SELECT service WHERE service <> ''
				AND EXISTS (SELECT FROM profilex.symbols s WHERE s.service = service COLLATE "C"));
	END IF;
	RETURN ARRAY(
		WITH RECURSIVE seen (name) AS (
			SELECT '' COLLATE "C"
			UNION ALL
			SELECT (SELECT min(s.service) FROM profilex.symbols s WHERE s.service > seen.name)
			FROM seen WHERE seen.name IS NOT NULL)
		SELECT seen.name FROM seen WHERE seen.name <> '' OR seen.name = '' AND has_shared);
END
$$;
COMMENT ON FUNCTION _profilex.services_with_symbols IS
	'those whose symbols the caller may read, and which serve this service, or with NULL any';

-- Names come after the merge, once; but each service with symbols of its own is named apart.
CREATE FUNCTION _profilex.named_merge(merging text, query text, service text) RETURNS text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	services constant text[] := _profilex.services_with_symbols(service);
BEGIN
	IF services = '{}' THEN
		RETURN format('SELECT %s FROM (%s) p', merging, query);
	ELSIF service IS NOT NULL OR services = '{""}' THEN
		RETURN format('SELECT _profilex.name_frames(%s, %L) FROM (%s) p',
			merging, coalesce(service, ''), query);
	END IF;
	RETURN format($query$
		SELECT profilex.merge(_profilex.name_frames(m.profile, m.service))
		FROM (SELECT CASE WHEN p.service = ANY (%L) THEN p.service ELSE '' END, %s
			FROM (%s) p GROUP BY 1) m (service, profile)$query$, services, merging, query);
END
$$;
COMMENT ON FUNCTION _profilex.named_merge IS
	'a query that applies an aggregate to the rows p of another, and names the result''s frames';

-- A profile does not say whose it is, unless its caller can read only one service.
CREATE FUNCTION profilex.symbolize(profile profilex.profile, service text DEFAULT NULL)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	readable text[];
BEGIN
	IF profile IS NULL
		OR NOT profilex.is_coordinator() AND _profilex.services_with_symbols(service) = '{}'
	THEN
		RETURN profile;
	ELSIF NOT _profilex.has_build_ids(profile) THEN
		RETURN profile;
	ELSIF service IS NULL THEN
		readable := _profilex.own_services('reader');
		service := CASE WHEN cardinality(readable) = 1 THEN readable[1] ELSE '' END;
	END IF;
	IF _profilex.must_route() THEN
		RETURN profilex_shards.symbolize(service, profile, service);
	END IF;
	EXECUTE 'SELECT _profilex.name_frames($1, $2)' INTO profile USING profile, service;
	RETURN profile;
END
$$;
COMMENT ON FUNCTION profilex.symbolize IS 'names the frames that the stored symbols cover';
