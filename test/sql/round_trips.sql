\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
CREATE TEMP TABLE parsed AS SELECT name, profilex.parse(data) AS p FROM recording
	WHERE name IN ('async', 'wall', 'joined', 'jdk', 'hiperf');
\lo_import data/go-cpu-labels.pb.gz
INSERT INTO parsed VALUES ('go', profilex.parse(lo_get(:LASTOID)));
\lo_import data/go-heap.pb
INSERT INTO parsed VALUES ('heap', profilex.parse(lo_get(:LASTOID)));
\lo_import data/pyspy-threads.txt
INSERT INTO parsed VALUES ('python', profilex.parse(lo_get(:LASTOID)));

CREATE FUNCTION pg_temp.tree(p profilex.profile, event text, measure text, granularity text)
	RETURNS text[] LANGUAGE sql
	RETURN ARRAY(SELECT e::text FROM profilex.stack_elements(p, event, measure, granularity) e);

-- Every event comes back from an export of it alone.
SELECT name, count(*) AS trees,
	bool_and(tree = pg_temp.tree(profilex.to_pprof(p, event)::profilex.profile, NULL, measure, level)) AS alone
FROM parsed, profilex.events(p),
	(VALUES ('weight', 'line'), ('samples', 'function')) v (measure, level),
	pg_temp.tree(p, event, measure, level) tree
GROUP BY name ORDER BY name;

-- An export of all gives back every kind, the events that have none, and the default; as does its export.
SELECT name, bool_and(tree = pg_temp.tree(once, event, measure, level) AND tree = pg_temp.tree(twice, event, measure, level)) AS together
FROM (TABLE parsed UNION ALL SELECT 'Go and Java', profilex.merge(p) FROM parsed WHERE name IN ('async', 'go', 'heap')) parsed,
	profilex.parse(profilex.to_pprof(p)) once, profilex.parse(profilex.to_pprof(once)) twice,
	unnest('{cpu,wall,alloc,heap,lock,wait,io,NULL}' || ARRAY(SELECT event FROM profilex.events(p) WHERE kind = 'other')) event,
	(VALUES (NULL, 'line'), ('samples', 'function')) v (measure, level),
	pg_temp.tree(p, event, measure, level) tree
GROUP BY name ORDER BY name COLLATE "C";

-- What cannot be added stays apart, and none of it is lost to the kind.
SELECT profilex.weight(p, NULL, 'cpu', 'samples') AS samples, profilex.weight(export, NULL, 'cpu', 'samples') AS read_back
FROM (SELECT profilex.merge(p) AS p FROM parsed WHERE name IN ('go', 'python')) unlike,
	profilex.parse(profilex.to_pprof(p)) export;

SELECT name, bool_and(pg_temp.tree(p, event, NULL, NULL) = pg_temp.tree(
	profilex.parse(convert_to(profilex.to_collapsed(p, event), 'UTF8')), NULL, NULL, NULL)) AS same
FROM parsed, profilex.events(p) GROUP BY name ORDER BY name;

-- A Go profile comes back whole: types, times, files, inlining and packages.
SELECT name, profilex.digest(profilex.compact(profilex.to_pprof(p)::profilex.profile)) =
	profilex.digest(profilex.compact(p)) AS same
FROM parsed WHERE name IN ('go', 'heap') ORDER BY name;
SELECT name, pg_temp.tree(p, NULL, NULL, 'module') =
	pg_temp.tree(profilex.to_pprof(p)::profilex.profile, NULL, NULL, 'module') AS same_modules
FROM parsed WHERE name IN ('async', 'hiperf') ORDER BY name;

-- Samples go in a count type of their own, unless the event is that count.
SELECT name, e.event, kind, unit, samples, weight, duration
FROM parsed JOIN (VALUES ('async', 'alloc'), ('async', 'cpu'), ('jdk', 'alloc'), ('go', 'lock')) v (name, asked) USING (name),
	profilex.events(profilex.to_pprof(p, asked)::profilex.profile) e
ORDER BY name, asked, e.event COLLATE "C";

-- Periods come back, though CPU and wall samples have unlike ones and a pprof has just one.
SELECT total FROM parsed, profilex.stack_elements(profilex.to_pprof(p, 'cpu')::profilex.profile, 'cpu', 'nanoseconds')
WHERE name = 'async' AND id = 0;
SELECT total FROM parsed, profilex.stack_elements(profilex.to_pprof(p)::profilex.profile, 'cpu', 'nanoseconds')
WHERE name = 'async' AND id = 0;

-- Java's samples and Go's nanoseconds are one event in a common measure.
CREATE TEMP TABLE mixed AS SELECT profilex.merge(p) AS p FROM parsed WHERE name IN ('async', 'go');
SELECT profilex.to_pprof(p, 'cpu', 'weight') FROM mixed;
SELECT event, unit, weight FROM mixed,
	profilex.events(profilex.to_pprof(p, 'cpu')::profilex.profile);

-- Collapsed text has no escapes, and a line must not turn into a comment.
SELECT profilex.to_collapsed(profilex.from_stacks(stack, weight))
FROM (VALUES ('{main,"[u8; 32]"}'::text[], 2), (ARRAY['main', E'two\r\nlines'], -3),
	('{"# one",two}', 4), ('{main,nothing}', 0), ('{}', 5)) v (stack, weight);

SELECT profilex.to_pprof(NULL) IS NULL AS pprof, profilex.to_collapsed(NULL) IS NULL AS collapsed,
	(SELECT profilex.to_collapsed(p, 'lock') FROM parsed WHERE name = 'go') = '' AS absent_kind;
