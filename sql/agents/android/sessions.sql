-- Android memory: sessions, and when their heap dumps and tracking periods start and end.

CREATE FUNCTION _profilex.touch_android_session(service text, session jsonb) RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.require_insert('android_sessions'), _profilex.check_name('service', service),
		_profilex.require_own_service(service);
	IF jsonb_typeof(session) IS DISTINCT FROM 'object' THEN
		RAISE EXCEPTION 'session must be a JSON object' USING ERRCODE = 'invalid_parameter_value';
	END IF;
	INSERT INTO profilex.android_sessions (service, session_id, stream_id, pid, start_ns, end_ns)
	VALUES (service, _profilex.number_field(session, 'session_id'),
		_profilex.number_field(session, 'stream_id'), _profilex.number_field(session, 'pid'),
		_profilex.number_field(session, 'start_timestamp'),
		_profilex.end_field(session, 'end_timestamp'))
	ON CONFLICT ON CONSTRAINT android_sessions_pkey DO UPDATE SET last_seen = now();
	RETURN _profilex.number_field(session, 'session_id');
END
$$;
COMMENT ON FUNCTION _profilex.touch_android_session IS
	'makes or finds a session, locks it, and returns its id';

CREATE FUNCTION profilex.start_android_session(service text, session jsonb) RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	session_id bigint;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.start_android_session(service, service, session);
		RETURN;
	END IF;
	session_id := _profilex.touch_android_session(service, session);
	UPDATE profilex.android_sessions s
	SET is_monitored = true, stream_id = _profilex.number_field(session, 'stream_id'),
		pid = _profilex.number_field(session, 'pid'),
		start_ns = _profilex.number_field(session, 'start_timestamp'),
		end_ns = _profilex.end_field(session, 'end_timestamp')
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id);
END
$$;
COMMENT ON FUNCTION profilex.start_android_session IS
	'notes that a session is to be polled, from where it was left if it has been before';

CREATE FUNCTION profilex.stop_android_session(
	service text, session_id bigint, end_time bigint DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.stop_android_session(service, service, session_id, end_time);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('android_sessions');
	UPDATE profilex.android_sessions s
	SET is_monitored = false, end_ns = CASE
		WHEN end_time > s.start_ns AND end_time < _profilex.android_max_ns() THEN end_time
		ELSE s.end_ns END
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id);

	-- Their files will never come.  Live tracking has delivered its events, and stays open.
	UPDATE profilex.android_heap_dumps d SET end_ns = d.start_ns + 1, success = false
	WHERE (d.service, d.session_id) = (service COLLATE "C", session_id)
		AND d.end_ns IS NULL AND d.start_ns < _profilex.android_max_ns();
	UPDATE profilex.android_tracking_periods p SET end_ns = p.start_ns + 1, success = false
	WHERE (p.service, p.session_id) = (service COLLATE "C", session_id)
		AND p.end_ns IS NULL AND p.start_ns < _profilex.android_max_ns() AND p.legacy;
END
$$;
COMMENT ON FUNCTION profilex.stop_android_session IS
	'ends the polling of a session, and fails its unfinished dumps and legacy recordings';

CREATE FUNCTION profilex.monitored_android_sessions(service text, stream_id bigint)
	RETURNS TABLE (session_id bigint, session json, data_cursor bigint, jvmti_cursor bigint)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 10
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.monitored_android_sessions(
			service, service, stream_id);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT s.session_id,
			json_build_object('session_id', s.session_id, 'stream_id', s.stream_id, 'pid', s.pid,
				'start_timestamp', s.start_ns,
				'end_timestamp', coalesce(s.end_ns, _profilex.android_max_ns())),
			s.data_cursor, s.jvmti_cursor
		FROM profilex.android_sessions s
		WHERE (s.service, s.stream_id) = (service COLLATE "C", stream_id) AND s.is_monitored
		ORDER BY s.session_id;
END
$$;
COMMENT ON FUNCTION profilex.monitored_android_sessions IS
	'the sessions of a device that are to be polled, and how far each poller has come';

/*
 * The reply to the request that starts a dump races with the poll that reports its end.  So, unless
 * it is imported, an unfinished info does not replace a finished one.
 */
CREATE FUNCTION _profilex.add_android_infos(
	service text, session_id bigint, data jsonb, may_reopen boolean)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	INSERT INTO profilex.android_heap_dumps AS d (service, session_id, start_ns, end_ns, success)
	SELECT DISTINCT ON (3) service, session_id, _profilex.number_field(i.item, 'start_time'),
		_profilex.end_field(i.item, 'end_time'), _profilex.boolean_field(i.item, 'success')
	FROM _profilex.repeated_field(data, 'heap_dump_infos') i
	ORDER BY 3, _profilex.end_field(i.item, 'end_time') IS NULL, i.ordinal DESC
	ON CONFLICT ON CONSTRAINT android_heap_dumps_pkey DO UPDATE
		SET end_ns = excluded.end_ns, success = excluded.success, received_at = now()
		WHERE may_reopen OR d.end_ns IS NULL OR excluded.end_ns IS NOT NULL;

	INSERT INTO profilex.android_tracking_periods AS p
		(service, session_id, start_ns, end_ns, legacy, success)
	SELECT DISTINCT ON (3) service, session_id, _profilex.number_field(i.item, 'start_time'),
		_profilex.end_field(i.item, 'end_time'), _profilex.boolean_field(i.item, 'legacy'),
		_profilex.boolean_field(i.item, 'success')
	FROM _profilex.repeated_field(data, 'allocations_info') i
	ORDER BY 3, _profilex.end_field(i.item, 'end_time') IS NULL, i.ordinal DESC
	ON CONFLICT ON CONSTRAINT android_tracking_periods_pkey DO UPDATE
		SET end_ns = excluded.end_ns, legacy = excluded.legacy, success = excluded.success,
			received_at = now()
		WHERE may_reopen OR p.end_ns IS NULL OR excluded.end_ns IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_infos IS
	'stores or replaces the heap dumps and tracking periods of a MemoryData';

CREATE FUNCTION profilex.store_android_infos(service text, session jsonb, infos jsonb) RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.store_android_infos(service, service, session, infos);
		RETURN;
	END IF;
	PERFORM _profilex.add_android_infos(
		service, _profilex.touch_android_session(service, session), infos, false);
END
$$;
COMMENT ON FUNCTION profilex.store_android_infos IS
	'stores what a device answered when asked for a heap dump or to track allocations';
