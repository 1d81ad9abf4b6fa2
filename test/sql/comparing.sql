\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\pset null (null)
SET search_path = profilex;
CREATE FUNCTION pg_temp.file(text) RETURNS profile RETURN (SELECT parse(data) FROM recording WHERE name = $1);
CREATE FUNCTION pg_temp.folded(text) RETURNS profile
	RETURN parse(convert_to(replace($1, ', ', E'\n'), 'UTF8'), 'collapsed');
CREATE FUNCTION pg_temp.one(weight bigint, event text, unit text) RETURNS profile
	RETURN (SELECT from_stacks('{main}', weight, event, unit));
SELECT pg_temp.folded('main;a 400, main;b 200, main;gone 100, main 100') AS base,
	pg_temp.folded('main;a 1, main;b 2, main;new;a 3, main;new 2') AS target \gset

SELECT * FROM diff(:'base', :'target');
SELECT * FROM diff_functions(:'base', :'target');
SELECT distance(:'base', :'target'), distance(:'target', :'base') AS back, distance(:'base', scale(:'base', 7)) AS scaled,
	distance(:'base', pg_temp.folded('other 1')) AS disjoint;

-- By share, "new" outranks "b" and "gone", which are far heavier.
SELECT * FROM diff(:'base', :'target', max_nodes => 6);

-- Shares are of the absolute self weights.
SELECT * FROM diff_functions(pg_temp.folded('a 3, b -1'), pg_temp.folded('a 2, b -2'));

-- To diff, NULL is an empty side.  An empty side has no shares.
SELECT * FROM diff(NULL, pg_temp.folded('main 3'));
SELECT * FROM diff(NULL, NULL, 'anything');
SELECT * FROM diff_functions(ignore(:'base', '%'), pg_temp.folded('a 1, b 3'));
SELECT distance(:'base', NULL), distance(:'base', ignore(:'base', '%')), distance(:'base', :'base', 'heap'),
	(SELECT count(*) FROM diff_functions(NULL, :'base'));

-- One event is chosen for both sides, and only one of them needs to have it.
SELECT base_total, total FROM diff(pg_temp.one(5, 'delay', 'ns'), pg_temp.one(7, 'cpu', 'ns')) WHERE id = 0;
SELECT base_total, total FROM diff(pg_temp.one(5, 'rows', 'count'), pg_temp.one(7, 'pages', 'count'), 'ROWS') WHERE id = 0;
SELECT * FROM diff(pg_temp.one(5, 'rows', 'count'), pg_temp.one(7, 'pages', 'count'), 'tuples');

-- A default counts if the sides share it: here the live heap, and otherwise the first kind.
\lo_import data/go-heap.pb
SELECT d.base_total, d.total
FROM parse(lo_get(:LASTOID)) heap, unnest(ARRAY[heap, NULL, pg_temp.one(7, 'alloc_space', 'bytes')]) target,
	diff(heap, target) d
WHERE id = 0;

-- Both sides have one unit.
SELECT base_total, total FROM diff(pg_temp.one(5, 'wall', 'milliseconds'), pg_temp.one(7, 'wall', 'microseconds')) WHERE id = 0;
SELECT base_total, total FROM diff(pg_temp.file('async'), pg_temp.file('hiperf')) WHERE id = 0;
SELECT * FROM diff_functions(pg_temp.file('async'), pg_temp.file('hiperf'), measure => 'weight');

-- Shares need none.
SELECT distance(pg_temp.one(5, 'cpu', 'samples'), pg_temp.one(7, 'cpu', 'nanoseconds'));
