/*
 * Profiling tasks, as an agent sees them: poll, then upload or report an error.
 *
 * A task's row is never updated.  Each step inserts, and a unique key makes a repeat do nothing.
 */

CREATE FUNCTION _profilex.log_operation(
	service text, task_id text, instance text, operation_type text, detail text)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
BEGIN
	INSERT INTO profilex.task_logs (service, task_id, instance, operation_type, detail)
	VALUES (service, task_id, instance, operation_type, nullif(left(detail, 8192), ''))
	ON CONFLICT (service, task_id, instance, operation_type,
		hashtextextended(coalesce(detail, ''), 0)) DO NOTHING;
	RETURN FOUND;
END
$$;
COMMENT ON FUNCTION _profilex.log_operation IS 'adds to a task''s log; false for a repeat';

CREATE FUNCTION profilex.poll_tasks(
	service text, instance text, last_command_time bigint DEFAULT NULL)
	RETURNS TABLE (task_id text, duration int, exec_args text, create_time bigint)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE ROWS 1
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	task record;
	problem text;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT * FROM profilex_shards.poll_tasks(service, service, instance, last_command_time);
		RETURN;
	END IF;
	-- This also locks the instance's row, so its polls take turns.
	PERFORM profilex.register_instance(service, instance);

	-- An agent that is recording would discard a new command, so a task that it has sorts first.
	SELECT t.task_id, t.duration, t.events, t.exec_args, t.created_at, p.status INTO task
	FROM profilex.tasks t JOIN profilex.task_progress p ON p.task_id = t.task_id
	WHERE t.service = service COLLATE "C" AND p.service = t.service
		AND p.instance = instance COLLATE "C" AND t.created_at > _profilex.open_tasks_since()
		AND (p.status = 'NOTIFIED'
			OR p.status = 'PENDING'
				AND profilex.epoch_ms(t.created_at) > coalesce(last_command_time, -1))
	ORDER BY p.status = 'PENDING', t.created_at
	LIMIT 1;

	IF task.status IS DISTINCT FROM 'PENDING' THEN
		RETURN;
	END IF;

	-- The task may be from a release that allowed more, or from an owner's INSERT.
	problem := profilex.task_problem(
		service, ARRAY[instance], task.duration, task.events, task.exec_args);
	IF problem IS NOT NULL THEN
		PERFORM _profilex.log_operation(
			service, task.task_id, instance, 'EXECUTION_TASK_ERROR', problem);
	ELSIF _profilex.log_operation(service, task.task_id, instance, 'NOTIFIED', NULL) THEN
		RETURN QUERY SELECT task.task_id, task.duration,
			_profilex.agent_arguments(task.events, task.exec_args),
			profilex.epoch_ms(task.created_at);
	END IF;
END
$$;
COMMENT ON FUNCTION profilex.poll_tasks IS
	'the task that an agent should start now, if any; logs NOTIFIED';

-- A task of a service that the caller cannot see gives the same error as one that does not exist.
CREATE FUNCTION _profilex.answering_service(task_id text, instance text) RETURNS text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C" := profilex.task_service(task_id);
	is_named boolean;
BEGIN
	PERFORM _profilex.require_insert('task_logs'), _profilex.check_name('instance', instance);
	SELECT instance COLLATE "C" = ANY (t.instances) INTO is_named FROM profilex.tasks t
	WHERE t.service = service AND t.task_id = task_id COLLATE "C";
	IF NOT FOUND THEN
		RAISE EXCEPTION 'task % does not exist', quote_nullable(left(task_id, 400))
			USING ERRCODE = 'invalid_parameter_value';
	ELSIF NOT is_named THEN
		RAISE EXCEPTION 'instance % is not part of task %',
			quote_literal(instance), quote_literal(task_id)
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
	RETURN service;
END
$$;
COMMENT ON FUNCTION _profilex.answering_service IS
	'the service of a task; fails unless the caller may answer it for this instance';

CREATE FUNCTION profilex.fail_task(
	task_id text, instance text, operation_type text, detail text DEFAULT NULL)
	RETURNS text
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C";
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.fail_task(
			_profilex.task_route(task_id), task_id, instance, operation_type, detail);
	END IF;
	service := _profilex.answering_service(task_id, instance);
	IF operation_type IS NULL
		OR operation_type NOT IN ('EXECUTION_TASK_ERROR', 'JFR_UPLOAD_FILE_TOO_LARGE_ERROR')
	THEN
		RAISE EXCEPTION 'unknown kind of failure %', quote_nullable(left(operation_type, 100))
			USING ERRCODE = 'invalid_parameter_value',
				HINT = 'Use ''EXECUTION_TASK_ERROR'' or ''JFR_UPLOAD_FILE_TOO_LARGE_ERROR''.';
	END IF;
	IF EXISTS (SELECT FROM profilex.task_logs l
		WHERE (l.service, l.task_id, l.instance, l.operation_type)
			= (service, task_id COLLATE "C", instance COLLATE "C", 'EXECUTION_FINISHED'))
	THEN
		RETURN 'EXECUTION_FINISHED';
	END IF;
	PERFORM _profilex.log_operation(service, task_id, instance, operation_type, detail);
	RETURN operation_type;
END
$$;
COMMENT ON FUNCTION profilex.fail_task IS
	'logs that an instance failed, unless it has finished, and returns the operation that stands';

-- An agent never sends a file again, so a fault in the bytes is an outcome.  Other errors are not.
CREATE FUNCTION _profilex.parse_answer(
	data bytea, keep_original boolean,
	OUT profile profilex.profile, OUT operation_type text, OUT detail text)
	LANGUAGE plpgsql STABLE STRICT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
BEGIN
	profile := _profilex.with_usable_clock(profilex.parse(data));
	IF keep_original THEN
		PERFORM _profilex.check_row_size(profile, data);
	END IF;
	operation_type := 'EXECUTION_FINISHED';
	IF NOT (profilex.info(profile)).complete THEN
		detail := 'the recording has an unfinished tail, which was left out';
	END IF;
EXCEPTION WHEN data_exception OR feature_not_supported OR program_limit_exceeded THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
	profile := NULL;
	operation_type := CASE SQLSTATE
		WHEN '54000' THEN 'JFR_UPLOAD_FILE_TOO_LARGE_ERROR' ELSE 'EXECUTION_TASK_ERROR' END;
	detail := concat_ws(': ', SQLERRM, nullif(detail, ''));
END
$$;
COMMENT ON FUNCTION _profilex.parse_answer IS
	'the profile in an upload, or why there is none';

-- An original has the JVM's arguments and environment, passwords included, for any reader to see.
CREATE FUNCTION profilex.finish_task(
	task_id text, instance text, data bytea, keep_original boolean DEFAULT false)
	RETURNS text
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	service text COLLATE "C";
	sender jsonb := jsonb_build_array(task_id, instance);
	answer record;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.finish_task(
			_profilex.task_route(task_id), task_id, instance, data, keep_original);
	END IF;
	service := _profilex.answering_service(task_id, instance);
	IF data IS NULL THEN
		RAISE EXCEPTION 'data cannot be null' USING ERRCODE = 'invalid_parameter_value';
	END IF;
	SELECT * INTO answer FROM _profilex.parse_answer(data, keep_original IS TRUE);
	IF answer.operation_type <> 'EXECUTION_FINISHED' THEN
		PERFORM _profilex.add_recording(service, instance, '{}', task_id, NULL, data,
			_profilex.upload_key(data, sender))
		WHERE octet_length(data) <= _profilex.max_row_bytes();
		RETURN profilex.fail_task(task_id, instance, answer.operation_type, answer.detail);
	END IF;

	-- The key leaves out the bytes: an instance counts once, even if it records twice.
	IF _profilex.add_recording(service, instance, '{}', task_id, answer.profile,
		CASE WHEN keep_original THEN data END, _profilex.upload_key('', sender)) IS NOT NULL
	THEN
		PERFORM _profilex.log_operation(service, task_id, instance,
			answer.operation_type, answer.detail);
	ELSIF NOT EXISTS (SELECT FROM profilex.profiles p
		WHERE (p.service, p.task_id, p.instance)
				= (service, task_id COLLATE "C", instance COLLATE "C")
			AND profilex.digest(p.profile)
				= profilex.digest(profilex.move_to(answer.profile, p.started_at)))
	THEN
		RAISE WARNING 'instance % has already finished the task with another recording',
			quote_literal(instance)
			USING DETAIL = 'The first recording stands, and this one was not stored.';
	END IF;
	RETURN answer.operation_type;
END
$$;
COMMENT ON FUNCTION profilex.finish_task IS
	'stores the recording of an instance and logs the outcome, which it returns';
