-- Which services run a function, since when, and at what cost.

CREATE FUNCTION _profilex.has_event(profile profilex.profile, event text) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_has_event' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.has_event IS 'whether a profile has a series of a kind or a name';

CREATE FUNCTION _profilex.matching_names(profile profilex.profile, pattern text) RETURNS text[]
	AS 'MODULE_PATHNAME', 'profilex_matching_names'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION _profilex.matching_names IS
	'the names in a profile that match, of its functions, files and modules';

CREATE FUNCTION _profilex.services_with_name(selector text, during tstzrange, pattern text)
	RETURNS SETOF text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	first constant timestamptz := _profilex.first_instant(during);
	last constant timestamptz := _profilex.last_instant(during);
	is_name constant boolean := pattern COLLATE "C" !~ '^~|%';
	services constant text[] := ARRAY(SELECT s.service FROM profilex.list_services() s
		WHERE _profilex.accepts(selector, 'service_name', s.service));
BEGIN
	IF NOT _profilex.sees_derived() THEN
		RETURN QUERY SELECT unnest(services);

		-- A service of which only hidden rollups are left is not listed, and must not be passed over.
		IF pg_relation_size('profilex.expired_ranges') > 0 THEN
			RETURN QUERY SELECT e.of_service FROM _profilex.expiries(NULL) e
				WHERE _profilex.accepts(selector, 'service_name', e.of_service);
		END IF;
		RETURN;
	END IF;
	RETURN QUERY
		SELECT s.name FROM unnest(services) s (name)
		WHERE NOT EXISTS (SELECT FROM profilex.function_names n WHERE n.service = s.name COLLATE "C"
				AND CASE WHEN is_name AND NOT _profilex.may_have_name(n.name_filter, pattern) THEN true
					ELSE _profilex.matching_names(n.names, pattern) = '{}' END
				OFFSET 0)
			OR EXISTS (SELECT FROM profilex.rollups r
				WHERE r.service = s.name COLLATE "C" AND NOT r.is_indexed
					AND (r.is_day OR NOT r.is_rolled_up) AND r.during && during
					AND _profilex.matching_names(r.profile, pattern) <> '{}' OFFSET 0)
			OR EXISTS (SELECT FROM profilex.profiles p
				WHERE p.service = s.name COLLATE "C" AND NOT p.is_rolled_up
					AND p.started_at BETWEEN first AND last
					AND _profilex.matching_names(p.profile, pattern) <> '{}' OFFSET 0);
END
$$;
COMMENT ON FUNCTION _profilex.services_with_name IS
	'the services that may have a matching function; no other has';

CREATE FUNCTION _profilex.keep_matches(profile profilex.profile, pattern text) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_keep_matches'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.keep_matches IS
	'a small profile in which the matching functions cost what they did';

-- Recordings are packed so that they are cheaper to merge whole, and addresses are not yet named.
CREATE FUNCTION _profilex.matches_by_time(
	selector text, during tstzrange, pattern text, event text, only_days timestamptz[])
	RETURNS TABLE (at timestamptz, is_day boolean, profile profilex.profile)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 30
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_hashagg = off
AS $$
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
	plan constant record := _profilex.plan_parts(selector, during, NULL, NULL,
		CASE WHEN only_days IS NULL THEN 'day' ELSE 'hour' END);
BEGIN
	RETURN QUERY EXECUTE format($query$
		SELECT m.hour, m.is_day, CASE WHEN $5 THEN _profilex.name_frames(m.profile, $6) ELSE m.profile END
		FROM (
			SELECT _profilex.bucket_start('hour', p.started_at), p.is_day,
				_profilex.merge_event(CASE WHEN p.profile_id IS NULL AND NOT $5
					THEN _profilex.keep_matches(s.part, $3) ELSE s.part END, $2)
			FROM (%s) p, LATERAL (SELECT _profilex.selected_part(
				$1, p.service, p.instance, p.profile_id, p.task_id, p.labels, p.profile)) s (part)
			WHERE $4 IS NULL OR _profilex.bucket_start('day', p.started_at) = ANY ($4)
			GROUP BY 1, 2) m (hour, is_day, profile)$query$, plan.query)
		USING selector, event, pattern, only_days,
			_profilex.services_with_symbols(service) <> '{}', service;
END
$$;
COMMENT ON FUNCTION _profilex.matches_by_time IS
	'what the matching functions of one service cost in each day or hour, or in the hours of some days';

CREATE FUNCTION _profilex.running_matches(profile profilex.profile, pattern text, event text)
	RETURNS SETOF text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
BEGIN ATOMIC
	SELECT f.code_signature
	FROM profilex.top_functions(CASE WHEN _profilex.has_event(profile, event) THEN profile END,
		event, 'samples') f
	INTERSECT SELECT unnest(_profilex.matching_names(profile, pattern));
END;
COMMENT ON FUNCTION _profilex.running_matches IS 'the matching functions that have samples of an event';

-- It reads whole days where it can, and then the hours of those in which a function begins or ends.
CREATE FUNCTION _profilex.find_in_service(selector text, during tstzrange, pattern text, event text)
	RETURNS TABLE (code_signature text, first_seen timestamptz, last_seen timestamptz, self bigint,
		total bigint, unit text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_nestloop = off
	SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		WITH parts AS MATERIALIZED (
			SELECT * FROM _profilex.matches_by_time(selector, during, pattern, event, NULL)),
		-- Services sample at unlike rates, and one whose weights cannot be added must not fail a search.
		whole AS MATERIALIZED (
			SELECT m.profile, u.measure, s.choice, s.unit
			FROM (SELECT profilex.merge(p.profile) FROM parts p
					HAVING event IS NULL OR bool_or(_profilex.has_event(p.profile, event))) m (profile),
				LATERAL (SELECT CASE WHEN bool_and(s.ns_per_weight IS NOT NULL) THEN 'nanoseconds'
						WHEN count(DISTINCT s.unit) > 1 OR count(DISTINCT s.ns_per_weight) > 1 THEN 'samples' END
					FROM profilex.series(m.profile) s
					WHERE s.event IN (SELECT c.event FROM profilex.selection(m.profile, event, 'samples') c)
				) u (measure),
				LATERAL (SELECT * FROM profilex.selection(m.profile, event, u.measure) LIMIT 1) s),
		roughly AS MATERIALIZED (
			SELECT f.name, p.is_day, min(p.at) AS first, max(p.at) AS last
			FROM whole w, parts p, _profilex.running_matches(p.profile, pattern, w.choice) f (name)
			GROUP BY 1, 2),
		days AS (
			SELECT array_agg(DISTINCT d) AS list FROM roughly r, unnest(ARRAY[r.first, r.last]) d
			WHERE r.is_day HAVING count(*) > 0),
		sightings AS (
			SELECT r.name, r.first, r.last FROM roughly r WHERE NOT r.is_day
			UNION ALL
			SELECT f.name, h.at, h.at
			FROM whole w, days d,
				_profilex.matches_by_time(selector, during, pattern, event, d.list) h,
				_profilex.running_matches(h.profile, pattern, w.choice) f (name))
		SELECT f.code_signature, min(s.first), max(s.last), f.self, f.total, w.unit
		FROM whole w, profilex.top_functions(w.profile, event, w.measure) f, sightings s
		WHERE s.name = f.code_signature
		GROUP BY f.code_signature, f.self, f.total, w.unit;
END
$$;
COMMENT ON FUNCTION _profilex.find_in_service IS 'the rows of find_function, for one service';

CREATE FUNCTION profilex.find_function(
	pattern text, during tstzrange DEFAULT NULL, event text DEFAULT NULL, selector text DEFAULT NULL)
	RETURNS TABLE (service text, code_signature text, first_seen timestamptz, last_seen timestamptz,
		self bigint, total bigint, unit text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 20
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.find_function(
				_profilex.route_of(selector), pattern, during, event, selector) f
			ORDER BY f.total DESC, f.service COLLATE "C", f.code_signature COLLATE "C";
		RETURN;
	ELSIF pattern IS NULL THEN
		RETURN;
	END IF;

	-- A service that is passed over may have run it in a part of the range that has expired.
	PERFORM _profilex.require_store(),
		CASE WHEN during IS NOT NULL THEN _profilex.plan_parts(selector, during, NULL, NULL, 'day') END;

	-- The index has addresses as they are stored, and symbols may give those any name.
	RETURN QUERY
		SELECT s.name, f.*
		FROM (SELECT _profilex.services_with_name(selector, coalesce(during, '(,)'), pattern)
				UNION
				SELECT n FROM _profilex.services_with_name(selector, coalesce(during, '(,)'), '%0x%') n
				WHERE _profilex.services_with_symbols(NULL) <> '{}'
					AND _profilex.services_with_symbols(n) <> '{}') s (name),
			_profilex.find_in_service(profilex.selector_and(selector, _profilex.selector_of(s.name)),
				coalesce(during, tstzrange((SELECT upper(e.rollups) FROM _profilex.expiries(s.name) e), NULL)),
				pattern, event) f
		ORDER BY f.total DESC, s.name COLLATE "C", f.code_signature COLLATE "C";
END
$$;
COMMENT ON FUNCTION profilex.find_function IS
	'the services that run a matching function, with its first and last hour and its cost';
