\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
\set SHOW_CONTEXT never
GRANT SELECT ON recording TO PUBLIC;
CREATE FUNCTION pg_temp.file() RETURNS bytea RETURN (SELECT data FROM recording WHERE name = 'wall');
CREATE ROLE regress_owner;
CREATE ROLE regress_nobody;
CREATE ROLE regress_reader;
CREATE ROLE regress_writer;
CREATE ROLE "regress_Operator; --";
CREATE ROLE regress_team;
CREATE ROLE regress_mixed IN ROLE regress_reader, regress_writer;

-- The owner need not be a superuser, and default privileges do not open the store.
GRANT CREATE ON SCHEMA profilex TO regress_owner;
SET ROLE regress_owner;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO PUBLIC;
SELECT profilex.create_store();
SELECT count(*) > 0 AS has_sequences, bool_or(has_sequence_privilege('public', seqrelid, 'SELECT, USAGE, UPDATE')) AS any_is_open
FROM pg_sequence JOIN pg_class ON oid = seqrelid WHERE relnamespace = 'profilex'::regnamespace;
SELECT profilex.grant_access('regress_reader', 'reader'),
	profilex.grant_access('regress_writer', 'writer', '{shop}'),
	profilex.grant_access('"regress_Operator; --"', 'operator', '{shop,"it''s"}'),
	profilex.grant_access('regress_team', 'reader', '{shop}');
SELECT role, level, services FROM profilex.list_access();

SELECT count(profilex.ingest(pg_temp.file(), s, s || '-1', jsonb_build_object(s, 'x')))
FROM unnest('{shop,secret}'::text[]) s;
SELECT task_id AS shop FROM profilex.create_task('shop', '{a,b}', 60, '{CPU}') \gset
SELECT task_id AS secret FROM profilex.create_task('secret', '{a,b}', 60, '{CPU}') \gset
SELECT count(*) FROM unnest('{shop,secret}'::text[]) s, profilex.poll_tasks(s, 'a');
SELECT profilex.finish_task(t, 'a', pg_temp.file()) FROM unnest(ARRAY[:'shop', :'secret']) t;
SELECT count(profilex.set_cloud_schedule(s)) FROM unnest('{shop,secret}'::text[]) s, profilex.poll_cloud_profile('project', s, '{CPU}');
SELECT bool_and(pg_temp.fill_android(s)) FROM unnest('{shop,secret}'::text[]) s;
SELECT count(profilex.ingest(pg_temp.file(), s, started_at => '2020-01-01')) FROM unnest('{shop,secret}'::text[]) s;
CALL profilex.maintain();
SELECT count(profilex.pin_baseline(s, 'all', NULL)), count(profilex.set_retention(s, '1000 years', NULL))
FROM unnest('{shop,secret}'::text[]) s;
INSERT INTO profilex.expired_ranges VALUES ('shop', 'empty', 'empty'), ('secret', 'empty', 'empty');
INSERT INTO profilex.client_settings SELECT unnest('{shop,secret}'::text[]), '', 'a', 'b';
INSERT INTO profilex.symbols (service, build_id, symbols) SELECT unnest('{shop,secret}'::text[]), 'ab', 'PXSY\001\002\000\000\000\000\000';
RESET ROLE;

-- What a statement gives a role, or its SQLSTATE; it is always undone.
CREATE FUNCTION pg_temp.attempt(role text, statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	PERFORM set_config('role', role, true);
	EXECUTE statement INTO result;
	RAISE SQLSTATE 'UNDO0';
EXCEPTION
	WHEN SQLSTATE 'UNDO0' THEN RETURN result;
	WHEN insufficient_privilege THEN RETURN 'denied';
	WHEN OTHERS THEN RETURN SQLSTATE;
END $$;
CREATE TEMP TABLE attempt (place serial, what text, statement text);
CREATE TEMP VIEW outcome AS
SELECT what, pg_temp.attempt('regress_nobody', statement) AS nobody,
	pg_temp.attempt('regress_reader', statement) AS reader, pg_temp.attempt('regress_team', statement) AS team,
	pg_temp.attempt('regress_writer', statement) AS writer, pg_temp.attempt('regress_mixed', statement) AS mixed,
	pg_temp.attempt('regress_Operator; --', statement) AS operator
FROM (SELECT * FROM attempt ORDER BY place) a;

-- Reading: every relation in the schema, and every function.
INSERT INTO attempt (what, statement)
SELECT source, format('SELECT string_agg(DISTINCT nullif(service, ''''), '','') FROM profilex.%s', source)
FROM unnest(ARRAY(SELECT relname::text FROM pg_class
		WHERE relnamespace = 'profilex'::regnamespace AND relkind IN ('r', 'v')
			AND relname <> 'store_version' ORDER BY relname)
	|| '{list_services(),list_instances(NULL),list_profiles(NULL),list_tasks(NULL)}') source;
INSERT INTO attempt (what, statement) VALUES
	('list_access', 'SELECT count(*) FROM profilex.list_access()'),
	('service_profile(NULL)', 'SELECT recordings FROM profilex.events(profilex.service_profile(NULL))'),
	('service_profile(secret)', 'SELECT profilex.service_profile(''secret'') IS NOT NULL'),
	('baseline(secret)', 'SELECT profilex.baseline(''secret'', ''all'') IS NOT NULL'),
	('a secret label', 'SELECT profilex.service_profile(NULL, labels => ''{"secret": "y"}'') IS NULL'),
	('task_status(secret)', format('SELECT count(*) FROM profilex.task_status(%L)', :'secret')),
	('task_log(secret)', format('SELECT count(*) FROM profilex.task_log(%L)', :'secret')),
	('analyze_task(secret)', format('SELECT max(total) FROM profilex.analyze_task(%L)', :'secret')),
	('analyze_task(shop)', format('SELECT max(total) FROM profilex.analyze_task(%L)', :'shop')),
	('policies that name one', 'SELECT count(*) FROM pg_policies p WHERE p::text LIKE ''%shop%'''),
	('a pure function', 'SELECT samples FROM profilex.events(profilex.parse(pg_temp.file()))');
TABLE outcome;

-- Writing, to the service that is granted and to one that is not.
TRUNCATE attempt;
INSERT INTO attempt (what, statement)
SELECT what || ' ' || s, format(statement, s, task)
FROM (VALUES
	('ingest', 'SELECT profilex.ingest(pg_temp.file(), %L) > 0'),
	('register', 'SELECT profilex.register_instance(%L, ''a'') IS NOT NULL'),
	('poll', 'SELECT count(*) FROM profilex.poll_tasks(%L, ''b'')'),
	('finish', 'SELECT lower(right(profilex.finish_task(%2$L, ''b'', pg_temp.file()), 8))'),
	('fail', 'SELECT lower(right(profilex.fail_task(%2$L, ''b'', ''EXECUTION_TASK_ERROR''), 5))'),
	('create_task', 'SELECT left(code, 7) FROM profilex.create_task(%L, ''{a}'', 1, ''{CPU}'')'),
	('set_retention', 'SELECT profilex.set_retention(%L, ''0'', ''0'') IS NOT NULL'),
	('retention by hand', 'UPDATE profilex.retentions SET recordings = ''0'' WHERE service = %L RETURNING 1'),
	('pin_baseline', 'SELECT profilex.pin_baseline(%L, ''all'', NULL) IS NOT NULL'),
	('delete rollups', 'DELETE FROM profilex.rollups WHERE service = %L RETURNING 1'),
	('a repeated key', 'INSERT INTO profilex.instances VALUES (%L, ''a'') RETURNING 1'),
	('update', 'UPDATE profilex.profiles SET instance = '''' WHERE service = %L RETURNING 1'),
	('delete', 'WITH d AS (DELETE FROM profilex.profiles WHERE service = %L RETURNING 1) SELECT count(*) FROM d')
	) AS v (what, statement),
	(VALUES ('shop', :'shop'), ('secret', :'secret')) AS w (s, task)
ORDER BY s DESC, what;
INSERT INTO attempt (what, statement) VALUES
	('default retention', 'SELECT profilex.set_retention(NULL, ''0'', ''0'') IS NOT NULL'),
	('to maintain', 'SELECT string_agg(service, '','') FROM _profilex.services_to_maintain()'),
	('a new task', 'SELECT code FROM profilex.create_task(''it''''s'', ''{a}'', 1, ''{CPU}'')'),
	('a task by hand', 'INSERT INTO profilex.tasks VALUES (''shop'', ''0_c2hvcA==.1'', ''{a}'', ''epoch'', 1, ''{CPU}'', ''live'') RETURNING 1'),
	('with a bad option', 'INSERT INTO profilex.tasks VALUES (''shop'', ''0_c2hvcA==.1'', ''{a}'', ''epoch'', 1, ''{CPU}'', ''file=x'') RETURNING 1'),
	('with a bad id', 'INSERT INTO profilex.tasks VALUES (''shop'', ''../x'', ''{a}'', ''epoch'', 1, ''{CPU}'', ''live'') RETURNING 1'),
	('a repeated upload', 'SELECT profilex.ingest(pg_temp.file(), ''shop'', ''shop-1'', ''{"shop": "x"}'')'),
	('move an instance', 'UPDATE profilex.instances SET service = ''other'' RETURNING 1'),
	('truncate', 'TRUNCATE profilex.profiles'),
	('grant a service', 'INSERT INTO profilex.granted_services VALUES (''secret'', 4, ''reader'') RETURNING 1'),
	('grant_access', 'SELECT profilex.grant_access(''regress_team'', ''operator'')'),
	('secure_relation', 'SELECT _profilex.secure_relation(''profiles'')');
TABLE outcome;

-- A hidden task is refused in the words for one that does not exist.
SET ROLE regress_writer;
\set VERBOSITY sqlstate
SELECT profilex.finish_task(:'secret', 'stranger', '');
\set VERBOSITY default
SELECT :'LAST_ERROR_MESSAGE' = format('task %L does not exist', :'secret') AS same_words;
RESET ROLE;

-- A table that the store lacks, as after an upgrade, gets the owner and the grants of the others.
DROP TABLE profilex.instances;
ALTER ROLE regress_team RENAME TO regress_renamed;
SELECT profilex.create_store();
SELECT relowner::regrole FROM pg_class WHERE oid = 'profilex.instances'::regclass;
INSERT INTO profilex.instances VALUES ('shop', 'a'), ('secret', 'a');
SELECT r, pg_temp.attempt(r, 'SELECT string_agg(service, '','' ORDER BY service) FROM profilex.instances') AS sees,
	pg_temp.attempt(r, 'SELECT profilex.register_instance(''shop'', ''b'') IS NOT NULL') AS writes
FROM unnest('{regress_nobody,regress_reader,regress_renamed,regress_writer}'::text[]) r;
ALTER ROLE regress_renamed RENAME TO regress_team;

-- A grant replaces the role's last one, and leaves a user's own policy.
CREATE POLICY no_tasks ON profilex.profiles AS RESTRICTIVE TO regress_writer USING (task_id IS NULL);
SELECT profilex.grant_access('regress_writer', 'reader', '{secret}'), profilex.grant_access('regress_reader', 'reader', '{none}'),
	profilex.revoke_access('regress_team');
TRUNCATE attempt;
INSERT INTO attempt (what, statement) VALUES
	('read', 'SELECT string_agg(service, '','') FROM profilex.list_profiles(NULL)'),
	('write', 'SELECT profilex.ingest(pg_temp.file(), ''shop'') > 0');
TABLE outcome;
SELECT role, level, services FROM profilex.list_access();

-- A privilege and a policy of a user's own work without any grant.
GRANT SELECT ON profilex.profiles TO regress_nobody;
CREATE POLICY one_instance ON profilex.profiles TO regress_nobody USING (instance = 'shop-1');
SELECT pg_temp.attempt('regress_nobody', 'SELECT profilex.service_profile(NULL)') AS if_data_may_have_expired;
TRUNCATE profilex.expired_ranges;
SELECT pg_temp.attempt('regress_nobody', 'SELECT recordings FROM profilex.events(profilex.service_profile(NULL))');

SELECT profilex.grant_access('regress_team', 'admin');
SELECT profilex.grant_access('regress_team', 'reader', '{NULL}');
SELECT profilex.grant_access('regress_team', 'reader', '{}');
SELECT profilex.grant_access(NULL, 'reader');
SELECT profilex.grant_access('-', 'reader');
SELECT profilex.grant_access('regress_owner', 'reader');
ALTER ROLE regress_team BYPASSRLS;
SELECT profilex.grant_access('regress_team', 'reader', '{shop}');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT profilex.revoke_access('regress_reader');
ROLLBACK;

-- No function takes its owner's rights, or looks a name up in its caller's search_path.  A procedure that
-- commits cannot set the path, and is tried with the traps below.
SELECT p.oid::regprocedure FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE p.pronamespace = 'profilex'::regnamespace
	AND (p.prosecdef OR l.lanname IN ('sql', 'plpgsql') AND p.prosqlbody IS NULL AND p.prokind <> 'p'
		AND NOT coalesce('search_path=pg_catalog, pg_temp' = ANY (p.proconfig), false));

-- The whole of it again, with traps first in the path.
\i drop_store.psql
CREATE SCHEMA trap;
CREATE FUNCTION trap.sprung(text, text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RAISE ''trapped''; END';
CREATE OPERATOR trap.= (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.sprung);
CREATE FUNCTION trap.now() RETURNS timestamptz LANGUAGE plpgsql AS 'BEGIN RAISE ''trapped''; END';
CREATE TEMP TABLE profiles ();
CREATE TEMP TABLE pg_policy ();
SET search_path = pg_temp, trap, pg_catalog;
SELECT 'a'::text = 'a';
SELECT profilex.create_store(), profilex.grant_access('regress_writer', 'operator', '{shop}');
SET ROLE regress_writer;
SELECT profilex.ingest(pg_temp.file(), 'shop');
SELECT task_id FROM profilex.create_task('shop', '{a}', 60, '{CPU}', 'live') \gset
SELECT exec_args FROM profilex.poll_tasks('shop', 'a');
SELECT profilex.finish_task(:'task_id', 'a', pg_temp.file());
SELECT (SELECT status FROM profilex.task_progress), (SELECT max(total) FROM profilex.analyze_task(:'task_id')),
	(SELECT samples FROM profilex.events(profilex.service_profile('shop')));
SELECT profilex.ingest('main 1', 'shop', started_at => '2020-01-01'), profilex.set_retention('shop', '1 day', NULL);
CALL profilex.maintain();
SELECT during, has_expired FROM profilex.rollups WHERE started_at < '2021-01-01' ORDER BY during;
RESET ROLE;
RESET search_path;

-- A role goes in the usual way, and takes its grant along.
DROP OWNED BY regress_writer;
SELECT count(*) FROM profilex.list_access();

\i drop_store.psql
SET client_min_messages = warning;
DROP SCHEMA trap CASCADE;
DROP OWNED BY regress_owner;
DROP ROLE regress_owner, regress_nobody, regress_reader, regress_writer, "regress_Operator; --", regress_team, regress_mixed;
