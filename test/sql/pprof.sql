\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\lo_import data/go-cpu-labels.pb.gz
\set cpu :LASTOID
\lo_import data/go-heap.pb
\set heap :LASTOID
CREATE TEMP TABLE go AS SELECT profilex.parse(lo_get(:cpu)) AS cpu, profilex.parse(lo_get(:heap)) AS heap;

SELECT i.* FROM go, profilex.info(cpu) i;
SELECT e.* FROM go, profilex.events(profilex.merge(cpu, heap)) e;

-- The default event is the file's own.
SELECT profilex.weight(cpu) AS cpu, profilex.weight(heap) AS heap FROM go;

-- A count of samples stands for the period; no other value is multiplied by it.
SELECT profilex.weight(cpu, NULL, 'samples', 'nanoseconds') FROM go;
SELECT profilex.weight(heap, NULL, 'alloc_objects', 'nanoseconds') FROM go;

SELECT t.* FROM go, profilex.top_functions(cpu, 'cpu', 'samples', 'module') t LIMIT 3;

-- Samples have labels, but neither times nor threads.
SELECT sampled_at, thread_id, thread_name, labels->>'route' AS route, sum(weight)
FROM go, profilex.samples(cpu) GROUP BY 1, 2, 3, 4 ORDER BY 4;
SELECT profilex.weight(profilex.slice(cpu, labels => '{"route": "/search"}')) FROM go;
SELECT t.* FROM go, profilex.threads(cpu) t;

-- Moving a profile keeps its length.
SELECT started_at, ended_at FROM profilex.info(profilex.parse(lo_get(:cpu), started_at => '2030-01-01'));

-- Gzip members can be joined, but profiles cannot.
SELECT profilex.parse(lo_get(:cpu) || lo_get(:cpu));
SELECT profilex.parse('main;run 3', 'pprof');
SELECT profilex.parse('goroutine profile: total 14');
\echo :LAST_ERROR_SQLSTATE

-- Pyroscope's .NET agent: the last type is empty, so the default is the first kind that has weight.
\lo_import data/dotnet.pb.gz
SELECT profilex.weight(p) AS by_default, profilex.weight(p, NULL, 'alloc') AS alloc
FROM profilex.parse(lo_get(:LASTOID)) p;
