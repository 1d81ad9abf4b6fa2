\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\pset null (null)
SET search_path = profilex;
CREATE FUNCTION pg_temp.file(text) RETURNS profile RETURN (SELECT parse(data) FROM recording WHERE name = $1);
CREATE FUNCTION pg_temp.folded(text) RETURNS profile
	RETURN parse(convert_to(replace($1, ', ', E'\n'), 'UTF8'), 'collapsed');
CREATE FUNCTION pg_temp.show(profile) RETURNS text
	RETURN (SELECT coalesce(string_agg(array_to_string(stack, ';') || ' ' || weight, ', '), '') FROM stacks($1));
SELECT pg_temp.folded('main;f;g;f;h 1, main;f 2, main;g;byte[] 4, f2 8') AS p \gset

SELECT name, pg_temp.show(result) FROM (VALUES
	('focus', focus(:'p', 'f')),
	('focus, by wildcard', focus(:'p', 'f%')),
	('focus, on brackets', focus(:'p', 'byte[]')),
	('focus, by expression', focus(:'p', '~^[hy]|\d')),
	('focus, on nothing', focus(:'p', '_')),
	('ignore', ignore(:'p', 'f')),
	('hide', hide(:'p', 'f%')),
	('callees', callees(:'p', 'f')),
	('callers', callers(:'p', 'f')),
	('invert', invert(:'p')),
	('rename', rename_frames(:'p', '^(f|g)\d*$', 'x')),
	('rename, every match', rename_frames(:'p', '([aeiou])', '<\1>')),
	('rename, to nothing', rename_frames(:'p', '^f2$', '')),
	('subtract', subtract(:'p', pg_temp.folded('main;f 2, f2 9, new 3'))),
	('scale', scale(:'p', 0.25))) results (name, result);

SELECT weight(:'p') AS whole, weight(:'p', 'f') AS f, weight(:'p', 'F') AS "F", weight(:'p', '~f') AS "~f",
	weight(:'p', event => 'heap') AS heap, weight(NULL, 'f') AS no_profile;

-- Any other NULL gives NULL.
SELECT num_nonnulls(focus(NULL, 'f'), focus(:'p', NULL), ignore(:'p', NULL), hide(:'p', NULL), callers(:'p', NULL),
	callees(:'p', NULL), invert(NULL), rename_frames(:'p', 'f', NULL), subtract(:'p', NULL), scale(:'p', NULL),
	slice(NULL));

SELECT focus(:'p', '~(');
SELECT rename_frames(ignore(:'p', '%'), '(', '');
SELECT hide(:'p', 'f', 'class');
SELECT scale(:'p', 'Infinity');
SELECT scale(:'p', 1e18);

-- A pattern is tried on what the granularity calls a frame.  A class is no site, and in no module.
SELECT pattern, granularity, weight(focus(p, pattern, granularity), NULL, event, 'samples') AS focus,
	weight(p, pattern, event, 'samples', granularity)
FROM pg_temp.file('async') p, (VALUES
	('cpu', 'Shop.order', 'function'), ('cpu', 'Shop.order', 'line'), ('cpu', 'Shop.order:%', 'line'),
	('cpu', 'java.util.regex', 'function'), ('cpu', 'java.util.regex', 'module'),
	('alloc', 'byte[]', 'function'), ('alloc', 'byte[]', 'site')) cases (event, pattern, granularity);
SELECT * FROM stacks(hide(pg_temp.file('async'), '%', 'module'), 'lock');

-- What changes nothing keeps everything, single samples included.
SELECT name, digest(p) = ALL (ARRAY[digest(focus(p, '%')), digest(ignore(p, '')), digest(hide(p, '')),
	digest(callees(p, '%')), digest(invert(invert(p))), digest(rename_frames(p, '.', '\&')), digest(slice(p))])
	AS is_same, digest(scale(p, 1)) = digest(compact(p)) AS is_compacted
FROM recording, parse(data) p WHERE name IN ('async', 'hiperf') ORDER BY name;

-- An event that loses its stacks was still recorded.
SELECT * FROM events(ignore(pg_temp.file('wall'), '%'));
SELECT * FROM events(scale(merge(pg_temp.file('wall'), pg_temp.file('wall')), 0.5));
SELECT * FROM events(subtract(pg_temp.file('wall'), pg_temp.file('joined')));

-- The difference of two snapshots covers the time between them.
\lo_import data/go-heap.pb
SELECT i.started_at, i.ended_at, e.weight, e.recordings, e.duration
FROM lo_get(:LASTOID) data,
	subtract(scale(parse(data, NULL, '2025-03-01 10:05'), 3), parse(data, NULL, '2025-03-01 10:00')) p,
	info(p) i, events(p) e
WHERE event = 'alloc_space';

-- An inlined frame may lose its caller, and must still be exported.
\lo_import data/go-cpu-labels.pb.gz
SELECT pg_temp.show(parse(to_pprof(result))) = pg_temp.show(result) AS is_same
FROM parse(lo_get(:LASTOID)) p, unnest(ARRAY[invert(p), callees(p, 'main.mix%'), hide(p, 'main.%')]) result;

-- By site, a stack that is only a class has no frame left, and keeps its weight all the same.
SELECT t.*, s.stack, s.weight
FROM recording, profilex.callees(profilex.parse(data), 'byte[]') p,
	profilex.top_functions(p, 'alloc', NULL, 'site') t, profilex.stacks(p, 'alloc', 'site') s
WHERE name = 'async';
