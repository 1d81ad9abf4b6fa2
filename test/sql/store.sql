\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\set SHOW_CONTEXT never
CREATE FUNCTION pg_temp.file(text) RETURNS bytea RETURN (SELECT data FROM recording WHERE name = $1);

-- Without a store, a call says so.
SELECT profilex.ingest(pg_temp.file('async'), 'shop');
SELECT profilex.service_profile('shop');
SELECT profilex.task_status(NULL);

SELECT profilex.create_store();
SELECT profilex.ingest(pg_temp.file('async'), 'shop', 'a', '{"version": "1"}', '2024-03-01 10:00');
SELECT profilex.create_store();
SELECT profilex.ingest(pg_temp.file('async'), 'shop', 'b', '{"version": "2", "zone": "eu"}', '2024-03-01 11:00');
SELECT profilex.ingest(pg_temp.file('wall'), 'shop', 'b', started_at => '2024-03-01 12:00', keep_original => true);
SELECT profilex.ingest(pg_temp.file('async'), 'bank', NULL, NULL, '2024-03-01 10:30');
SELECT service, profile_id, instance, started_at, ended_at - started_at AS length, labels, format, events,
	original = pg_temp.file('wall') AS original
FROM profilex.profiles ORDER BY profile_id;

-- No original waits for TOAST's compression, which cannot be cancelled.
SELECT attrelid::regclass, attstorage FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
WHERE attname = 'original' AND relkind = 'r' AND relnamespace = 'profilex'::regnamespace ORDER BY relname;

-- A repeat returns the first id, however its arguments are spelled.
SET timezone = 'Asia/Tokyo';
SELECT profilex.ingest(pg_temp.file('async'), 'shop', 'b', '{"zone":"eu","version":"2"}', '2024-03-01 20:00') AS two,
	profilex.ingest(pg_temp.file('async'), 'bank', started_at => '2024-03-01 19:30') AS four;
SET timezone = 'UTC';

-- Any other argument makes a new row.
BEGIN;
SELECT count(DISTINCT profilex.ingest(pg_temp.file(f), s, i, l::jsonb, t::timestamptz, format, keep)) AS ids
FROM (VALUES
	('hiperf', 'x', '', '{}', NULL, NULL, false),
	('wall', 'x', '', '{}', NULL, NULL, false),
	('hiperf', 'y', '', '{}', NULL, NULL, false),
	('hiperf', 'x', 'i', '{}', NULL, NULL, false),
	('hiperf', 'x', '', '{"a": ""}', NULL, NULL, false),
	('hiperf', 'x', '', '{}', '2024-01-01', NULL, false),
	('hiperf', 'x', '', '{}', '2024-01-01 00:00:00.000001', NULL, false),
	('hiperf', 'x', '', '{}', NULL, 'hiperf', false),
	('hiperf', 'x', '', '{}', NULL, NULL, true)) AS v (f, s, i, l, t, format, keep);
ROLLBACK;

-- A repeat reads its own row twice and no other, though it was planned for an almost empty table.
BEGIN;
SELECT count(profilex.ingest('main 1', 'shop', i::text)) FROM generate_series(1, 100) i;
SELECT pg_stat_get_xact_tuples_returned('profilex.profiles'::regclass)
	+ sum(pg_stat_get_xact_tuples_returned(indexrelid)) AS before
FROM pg_index WHERE indrelid = 'profilex.profiles'::regclass \gset
SELECT count(profilex.ingest('main 1', 'shop', i::text)) FROM generate_series(1, 100) i;
SELECT pg_stat_get_xact_tuples_returned('profilex.profiles'::regclass)
	+ sum(pg_stat_get_xact_tuples_returned(indexrelid)) - :before AS rows_read
FROM pg_index WHERE indrelid = 'profilex.profiles'::regclass;
ROLLBACK;

-- Stored keys depend on this hash.  The value is XXH3-128's published one for no input.
SELECT _profilex.hash_bytes('');

-- hiperf counts from boot, so its recording starts when it is received, samples included.
BEGIN;
SELECT profilex.ingest(pg_temp.file('hiperf'), 'phone') = profilex.ingest(pg_temp.file('hiperf'), 'phone') AS once;
SELECT started_at = received_at AS at_receipt,
	profile::bytea = profilex.parse(pg_temp.file('hiperf'), started_at => received_at)::bytea AS as_parsed_then,
	(SELECT min(sampled_at) >= started_at AND max(sampled_at) <= ended_at FROM profilex.samples(profile)) AS samples_moved
FROM profilex.profiles WHERE service = 'phone';

-- Collapsed stacks have no clock at all.
SELECT profilex.ingest('main 1', 'text') > 0 AS stored;
SELECT started_at = now() AND ended_at = now() AS at_receipt FROM profilex.list_profiles('text');

-- A clock is believed from 2000 until a day ahead, and a given start always.
SELECT what, (profilex.info(_profilex.with_usable_clock(profilex.parse(pg_temp.file('wall'), started_at => t)))).started_at = t AS believed
FROM (VALUES ('1999', timestamptz '1999-12-31 23:59:59'), ('2000', '2000-01-01'),
	('a day ahead', now() + '24 hours'), ('more', now() + '24 hours 1 second')) AS v (what, t);
SELECT profilex.ingest(pg_temp.file('wall'), 'old', started_at => '1980-01-01') > 0 AS stored;
SELECT started_at FROM profilex.list_profiles('old');
ROLLBACK;

-- move_to gives what parse would have, also from a value in TOAST.
SELECT profile_id, profilex.move_to(profile, '2001-02-03')::bytea
	= profilex.parse(pg_temp.file('async'), started_at => '2001-02-03')::bytea AS same
FROM profilex.profiles WHERE profile_id = 1;
SELECT profilex.move_to(profile, 'infinity') FROM profilex.profiles;

-- A move gives no value that could not be read back: this one would end after the year 20000.
\set VERBOSITY sqlstate
SELECT profilex.move_to(profilex.merge(profilex.parse('a 1', started_at => '0001-01-01'),
	profilex.move_to(profilex.merge(profilex.parse('a 1', started_at => '0001-01-01'),
		profilex.parse('a 1', started_at => '9999-01-01')), '9999-01-01')), '9999-01-01');
\set VERBOSITY default

-- service_profile is the merge of just these rows.
SELECT s, during, l, i, ids,
	profilex.digest(profilex.service_profile(s, during::tstzrange, l::jsonb, i)) IS NOT DISTINCT FROM
		(SELECT profilex.digest(profilex.merge(profile)) FROM profilex.profiles WHERE profile_id = ANY (ids::int[])) AS same
FROM (VALUES
	('shop', NULL, NULL, NULL, '{1,2,3}'),
	(NULL, NULL, '{}', NULL, '{1,2,3,4}'),
	('shop', '[2024-03-01 10:00,2024-03-01 12:00)', NULL, NULL, '{1,2}'),
	('shop', '(2024-03-01 10:00,2024-03-01 12:00]', NULL, NULL, '{2,3}'),
	(NULL, '(,2024-03-01 11:00)', NULL, NULL, '{1,4}'),
	('shop', '[2024-03-01 11:00,infinity)', NULL, NULL, '{2,3}'),
	('shop', 'empty', NULL, NULL, '{}'),
	('shop', NULL, '{"version": "2"}', NULL, '{2}'),
	('shop', NULL, '{"version": "3"}', NULL, '{}'),
	('shop', '(,2024-03-01 11:00)', '{"zone": "eu"}', NULL, '{}'),
	('shop', NULL, NULL, 'b', '{2,3}'),
	('nobody', NULL, NULL, NULL, '{}')) AS v (s, during, l, i, ids);
SELECT profilex.service_profile('bank', labels => '{"version": "1"}');
SELECT profilex.service_profile('shop', labels => '{"version": 1}');

-- The listings.  An instance is known by registering or by uploading.
SELECT profilex.register_instance('shop', 'a', '{"language": "java"}');
SELECT profilex.register_instance('shop', 'a'), profilex.register_instance('idle', 'c');
SELECT * FROM profilex.list_services();
SELECT service, instance, properties, last_seen > first_seen AS seen_again FROM profilex.list_instances(NULL);
SELECT instance FROM profilex.list_instances('shop', '[2024-03-01 11:00,2024-03-02)');
SELECT instance FROM profilex.list_instances('shop', tstzrange(now() - interval '1 hour', NULL));
SELECT profile_id, started_at FROM profilex.list_profiles('shop', '[2024-03-01 11:00,)');

-- Bad input is refused, and leaves nothing.
SELECT profilex.ingest('', 'bad');
\set VERBOSITY sqlstate
SELECT profilex.ingest('\x00ff00ff', 'bad');
SELECT profilex.ingest(substr(pg_temp.file('joined'), 1, 1000), 'bad');
SELECT profilex.ingest(pg_temp.file('wall'), 'bad', format => 'bitmap');
\set VERBOSITY default
SELECT profilex.ingest(NULL, 'bad');
SELECT profilex.ingest(pg_temp.file('wall'), NULL);
SELECT profilex.ingest(pg_temp.file('wall'), '');
SELECT profilex.ingest(pg_temp.file('wall'), repeat('é', 128));
SELECT profilex.ingest(pg_temp.file('wall'), 'bad', repeat('x', 256));
SELECT profilex.ingest(pg_temp.file('wall'), 'bad', labels => jsonb_build_object('a', repeat('x', 8192)));
SELECT profilex.ingest(pg_temp.file('wall'), 'bad', started_at => '-infinity');
\set VERBOSITY terse
SELECT format('SELECT profilex.ingest(pg_temp.file(''wall''), ''bad'', labels => %L)', l)
FROM unnest(ARRAY['null', '"a"', '["a"]', '{"a": 1}', '{"a": null}', '{"a": ["b"]}', '{"a": "b", "c": {}}']) l \gexec
SELECT profilex.register_instance('bad', NULL);
SELECT profilex.register_instance('bad', 'a', '[]');
SELECT profilex.register_instance('bad', 'a', jsonb_build_object('a', repeat('x', 1 << 20)));
SELECT (SELECT count(*) FROM profilex.profiles) AS profiles, (SELECT count(*) FROM profilex.instances) AS instances;

\i drop_store.psql
