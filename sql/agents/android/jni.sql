-- Android memory: JNI global references.  For the planner settings, see periods.sql.

-- The runtime gives a deleted reference's value out again, so it is the last event that counts.
CREATE FUNCTION _profilex.android_live_references(service text, session_id bigint, at_ns bigint)
	RETURNS TABLE (batch_ns bigint, ordinal int, time_ns bigint, ref_value bigint, tag int,
		thread_id int, thread_name text, backtrace bigint[])
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	created CONSTANT int := 1;
	deleted CONSTANT int := 2;
	last_batch_ns bigint := _profilex.android_last_batch(service, session_id, 'jni', at_ns);
BEGIN
	PERFORM _profilex.check_android_not_expired(service, session_id, at_ns);
	RETURN QUERY
		SELECT e.batch_ns, e.ordinal, e.time_ns, e.ref_value, e.tag, e.thread_id, e.thread_name,
			e.backtrace
		FROM (
			SELECT DISTINCT ON (e.ref_value) e.* FROM profilex.android_jni_events e
			WHERE (e.service, e.session_id) = (service COLLATE "C", session_id)
				AND e.event_type IN (created, deleted)
				AND (at_ns IS NULL OR e.batch_ns <= last_batch_ns AND e.time_ns < at_ns)
			ORDER BY e.ref_value, e.time_ns DESC, e.batch_ns DESC, e.ordinal DESC) e
		WHERE e.event_type = created;
END
$$;
COMMENT ON FUNCTION _profilex.android_live_references IS
	'the events that created the global references which exist at a moment';

CREATE FUNCTION profilex.android_jni_leaks(
	service text, session_id bigint, at_ns bigint DEFAULT NULL)
	RETURNS TABLE (ref_value bigint, created_ns bigint, period int, thread_name text,
		backtrace text[], tag int, class_name text, size_bytes bigint, allocation_stack text[])
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
	SET enable_nestloop = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	bounds bigint[];
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_jni_leaks(
			service, service, session_id, at_ns);
		RETURN;
	END IF;
	bounds := _profilex.android_period_bounds(service, session_id);
	RETURN QUERY
		WITH leak AS (
			SELECT e.*, width_bucket(e.batch_ns, bounds) AS period
			FROM _profilex.android_live_references(service, session_id, at_ns) e
		), object AS (
			SELECT DISTINCT ON (1, 2) width_bucket(a.batch_ns, bounds) AS period, a.tag,
				a.class_id, a.size_bytes, a.stack_id
			FROM profilex.android_allocation_events a
			WHERE (a.service, a.session_id, a.kind) = (service COLLATE "C", session_id, 'alloc')
				AND (width_bucket(a.batch_ns, bounds), a.tag)
					IN (SELECT l.period, l.tag FROM leak l)
			ORDER BY 1, 2, a.time_ns DESC
		), frame AS (
			SELECT l.ref_value, l.batch_ns, f.address, f.depth
			FROM leak l, unnest(l.backtrace) WITH ORDINALITY AS f (address, depth)
		), trace AS (
			SELECT f.ref_value, array_agg(l.location ORDER BY f.depth DESC) AS locations
			FROM frame f
			JOIN _profilex.android_locations(service, session_id,
					ARRAY(SELECT f.batch_ns FROM frame f), ARRAY(SELECT f.address FROM frame f)) l
				ON (l.batch_ns, l.address) = (f.batch_ns, f.address)
			GROUP BY f.ref_value
		)
		SELECT l.ref_value, l.time_ns, l.period, coalesce(t.name, nullif(l.thread_name, '')),
			b.locations, l.tag, c.name, o.size_bytes, s.frames
		FROM leak l
		LEFT JOIN trace b ON b.ref_value = l.ref_value
		LEFT JOIN profilex.android_names(service, session_id, 'thread') t
			ON (t.id, lower(t.periods)) = (l.thread_id, l.period)
		LEFT JOIN object o ON (o.period, o.tag) = (l.period, l.tag)
		LEFT JOIN profilex.android_names(service, session_id, 'class') c
			ON c.id = o.class_id AND c.periods @> o.period
		LEFT JOIN _profilex.android_stack_frames(service, session_id,
				ARRAY(SELECT o.period FROM object o), ARRAY(SELECT o.stack_id FROM object o)) s
			ON (s.period, s.stack_id) = (o.period, o.stack_id)
		ORDER BY l.time_ns, l.ref_value;
END
$$;
COMMENT ON FUNCTION profilex.android_jni_leaks IS
	'the JNI global references that were created and not deleted, before a moment or ever';
