/*
 * Android memory: which tracking period a batch belongs to, and which objects are alive.
 *
 * Tags, stack ids and thread ids start over when tracking is enabled again, so they mean something
 * only within a period.  Periods are worked out on reading, since the two pollers race.  They are
 * numbered from 1, and period 0 has the batches from before the first that is known.
 *
 * Statistics know nothing of a session that is being recorded.  So readers either leave the planner
 * only an index, or forbid it the nested loops that it would choose for a session that it thinks
 * small.  Both settings inflate costs, which must not wake the JIT.
 */

/*
 * A batch is stamped when it is sent, so the last ones of a period may bear a time in the next.
 * They are known by their events, which are all from before the period was closed, and by coming
 * before any batch with a newer event.
 */
CREATE FUNCTION profilex.android_periods(service text, session_id bigint)
	RETURNS TABLE (period int, start_ns bigint, end_ns bigint, batches int8range)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 10
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_periods(service, service, session_id);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		WITH live AS (
			SELECT row_number() OVER w AS period, p.start_ns, p.end_ns,
				lag(p.start_ns) OVER w AS previous_start_ns,
				lag(p.end_ns) OVER w AS previous_end_ns,
				lead(p.start_ns, 1, _profilex.android_max_ns()) OVER w AS next_start_ns
			FROM profilex.android_tracking_periods p
			WHERE (p.service, p.session_id) = (service COLLATE "C", session_id) AND NOT p.legacy
			WINDOW w AS (ORDER BY p.start_ns)
		), bounded (period, start_ns, end_ns, first_batch_ns) AS (
			VALUES (0, NULL::bigint, NULL::bigint, NULL::bigint)
			UNION ALL
			SELECT l.period::int, l.start_ns, l.end_ns, coalesce((
				SELECT max(b.batch_ns + 1)
				FROM (
					SELECT b.batch_ns, max(b.last_ns) OVER (ORDER BY b.batch_ns) AS newest_ns,
						b.last_ns
					FROM profilex.android_batches b
					WHERE (b.service, b.session_id) = (service COLLATE "C", session_id)
						AND b.kind IN ('allocations', 'jni')
						AND b.batch_ns >= l.start_ns AND b.batch_ns < l.next_start_ns) b
				WHERE b.last_ns BETWEEN l.previous_start_ns AND l.previous_end_ns
					AND b.newest_ns < l.start_ns), l.start_ns)
			FROM live l
		)
		SELECT b.period, b.start_ns, b.end_ns,
			int8range(b.first_batch_ns, lead(b.first_batch_ns) OVER (ORDER BY b.period))
		FROM bounded b
		ORDER BY b.period;
END
$$;
COMMENT ON FUNCTION profilex.android_periods IS
	'the periods of live tracking in a session, with the range of batch_ns that belongs to each';

-- A period without room for a batch has an empty range, and takes the bound of the next.
CREATE FUNCTION _profilex.android_period_bounds(service text, session_id bigint) RETURNS bigint[]
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ARRAY(
		SELECT min(lower(p.batches)) OVER (ORDER BY p.period DESC)
		FROM profilex.android_periods(service, session_id) p
		WHERE p.period > 0 ORDER BY p.period);
COMMENT ON FUNCTION _profilex.android_period_bounds IS
	'the array with which width_bucket turns a batch_ns into its period';

CREATE FUNCTION _profilex.android_period_at(service text, session_id bigint, at_ns bigint)
	RETURNS TABLE (period int, end_ns bigint, batches int8range)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 1
BEGIN ATOMIC
	SELECT p.period, p.end_ns, p.batches FROM profilex.android_periods(service, session_id) p
	WHERE p.period = 0 OR p.start_ns < at_ns
	ORDER BY p.period DESC LIMIT 1;
END;
COMMENT ON FUNCTION _profilex.android_period_at IS
	'the period that began last before a moment';

CREATE FUNCTION _profilex.android_last_batch(
	service text, session_id bigint, kind text, before_ns bigint)
	RETURNS bigint
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (SELECT max(b.batch_ns) FROM profilex.android_batches b
		WHERE (b.service, b.session_id, b.kind) = (service COLLATE "C", session_id, kind)
			AND b.first_ns < before_ns);
END
$$;
COMMENT ON FUNCTION _profilex.android_last_batch IS
	'the last batch that has an event before a moment';

CREATE FUNCTION _profilex.check_android_not_expired(service text, session_id bigint, from_ns bigint)
	RETURNS void
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	kept_from_ns bigint := (SELECT s.expired_before_ns FROM profilex.android_sessions s
		WHERE (s.service, s.session_id) = (service COLLATE "C", session_id));
BEGIN
	IF from_ns < kept_from_ns THEN
		RAISE EXCEPTION 'the events that this needs have expired in session %', session_id
			USING ERRCODE = 'no_data_found',
				HINT = format('Ask about times from %s on.', kept_from_ns);
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_android_not_expired IS
	'fails if retention has taken events that an answer from this moment on needs';

CREATE FUNCTION _profilex.first_ns(during int8range) RETURNS bigint
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN isempty(during) THEN _profilex.android_max_ns()
		ELSE coalesce(lower(during), _profilex.android_min_ns()) END;
COMMENT ON FUNCTION _profilex.first_ns IS 'the least time in a range; NULL is all time';

CREATE FUNCTION _profilex.last_ns(during int8range) RETURNS bigint
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN isempty(during) OR upper(during) = _profilex.android_min_ns() THEN NULL
		ELSE coalesce(upper(during) - 1, _profilex.android_max_ns()) END;
COMMENT ON FUNCTION _profilex.last_ns IS
	'the greatest time in a range, or NULL if it has none; NULL is all time';

/*
 * A free bears the time at which its garbage collection began, which can be before the allocation.
 * So it counts if it is not earlier, or was not sent earlier.  One sort does it, and no join.
 */
CREATE FUNCTION profilex.android_live_events(
	service text, session_id bigint, at_ns bigint DEFAULT NULL)
	RETURNS TABLE (period int, batch_ns bigint, ordinal int, time_ns bigint, tag int, class_id int,
		size_bytes bigint, length int, thread_id int, stack_id int, heap_id int, message jsonb)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 100000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	in_force record;
	last_batch_ns bigint;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_live_events(
			service, service, session_id, at_ns);
		RETURN;
	END IF;
	at_ns := coalesce(at_ns, _profilex.android_max_ns());
	SELECT * INTO in_force FROM _profilex.android_period_at(service, session_id, at_ns);
	PERFORM _profilex.check_android_not_expired(service, session_id, at_ns);
	last_batch_ns := _profilex.android_last_batch(service, session_id, 'allocations', at_ns);

	RETURN QUERY
		SELECT DISTINCT ON (e.tag) in_force.period, e.batch_ns, e.ordinal, e.time_ns, e.tag,
			e.class_id, e.size_bytes, e.length, e.thread_id, e.stack_id, e.heap_id, e.message
		FROM (
			SELECT e.batch_ns, e.ordinal, e.time_ns, e.kind, e.tag, e.class_id, e.size_bytes,
				e.length, e.thread_id, e.stack_id, e.heap_id, e.message,
				max(e.time_ns) FILTER (WHERE e.kind = 'free') OVER same_tag AS freed_ns,
				max(e.batch_ns) FILTER (WHERE e.kind = 'free') OVER same_tag AS freed_batch_ns
			FROM profilex.android_allocation_events e
			WHERE (e.service, e.session_id) = (service COLLATE "C", session_id)
				AND e.batch_ns BETWEEN _profilex.first_ns(in_force.batches)
					AND _profilex.last_ns(in_force.batches)
				AND e.batch_ns <= last_batch_ns AND e.time_ns < at_ns
			WINDOW same_tag AS (PARTITION BY e.tag)) e
		WHERE e.kind = 'alloc'
			AND (e.freed_ns IS NULL OR e.freed_ns < e.time_ns AND e.freed_batch_ns < e.batch_ns)
		ORDER BY e.tag, e.time_ns DESC, e.batch_ns DESC, e.ordinal DESC;
END
$$;
COMMENT ON FUNCTION profilex.android_live_events IS
	'the allocation events of the objects that are alive at a moment, or at the end';
