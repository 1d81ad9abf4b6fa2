/*
 * Where the agents plug into the store.  The store calls these functions, and names no agent.
 */

CREATE FUNCTION _profilex.agent_relations()
	RETURNS TABLE (name text, writer_may text[], operator_may text[])
	LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 20
BEGIN ATOMIC
	VALUES
		('tasks', '{}'::text[], '{INSERT,DELETE}'::text[]),
		('task_logs', '{INSERT}', '{DELETE}'),
		('task_progress', '{}', '{}'),
		('cloud_schedules', '{}', '{INSERT,UPDATE,DELETE}'),
		('cloud_turns', '{INSERT,UPDATE}', '{DELETE}')
	UNION ALL
	SELECT * FROM _profilex.android_relations();
END;
COMMENT ON FUNCTION _profilex.agent_relations IS 'the agents'' rows of store_relations';

CREATE FUNCTION _profilex.agent_services() RETURNS TABLE (service text, is_listed boolean)
	LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RETURN QUERY
		SELECT t.service, true FROM profilex.tasks t
		UNION SELECT s.service, true FROM profilex.android_sessions s
		UNION SELECT t.service, false FROM profilex.cloud_turns t;
END
$$;
COMMENT ON FUNCTION _profilex.agent_services IS
	'the services of which agents have rows that can expire, and whether those are worth showing';

CREATE FUNCTION _profilex.expire_agent_data(service text, before timestamptz) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.expire_tasks(service, before), _profilex.expire_cloud_turns(service, before),
		_profilex.expire_android(service, before);
END
$$;
COMMENT ON FUNCTION _profilex.expire_agent_data IS 'deletes the old rows of a service''s agents';

CREATE FUNCTION _profilex.held_by_agents(service text) RETURNS SETOF bigint
	LANGUAGE sql STABLE STRICT PARALLEL SAFE ROWS 100
BEGIN ATOMIC
	SELECT _profilex.task_recordings(service);
END;
COMMENT ON FUNCTION _profilex.held_by_agents IS 'the ids of the recordings that may not expire yet';
