-- Which services run a function, since when, and at what cost.

CREATE FUNCTION _profilex.has_event(profile profilex.profile, event text) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_has_event' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.has_event IS 'whether a profile has a series of a kind or a name';

CREATE FUNCTION _profilex.services_with_name(selector text, during tstzrange, pattern text)
	RETURNS SETOF text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	first constant timestamptz := _profilex.first_instant(during);
	last constant timestamptz := _profilex.last_instant(during);
	hash constant int := CASE WHEN pattern COLLATE "C" !~ '^~|%' THEN _profilex.hash_name(pattern) END;
	services constant text[] := ARRAY(SELECT s.service FROM profilex.list_services() s
		WHERE _profilex.accepts(selector, 'service_name', s.service));
BEGIN
	IF NOT _profilex.sees_derived() THEN
		RETURN QUERY SELECT unnest(services);
		RETURN;
	END IF;
	RETURN QUERY
		SELECT s.name FROM unnest(services) s (name)
		WHERE NOT EXISTS (SELECT FROM profilex.function_names n WHERE n.service = s.name COLLATE "C"
				AND coalesce(hash <> ALL (n.hashes), _profilex.matching_names(n.names, pattern) = '{}')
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

-- It goes by days from one end, then by hours in the day that has a name, and stops when it has all.
CREATE FUNCTION _profilex.first_sightings(selector text, during tstzrange, event text,
	pattern text, names text[], direction text, unit text)
	RETURNS TABLE (name text, hour timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
	plan constant record := _profilex.plan_parts(selector, during, NULL, NULL, unit);
	part record;
	seen text[];
BEGIN
	FOR part IN EXECUTE format('SELECT * FROM (%s) p ORDER BY p.started_at %s', plan.query, direction)
		USING selector, during, NULL::jsonb, plan.hours, plan.days, plan.unserved,
			plan.unserved_hours
	LOOP
		seen := ARRAY(
			SELECT f.code_signature
			FROM profilex.symbolize(_profilex.selected_part(selector, part.service, part.instance,
					part.profile_id, part.task_id, part.labels, part.profile), part.service) selected,
				profilex.top_functions(CASE WHEN _profilex.has_event(selected, event)
					AND _profilex.matching_names(selected, pattern) <> '{}' THEN selected END,
					event, 'samples') f
			INTERSECT SELECT unnest(names));
		CONTINUE WHEN seen = '{}';
		IF unit = 'day' THEN
			RETURN QUERY SELECT * FROM _profilex.first_sightings(selector,
				during * tstzrange(_profilex.bucket_start(unit, part.started_at),
					_profilex.bucket_end(unit, part.started_at)), event, pattern, seen, direction,
				'hour');
		ELSE
			RETURN QUERY SELECT unnest(seen), _profilex.bucket_start(unit, part.started_at);
		END IF;
		names := ARRAY(SELECT unnest(names) EXCEPT SELECT unnest(seen));
		EXIT WHEN names = '{}';
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.first_sightings IS
	'the first hour in which each of some functions ran, or in the direction DESC the last';

CREATE FUNCTION _profilex.find_in_service(selector text, during tstzrange, pattern text, event text)
	RETURNS TABLE (code_signature text, first_seen timestamptz, last_seen timestamptz, self bigint,
		total bigint, unit text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_nestloop = off
AS $$
#variable_conflict use_variable
DECLARE
	merged constant profilex.profile := profilex.select_profile(selector, during, event);
	chosen record;
	measure text;
BEGIN
	IF merged IS NULL OR NOT _profilex.has_event(merged, event) THEN
		RETURN;
	END IF;

	-- Services sample at unlike rates, and one whose weights cannot be added must not fail a search.
	SELECT CASE WHEN bool_and(s.ns_per_weight IS NOT NULL) THEN 'nanoseconds'
		WHEN count(DISTINCT s.unit) > 1 OR count(DISTINCT s.ns_per_weight) > 1 THEN 'samples' END
	INTO measure
	FROM profilex.series(merged) s
	WHERE s.event IN (SELECT c.event FROM profilex.selection(merged, event, 'samples') c);
	SELECT s.choice, s.unit INTO chosen FROM profilex.selection(merged, event, measure) s;
	RETURN QUERY
		WITH matches AS MATERIALIZED (
			SELECT * FROM profilex.top_functions(merged, event, measure) f
			WHERE f.code_signature IN (SELECT unnest(_profilex.matching_names(merged, pattern)))),
		listed (names) AS (SELECT array_agg(m.code_signature) FROM matches m)
		SELECT m.code_signature, first.hour, last.hour, m.self, m.total, chosen.unit
		FROM matches m
		LEFT JOIN _profilex.first_sightings(selector, during, chosen.choice, pattern, (TABLE listed),
			'ASC', 'day') first ON first.name = m.code_signature
		LEFT JOIN _profilex.first_sightings(selector, during, chosen.choice, pattern, (TABLE listed),
			'DESC', 'day') last ON last.name = m.code_signature;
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
