-- What several recordings of a level give: their mean, in every view, comparison and export.
\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\set SHOW_CONTEXT never
SET search_path = profilex;

CREATE FUNCTION pg_temp.heap(stacks text, start timestamptz DEFAULT NULL, event text DEFAULT 'inuse_space')
	RETURNS profile RETURN parse(stacks::bytea, 'collapsed', start, NULL, event, 'bytes');

-- The third reading is of an empty heap, and counts.
CREATE TEMP TABLE reading (n int, p profile);
INSERT INTO reading VALUES
	(1, pg_temp.heap(E'main;cache 100\nmain;queue 10', '2020-01-01 10:00')),
	(2, pg_temp.heap(E'main;cache 200\nmain;log 1', '2020-01-01 10:30')),
	(3, focus(pg_temp.heap('main 1', '2020-01-01 11:00'), 'nothing'));
CREATE TEMP TABLE merged AS SELECT merge(p) AS p FROM reading;

SELECT e.* FROM merged, events(p) e;
SELECT measure, s.* FROM merged, unnest('{NULL,sum}'::text[]) measure, selection(p, NULL, measure) s;
SELECT weight(p) AS by_default, weight(p, NULL, 'heap') AS by_kind, weight(p, NULL, 'inuse_space') AS by_name,
	weight(p, NULL, NULL, 'weight') AS by_weight, weight(p, 'cache') AS cache, weight(p, measure => 'sum') AS sum
FROM merged;
SELECT code_signature, total, self FROM merged, stack_elements(p);
SELECT t.* FROM merged, top_functions(p) t;
SELECT stack, weight FROM merged, stacks(p);
SELECT to_collapsed(p), to_collapsed(p) = to_collapsed(scale(p, 1 / 3::float8), measure => 'sum') AS rounds_as_scale
FROM merged;
SELECT flame_data(p) -> 'sides' AS sides FROM merged;

-- Transforms keep the count, so a merge of merges is the mean of all.
SELECT weight(focus(p, 'cache')) AS focused, weight(scale(p, 2)) AS doubled,
	weight(merge(p, pg_temp.heap('main 89'))) AS of_four
FROM merged;

-- A comparison is of means, and a difference is one recording.
SELECT code_signature, base_self, self FROM merged, diff_functions(p, pg_temp.heap('main;cache 500')) ORDER BY 1;
SELECT to_collapsed(d), e.weight, e.recordings
FROM merged, subtract(merge(pg_temp.heap('main;cache 400'), pg_temp.heap('main;cache 600')), p) d, events(d) e;

-- A kind is the mean of all its events' recordings, and a name that of its own, in a difference too.
SELECT weight(x, NULL, 'heap') AS heap, weight(x, NULL, 'inuse_space') AS inuse_space, weight(x, NULL, 'space') AS space
FROM merged, merge(p, pg_temp.heap('main 689', NULL, 'space')) m,
	LATERAL (VALUES (m), (subtract(m, pg_temp.heap('main 4')))) v (x);

-- Levels that have no kind, and heap dumps.
SELECT event, weight(merge(pg_temp.heap('a 30', NULL, event), pg_temp.heap('a 10', NULL, event)))
FROM unnest('{goroutine,inuse_objects,alloc_space}'::text[]) event;
\lo_import data/android-leak.hprof
SELECT e.event, weight(merge(p, p), NULL, e.event) = e.weight AS is_one_dump
FROM parse(lo_get(:LASTOID)) p, events(p) e;

-- The timeline has the mean of each bucket, from recordings and from rollups alike.
SELECT create_store();
SELECT count(ingest(stacks::bytea, 'shop', started_at => start::timestamptz, event => event, unit => 'bytes'))
FROM (VALUES ('main 110', '2020-01-01 10:00', 'inuse_space'), ('main 201', '2020-01-01 10:30', 'inuse_space'),
	('main 0', '2020-01-01 11:00', 'inuse_space'), ('main 689', '2020-01-01 11:30', 'space'),
	('main 7', '2020-01-01 11:30', 'goroutine')) v (stacks, start, event);
CREATE TEMP TABLE hours AS SELECT * FROM service_timeline('shop', '1 hour');
TABLE hours;
CALL maintain();
SELECT count(*) AS changed FROM (TABLE hours EXCEPT SELECT * FROM service_timeline('shop', '1 hour')) t;
SELECT sum(weight), weight(service_profile('shop')) FROM service_timeline('shop', '1 day') WHERE kind = 'heap';

-- Its rows are in time where a kind's periods differ, even between buckets.
SELECT count(ingest('main 10', service, started_at => start::timestamptz, period_ns => period))
FROM (VALUES ('alike', '2020-01-01 10:00', 1000), ('alike', '2020-01-01 11:00', NULL),
	('unlike', '2020-01-01 10:00', 1000), ('unlike', '2020-01-01 11:00', 5000)) v (service, start, period);
SELECT service, t.unit, t.weight, weight(service_profile(service)) AS whole
FROM unnest('{alike,unlike}'::text[]) service, service_timeline(service, '1 hour') t;

\i drop_store.psql
