-- What recorders write that is not what happened.  test/data/README.md has the true values.
\getenv test_folder PG_ABS_SRCDIR
\cd :test_folder/data/recorders
SET jit = off;
CREATE TEMP TABLE recorded (name text, p profilex.profile);
\set ECHO none
\lo_import accessor-1.jfr.gz
INSERT INTO recorded VALUES ('accessor-1', profilex.parse(lo_get(:LASTOID)));
\lo_import accessor-2.jfr.gz
INSERT INTO recorded VALUES ('accessor-2', profilex.parse(lo_get(:LASTOID)));
\lo_import first-alloc.jfr.gz
INSERT INTO recorded VALUES ('first-alloc', profilex.parse(lo_get(:LASTOID)));
\lo_import lambda-1.jfr.gz
INSERT INTO recorded VALUES ('lambda-1', profilex.parse(lo_get(:LASTOID)));
\lo_import lambda-2.jfr.gz
INSERT INTO recorded VALUES ('lambda-2', profilex.parse(lo_get(:LASTOID)));
\lo_import lock-sampled.jfr.gz
INSERT INTO recorded VALUES ('lock-sampled', profilex.parse(lo_get(:LASTOID)));
\lo_import malloc-sampled.jfr.gz
INSERT INTO recorded VALUES ('malloc-sampled', profilex.parse(lo_get(:LASTOID)));
\lo_import method-calls.jfr.gz
INSERT INTO recorded VALUES ('method-calls', profilex.parse(lo_get(:LASTOID)));
\lo_import nested-trace.jfr.gz
INSERT INTO recorded VALUES ('nested-trace', profilex.parse(lo_get(:LASTOID)));
\lo_import offcpu.trace.gz
INSERT INTO recorded VALUES ('offcpu', profilex.parse(lo_get(:LASTOID)));
\lo_import truncated.jfr.gz
INSERT INTO recorded VALUES ('truncated', profilex.parse(lo_get(:LASTOID)));
\lo_import two-cpu-events.jfr.gz
INSERT INTO recorded VALUES ('two-cpu-events', profilex.parse(lo_get(:LASTOID)));
\lo_import wall-as-cpu.jfr.gz
INSERT INTO recorded VALUES ('wall-as-cpu', profilex.parse(lo_get(:LASTOID)));
\lo_import wall-batches.jfr.gz
INSERT INTO recorded VALUES ('wall-batches', profilex.parse(lo_get(:LASTOID)));
\set ECHO all

-- An event's name gives what was written, and its kind the best estimate.
SELECT name, event, profilex.weight(p, NULL, event) AS written,
	kind, profilex.weight(p, NULL, kind) AS estimated
FROM (VALUES
		('first-alloc', 'OBJECT_ALLOCATION_SAMPLE', 'alloc'),
		('lock-sampled', 'LOCK', 'lock'),
		('malloc-sampled', 'MALLOC', 'alloc'),
		('malloc-sampled', 'MALLOC_LEAK', 'heap'),
		('wall-as-cpu', 'EXECUTION_SAMPLE', 'wall'),
		('wall-as-cpu', 'EXECUTION_SAMPLE', 'cpu'),
		('method-calls', 'EXECUTION_SAMPLE', 'cpu'),
		('offcpu', 'sched:sched_switch', 'wait')) AS asked (name, event, kind)
	JOIN recorded USING (name)
ORDER BY name, kind;

-- So does no event at all.
SELECT name, profilex.weight(p) FROM recorded
WHERE name IN ('first-alloc', 'lock-sampled', 'malloc-sampled', 'wall-as-cpu', 'method-calls')
ORDER BY name;
SELECT profilex.weight(p, 'Mill.greet', 'alloc') AS before_the_recording
FROM recorded WHERE name = 'first-alloc';
SELECT name, event, kind, weight FROM recorded, profilex.events(p)
WHERE name IN ('wall-as-cpu', 'method-calls', 'offcpu') ORDER BY name, event;

-- Of the JDK's two samplers, the one that measures CPU time.
SELECT round(profilex.weight(p, NULL, 'cpu', 'nanoseconds') / 1e9, 1) AS seconds
FROM recorded WHERE name = 'two-cpu-events';

-- A thread that sleeps for ten seconds is sampled twenty times in each.
SELECT count(*) AS seconds, min(samples), max(samples)
FROM recorded, profilex.info(p) i, generate_series(1, 9) second,
	profilex.weight(profilex.slice(p, thread => 'sleeper', during => tstzrange(
		i.started_at + second * interval '1 s', i.started_at + (second + 1) * interval '1 s')),
		NULL, 'wall') samples
WHERE name = 'wall-batches';

-- V.outer only calls V.inner.
SELECT code_signature, round(self / 1e9, 2) AS self, round(total / 1e9, 2) AS total
FROM recorded, profilex.stack_elements(p, 'METHOD_TRACE') WHERE name = 'nested-trace' ORDER BY id;

SELECT code_signature, total FROM recorded, profilex.stack_elements(p)
WHERE name = 'truncated' AND depth = 1 ORDER BY id;

-- What is generated at run time has one name in every run.
SELECT s.stack, s.samples
FROM (SELECT profilex.merge(p) AS p FROM recorded WHERE name LIKE 'lambda-_') m, profilex.stacks(p) s;
SELECT DISTINCT name, code_signature FROM recorded, profilex.stack_elements(p)
WHERE code_signature LIKE '%GeneratedMethodAccessor%' AND name LIKE 'accessor-_' ORDER BY 1, 2;

SELECT code_signature, self FROM recorded, profilex.stack_elements(p, 'wait')
WHERE name = 'offcpu' AND self > 0 ORDER BY id;
