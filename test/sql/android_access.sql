-- Who may collect, read and delete, and what expires.  access.sql has the reading of each table.
\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
SELECT profilex.create_store();
CREATE ROLE regress_android_reader;
CREATE ROLE regress_android_writer;
CREATE ROLE regress_android_operator;
SELECT count(profilex.grant_access(('regress_android_' || level)::regrole, level, '{app}')) FROM unnest('{reader,writer,operator}'::text[]) level;
SELECT bool_and(pg_temp.fill_android(s)) FROM unnest('{app,secret}'::text[]) s;

-- What a query gives a role, or its SQLSTATE; it is always undone.
CREATE FUNCTION pg_temp.attempt(level text, query text, service text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM set_config('role', 'regress_android_' || level, true);
	EXECUTE 'SELECT ' || query INTO result USING service;
	RAISE SQLSTATE 'UNDO0';
EXCEPTION
	WHEN SQLSTATE 'UNDO0' THEN RETURN result;
	WHEN insufficient_privilege THEN RETURN 'denied';
END $$;
SELECT what, pg_temp.attempt('reader', query, 'app') AS reader, pg_temp.attempt('writer', query, 'app') AS writer,
	pg_temp.attempt('operator', query, 'app') AS operator, pg_temp.attempt('operator', query, 'secret') AS elsewhere
FROM (VALUES
	('collect', 'pg_temp.fill_android($1, 2)'),
	('collect again', 'pg_temp.fill_android($1)'),
	('poll', $$(profilex.store_android_poll($1, 1, 'data', '{}')).monitored$$),
	('stop', 'profilex.stop_android_session($1, 1) IS NOT NULL'),
	('import', $$profilex.import_android_file($1, '{"session_id": 1}', 'heap_dump', '{"start_time": 2}', '') IS NOT NULL$$),
	('fail', $$profilex.fail_android_file($1, 1, 'heap_dump', 3, 'gone') IS NOT NULL$$),
	('parse', $$profilex.parse_android_file($1, 1, 'heap_dump', 2) IS NOT NULL$$),
	('rewrite an event', 'has_table_privilege(''profilex.android_allocation_events'', ''UPDATE'')'),
	('delete', 'profilex.delete_android_session($1, 1)'),
	('monitored', 'count(*) FROM profilex.monitored_android_sessions($1, 7)'),
	('sessions', 'count(*) FROM profilex.list_android_sessions($1)'),
	('all dumps', 'string_agg(service, '','') FROM profilex.list_android_dumps(NULL)'),
	('bytes', 'length(profilex.android_bytes($1, 7, 2))'),
	('data', 'json_array_length(profilex.android_data($1, 1, -1, 9) -> ''mem_samples'')'),
	('contexts', 'count(*) FROM profilex.android_context_batches($1, 1, -1, 9)'),
	('events', 'count(*) FROM profilex.android_event_batches($1, 1, -1, 9)'),
	('allocations', 'profilex.weight(profilex.android_allocations($1, 1))'),
	('live objects', 'profilex.weight(profilex.android_live_objects($1, 1))'),
	('JNI', 'count(*) FROM profilex.android_jni_leaks($1, 1)')) v (what, query);

-- Sessions 1 and 2 are a week old, and 2 is still being polled.  Session 3 is new.
CREATE FUNCTION pg_temp.tables_with_rows(service text, session_id bigint) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	name text;
BEGIN
	FOR name IN SELECT r.name FROM _profilex.android_relations() r LOOP
		RETURN QUERY EXECUTE format('SELECT DISTINCT %L FROM profilex.%1$I WHERE service = $1 AND session_id = $2', name)
			USING service, session_id;
	END LOOP;
END $$;
SELECT pg_temp.fill_android('app', 2), pg_temp.poll(2, pg_temp.events(8, pg_temp.alloc(6, 2, 1, 16, 1), pg_temp.free(7, 2), pg_temp.alloc(8, 3, 1, 32, 1))
	|| '{"end_timestamp": 8, "jni_reference_event_batches": [{"timestamp": 8, "events": [
		{"event_type": 1, "timestamp": 6, "ref_value": 1}, {"event_type": 2, "timestamp": 7, "ref_value": 1}]}]}'),
	pg_temp.poll(2, pg_temp.events(1e18::bigint, pg_temp.free(1e18::bigint, 99)));
\set ECHO none
SELECT format('UPDATE profilex.%I SET %I = %2$I - interval ''7 days''', table_name, column_name) FROM information_schema.columns
WHERE table_schema = 'profilex' AND table_name LIKE 'android%' AND data_type = 'timestamp with time zone' \gexec
\set ECHO all
SELECT pg_temp.poll(2, '{"mem_samples": [{"timestamp": 50}]}' || pg_temp.events(50, pg_temp.alloc(9, 4, 1, 64, 1), pg_temp.free(8, 4))),
	pg_temp.fill_android('app', 3);
SELECT pg_temp.attempt('writer', '_profilex.expire_android($1, now())', 'app');
SET ROLE regress_android_operator;
SELECT _profilex.expire_android(s, now() - interval '1 day') FROM unnest('{app,secret}'::text[]) s;
RESET ROLE;
SELECT service, id, (SELECT count(*) FROM pg_temp.tables_with_rows(service, id)) AS tables
FROM (VALUES ('app', 1), ('app', 3), ('secret', 1)) v (service, id);
SELECT pg_temp.tables_with_rows('app', 3) AS emptied EXCEPT SELECT pg_temp.tables_with_rows('app', 2) ORDER BY 1;
SELECT ARRAY(SELECT time_ns FROM profilex.android_memory_samples WHERE session_id = 2) AS samples,
	profilex.weight(profilex.android_live_objects('app', 2)) AS alive, (SELECT count(*) FROM profilex.pending_android_files('app', 7)) AS pending;

-- Of its old events it keeps what was alive.  A wild timestamp does not count, and a part is not passed off as the whole.
SELECT expired_before_ns, ARRAY(SELECT (kind, tag) FROM profilex.android_allocation_events WHERE session_id = 2 ORDER BY batch_ns, ordinal) AS events,
	ARRAY(SELECT ref_value FROM profilex.android_jni_events WHERE session_id = 2) AS jni
FROM profilex.android_sessions WHERE session_id = 2;
SELECT call, pg_temp.outcome('SELECT profilex.' || call) FROM unnest(ARRAY[$$android_allocations('app', 2)$$,
	$$android_allocations('app', 2, '[8,)')$$, $$android_live_objects('app', 2, 8)$$, $$android_jni_leaks('app', 2, 8)$$,
	$$android_event_batches('app', 2, 0, 8, true)$$]) call;
SELECT profilex.weight(profilex.android_allocations('app', 2, '[9,)')) AS allocated, profilex.weight(profilex.android_live_objects('app', 2, 9)) AS alive;

\i drop_store.psql
DROP ROLE regress_android_reader, regress_android_writer, regress_android_operator;
