-- A task goes only with all of its recordings, and they only with it: its analysis is never a part.

CREATE FUNCTION _profilex.expire_tasks(service text, before timestamptz) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	DELETE FROM profilex.tasks t
	WHERE t.service = service COLLATE "C" AND t.created_at < before
		AND NOT EXISTS (SELECT FROM profilex.task_progress s
			WHERE (s.service, s.task_id) = (t.service, t.task_id)
				AND s.status IN ('PENDING', 'NOTIFIED'))
		AND NOT EXISTS (SELECT FROM profilex.profiles p
			WHERE (p.service, p.task_id) = (t.service, t.task_id)
				AND (p.started_at >= before OR NOT p.is_rolled_up
					AND p.started_at >= (_profilex.retention_limits(service)).rollups));
END
$$;
COMMENT ON FUNCTION _profilex.expire_tasks IS 'deletes the old tasks of a service that have ended';

CREATE FUNCTION _profilex.task_recordings(service text) RETURNS SETOF bigint
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 100
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		SELECT p.profile_id FROM profilex.tasks t
		JOIN profilex.profiles p ON (p.service, p.task_id) = (t.service, t.task_id)
		WHERE t.service = service COLLATE "C";
END
$$;
COMMENT ON FUNCTION _profilex.task_recordings IS 'the ids of the recordings of a service''s tasks';
