\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
CREATE TEMP TABLE parsed AS SELECT name, profilex.parse(data) AS p FROM recording;

SELECT name, e.* FROM parsed, profilex.events(p) e ORDER BY name, event;
SELECT name, format, started_at, ended_at, has_samples, complete, lost
FROM parsed, profilex.info(p) ORDER BY name;
SELECT name, metadata FROM parsed, profilex.info(p) WHERE name IN ('async', 'hiperf') ORDER BY name;

CREATE FUNCTION pg_temp.total(recording text, event text, measure text DEFAULT NULL) RETURNS bigint
RETURN (SELECT total FROM parsed, profilex.stack_elements(p, event, measure)
	WHERE name = recording AND id = 0);

-- A kind, else an exact name, else any letter case.  What is known but absent is empty.
SELECT name, event, pg_temp.total(name, event) FROM (VALUES
	('jdk', NULL), ('jdk', 'cpu'), ('jdk', 'lock'), ('jdk', 'other'),
	('jdk', 'alloc'), ('jdk', 'OBJECT_ALLOCATION_SAMPLE'), ('jdk', 'object_allocation_sample'),
	('jdk', 'wall'), ('jdk', 'heap'), ('jdk', 'MALLOC'), ('jdk', 'sw-cpu-clock'),
	('wall', NULL), ('hiperf', NULL), ('hiperf', 'SW-PAGE-FAULTS')) v (name, event);
SELECT s.* FROM parsed, profilex.stack_elements(p, 'sw-page-fault') s WHERE name = 'hiperf';
\echo :SQLSTATE
-- A kind is in lower case.
SELECT pg_temp.outcome($$SELECT pg_temp.total('jdk', 'CPU')$$);

-- Time comes from the unit, or from the period: 2 ms for this CPU, and 20 ms for both walls.
SELECT name, event, pg_temp.total(name, event, 'weight') AS weight,
	pg_temp.total(name, event, 'samples') AS samples,
	pg_temp.total(name, event, 'nanoseconds') AS nanoseconds
FROM (VALUES ('async', 'cpu'), ('async', 'wall'), ('async', 'lock'), ('wall', 'wall'),
	('hiperf', 'cpu'), ('hiperf', 'alloc')) v (name, event);
SELECT s.* FROM parsed, profilex.stack_elements(p, 'alloc', 'nanoseconds') s WHERE name = 'async';
\echo :SQLSTATE
SELECT s.* FROM parsed, profilex.stack_elements(p, 'cpu', 'seconds') s WHERE name = 'async';
\echo :SQLSTATE

-- A merge of unlike periods or units is in time. By weight, the first gets a warning and the second an error.
INSERT INTO parsed
SELECT 'periods', profilex.merge(p) FROM parsed WHERE name IN ('async', 'jdk') UNION ALL
SELECT 'units', profilex.merge(p) FROM parsed WHERE name IN ('async', 'hiperf');
SELECT name, pg_temp.total(name, NULL) FROM unnest('{periods,units}'::text[]) name;
SELECT pg_temp.total('periods', 'cpu', 'weight');
SELECT total FROM parsed, profilex.stack_elements(p, 'cpu', 'weight') WHERE name = 'units' AND id = 0;
\echo :SQLSTATE
SELECT name, pg_temp.total(name, 'cpu', 'nanoseconds')
FROM unnest('{async,jdk,hiperf,periods,units}'::text[]) name;
