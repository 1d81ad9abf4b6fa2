-- Android memory: finding a session or a dump.

CREATE FUNCTION profilex.list_android_sessions(service text)
	RETURNS SETOF profilex.android_session_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 100
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_android_sessions(service, service) s
			ORDER BY s.first_seen DESC, s.service COLLATE "C", s.session_id DESC;
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT s.service, s.session_id, s.stream_id, s.pid, s.is_monitored, s.first_seen,
			s.last_seen,
			(SELECT count(*) FROM profilex.android_heap_dumps d
				WHERE (d.service, d.session_id) = (s.service, s.session_id)),
			(SELECT count(*) FROM profilex.android_tracking_periods p
				WHERE (p.service, p.session_id) = (s.service, s.session_id))
		FROM profilex.android_sessions s
		WHERE service IS NULL OR s.service = service COLLATE "C"
		ORDER BY s.first_seen DESC, s.service, s.session_id DESC;
END
$$;
COMMENT ON FUNCTION profilex.list_android_sessions IS
	'the Android sessions of one service or of all, newest first';

CREATE FUNCTION profilex.list_android_dumps(service text, session_id bigint DEFAULT NULL)
	RETURNS SETOF profilex.android_dump_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 100
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT * FROM profilex_shards.list_android_dumps(service, service, session_id) d
			ORDER BY d.service COLLATE "C", d.session_id, d.start_ns, d.kind COLLATE "C";
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT i.service, i.session_id, i.kind, i.start_ns, i.end_ns,
			CASE
				WHEN f.profile IS NOT NULL THEN 'PARSED'
				WHEN f.error IS NOT NULL THEN 'FAILED'
				WHEN f.original IS NOT NULL THEN 'PENDING'
				WHEN i.end_ns IS NULL THEN 'RUNNING'
				WHEN i.success THEN 'PENDING'
				ELSE 'FAILED'
			END,
			CASE WHEN f.kind IS NULL AND i.end_ns IS NOT NULL AND NOT i.success
				THEN 'the device did not finish it' ELSE f.error END,
			octet_length(f.original)::bigint, f.profile
		FROM (
			SELECT d.service, d.session_id, 'heap_dump' AS kind, d.start_ns, d.end_ns, d.success,
				true AS expects_file
			FROM profilex.android_heap_dumps d
			UNION ALL
			SELECT p.service, p.session_id, 'allocations', p.start_ns, p.end_ns, p.success, p.legacy
			FROM profilex.android_tracking_periods p) i
		LEFT JOIN profilex.android_files f
			ON (f.service, f.session_id, f.kind, f.start_ns)
				= (i.service, i.session_id, i.kind, i.start_ns)
		WHERE (service IS NULL OR i.service = service COLLATE "C")
			AND (session_id IS NULL OR i.session_id = session_id)
			AND (i.expects_file OR f.kind IS NOT NULL)
		ORDER BY i.service, i.session_id, i.start_ns, i.kind COLLATE "C";
END
$$;
COMMENT ON FUNCTION profilex.list_android_dumps IS
	'heap dumps and legacy allocation recordings, each with its profile or why it has none';
