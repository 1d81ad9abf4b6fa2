\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures

-- The default event, and a kind for which two events stand.
SELECT s.* FROM recording, profilex.selection(profilex.parse(data)) s WHERE name = 'hiperf';
SELECT s.* FROM recording, profilex.selection(profilex.parse(data), 'alloc') s WHERE name = 'jdk';

-- 2,097 samples of 2 ms and 201 of 10 ms are one event.
SELECT * FROM profilex.selection(
	(SELECT profilex.merge(profilex.parse(data)) FROM recording WHERE name IN ('async', 'jdk')),
	'cpu', 'nanoseconds');

-- A comparison has the finer unit of the two sides.
SELECT * FROM profilex.selection(
	(SELECT profilex.from_stacks('{main}', 3, 'wait', 'seconds')),
	compared_with => (SELECT profilex.from_stacks('{main}', 5, 'wait', 'milliseconds')));

-- No rows.
SELECT s.* FROM recording, profilex.selection(profilex.parse(data), 'heap') s;
SELECT * FROM profilex.selection(NULL);

-- A hint offers only what will work.  2,097 samples of 2 ms, and 492,856,995 ns.
CREATE TEMP TABLE mixed AS
	SELECT profilex.merge(profilex.parse(data)) AS p FROM recording WHERE name IN ('async', 'hiperf');
SELECT s.* FROM mixed, profilex.stacks(p, 'cpu', measure => 'weight') s;
SELECT sum(weight) FROM mixed, profilex.stacks(p, 'cpu', measure => 'nanoseconds');
SELECT profilex.weight(profilex.merge(p, 'main 1'), event => 'cpu') FROM mixed;
SELECT pg_temp.outcome(format('SELECT profilex.%s FROM mixed', call))
FROM unnest(ARRAY['threads(p)', 'labels(p)', 'timeline(p, ''1 s'')']) call;
