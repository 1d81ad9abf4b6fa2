\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\set SHOW_CONTEXT never

-- The syntax, as Prometheus and Grafana write it.
SELECT given, profilex.selector_and(given) AS canonical FROM unnest(ARRAY[
	'', ' {} ', '{a="b",}', E'{ a = "b" ,\n\t"k8s.pod.name" !~ ''x.*'' }', '{a=~`5\..*`, b!=""}',
	'{a="\"\\\n\x41\101\u00e9\U0001F600"}', '{a="\xc3\xa9"}']) given;
SELECT given, pg_temp.outcome(format('SELECT profilex.selector_and(%L)', given)) FROM unnest(ARRAY[
	'shop', '{', '{,}', '{a}', '{a=b}', '{a="b"', '{a="b}', '{a="b" c="d"}', '{a=="b"}', '{a.b="c"}', '{""="a"}',
	'{a="b"} x', '{a="\."}', '{a="\x00"}', '{a="\xff"}', '{a="\ud800"}',
	'{a=~"a)|(b"}', '{a=~"(a"}', '{a=~"[a"}', '{a=~`(a)\1`}', '{a=~"(?=a)"}', '{a=~"(?<=a>)"}', '{a=~"*"}']) given;
SELECT profilex.selector_and('{a="b" c="d"}');
SELECT pg_temp.outcome($$SELECT profilex.selector('a', repeat('b', 65536))$$),
	pg_temp.outcome($$SELECT profilex.selector_and(VARIADIC array_fill('{a="b"}'::text, '{129}'))$$);

-- Any text can be quoted, and no selector can undo another.
SELECT c.* FROM profilex.selector_conditions(profilex.selector_and(
	profilex.selector('tenant', 'a"} or {b="c\'), NULL, profilex.selector('k"8s', NULL, '!='), '{tenant=~".*",}')) c;

-- Expressions are RE2's, and match all of a value.
SELECT expression, array_agg(value) FILTER (WHERE profilex.selector_matches(
	profilex.selector('k', expression, '=~'), 'shop', labels => jsonb_build_object('k', value))) AS matches
FROM unnest(ARRAY['a|b', 'a.', '.*', '(?i)a[b-c]', '(?i:a)b', '(?i)[^a]', '.*\bb', '\x61b', '\x{e9}', '\Qa.\E', 'a{2}', 'a{2',
		'[]a]+', '[\d-]+', '[[:upper:]]+', '(?P<n>a)+?', '\Aab\z', '(?i)É+', '(?i)[À-Þ]', '(?i)[^É]']) WITH ORDINALITY e (expression, place),
	unnest(ARRAY['', 'a', 'b', 'ab', 'Ab', 'AB', 'a b', 'a.', 'aa', 'a{2', 'é', ']', '1-2']) value
GROUP BY expression, place ORDER BY place;
SELECT selector, profilex.selector_matches(selector, 'shop', 'a', '{"tenant": "t", "service_name": "other"}')
FROM unnest(ARRAY['{service_name="shop", instance="a", tenant="t"}', '{service_name="other"}', '{tenant!="t"}',
	'{zone=""}', '{zone="eu"}', '{task_id=""}']) selector;

SELECT profilex.create_store();
SELECT profilex.ingest(data, 'java', 'a', '{"version": "1", "pod": "a"}', '2020-01-01 10:00') FROM recording WHERE name = 'async';
SELECT profilex.ingest(data, 'java', 'b', '{"version": "2", "pod": "b"}', '2020-01-01 11:00') FROM recording WHERE name = 'async';
SELECT profilex.ingest('main;a 5', 'text', started_at => '2020-01-01 10:00');
CREATE TEMP TABLE one AS SELECT profile::profilex.profile AS p FROM profilex.profiles WHERE profile_id = 1;
CREATE TEMP TABLE labels AS SELECT * FROM profilex.select_labels('{}');
CALL profilex.maintain();
SELECT labels, dropped_keys, sample_keys FROM profilex.rollups WHERE NOT is_day ORDER BY service, started_at;

-- Text in a selector stays text.
SELECT profilex.select_profile(selector) IS NULL AS no_profile, (SELECT count(*) FROM profilex.select_labels(selector)) AS labels,
	(SELECT count(*) FROM profilex.select_recordings(selector)) AS recordings,
	(SELECT count(*) FROM profilex.select_series(selector, NULL, '1 day', group_by => ARRAY[text])) AS lines
FROM unnest(ARRAY[$$' OR true --$$, $$'); DROP TABLE profilex.profiles; --$$, '%s %L $1']) text,
	unnest(ARRAY[profilex.selector('service_name', text), profilex.selector('profile_id', text), profilex.selector(text, text)]) selector
GROUP BY 1, 2, 3, 4;

-- Threads.
SELECT count(*) > 1 AS has_threads, bool_and(s.weight = 2 * t.weight AND s.recordings = 2 AND s.weight
	= profilex.weight(profilex.select_profile(profilex.selector('thread_name', thread_name)), NULL, 'EXECUTION_SAMPLE')) AS same
FROM (SELECT thread_name, sum(weight) AS weight FROM one, profilex.threads(p, 'EXECUTION_SAMPLE') GROUP BY 1) t
FULL JOIN profilex.select_series('{service_name="java"}', NULL, '1 day', 'EXECUTION_SAMPLE', group_by => '{thread_name}') s
	ON s.labels ->> 'thread_name' = t.thread_name;
SELECT profilex.select_profile('{thread_name="nobody"}') IS NULL AS none,
	(SELECT count(*) FROM profilex.select_series('{thread_name="nobody"}', NULL, '1 day')) AS lines;

-- One event, and one recording.
SELECT event, profilex.weight(profilex.select_profile('{service_name="java"}', NULL, event)) = 2 * profilex.weight(p, NULL, event) AS same,
	ARRAY(SELECT e.event FROM profilex.events(profilex.select_profile('{service_name="java"}', NULL, event)) e) AS events
FROM one, unnest('{cpu,alloc,wall_clock_sample}'::text[]) event;
SELECT profilex.digest(profilex.select_profile('{profile_id="1"}')) = profilex.digest(p) AS whole,
	profilex.digest(profilex.select_profile('{profile_id="1"}', cut)) = profilex.digest(profilex.slice(p, cut)) AS cut,
	profilex.weight(profilex.slice(p, cut)) BETWEEN 1 AND profilex.weight(p) - 1 AS is_part,
	profilex.select_profile('{profile_id="1"}', '[2021-01-01,)') IS NULL AS outside,
	profilex.weight(profilex.select_profile('{profile_id="3"}', '[2020-01-01,)')) AS without_times
FROM one, profilex.info(p) i, tstzrange(i.started_at + (i.ended_at - i.started_at) / 2, NULL) cut;

-- An export keeps the labels of samples, whatever their threads.
SELECT count(*) > 1 AS has_labels, bool_and((a.weight = b.weight) IS TRUE) AS same
FROM (SELECT l.* FROM one, profilex.labels(p, 'wall') l) a
FULL JOIN (SELECT l.* FROM one, profilex.labels(profilex.parse(profilex.to_pprof(p, 'wall'))) l) b USING (key, value);

-- Weights that cannot be added fail one line, and no overview.
SELECT profilex.ingest('main;b 7', 'java', started_at => '2020-01-01 10:00', event => 'cpu', unit => 'count');
SELECT pg_temp.outcome($$SELECT profilex.select_series('{}', NULL, '1 day', 'cpu', 'nanoseconds')$$);
SELECT * FROM profilex.select_series('{}', NULL, '1 day', 'cpu', 'nanoseconds', group_by => '{service_name}');
SELECT profilex.weight(profilex.select_profile('{}'), NULL, 'cpu', 'nanoseconds');
SELECT profilex.service_profile(NULL) IS NULL, profilex.select_profile('{}', NULL, 'alloc') IS NULL;
SELECT * FROM profilex.select_series('{version!=""}', NULL, '1 hour', 'cpu', 'samples', origin => '2020-01-01 00:30');
SELECT * FROM profilex.select_events('{}');
SELECT profilex.delete_recordings('{service_name="java", version=""}');

-- What fails on a service with no sample rate names it, and what does not fail is silent.
SELECT count(profilex.ingest('main;b 200', service, 'twin', '{"case": "rate"}', '2020-01-01 10:00', period_ns => period))
FROM (VALUES ('fast', 1000), ('slow', 2000), ('unrated', NULL)) v (service, period);
SELECT pg_temp.outcome($$SELECT profilex.select_series('{case="rate"}', NULL, '1 day')$$);
SELECT pg_temp.outcome($$SELECT profilex.select_series('{case="rate"}', NULL, '1 day', 'SAMPLES', 'nanoseconds')$$);
SELECT pg_temp.outcome($$SELECT profilex.outliers('{case="rate"}', NULL)$$);
SELECT weight, unit FROM profilex.select_series('{case="rate", service_name!="slow"}', NULL, '1 day');
SELECT value, samples FROM profilex.outliers('{case="rate"}', NULL, by => 'service_name');
SELECT sum(profilex.delete_recordings(profilex.selector('service_name', s))) FROM unnest('{fast,slow,unrated}'::text[]) s;

BEGIN;
SELECT profilex.ingest('main 9000000000000000000', 'huge', started_at => '2020-01-01', period_ns => 1000) > 0;
SELECT labels, weight FROM profilex.select_series('{}', NULL, '1 day', 'cpu', 'nanoseconds', group_by => '{service_name}');
SELECT pg_temp.outcome($$SELECT profilex.select_series('{service_name="huge"}', NULL, '1 day', 'cpu', 'nanoseconds')$$);
ROLLBACK;

-- The catalogue has what the recordings do, and is what is read.
CALL profilex.maintain();
SELECT count(*) FROM labels FULL JOIN profilex.select_labels('{}') now USING (key, value)
WHERE labels IS NULL OR now IS NULL;
SELECT * FROM profilex.select_labels('{version="2"}') WHERE key <> 'thread_name';
SELECT * FROM profilex.select_labels('{}', '[2020-01-01 10:30,)', 'pod');
BEGIN;
UPDATE profilex.sources SET labels = labels || '{"from": "catalogue"}';
SELECT * FROM profilex.select_labels('{}', NULL, 'from');
ROLLBACK;

-- An exact menu has nothing of the samples that are not selected, with the catalogue or without it.
BEGIN;
CREATE TEMP VIEW menus AS
SELECT count(*) > 1 AS has_threads, bool_and(menu.offered = menu.selected) AS same, bool_or(menu.rough <> menu.selected) AS can_differ
FROM one, LATERAL (SELECT DISTINCT profilex.selector('thread_name', thread_name) FROM profilex.threads(p, 'wall')) t (selector),
	LATERAL (SELECT
		ARRAY(SELECT (key, value)::text FROM profilex.select_labels(selector, exact => true)
			WHERE key <> ALL ('{service_name,instance,version,pod}') ORDER BY 1),
		ARRAY(SELECT (key, value)::text FROM profilex.select_labels(selector)
			WHERE key <> ALL ('{service_name,instance,version,pod}') ORDER BY 1),
		ARRAY(SELECT (key, value)::text FROM _profilex.sample_labels(profilex.select_profile(profilex.selector_and(selector, '{profile_id="1"}')))
			WHERE value <> '' ORDER BY 1)) menu (offered, rough, selected);
TABLE menus;
UPDATE profilex.profiles SET labels = labels;
TABLE menus;
ROLLBACK;

-- A label with over 100 values in a day stays out of rollups, unless it is the version.  The list can be set.
SELECT count(profilex.ingest(('main ' || n)::bytea, 'many', '', jsonb_build_object('many', n::text, 'few', (n % 100)::text, 'pod', 'a',
	'version', n::text), timestamptz '2020-01-01' + n * interval '10 minutes')) FROM generate_series(0, 100) n;
SET profilex.instance_labels = 'node, version';
CALL profilex.maintain();
RESET profilex.instance_labels;
SELECT DISTINCT dropped_keys, ARRAY(SELECT jsonb_object_keys(labels) ORDER BY 1) AS kept FROM profilex.rollups WHERE service = 'many';

-- After expiry, what rollups have lost is refused.
SELECT profilex.set_retention(NULL, '1 day', NULL);
CALL profilex.maintain();
SELECT selector, pg_temp.outcome(format('SELECT profilex.select_profile(%L)', selector)) FROM unnest(ARRAY[
	'{version="1"}', '{service_name="java", zone!="eu"}', '{service_name="java", pod!="a"}', '{service_name="java", thread_name="main"}',
	'{service_name=~"t.*", pod!="a"}', '{service_name="many", many="5"}', '{profile_id="1"}', '{profile_id="9999"}']) selector;
SELECT pg_temp.outcome($$SELECT profilex.select_recordings('{service_name="java"}')$$),
	(SELECT count(*) FROM profilex.select_recordings('{}', allow_expired => true));
SELECT * FROM profilex.select_labels('{service_name="java"}');
SELECT count(*) AS sources FROM profilex.sources;
SELECT profilex.ingest('main;a 5', 'text', started_at => '2020-01-01 10:00') AS repeat;
SELECT profilex.ingest(data, 'java', 'a', '{"version": "1", "pod": "a"}', '2020-01-01 10:00') AS repeat FROM recording WHERE name = 'async';

-- A rollup of 0.1.0 does not know its samples' keys.  It serves those that uploads are known to have.
BEGIN;
UPDATE profilex.rollups SET sample_keys = NULL, labels = CASE WHEN labels @> '{"version": "2"}' THEN '{}' ELSE labels END;
SELECT selector, pg_temp.outcome(format('SELECT profilex.select_profile(%L)', selector))
FROM unnest(ARRAY['{service_name="java", version!="1"}', '{service_name="java", state!="idle"}']) selector;
ROLLBACK;

-- Deleting takes whole recordings out of every answer, or fails.
SELECT profilex.ingest(data, 'java', 'c', '{"version": "1"}', now(), file_name => 'c.jfr') > 0 FROM recording WHERE name = 'async';
SELECT instance, file_name FROM profilex.select_recordings('{thread_name=~".+"}', '[2021-01-01,)');
SELECT selector, pg_temp.outcome(format('SELECT profilex.delete_recordings(%L)', selector)) FROM unnest(ARRAY[
	NULL, '{}', '{service_name=~".*"}', '{service_name="java", thread_name="main"}', '{service_name="java", pod="a"}']) selector;
SELECT profilex.delete_recordings('{service_name="java", version="1"}');
SELECT labels, recordings FROM profilex.select_series('{service_name="java"}', NULL, '1 day', group_by => '{version}');
SELECT profilex.delete_recordings('{service_name="java"}');
SELECT profilex.select_profile('{service_name="java"}') IS NULL AS is_gone, * FROM profilex.select_labels('{}', NULL, 'service_name');

-- A service that has wholly expired is no longer one of all.
SELECT profilex.set_retention('many', '1 day', '1 day');
CALL profilex.maintain();
SELECT labels, weight FROM profilex.select_series('{}', NULL, '1 day', group_by => '{service_name}');
SELECT pg_temp.outcome($$SELECT profilex.select_series('{service_name="many"}', NULL, '1 day')$$);

-- A tenant is not told the name of a service that may be another's.
SELECT profilex.ingest('main 1', 'many', labels => '{"tenant": "b"}') > 0;
SELECT profilex.select_profile('{tenant="a"}');
SELECT profilex.select_profile('{}');

\i drop_store.psql
