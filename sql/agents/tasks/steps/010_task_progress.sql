/*
 * A status follows from the log and the clock, so no job has to run for a time-out, and of a racing
 * upload and error report the upload wins whichever is logged first.
 */
CREATE VIEW profilex.task_progress WITH (security_invoker = true) AS
SELECT t.service, t.task_id, i.instance,
	CASE
		WHEN deadline.at <= statement_timestamp() THEN 'TIMED_OUT'
		WHEN l.operation_type IS NULL THEN 'PENDING'
		WHEN l.operation_type = 'NOTIFIED' THEN 'NOTIFIED'
		WHEN l.operation_type = 'EXECUTION_FINISHED' THEN 'FINISHED'
		ELSE 'FAILED'
	END AS status,
	CASE
		WHEN deadline.at <= statement_timestamp() THEN deadline.reason
		WHEN l.detail IS NOT NULL THEN l.detail
		WHEN l.operation_type = 'JFR_UPLOAD_FILE_TOO_LARGE_ERROR'
			THEN 'the recording is too large'
		WHEN l.operation_type = 'EXECUTION_TASK_ERROR' THEN 'the agent reported an error'
	END AS detail,
	CASE
		WHEN deadline.at <= statement_timestamp() THEN deadline.at
		ELSE coalesce(l.operation_time, t.created_at)
	END AS updated_at
FROM profilex.tasks t
CROSS JOIN unnest(t.instances) AS i (instance)
LEFT JOIN LATERAL (
	SELECT l.operation_type, l.operation_time, l.detail
	FROM profilex.task_logs l
	WHERE (l.service, l.task_id, l.instance) = (t.service, t.task_id, i.instance)
	ORDER BY l.operation_type <> 'EXECUTION_FINISHED', l.operation_type = 'NOTIFIED',
		l.log_id DESC
	LIMIT 1) l ON true
LEFT JOIN LATERAL (
	SELECT t.created_at + interval '5 minutes' AS at,
		'the instance did not ask for the task in time' AS reason
	WHERE l.operation_type IS NULL
	UNION ALL
	SELECT l.operation_time + make_interval(secs => t.duration) + interval '2 minutes' AS at,
		'the instance took the task and did not answer' AS reason
	WHERE l.operation_type = 'NOTIFIED') deadline ON true;
COMMENT ON VIEW profilex.task_progress IS 'the status of each instance of each task';
