-- Android memory: allocation events as profiles.  For the planner settings, see periods.sql.

CREATE FUNCTION _profilex.from_allocations_step(internal, text[], int[], text, bigint, bigint, text)
	RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_from_allocations_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.from_allocations_step IS
	'transition function of the aggregate from_allocations';

CREATE AGGREGATE _profilex.from_allocations(
	methods text[], lines int[], class text, objects bigint, size_bytes bigint, event text)
(
	SFUNC = _profilex.from_allocations_step,
	STYPE = internal,
	SSPACE = 65536,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.from_stacks_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE _profilex.from_allocations(text[], int[], text, bigint, bigint, text) IS
	'as from_stacks, but with lines, a count, and the class as the leaf';

CREATE FUNCTION _profilex.android_sites_profile(
	service text, session_id bigint, sites _profilex.android_site[], event text)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET enable_nestloop = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (
		SELECT _profilex.from_allocations(f.frames, f.lines, c.name,
			s.objects::bigint, s.size_bytes::bigint, event)
		FROM unnest(sites) s
		LEFT JOIN profilex.android_names(service, session_id, 'class') c
			ON c.id = s.class_id AND c.periods @> s.period
		LEFT JOIN _profilex.android_stack_frames(service, session_id,
				ARRAY(SELECT s.period FROM unnest(sites) s),
				ARRAY(SELECT s.stack_id FROM unnest(sites) s)) f
			ON (f.period, f.stack_id) = (s.period, s.stack_id));
END
$$;
COMMENT ON FUNCTION _profilex.android_sites_profile IS
	'the profile of these sites, under their names; NULL if there is none';

CREATE FUNCTION _profilex.android_rates(
	service text, session_id bigint, since_ns bigint, OUT times bigint[], OUT intervals int[])
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	SELECT array_agg(r.time_ns ORDER BY r.time_ns),
		array_agg(greatest(r.sampling_interval, 1) ORDER BY r.time_ns)
	INTO times, intervals
	FROM profilex.android_sampling_rates r
	WHERE (r.service, r.session_id) = (service COLLATE "C", session_id)
		AND (since_ns IS NULL OR r.time_ns >= since_ns);
END
$$;
COMMENT ON FUNCTION _profilex.android_rates IS
	'the sampling rates of a session from a moment on, for android_multiplier';

/*
 * When the interval goes back to 1, the agent reports the live objects that sampling passed over.
 * In an answer that has those, an older object stands for itself alone.
 */
CREATE FUNCTION _profilex.android_last_census(
	service text, session_id bigint, at_ns bigint, during int8range)
	RETURNS bigint
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	at_ns := coalesce(at_ns, _profilex.android_max_ns());
	RETURN (SELECT max(r.time_ns) FROM profilex.android_sampling_rates r
		WHERE (r.service, r.session_id) = (service COLLATE "C", session_id)
			AND r.sampling_interval = 1 AND r.time_ns < at_ns
			AND r.time_ns BETWEEN _profilex.first_ns(during) AND _profilex.last_ns(during)
			AND r.time_ns <= (SELECT coalesce(p.end_ns, at_ns)
				FROM _profilex.android_period_at(service, session_id, at_ns) p));
END
$$;
COMMENT ON FUNCTION _profilex.android_last_census IS
	'when all live objects were last reported, before a moment and within a range';

-- Objects that were on the heap already have neither stack nor thread, and are not sampled.
CREATE FUNCTION _profilex.android_multiplier(
	times bigint[], intervals int[], time_ns bigint, stack_id int, thread_id int)
	RETURNS int
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN stack_id = 0 AND thread_id = 0 THEN 1
		ELSE coalesce(intervals[width_bucket(time_ns, times)], 1) END;
COMMENT ON FUNCTION _profilex.android_multiplier IS
	'how many allocations an event stands for; 1 without rates';

CREATE FUNCTION profilex.android_allocations(
	service text, session_id bigint, during int8range DEFAULT NULL, estimated boolean DEFAULT false)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	bounds bigint[];
	rates record;
	batches record;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_allocations(service, service, session_id, during, estimated);
	END IF;
	bounds := _profilex.android_period_bounds(service, session_id);
	PERFORM _profilex.check_android_not_expired(service, session_id, _profilex.first_ns(during));
	SELECT * INTO rates FROM _profilex.android_rates(service, session_id, NULL) WHERE estimated;
	SELECT min(b.batch_ns) AS first_ns, max(b.batch_ns) AS last_ns INTO batches
	FROM profilex.android_batches b
	WHERE (b.service, b.session_id, b.kind) = (service COLLATE "C", session_id, 'allocations')
		AND b.last_ns >= _profilex.first_ns(during) AND b.first_ns <= _profilex.last_ns(during);

	RETURN _profilex.android_sites_profile(service, session_id, ARRAY(
		SELECT (e.period, e.stack_id, e.class_id, e.multiplier * count(*),
			e.multiplier * sum(e.size_bytes))::_profilex.android_site
		FROM (
			SELECT width_bucket(e.batch_ns, bounds) AS period, e.stack_id, e.class_id, e.size_bytes,
				_profilex.android_multiplier(
					rates.times, rates.intervals, e.time_ns, e.stack_id, e.thread_id) AS multiplier
			FROM profilex.android_allocation_events e
			WHERE (e.service, e.session_id, e.kind) = (service COLLATE "C", session_id, 'alloc')
				AND e.batch_ns BETWEEN batches.first_ns AND batches.last_ns
				AND e.time_ns BETWEEN _profilex.first_ns(during) AND _profilex.last_ns(during)) e
		GROUP BY e.period, e.stack_id, e.class_id, e.multiplier), 'ALLOCATION');
END
$$;
COMMENT ON FUNCTION profilex.android_allocations IS
	'what a session allocated in a range of its device''s clock, as counted or as estimated';

CREATE FUNCTION profilex.android_live_objects(service text, session_id bigint,
	at_ns bigint DEFAULT NULL, estimated boolean DEFAULT false,
	allocated_during int8range DEFAULT NULL)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	rates record;
	alive profilex.profile;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_live_objects(
			service, service, session_id, at_ns, estimated, allocated_during);
	END IF;
	PERFORM _profilex.require_store();
	SELECT * INTO rates FROM _profilex.android_rates(service, session_id,
		_profilex.android_last_census(service, session_id, at_ns, allocated_during))
	WHERE estimated;
	alive := _profilex.android_sites_profile(service, session_id, ARRAY(
		SELECT (e.period, e.stack_id, e.class_id, e.multiplier * count(*),
			e.multiplier * sum(e.size_bytes))::_profilex.android_site
		FROM (
			SELECT e.*, _profilex.android_multiplier(
				rates.times, rates.intervals, e.time_ns, e.stack_id, e.thread_id) AS multiplier
			FROM profilex.android_live_events(service, session_id, at_ns) e
			WHERE allocated_during IS NULL OR e.time_ns <@ allocated_during) e
		GROUP BY e.period, e.stack_id, e.class_id, e.multiplier), 'LIVE_ALLOCATION');

	-- Once tracking has begun, an empty heap is a reading too: it counts in a mean, and compares.
	IF alive IS NULL AND EXISTS (SELECT FROM profilex.android_periods(service, session_id) p
		WHERE p.start_ns < coalesce(at_ns, _profilex.android_max_ns()))
	THEN
		RETURN _profilex.from_allocations(NULL, NULL, NULL, 0, 0, 'LIVE_ALLOCATION');
	END IF;
	RETURN alive;
END
$$;
COMMENT ON FUNCTION profilex.android_live_objects IS
	'the objects that are alive at a moment, or at the end, by where they were allocated';
