\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
\set SHOW_CONTEXT never
CALL profilex.maintain();
SELECT profilex.create_store();
CREATE FUNCTION pg_temp.upload(service text, at timestamptz, weight bigint, labels jsonb DEFAULT '{}') RETURNS bigint
	RETURN profilex.ingest(('main ' || weight)::bytea, service, 'pod', labels, at, keep_original => true);
CREATE FUNCTION pg_temp.total(service text, during tstzrange DEFAULT NULL, labels jsonb DEFAULT NULL) RETURNS bigint
	RETURN profilex.weight(profilex.service_profile(service, during, labels));
CREATE FUNCTION pg_temp.since(at timestamptz) RETURNS interval RETURN now() - at;

SELECT pg_temp.outcome(format('SELECT profilex.set_retention(%s)', arguments)) FROM (VALUES
	($$'', NULL, NULL$$), ($$'a', '-1 s', NULL$$), ($$'a', '1 day', '2000 years'$$), ($$'a', '2 days', '1 day'$$),
	($$'a', NULL, '1 day'$$)) v (arguments);

SELECT count(pg_temp.upload(service, at::timestamptz, weight, labels::jsonb))
FROM unnest('{shop,kept}'::text[]) service, (VALUES
	('2020-01-01 10:10', 1, '{}'), ('2020-01-01 10:40', 2, '{}'), ('2020-01-01 11:10', 4, '{"v": "2"}'),
	('2020-01-02 10:10', 8, '{}'), ('2020-01-02 11:10', 16, '{}')) v (at, weight, labels);
SELECT profile_id AS first_id FROM profilex.profiles WHERE service = 'shop' ORDER BY started_at LIMIT 1 \gset
SELECT profilex.pin_baseline('shop', 'old', NULL), profilex.pin_baseline('shop', 'v2', NULL, '{"v": "2"}');
SELECT profilex.pin_baseline('shop', 'old', '[2020-01-01 10:30,2020-01-02)');
SELECT profilex.pin_baseline('shop', 'old', '[2021-01-01,)');
SELECT profilex.baseline('shop', 'new');

-- A service's own retention comes before the default.  Recordings expire by whole hours.
SELECT profilex.set_retention(NULL, pg_temp.since('2020-01-02 11:30'), NULL), profilex.set_retention('kept', NULL, NULL);
CALL profilex.maintain();
SELECT service, count(*), min(started_at) FROM profilex.profiles GROUP BY 1 ORDER BY 1;
SELECT * FROM profilex.service_span('shop');
SELECT during, labels, pg_temp.total('shop', during::tstzrange, labels::jsonb) FROM (VALUES
	(NULL, NULL), (NULL, '{"v": "2"}'), (NULL, '{"v": "3"}'), ('[2020-01-01 11:00,2020-01-02 11:30)', NULL),
	('[2020-01-01 09:30,2020-01-01 12:30)', NULL), ('[2020-01-01 10:30,)', '{"v": "2"}')) v (during, labels);
SELECT bucket_start, weight FROM profilex.service_timeline('shop', '1 hour');
SELECT pg_temp.total('shop', '[2020-01-01 10:30,)');
SELECT pg_temp.outcome('SELECT ' || question) FROM (VALUES
	($$pg_temp.total(NULL, '[2020-01-01 10:00,2020-01-01 11:00]')$$),
	($$pg_temp.total('shop', '(2020-01-01 10:00,2020-01-01 11:00)')$$),
	($$profilex.service_profile('shop', instance => 'pod')$$),
	($$profilex.service_profile('shop', '[2020-01-02 11:00,)', instance => 'pod')$$),
	($$profilex.service_timeline('shop', '90 minutes')$$),
	($$profilex.pin_baseline('shop', 'half', '[2020-01-01 10:30,)')$$),
	($$pg_temp.total('shop', NULL, '{"spanId": "1"}')$$)) v (question);

-- A repeat of an expired upload is still known, and a late one is added once.
SELECT pg_temp.upload('shop', '2020-01-01 10:10', 1) = :first_id AS first_id;
SELECT pg_temp.upload('shop', '2020-01-01 10:20', 32) AS late_id \gset
SELECT pg_temp.total('shop');
CALL profilex.maintain();
SELECT pg_temp.upload('shop', '2020-01-01 10:20', 32) = :late_id AS first_id;
CALL profilex.maintain();
SELECT pg_temp.total('shop'), pg_temp.total('shop', '[2020-01-01 10:00,2020-01-01 11:00)') AS hour,
	(SELECT count(*) FROM profilex.list_profiles('shop')) AS recordings;

-- A longer retention brings nothing back, and such an hour cannot be made again without a recording.
SELECT profilex.set_retention('shop', NULL, NULL), pg_temp.upload('shop', '2020-01-01 10:25', 64) > 0;
CALL profilex.maintain();
SELECT pg_temp.outcome($$SELECT pg_temp.total('shop', '[2020-01-01 10:00,2020-01-01 10:30)')$$);
SELECT left(pg_temp.outcome($$UPDATE profilex.profiles SET labels = '{"a": "b"}' WHERE started_at = '2020-01-01 10:25'$$), 5);
DELETE FROM profilex.profiles WHERE started_at = '2020-01-01 10:25';
SELECT pg_temp.total('shop');

-- A policy on recordings closes the merges, until they have one of its name.
CREATE ROLE regress_narrow;
SELECT profilex.grant_access('regress_narrow', 'operator');
CREATE POLICY no_v2 ON profilex.profiles AS RESTRICTIVE TO regress_narrow USING (NOT labels ? 'v');
SET ROLE regress_narrow;
SELECT pg_temp.total('kept'), (SELECT count(*) FROM profilex.rollups) AS rollups, (SELECT count(*) FROM profilex.baselines) AS baselines;
SELECT pg_temp.total('shop');
CALL profilex.maintain();
DELETE FROM profilex.profiles WHERE service = 'kept';
RESET ROLE;
CREATE POLICY no_v2 ON profilex.rollups AS RESTRICTIVE TO regress_narrow USING (NOT labels ? 'v');
SET ROLE regress_narrow;
SELECT pg_temp.total('kept') AS kept, pg_temp.total('shop') AS shop;
RESET ROLE;

-- A policy that adds a service to a grant must not pass off what is left of it as all.
SELECT profilex.grant_access('regress_narrow', 'reader', '{kept}');
DROP POLICY no_v2 ON profilex.profiles;
DROP POLICY no_v2 ON profilex.rollups;
CREATE POLICY also_shop ON profilex.profiles FOR SELECT TO regress_narrow USING (service = 'shop');
CREATE TEMP VIEW totals AS
SELECT s, pg_temp.outcome(format('SELECT pg_temp.total(%L)', s)) FROM unnest('{kept,shop,NULL}'::text[]) s;
GRANT SELECT ON totals TO regress_narrow;
SET ROLE regress_narrow;
TABLE totals;
RESET ROLE;
CREATE POLICY also_shop ON profilex.expired_ranges FOR SELECT TO regress_narrow USING (service = 'shop');
SET ROLE regress_narrow;
TABLE totals;
RESET ROLE;
CREATE POLICY also_shop ON profilex.rollups FOR SELECT TO regress_narrow USING (service = 'shop');
SET ROLE regress_narrow;
SELECT pg_temp.total('shop');
RESET ROLE;
DROP VIEW totals;

-- An operator of one service applies the default retention to it, and to no other.
SELECT profilex.grant_access('regress_narrow', 'operator', '{mine}'),
	count(pg_temp.upload(s, '2020-01-01', 1)) FROM unnest('{mine,theirs}'::text[]) s;
SET ROLE regress_narrow;
CALL profilex.maintain();
UPDATE profilex.retentions SET recordings = '0' RETURNING service;
DELETE FROM profilex.retentions RETURNING service;
RESET ROLE;
SELECT service FROM profilex.profiles WHERE service IN ('mine', 'theirs');

-- A name may come with any collation.
SELECT first_start FROM profilex.service_span('mine' COLLATE "POSIX");

-- Rollups expire by whole days, and with them an upload that is too late for any.
SELECT profilex.set_retention('shop', '1 day', pg_temp.since('2020-01-02 23:00')), pg_temp.upload('shop', '2019-06-01', 128) > 0;
CALL profilex.maintain();
SELECT * FROM profilex.service_span('shop');
SELECT pg_temp.total('shop', '[2020-01-02,)'), pg_temp.total('shop', '(,2019-06-01)');
SELECT pg_temp.total('shop');
SELECT pg_temp.outcome($$SELECT pg_temp.total('shop', '[2019-06-01,2019-06-02)')$$);
SELECT * FROM profilex.list_services();

-- Baselines outlive it all.
SELECT profilex.set_retention('shop', '0', '0');
CALL profilex.maintain();
SELECT (SELECT count(*) FROM profilex.rollups WHERE service = 'shop') AS rollups,
	profilex.weight(profilex.baseline('shop', 'old')) AS old, profilex.weight(profilex.baseline('shop', 'v2')) AS v2;

-- A service that has wholly expired is no longer one of all the services.
SELECT pg_temp.outcome($$SELECT pg_temp.total('shop')$$), pg_temp.total(NULL) AS of_all,
	(SELECT rollups_from FROM profilex.service_span(NULL));

-- A wrong clock spoils no question about all time, though its own time is gone.
SELECT count(pg_temp.upload('clock', at, weight)), profilex.set_retention('clock', '7 days', '30 days')
FROM (VALUES (timestamptz 'epoch', 1), (date_trunc('day', now()), 2), ('2100-01-01', 4)) v (at, weight);
CALL profilex.maintain();
SELECT pg_temp.total('clock'), pg_temp.total('clock', '(,2099-01-01)'), pg_temp.total(NULL) AS of_all,
	profilex.weight(profilex.service_profile('clock', instance => 'pod')) AS of_an_instance,
	(SELECT last_start <= now() AS opens_today FROM profilex.service_span('clock'));
SELECT pg_temp.outcome($$SELECT pg_temp.total('clock', '[1970-01-01,)')$$);

-- One that is dated far ahead goes with the rollups of the day on which it came, and leaves no gap.
SELECT profilex.set_retention('ahead', '1 day', '30 days');
SELECT count(pg_temp.upload('ahead', at, weight, jsonb_build_object('n', weight::text)))
FROM (VALUES (timestamptz '2100-01-01', 1), ('2100-01-01', 2), (now() + '1 hour', 4)) v (at, weight);
CALL profilex.maintain();
UPDATE profilex.profiles SET received_at = now() - CASE labels ->> 'n' WHEN '2' THEN interval '2 days' ELSE '32 days' END
WHERE service = 'ahead';
CALL profilex.maintain();
SELECT pg_temp.total('ahead'), ARRAY(SELECT value FROM profilex.select_labels('{service_name="ahead"}', NULL, 'n'));
SELECT profilex.delete_recordings('{service_name="ahead"}');

-- What is filled in among expired hours, once the retention is longer, can be chosen.
SELECT count(pg_temp.upload('filled', at, 1, '{"pod": "gone"}')), profilex.set_retention('filled', '1 day', NULL)
FROM unnest(ARRAY['2020-01-01', '2020-01-03']::timestamptz[]) at;
CALL profilex.maintain();
SELECT profilex.set_retention('filled', '100 years', NULL), pg_temp.upload('filled', now(), 1, '{"pod": "new"}') > 0,
	pg_temp.upload('filled', '2020-01-02', 1, '{"pod": "late"}') > 0;
CALL profilex.maintain();
SELECT value FROM profilex.select_labels('{service_name="filled"}', NULL, 'pod');

-- The menus follow a value that is replaced.
UPDATE profilex.profiles SET profile = profilex.parse('main 1', event => 'alloc_space', unit => 'bytes')
WHERE labels ->> 'pod' = 'late';
CALL profilex.maintain();
SELECT kind FROM profilex.select_events('{service_name="filled", pod="late"}', '[2020-01-02,2020-01-03)');

-- A recording that would stay in its rollup is not said to be deleted.
SELECT pg_temp.upload('filled', '2020-01-01 00:30', 1, '{"pod": "stuck"}') AS stuck_id \gset
CALL profilex.maintain();
SELECT regexp_replace(pg_temp.outcome(format('SELECT profilex.delete_recordings(%L)',
	format('{service_name="filled", profile_id="%s"}', :stuck_id))), ' \d+ ', ' N ');

-- A search does not pass over a service of which only rollups are left, though a policy hides those.
SELECT profilex.set_retention('filled', '0', NULL);
DELETE FROM profilex.profiles WHERE labels ->> 'pod' = 'new';
CALL profilex.maintain();
SELECT profilex.grant_access('regress_narrow', 'reader');
CREATE POLICY no_v2 ON profilex.profiles AS RESTRICTIVE TO regress_narrow USING (NOT labels ? 'v');
SET ROLE regress_narrow;
SELECT pg_temp.outcome($$SELECT profilex.find_function('main', selector => '{service_name="filled"}')$$);
RESET ROLE;
DROP POLICY no_v2 ON profilex.profiles;
SELECT profilex.delete_recordings('{service_name="filled"}');

-- What is past its retention is a backlog too.  A real loss is never passed over.
SELECT pg_temp.upload('clock', now() - interval '3 days', 8) > 0;
CALL profilex.maintain();
UPDATE profilex.profiles SET received_at = started_at WHERE service = 'clock';
SELECT profilex.set_retention('clock', '1 day', '1 day');
SELECT recordings, now() - oldest BETWEEN '46 hours' AND '49 hours' AS for_two_days FROM profilex.backlog();
CALL profilex.maintain();
SELECT * FROM profilex.backlog();
SELECT left(pg_temp.outcome(format('SELECT pg_temp.total(%L)', s)), 5) FROM unnest('{clock,NULL}'::text[]) s;
DELETE FROM profilex.profiles WHERE service = 'clock';

-- A task goes whole: not while one of its recordings is young, and they not while it is.
INSERT INTO profilex.tasks (service, task_id, instances, created_at, duration, events)
SELECT 'agents', profilex.make_task_id('agents', at), '{a,b,c}', at, 60, '{CPU}'
FROM unnest('{2020-01-01,2020-01-02,2999-01-01}'::timestamptz[]) at;
SELECT count(profilex.finish_task(task_id, instance, data::bytea, keep_original => true))
FROM profilex.tasks, (VALUES ('a', 'main 1'), ('b', 'main 2'), ('c', '\x00')) v (instance, data);
UPDATE profilex.profiles p SET started_at = CASE WHEN (t.created_at, p.instance) = ('2020-01-02', 'b')
	THEN timestamptz '2999-01-01' ELSE '2020-01-01' END
FROM profilex.tasks t WHERE t.task_id = p.task_id;
SELECT count(profilex.register_instance('agents', i)) FROM unnest('{stale,alive}'::text[]) i;
UPDATE profilex.instances SET last_seen = '2020-01-01' WHERE instance = 'stale';
SELECT count(*) FROM unnest('{stale,alive}'::text[]) s, profilex.poll_cloud_profile('project', s, '{CPU}');
UPDATE profilex.cloud_turns SET granted_at = '2020-01-01' WHERE service = 'stale';
CALL profilex.maintain();
SELECT created_at, (SELECT count(*) FROM profilex.task_log(task_id)) AS logs, profilex.weight(profilex.task_profile(task_id))
FROM profilex.tasks ORDER BY 1;
SELECT (SELECT count(original) FROM profilex.list_profiles('agents')) AS originals, (SELECT count(*) FROM profilex.task_logs) AS logs,
	pg_temp.total('agents'), ARRAY(SELECT instance FROM profilex.instances) AS instances,
	ARRAY(SELECT service FROM profilex.cloud_turns) AS turns;

-- Android's data goes by when it was received.
SELECT bool_and(pg_temp.fill_android('phone', id)) FROM generate_series(1, 2) id;
UPDATE profilex.android_sessions SET first_seen = '2020-01-01', last_seen = '2020-01-01' WHERE session_id = 1;
CALL profilex.maintain();
SELECT ARRAY(SELECT session_id FROM profilex.android_sessions) AS sessions,
	ARRAY(SELECT session_id FROM profilex.android_allocation_events) AS events;

-- A service that cannot expire holds up no other.
CREATE TABLE bookmark (service text COLLATE "C", profile_id bigint, FOREIGN KEY (service, profile_id) REFERENCES profilex.profiles);
INSERT INTO bookmark VALUES ('marked', pg_temp.upload('marked', '2020-01-01', 1));
DELETE FROM profilex.retentions WHERE service = 'kept';
\set VERBOSITY sqlstate
CALL profilex.maintain();
\set VERBOSITY default
SELECT service, count(*) FROM profilex.profiles WHERE service IN ('kept', 'marked') GROUP BY 1;

DROP TABLE bookmark;
\i drop_store.psql
DROP ROLE regress_narrow;
