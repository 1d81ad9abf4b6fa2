-- Profiling tasks, as their user sees them: create, list, follow and analyse.

-- A task lasts a day at most, so the index can rule out nearly all of a service's tasks.
CREATE FUNCTION _profilex.open_tasks_since() RETURNS timestamptz
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN statement_timestamp() - interval '25 hours';
COMMENT ON FUNCTION _profilex.open_tasks_since IS
	'no task created before this time can be PENDING or NOTIFIED';

/*
 * Racing calls take the same task_number, and the unique key picks the winner.  A lock would not
 * do: under REPEATABLE READ the loser would get it, and still not see the winner's task.
 */
CREATE FUNCTION profilex.create_task(
	service text,
	instances text[],
	duration int,
	events text[],
	exec_args text DEFAULT NULL,
	OUT code text, OUT error_reason text, OUT task_id text)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	previous record;
	created_at timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO code, error_reason, task_id
		FROM profilex_shards.create_task(service, service, instances, duration, events, exec_args);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('tasks'), _profilex.require_own_service(service);
	instances := _profilex.without_repeats(instances);
	events := _profilex.without_repeats(ARRAY(SELECT upper(e COLLATE "C") FROM unnest(events) e));
	error_reason := profilex.task_problem(service, instances, duration, events, exec_args);
	IF error_reason IS NOT NULL THEN
		code := 'ARGUMENT_ERROR';
		RETURN;
	END IF;

	-- An agent ignores a task unless its time is later than that of the last one.
	SELECT max(t.task_number) AS task_number, max(t.created_at) AS created_at INTO previous
	FROM profilex.tasks t WHERE t.service = service COLLATE "C";
	created_at := date_trunc('milliseconds',
		greatest(clock_timestamp(), previous.created_at + interval '1 millisecond'), 'UTC');

	INSERT INTO profilex.tasks AS new_task
		(service, task_id, instances, created_at, duration, events, exec_args, task_number)
	SELECT service, profilex.make_task_id(service, created_at), instances, created_at, duration,
		events, nullif(exec_args, ''), coalesce(previous.task_number, 0) + 1
	WHERE NOT EXISTS (
		SELECT FROM profilex.tasks t JOIN profilex.task_progress p ON p.task_id = t.task_id
		WHERE t.service = service COLLATE "C" AND p.service = t.service
			AND t.created_at > _profilex.open_tasks_since()
			AND t.created_at + make_interval(secs => t.duration) >= created_at
			AND p.status IN ('PENDING', 'NOTIFIED'))
	ON CONFLICT DO NOTHING
	RETURNING new_task.task_id INTO task_id;

	IF FOUND THEN
		code := 'SUCCESS';
	ELSE
		code := 'ALREADY_PROFILING_ERROR';
		error_reason :=
			'current service already has monitor async profiler task execute at this time';
	END IF;
END
$$;
COMMENT ON FUNCTION profilex.create_task IS
	'asks instances of a service to record for some seconds; a refusal is a code and not an error';

CREATE FUNCTION profilex.list_tasks(
	service text, during tstzrange DEFAULT NULL, max_tasks int DEFAULT NULL)
	RETURNS SETOF profilex.task_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 100
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF max_tasks < 0 THEN
		RAISE EXCEPTION 'max_tasks cannot be negative' USING ERRCODE = 'invalid_parameter_value';
	ELSIF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_tasks(service, service, during, max_tasks) t
			ORDER BY t.created_at DESC, t.task_id COLLATE "C"
			LIMIT max_tasks;
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT t.service, t.task_id, t.instances, t.created_at, t.duration, t.events, t.exec_args
		FROM profilex.tasks t
		WHERE (service IS NULL OR t.service = service COLLATE "C")
			AND t.created_at
				BETWEEN _profilex.first_instant(during) AND _profilex.last_instant(during)
		ORDER BY t.created_at DESC, t.task_id
		LIMIT max_tasks;
END
$$;
COMMENT ON FUNCTION profilex.list_tasks IS 'the tasks created in a range, newest first';

CREATE FUNCTION profilex.task_status(task_id text) RETURNS SETOF profilex.task_status_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL UNSAFE ROWS 10
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C" := profilex.task_service(task_id);
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT * FROM profilex_shards.task_status(_profilex.task_route(task_id), task_id);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT p.service, p.task_id, p.instance, p.status, p.detail, p.updated_at
		FROM profilex.task_progress p
		WHERE p.service = service AND p.task_id = task_id COLLATE "C"
		ORDER BY p.instance;
END
$$;
COMMENT ON FUNCTION profilex.task_status IS 'the status of each instance of a task';

CREATE FUNCTION profilex.task_log(task_id text) RETURNS SETOF profilex.task_log_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL UNSAFE ROWS 20
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C" := profilex.task_service(task_id);
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT * FROM profilex_shards.task_log(_profilex.task_route(task_id), task_id);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT l.service, l.task_id, l.instance, l.operation_type, l.operation_time, l.detail
		FROM profilex.task_logs l
		WHERE l.service = service AND l.task_id = task_id COLLATE "C"
		ORDER BY l.operation_time DESC, l.log_id DESC;
END
$$;
COMMENT ON FUNCTION profilex.task_log IS 'the log of a task, newest first';

CREATE FUNCTION profilex.task_elements(
	profile profilex.profile,
	event_type text DEFAULT NULL,
	granularity text DEFAULT NULL)
	RETURNS TABLE (id int, parent_id int, code_signature text, total bigint, self bigint, depth int)
	AS 'MODULE_PATHNAME', 'profilex_task_elements'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 1000;
COMMENT ON FUNCTION profilex.task_elements IS
	'stack_elements, with SkyWalking''s grouping of events';

CREATE FUNCTION profilex.analyze_task(
	task_id text,
	instances text[] DEFAULT NULL,
	event_type text DEFAULT 'EXECUTION_SAMPLE',
	granularity text DEFAULT 'line')
	RETURNS TABLE (id int, parent_id int, code_signature text, total bigint, self bigint, depth int)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000 ROWS 1000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C" := profilex.task_service(task_id);
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.analyze_task(
			_profilex.task_route(task_id), task_id, instances, event_type, granularity);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT * FROM profilex.task_elements(
			(SELECT profilex.merge(p.profile) FROM profilex.profiles p
			WHERE p.service = service AND p.task_id = task_id COLLATE "C"
				AND (coalesce(cardinality(instances), 0) = 0
					OR p.instance = ANY (instances COLLATE "C"))),
			event_type, coalesce(granularity, 'line'));
END
$$;
COMMENT ON FUNCTION profilex.analyze_task IS
	'the flame tree of what some instances of a task have uploaded, or all of them';

CREATE FUNCTION profilex.task_profile(task_id text) RETURNS profilex.profile
	LANGUAGE plpgsql STABLE STRICT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service text := profilex.task_service(task_id);
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.task_profile(_profilex.task_route(task_id), task_id);
	END IF;
	PERFORM _profilex.require_store();
	RETURN (SELECT profilex.merge(p.profile) FROM profilex.profiles p
		WHERE p.service = service AND p.task_id = task_id);
END
$$;
COMMENT ON FUNCTION profilex.task_profile IS 'the merge of what has been uploaded for a task';
