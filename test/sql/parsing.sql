\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
CREATE TEMP TABLE parsed AS SELECT name, profilex.parse(data) AS p FROM recording;

CREATE FUNCTION pg_temp.data(wanted text) RETURNS bytea
RETURN (SELECT data FROM recording WHERE name = wanted);

-- NULL stands for an argument's default, and the format may be named in any letter case.
SELECT profilex.parse(NULL) IS NULL AS of_null,
	profilex.digest(profilex.parse(data, NULL, NULL, NULL)) = profilex.digest(p) AS with_nulls,
	profilex.digest(profilex.parse(data, format => 'JFR', jfr_labels => '')) = profilex.digest(p) AS named
FROM recording JOIN parsed USING (name) WHERE name = 'wall';

-- Recordings can be joined end to end, gzipped or not.  A chunk that both have counts once.
SELECT name, samples, recordings, duration
FROM recording, profilex.events(profilex.parse(data || data))
WHERE name IN ('async', 'joined') AND kind = 'cpu' ORDER BY name;

-- started_at moves the range and every sample by the same amount.
SELECT name, moved.started_at, moved.ended_at,
	array(SELECT sampled_at - moved.started_at FROM profilex.samples(q)) =
	array(SELECT sampled_at - own.started_at FROM profilex.samples(p)) AS samples_moved
FROM recording JOIN parsed USING (name), profilex.parse(data, started_at => '1960-01-01') q,
	profilex.info(p) own, profilex.info(q) moved
WHERE name IN ('hiperf', 'joined') ORDER BY name;

-- A report with no samples is a profile with no rows and no times.
SELECT i.*, (SELECT count(*) FROM profilex.events(p)) AS events
FROM profilex.parse('HIPERF_PB_\001\000\000\000\000\000') p, profilex.info(p) i;

-- An unfinished tail costs only itself.
SELECT complete, samples
FROM profilex.parse(pg_temp.data('joined') || substr(pg_temp.data('joined'), 1, 1000)) p,
	profilex.info(p), profilex.events(p)
WHERE kind = 'cpu';

\pset format unaligned
SELECT arguments, pg_temp.outcome('SELECT profilex.parse(' || arguments || ')') FROM (VALUES
	($$''$$),
	($$'\x00ff00'$$),
	($$'PERFILE2'$$),
	($$'<!DOCTYPE html>'$$),
	($$'FLR\000\000\000\000\011'$$),
	($$'HIPERF_PB_\002\000'$$),
	($$substr(pg_temp.data('joined'), 1, 1000)$$),
	($$substr(pg_temp.data('async'), 1, 1000)$$),
	($$substr(pg_temp.data('wall'), 1, 1000)$$),
	($$profilex.parse(pg_temp.data('wall'))::bytea$$),
	($$pg_temp.data('wall'), 'hiperf'$$),
	($$pg_temp.data('hiperf'), 'jfr'$$),
	($$pg_temp.data('wall'), 'gif'$$),
	($$pg_temp.data('wall'), started_at => 'infinity'$$),
	($$pg_temp.data('wall'), started_at => '-infinity'$$),
	($$pg_temp.data('wall'), started_at => '294276-01-01'$$),
	($$pg_temp.data('hiperf'), jfr_labels => '\x0a00'$$),
	($$'main 1', jfr_labels => '\x0a00'$$),
	($$pg_temp.data('wall'), jfr_labels => '\x0a7f'$$)) v (arguments);

-- An error says where the fault is, or what to do.
SELECT profilex.parse('HIPERF_PB_\001\000\011\000\000\000');
SELECT profilex.parse('PERFILE2');
