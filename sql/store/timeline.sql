-- When a service has recordings, and how much they hold.

CREATE FUNCTION _profilex.timeline_sums(service text, bucket interval, during tstzrange)
	RETURNS TABLE (bucket_start timestamptz, event text, kind text, unit text, is_level boolean,
		counts_samples boolean, ns_per_weight bigint, samples numeric, weight numeric,
		recordings numeric, counted_recordings numeric)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	selector constant text := _profilex.selector_of(service);
	origin constant timestamptz := '1970-01-01 00:00+00';
	plan record;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.timeline_sums(service, service, bucket, during);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	plan := _profilex.plan_parts(
		selector, during, NULL, NULL, _profilex.largest_unit_in(bucket, origin));
	RETURN QUERY EXECUTE format($query$
		SELECT date_bin($2, p.started_at, $3), s.event COLLATE "C",
			s.kind COLLATE "C", s.unit COLLATE "C", s.is_level, s.counts_samples, s.ns_per_weight,
			sum(s.samples), sum(s.weight), sum(s.recordings), sum(s.counted_recordings)
		FROM (%s) p, profilex.series(p.profile) s
		GROUP BY 1, 2, 3, 4, 5, 6, 7$query$, plan.query)
		USING selector, bucket, origin;
END
$$;
COMMENT ON FUNCTION _profilex.timeline_sums IS
	'the rows of series, added up by the interval of time in which their recordings start';

-- The rules are those of a selection in C.  A choice is a kind, or an event that has none.
CREATE FUNCTION profilex.service_timeline(
	service text, bucket interval, during tstzrange DEFAULT NULL)
	RETURNS TABLE (bucket_start timestamptz, event text, kind text, unit text, samples numeric,
		weight numeric, recordings bigint, is_mean boolean)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 SET jit = off
BEGIN ATOMIC
	WITH sums AS (
		SELECT s.*,
			bool_or(s.is_level) OVER (PARTITION BY s.bucket_start, s.event) AS has_level,
			sum(s.counted_recordings) FILTER (WHERE s.is_level) OVER in_bucket AS readings,
			bool_and(s.ns_per_weight IS NOT NULL) OVER choice
				AND (min(s.ns_per_weight) OVER choice < max(s.ns_per_weight) OVER choice
					OR bool_or(s.counts_samples) OVER choice <> bool_and(s.counts_samples) OVER choice)
				AS takes_time
		FROM _profilex.timeline_sums(service, bucket, during) s,
			LATERAL (SELECT CASE s.kind WHEN 'other' THEN s.event END) unkinded (event)
		WINDOW choice AS (PARTITION BY s.kind, unkinded.event),
			in_bucket AS (PARTITION BY s.kind, unkinded.event, s.bucket_start))
	SELECT s.bucket_start, s.event COLLATE "C", s.kind COLLATE "C",
		CASE WHEN s.takes_time THEN 'nanoseconds' ELSE s.unit END COLLATE "C",
		round(sum(s.samples) / d.divisor),
		round(sum(s.weight * CASE WHEN s.takes_time THEN s.ns_per_weight ELSE 1 END) / d.divisor),
		greatest(sum(s.recordings), sum(s.counted_recordings))::bigint, s.is_level
	FROM sums s,
		LATERAL (SELECT CASE WHEN s.is_level THEN greatest(s.readings, 1) ELSE 1 END) d (divisor)
	WHERE s.is_level OR NOT s.has_level
	GROUP BY 1, 2, 3, 4, s.is_level, d.divisor
	ORDER BY 1, 2, 3, 4;
END;
COMMENT ON FUNCTION profilex.service_timeline IS
	'the total or the mean of each kind, by the interval of time in which its recordings start';

CREATE FUNCTION profilex.service_span(
	service text, profile_id bigint DEFAULT NULL,
	OUT first_start timestamptz, OUT last_start timestamptz,
	OUT recordings_from timestamptz, OUT rollups_from timestamptz)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		SELECT min(s.first_start), max(s.last_start), max(s.recordings_from), max(s.rollups_from)
		INTO first_start, last_start, recordings_from, rollups_from
		FROM profilex_shards.service_span(
			_profilex.recording_route(service, profile_id), service, profile_id) s;
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	SELECT min(p.started_at), max(p.started_at) INTO first_start, last_start
	FROM profilex.profiles p
	WHERE (service IS NULL OR p.service = service COLLATE "C")
		AND (profile_id IS NULL OR p.profile_id = profile_id);

	IF last_start > _profilex.last_believable_time()
		AND first_start <= _profilex.last_believable_time()
	THEN
		SELECT max(p.started_at) INTO last_start FROM profilex.profiles p
		WHERE (service IS NULL OR p.service = service COLLATE "C")
			AND p.started_at <= _profilex.last_believable_time();
	END IF;
	SELECT max(upper(e.recordings)), max(upper(e.rollups)) INTO recordings_from, rollups_from
	FROM _profilex.expiries(service) e;

	-- Of a recording that has expired, only the hour is known.
	SELECT least(first_start, min(r.started_at)), greatest(last_start, max(r.started_at))
	INTO first_start, last_start FROM profilex.rollups r
	WHERE (service IS NULL OR r.service = service COLLATE "C") AND r.has_expired
		AND r.started_at < recordings_from AND profile_id IS NULL;
END
$$;
COMMENT ON FUNCTION profilex.service_span IS
	'when the first and the last recording start, or the one with this id; and what is still kept';
