\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\set SHOW_CONTEXT never
\set ECHO none
\lo_import data/ap45-jdk21-ctimer-live.jfr.gz
INSERT INTO recording VALUES ('live', lo_get(:LASTOID));
\set ECHO all
SET search_path = profilex;
SELECT create_store();
CREATE FUNCTION pg_temp.file(text) RETURNS bytea RETURN (SELECT data FROM recording WHERE name = $1);

-- Time passes for the tasks when their rows grow older.
CREATE PROCEDURE pg_temp.wait(span interval) LANGUAGE sql AS $$
	UPDATE tasks SET created_at = created_at - span;
	UPDATE task_logs SET operation_time = operation_time - span $$;

-- Profile five pods: who failed, and why?
SELECT * FROM create_task('shop', '{a,b,broken,large,silent}', 60, '{LOCK,ALLOC,CTIMER}', 'alloc=32k,live') \gset
SELECT :'code' AS code, :{?error_reason} AS has_reason, :'task_id' = epoch_ms(created_at) || '_c2hvcA==.1' AS id_as_in_skywalking,
	service, instances, duration, events, exec_args
FROM list_tasks('shop');
SELECT * FROM create_task('shop', '{z}', 1, '{CPU}');

SELECT i, p.task_id = :'task_id' AS this_task, p.duration, p.exec_args, p.create_time = epoch_ms(t.created_at) AS time_right
FROM unnest('{a,b,broken,large,stranger}'::text[]) i, poll_tasks('shop', i, -1) p, tasks t;
SELECT count(*) AS offered_again FROM poll_tasks('shop', 'a', -1);
SELECT instance, status, detail FROM task_status(:'task_id');
SELECT instance FROM instances ORDER BY 1;

SELECT finish_task(:'task_id', 'a', pg_temp.file('jdk'));
SELECT finish_task(:'task_id', 'b', pg_temp.file('live'), keep_original => true);
SELECT fail_task(:'task_id', 'broken', 'EXECUTION_TASK_ERROR', 'No access to perf events');
SELECT fail_task(:'task_id', 'large', 'JFR_UPLOAD_FILE_TOO_LARGE_ERROR');

-- Repeats count once, and so does an agent that records twice.  A late error changes nothing.
SELECT finish_task(:'task_id', 'a', pg_temp.file('jdk')), finish_task(:'task_id', 'b', pg_temp.file('wall')),
	fail_task(:'task_id', 'large', 'JFR_UPLOAD_FILE_TOO_LARGE_ERROR'), fail_task(:'task_id', 'a', 'EXECUTION_TASK_ERROR');

CALL pg_temp.wait('4 minutes');
SELECT status FROM task_progress WHERE instance = 'silent';
CALL pg_temp.wait('1 minute');
SELECT count(*) AS offered_late FROM poll_tasks('shop', 'silent');
SELECT instance, status, detail, date_trunc('minute', updated_at - created_at) AS after
FROM task_status(:'task_id') JOIN tasks USING (task_id) ORDER BY instance;
SELECT instance, operation_type, detail FROM task_log(:'task_id');
SELECT instance, task_id = :'task_id' AS this_task, r.name AS original
FROM profiles LEFT JOIN recording r ON r.data = original ORDER BY instance;

-- analyze_task equals the merge of the uploads, path by path, after SkyWalking's grouping.
CREATE FUNCTION pg_temp.check(task text, instances text[], event_type text, events text[], files text[],
	OUT total bigint, OUT differences bigint)
LANGUAGE sql AS $$
	WITH RECURSIVE element AS (SELECT * FROM analyze_task(task, instances, event_type)),
	path AS (
		SELECT id, '{}'::text[] AS stack, self FROM element WHERE parent_id = -1
		UNION ALL
		SELECT e.id, p.stack || e.code_signature, e.self FROM element e JOIN path p ON e.parent_id = p.id),
	merged AS (SELECT merge(parse(data)) AS profile FROM recording WHERE name = ANY (files)),
	expected AS (
		SELECT stack, sum(weight) AS self FROM merged, unnest(events) e,
			stacks(hide(profile, '[truncated]'), e, 'line')
		GROUP BY stack)
	SELECT (SELECT total FROM element WHERE id = 0), count(*)
	FROM (SELECT * FROM path WHERE self <> 0) found FULL JOIN expected USING (stack)
	WHERE found.self IS DISTINCT FROM expected.self $$;
SELECT event_type, instances, c.*
FROM (VALUES
	('EXECUTION_SAMPLE', '{EXECUTION_SAMPLE}'::text[]), ('LOCK', '{LOCK}'),
	('OBJECT_ALLOCATION_IN_NEW_TLAB', '{OBJECT_ALLOCATION_IN_NEW_TLAB}'),
	('OBJECT_ALLOCATION_OUTSIDE_TLAB', '{OBJECT_ALLOCATION_OUTSIDE_TLAB}'),
	('PROFILER_LIVE_OBJECT', '{PROFILER_LIVE_OBJECT}')) AS t (event_type, events),
	(VALUES (NULL::text[], '{jdk,live}'::text[]), ('{}', '{jdk,live}'), ('{a}', '{jdk}'),
		('{b,broken}', '{live}'), ('{large,silent}', '{}')) AS s (instances, files),
	pg_temp.check(:'task_id', instances, event_type,
		events || CASE WHEN event_type = 'EXECUTION_SAMPLE' AND 'jdk' = ANY (files) THEN '{NATIVE_METHOD_SAMPLE}'::text[] END,
		files) c
ORDER BY event_type, instances;
SELECT code_signature, total FROM analyze_task(:'task_id', '{b}') WHERE depth = 1 ORDER BY total DESC LIMIT 1;
SELECT code_signature, total FROM analyze_task(:'task_id', '{b}', NULL, 'function') WHERE depth = 1 ORDER BY total DESC LIMIT 1;
SELECT * FROM analyze_task(:'task_id', event_type => 'cpu');

-- A late upload is stored, and overrides a time-out or a failure.  Wall samples count as execution.
SELECT finish_task(:'task_id', 'silent', pg_temp.file('async')), finish_task(:'task_id', 'broken', pg_temp.file('wall'));
SELECT instance, status, detail FROM task_status(:'task_id');
SELECT * FROM pg_temp.check(:'task_id', '{silent,broken}', 'EXECUTION_SAMPLE',
	'{EXECUTION_SAMPLE,WALL_CLOCK_SAMPLE}', '{async,wall}');

-- Allocation samples count only from a recording without TLAB events: here 1000 bytes, and none of jdk's.
SELECT total FROM task_elements(
	merge(parse(pg_temp.file('jdk')), (SELECT from_stacks('{f}', 1000, 'OBJECT_ALLOCATION_SAMPLE', 'bytes'))),
	'OBJECT_ALLOCATION_OUTSIDE_TLAB') WHERE id = 0;

-- Bytes that do not parse are kept, with the reason.  The tasks of a service stay apart.
\set first_task :task_id
SELECT task_id FROM create_task('shop', '{empty,cut,huge,tail,a}', 10, '{CPU}') \gset
SELECT finish_task(:'task_id', 'empty', ''), finish_task(:'task_id', 'empty', '');
SELECT finish_task(:'task_id', 'cut', substr(pg_temp.file('joined'), 1, 1000));
SET profilex.max_input_size = '1kB';
SELECT finish_task(:'task_id', 'huge', pg_temp.file('joined'));
RESET profilex.max_input_size;
SET client_min_messages = error;
SELECT finish_task(:'task_id', 'tail', substr(pg_temp.file('joined'), 1, length(pg_temp.file('joined')) - 10));
RESET client_min_messages;
SELECT instance, status, split_part(detail, ':', 1) AS reason, length(original), profile IS NOT NULL AS parsed
FROM task_status(:'task_id') LEFT JOIN profiles USING (task_id, instance) ORDER BY instance;
SELECT total FROM analyze_task(:'task_id', '{empty,cut,huge,a}');
SELECT sum(recordings) AS with_cpu FROM events(service_profile('shop')) WHERE event = 'EXECUTION_SAMPLE';

-- An unknown task has no rows but the root, and cannot be answered.
SELECT t, (SELECT count(*) FROM task_status(t)) AS statuses, (SELECT count(*) FROM task_log(t)) AS logs, a.*
FROM unnest(ARRAY['1_c2hvcA==.1', '1_=.1', '1_AA==.1', 'x', NULL]) t, analyze_task(t) a;
SELECT finish_task('1_c2hvcA==.1', 'a', '');
SELECT fail_task(NULL, 'a', 'EXECUTION_TASK_ERROR');
\set VERBOSITY sqlstate
SELECT finish_task(:'task_id', 'stranger', pg_temp.file('wall'));
\set VERBOSITY default
SELECT finish_task(:'task_id', NULL, pg_temp.file('wall'));
SELECT finish_task(:'task_id', 'a', NULL);
SELECT fail_task(:'task_id', 'a', 'EXECUTION_FINISHED');
SELECT poll_tasks('shop', '');

-- The list is newest first.
SELECT task_id = :'first_task' AS is_first FROM list_tasks('shop');
SELECT task_id = :'first_task' AS is_first FROM list_tasks('shop', max_tasks => 1);
SELECT task_id = :'first_task' AS is_first FROM list_tasks('shop', tstzrange(NULL, now() - interval '5 minutes'));
SELECT list_tasks('shop', max_tasks => -1);

-- An agent that starts late is still recording when the next task comes, which is held back.
SELECT code FROM create_task('slow', '{a}', 200, '{CPU}');
CALL pg_temp.wait('100 seconds');
SELECT duration, create_time FROM poll_tasks('slow', 'a') \gset
SELECT code FROM create_task('slow', '{a}', 30, '{CPU}');
CALL pg_temp.wait('101 seconds');
SELECT code FROM create_task('slow', '{a}', 30, '{CPU}');
SELECT count(*) AS offered FROM poll_tasks('slow', 'a', :create_time);

-- It never answers, and times out two minutes after its recording should have ended.
CALL pg_temp.wait('189 seconds');
SELECT duration, status FROM task_progress JOIN list_tasks('slow') USING (task_id) ORDER BY duration;
CALL pg_temp.wait('30 seconds');
SELECT duration, status, detail FROM task_progress JOIN list_tasks('slow') USING (task_id) ORDER BY duration;

-- A task is offered only if it is newer than the agent's last command.
SELECT epoch_ms(created_at) AS create_time FROM list_tasks('slow', max_tasks => 1) \gset
SELECT count(*) AS offered FROM poll_tasks('slow', 'a', :create_time);
SELECT duration FROM poll_tasks('slow', 'a', :create_time - 1);

-- Once all have answered the next task can start at once, and is later even if the clock is not.
SELECT task_id FROM create_task('quick', '{a}', 600, '{CPU}') \gset
SELECT fail_task(:'task_id', 'a', 'EXECUTION_TASK_ERROR');
UPDATE tasks SET created_at = created_at + interval '1 hour' WHERE service = 'quick';
SELECT code FROM create_task('quick', '{a}', 600, '{CPU}');
SELECT max(created_at) - min(created_at) AS apart FROM list_tasks('quick');

-- The event that is not also an option comes first.
SELECT events, exec_args, _profilex.agent_arguments(events, exec_args)
FROM (VALUES ('{ALLOC,CPU}'::text[], NULL), ('{LOCK,ITIMER,ALLOC}', ''), ('{LOCK,WALL}', 'lock=2s'),
	('{WALL,CTIMER}', 'interval=5ms,wall=100ms')) AS v (events, exec_args);

-- Any name fits, and the id is safe in a file name.
SELECT code, task_id ~ '^[0-9]+_[A-Za-z0-9_=-]+[.]1$' AS is_safe, task_service(task_id) = s AS has_service
FROM unnest(ARRAY['???>>>', 'a/b,c%d::''é''', repeat('x', 255)]) s,
	create_task(s, ARRAY(SELECT md5(i::text) || '@10.0.0.1' FROM generate_series(1, 50) i), 1, '{CPU}');
SELECT code FROM create_task('tidy', '{b,a,b}', 1, '{itimer,LOCK,ITIMER}', '');
SELECT instances, events, exec_args IS NULL AS no_args FROM list_tasks('tidy');

-- Names may come from columns that have a collation of their own.
CREATE TEMP TABLE pod AS SELECT 'posix' COLLATE "POSIX" AS s, 'a' COLLATE "POSIX" AS i, NULL::text COLLATE "POSIX" AS t;
UPDATE pod SET t = (create_task(s, ARRAY[i], 60, '{WALL}')).task_id;
SELECT exec_args FROM pod, poll_tasks(s, i);
SELECT fail_task(t, i, 'EXECUTION_TASK_ERROR'), finish_task(t, i, pg_temp.file('wall')),
	finish_task(t, i, pg_temp.file('wall')), ingest('f 1', s, i, '{"k": "v"}') = ingest('f 1', s, i, '{"k": "v"}') AS once
FROM pod;
SELECT (SELECT status FROM task_status(t)), (SELECT count(*) FROM task_log(t)) AS logs,
	(SELECT max(total) FROM analyze_task(t, ARRAY[i])) AS samples, (SELECT count(*) FROM list_tasks(s)) AS tasks,
	(SELECT count(*) FROM list_instances(s)) AS instances, (SELECT count(*) FROM list_profiles(s)) AS profiles,
	weight(service_profile(s, NULL, '{"k": "v"}', i)), service_profile(s, NULL, '{"k": "w"}') IS NULL AS no_match
FROM pod;

-- A refusal is data.
SELECT count(*) AS task_count FROM tasks \gset
SELECT r.* FROM (VALUES
	(NULL, '{}'::text[], 0, '{}'::text[]), ('', '{a}', 1, '{CPU}'), (repeat('x', 256), '{a}', 1, '{CPU}'),
	('s', '{}', 0, '{}'), ('s', '{a}', NULL, '{CPU}'), ('s', '{a}', 86401, '{CPU}'),
	('s', '{}', 1, '{}'), ('s', '{a}', 1, NULL), ('s', '{}', 1, '{CPU}'), ('s', NULL, 1, '{CPU}'),
	('s', '{a,NULL}', 1, '{CPU}'), ('s', '{""}', 1, '{CPU}'), ('s', ARRAY[repeat('x', 256)], 1, '{CPU}'),
	('s', ARRAY(SELECT generate_series(0, 10000)::text), 1, '{CPU}'),
	('s', '{a}', 1, '{CPU,CTIMER}'), ('s', '{a}', 1, '{CPU,NULL}'), ('s', '{a}', 1, '{"CPU,file=x"}')
	) AS v (s, i, d, e), create_task(s, i, d, e) r;
SELECT r.* FROM unnest(ARRAY['file=/etc/passwd', 'alloc=2k,log=x', 'server=80', 'fdtransfer', 'jfrsync', 'loop=1s',
	'collapsed', 'status', 'event=wall', 'interval=0', 'live,', 'lock=1ms file=x', 'livex', repeat('live,', 300)]) a,
	create_task('s', '{a}', 1, '{CPU}', a) r;
SELECT code FROM create_task('s', '{a}', 1, '{CPU}', E'live\nfile=x');
SELECT count(*) - :task_count AS created FROM tasks;
SELECT code FROM create_task('s', '{a}', 1, '{CPU}', 'alloc=2k,lock=2s,interval=1000000,jstackdepth=64,cstack=dwarf');

-- An amount has a floor and a ceiling, and units of its own.
SELECT a, r.code, r.error_reason FROM unnest(ARRAY['interval=10', 'interval=99us', 'interval=100us', 'interval=100000',
	'interval=999999999999s', 'interval=10m', 'interval=10ms,interval=1', 'wall=1', 'wall=0', 'alloc=1', 'alloc=1KB', 'alloc=2g',
	'alloc=1s', 'alloc', 'lock=1', 'lock=1k', 'chunksize=1', 'chunksize=10m', 'chunktime=1', 'chunktime=1m']) a,
	create_task(a, '{a}', 1, '{CPU}', a) r;

-- A harmful task that is already stored reaches no agent.
UPDATE tasks SET exec_args = 'interval=10' WHERE service = 'interval=100us';
SELECT count(*) AS offered FROM poll_tasks('interval=100us', 'a');
SELECT status, detail FROM task_progress WHERE service = 'interval=100us';

-- Some options go only with some events.
SELECT e, a, r.code, r.error_reason FROM (VALUES
	('{WALL}'::text[], 'wall=20ms'), ('{ALLOC,wall}', 'live,wall'), ('{ITIMER}', 'cstack=lbr'),
	('{WALL}', 'interval=20ms'), ('{WALL,CPU}', 'wall=20ms,cstack=lbr'), ('{ALLOC}', 'wall=20ms')
	) AS v (e, a), create_task(e::text || a, '{a}', 1, e, a) r;

\i drop_store.psql
