-- Android memory: deleting.

CREATE FUNCTION profilex.delete_android_session(service text, session_id bigint) RETURNS boolean
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	name text;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.delete_android_session(service, service, session_id);
	END IF;
	PERFORM _profilex.require_store();
	DELETE FROM profilex.android_sessions s
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id);
	IF NOT FOUND THEN
		RETURN false;
	END IF;
	FOR name IN SELECT r.name FROM _profilex.android_relations() r LOOP
		EXECUTE format('DELETE FROM profilex.%I WHERE service = $1 AND session_id = $2', name)
		USING service, session_id;
	END LOOP;
	RETURN true;
END
$$;
COMMENT ON FUNCTION profilex.delete_android_session IS
	'deletes a session with all of its rows, and returns whether there was one';

/*
 * No answer about a later moment may change.  So the allocations of live objects stay, as do those
 * of objects with a live JNI reference, and the contexts, rates and periods that explain them.  A
 * free bears the start of its collection, so it goes only once its batch too is old.
 */
CREATE FUNCTION _profilex.trim_android_events(service text, session_id bigint, before_ns bigint)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
	SET enable_nestloop = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	bounds bigint[] := _profilex.android_period_bounds(service, session_id);
	last_batch_ns bigint := least(
		coalesce(_profilex.android_last_batch(service, session_id, 'allocations', before_ns),
			_profilex.android_min_ns()),
		(SELECT _profilex.last_ns(p.batches)
			FROM _profilex.android_period_at(service, session_id, before_ns) p));
BEGIN
	DELETE FROM profilex.android_allocation_events e
	WHERE (e.service, e.session_id) = (service COLLATE "C", session_id)
		AND e.batch_ns <= last_batch_ns AND e.time_ns < before_ns
		AND (e.kind = 'alloc' OR e.batch_ns < before_ns)
		AND NOT EXISTS (SELECT FROM profilex.android_live_events(service, session_id, before_ns) l
			WHERE (l.batch_ns, l.ordinal) = (e.batch_ns, e.ordinal))
		AND NOT EXISTS (
			SELECT FROM _profilex.android_live_references(service, session_id, before_ns) r
			WHERE (width_bucket(r.batch_ns, bounds), r.tag)
				= (width_bucket(e.batch_ns, bounds), e.tag));

	last_batch_ns := _profilex.android_last_batch(service, session_id, 'jni', before_ns);
	DELETE FROM profilex.android_jni_events e
	WHERE (e.service, e.session_id) = (service COLLATE "C", session_id)
		AND e.batch_ns <= last_batch_ns AND e.time_ns < before_ns
		AND NOT EXISTS (
			SELECT FROM _profilex.android_live_references(service, session_id, before_ns) r
			WHERE (r.batch_ns, r.ordinal) = (e.batch_ns, e.ordinal));
END
$$;
COMMENT ON FUNCTION _profilex.trim_android_events IS
	'deletes the events before a moment that no answer about a later one needs';

-- The cursor is a time that the gateway believed, so a wild timestamp cannot expire everything.
CREATE FUNCTION _profilex.android_expiry_ns(service text, session_id bigint, before timestamptz)
	RETURNS bigint
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	session record;
BEGIN
	SELECT s.jvmti_cursor, s.expired_before_ns INTO session FROM profilex.android_sessions s
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id);
	RETURN (SELECT max(b.batch_ns) + 1 FROM profilex.android_batches b
		WHERE (b.service, b.session_id) = (service COLLATE "C", session_id)
			AND b.kind IN ('allocations', 'jni') AND b.received_at < before
			AND b.batch_ns BETWEEN coalesce(session.expired_before_ns, _profilex.android_min_ns())
				AND least(session.jvmti_cursor, _profilex.android_max_ns() - 1));
END
$$;
COMMENT ON FUNCTION _profilex.android_expiry_ns IS
	'the moment after the last batch received before a time; NULL if that has expired';

-- Returns the session's new expired_before_ns, if it has one.
CREATE FUNCTION _profilex.trim_android_session(service text, session_id bigint, before timestamptz)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	before_ns bigint := _profilex.android_expiry_ns(service, session_id, before);
	name text;
BEGIN
	FOREACH name IN ARRAY
		ARRAY['android_memory_samples', 'android_count_samples', 'android_gc_samples']
	LOOP
		EXECUTE format('DELETE FROM profilex.%I '
			'WHERE service = $1 AND session_id = $2 AND received_at < $3', name)
		USING service, session_id, before;
	END LOOP;

	-- An info goes with its file, or the file would be fetched again.
	WITH file AS (
		DELETE FROM profilex.android_files f
		WHERE (f.service, f.session_id) = (service COLLATE "C", session_id)
			AND f.received_at < before
		RETURNING f.kind, f.start_ns
	), dump AS (
		DELETE FROM profilex.android_heap_dumps d
		WHERE (d.service, d.session_id) = (service COLLATE "C", session_id)
			AND ('heap_dump', d.start_ns) IN (TABLE file)
	)
	DELETE FROM profilex.android_tracking_periods p
	WHERE (p.service, p.session_id) = (service COLLATE "C", session_id)
		AND p.legacy AND ('allocations', p.start_ns) IN (TABLE file);

	PERFORM _profilex.trim_android_events(service, session_id, before_ns);
	RETURN before_ns;
END
$$;
COMMENT ON FUNCTION _profilex.trim_android_session IS
	'deletes what a session still in use received before a time';

/*
 * An old session that is being written is left for the next time.  The rows of those in use are
 * locked only after all the deleting, since a device keeps its samples for just a few seconds.
 */
CREATE FUNCTION _profilex.expire_android(service text, before timestamptz) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	session_ids bigint[];
	moments bigint[];
BEGIN
	PERFORM profilex.delete_android_session(old.service, old.session_id)
	FROM (SELECT s.service, s.session_id FROM profilex.android_sessions s
		WHERE s.service = service COLLATE "C" AND s.last_seen < before
		FOR UPDATE SKIP LOCKED) old;
	SELECT array_agg(s.session_id),
		array_agg(_profilex.trim_android_session(s.service, s.session_id, before))
	INTO session_ids, moments
	FROM profilex.android_sessions s
	WHERE s.service = service COLLATE "C" AND s.first_seen < before AND s.last_seen >= before;
	UPDATE profilex.android_sessions s SET expired_before_ns = t.moment
	FROM unnest(session_ids, moments) AS t (session_id, moment)
	WHERE (s.service, s.session_id) = (service COLLATE "C", t.session_id) AND t.moment IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _profilex.expire_android IS
	'deletes the Android data that a service received before a time';
