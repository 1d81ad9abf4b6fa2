\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\set SHOW_CONTEXT never
SELECT profilex.create_store();
CREATE FUNCTION pg_temp.upload(service text, at timestamptz, weight bigint, labels jsonb DEFAULT '{}') RETURNS bigint
	RETURN profilex.ingest(('main ' || weight)::bytea, service, 'pod', labels, at);
CREATE FUNCTION pg_temp.total(service text, during tstzrange DEFAULT NULL, labels jsonb DEFAULT NULL) RETURNS bigint
	RETURN profilex.weight(profilex.service_profile(service, during, labels));
CREATE TEMP VIEW summary AS
SELECT service, labels, during, profilex.weight(profile) FROM profilex.rollups ORDER BY service, is_day, during, labels;

-- Each weight is a bit, so a total names its recordings.  The last has not ended.
SELECT count(pg_temp.upload('shop', at::timestamptz, weight, labels::jsonb)) FROM (VALUES
	('2020-01-01 10:00', 1, '{}'), ('2020-01-01 10:59:59.999999', 2, '{}'), ('2020-01-01 11:00', 4, '{}'),
	('2020-01-01 11:30', 8, '{"v": "2"}'), ('2020-01-02 00:00', 16, '{}'), ('2999-01-01', 32, '{}')) v (at, weight, labels);
UPDATE profilex.profiles SET received_at = started_at WHERE started_at > '2020-01-01 10:59';
SELECT * FROM profilex.backlog();
CALL profilex.maintain();
CALL profilex.maintain();
SELECT * FROM profilex.backlog();
TABLE summary;

-- The rollups are what is read: with other weights in them, whole days and hours change, and nothing else.
BEGIN;
UPDATE profilex.rollups SET profile = profilex.scale(profile, CASE WHEN is_day THEN 1000000 ELSE 1000 END);
SELECT during, pg_temp.total('shop', during::tstzrange) FROM unnest(ARRAY[NULL, 'empty', '[-infinity,infinity]',
	'[2020-01-01,2020-01-02)', '[2020-01-01,2020-01-02]', '[2020-01-01,2020-01-01 23:59:59.999999]',
	'(2020-01-01 10:00,2020-01-03)', '[2020-01-01 10:30,2020-01-01 11:30]']) during;
SELECT profilex.weight(profilex.service_profile('shop', instance => 'pod')) AS of_an_instance;
SELECT bucket, sum(weight) FROM unnest('{30 min,2 hours,48 hours}'::interval[]) bucket, profilex.service_timeline('shop', bucket)
GROUP BY 1 ORDER BY 1;
ROLLBACK;

-- Times reach a query as text, and this style would write India's zone as one that is read as Israel's.
BEGIN;
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL timezone = 'Asia/Kolkata';
SELECT pg_temp.total('shop', '[2020-01-01 10:30+00,2020-01-01 11:30+00]') AS edges,
	pg_temp.total('shop', '[2020-01-01 10:30+00,2020-01-03 00:00+00]') AS hours_and_days;
ROLLBACK;

-- Late uploads count before they are rolled up, and after.  So does a row that is copied, mark and all.
SELECT pg_temp.upload('shop', '2020-01-01 10:30', 64), pg_temp.upload('shop', '2020-01-01 12:30', 128);
INSERT INTO profilex.profiles (service, started_at, ended_at, profile, is_rolled_up)
SELECT 'copy', at, at, profile, is_rolled_up
FROM profilex.profiles, unnest('{2020-01-01,-infinity,infinity}'::timestamptz[]) at WHERE profile_id = 1;
SELECT pg_temp.total('shop') AS shop, pg_temp.total('copy') AS copy;
CALL profilex.maintain();
SELECT pg_temp.total('shop') AS shop, pg_temp.total('copy') AS copy;

-- What a user deletes or changes is out of every answer at once.
DELETE FROM profilex.profiles WHERE service = 'copy' OR profile_id = 2;
SELECT pg_temp.total('shop') AS shop, pg_temp.total('copy') AS copy;
UPDATE profilex.profiles SET service = 'moved' WHERE profile_id = 5;
SELECT pg_temp.total('shop') AS shop, pg_temp.total('moved') AS moved;
CALL profilex.maintain();
TABLE summary;

-- A rollup can go while its recordings are there.
DELETE FROM profilex.rollups WHERE is_day;
SELECT pg_temp.total(NULL);
DELETE FROM profilex.rollups WHERE started_at = '2020-01-01 10:00';
SELECT pg_temp.total(NULL);
TRUNCATE profilex.rollups;
SELECT pg_temp.total(NULL);
CALL profilex.maintain();
TRUNCATE profilex.profiles;
TABLE summary;

-- An hour and a day that overflow hold up nothing else, warn once, and lose nothing to expiry.
SELECT count(pg_temp.upload('big', at::timestamptz, weight)) FROM (VALUES
	('2020-01-01 10:00', 5e18::bigint), ('2020-01-01 10:10', 5e18), ('2020-01-01 11:00', 1),
	('2020-01-02 10:00', 5e18), ('2020-01-02 11:00', 5e18), ('2020-01-03 00:00', 2)) v (at, weight_of), CAST(weight_of AS bigint) weight;
SELECT profilex.set_retention('big', '1 day', NULL);
CALL profilex.maintain();
CALL profilex.maintain();
TABLE summary;
SELECT started_at, retry_at > now() AS is_postponed FROM profilex.profiles ORDER BY 1;
SELECT pg_temp.total('big', '[2020-01-01 10:05,2020-01-02)'), pg_temp.total('big', '[2020-01-02 11:00,)');
SELECT pg_temp.outcome($$SELECT pg_temp.total('big', '[2020-01-02,2020-01-03)')$$);
DELETE FROM profilex.profiles WHERE started_at = '2020-01-01 10:10';
UPDATE profilex.profiles SET retry_at = NULL;
CALL profilex.maintain();
SELECT pg_temp.total('big', '[2020-01-01,2020-01-02)'), count(*) AS recordings FROM profilex.profiles;

-- The same for a limit.
SELECT count(profilex.ingest(data, 'java', started_at => '2020-01-01')) FROM recording WHERE name <> 'hiperf';
SET profilex.max_memory = '64kB';
\set VERBOSITY sqlstate
CALL profilex.maintain();
\set VERBOSITY default
RESET profilex.max_memory;
UPDATE profilex.profiles SET retry_at = now();
CREATE TEMP TABLE timeline AS SELECT * FROM profilex.service_timeline('java', '1 minute');
CALL profilex.maintain();
SELECT bool_and(is_rolled_up), profilex.digest(profilex.merge(profile)) = profilex.digest(profilex.service_profile('java')) AS same
FROM profilex.profiles;

-- Rollups give the timeline of their recordings, also where an event stands for its kind in only some.
SELECT count(*) > 5 AS has_rows, array_agg(t::text ORDER BY t::text) = (SELECT array_agg(u::text ORDER BY u::text) FROM timeline u) AS same
FROM profilex.service_timeline('java', '1 day') t;

BEGIN;
CALL profilex.maintain();
ROLLBACK;

DROP VIEW summary;
\i drop_store.psql
