\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures

-- A run for each number: the samples of "hot", among 10,000.
CREATE FUNCTION pg_temp.runs(VARIADIC hot int[]) RETURNS profilex.profile[] LANGUAGE sql AS $$
	SELECT array_agg(profilex.parse(convert_to(
		format(E'main;mine;hot %s\nmain;rest %s\n', n, 10000 - n), 'UTF8')))
	FROM unnest(hot) n
$$;
CREATE FUNCTION pg_temp.copies(stacks text, count int) RETURNS profilex.profile[] LANGUAGE sql AS $$
	SELECT array_fill(profilex.parse(convert_to(replace(stacks, ', ', E'\n'), 'UTF8')), ARRAY[count])
$$;
CREATE FUNCTION pg_temp.found(base profilex.profile[], target profilex.profile[],
	min_change float8 DEFAULT NULL, fdr float8 DEFAULT NULL, per text DEFAULT NULL) RETURNS text LANGUAGE sql AS $$
	SELECT coalesce(string_agg(basis || ' ' || code_signature, ', '), 'nothing')
	FROM profilex.regressions(base, target, NULL, min_change, fdr, per => per)
$$;
CREATE TEMP VIEW sides AS
SELECT pg_temp.runs(990, 1000, 1010, 995, 1005) AS base, pg_temp.runs(1190, 1200, 1210, 1195, 1205) AS target;

-- The function that rose, and its caller; not the root, and not what fell.
SELECT code_signature, basis, round(base_share::numeric, 9) AS base_share, round(share::numeric, 9) AS share,
	q_value < 0.001 AS is_sure, round(base_cost::numeric, 6) AS base_cost, round(cost::numeric, 6) AS cost
FROM sides, profilex.regressions(base, target);
SELECT pg_temp.found(base, base) AS same, pg_temp.found(target, base) AS reversed,
	pg_temp.found(base, target, 0.019) AS over_min_change, pg_temp.found(base, target, 0.021) AS under_it,
	pg_temp.found(base, target, fdr => 1e-12) AS strict
FROM sides \gx

-- Cost decides, and not share.  min_change is a part of the base's whole.
SELECT change, pg_temp.found(base, target), pg_temp.found(base, target, per => 'share') AS by_share,
	pg_temp.found(base, target, 0.9) AS large
FROM pg_temp.copies('a 6000, b 4000', 5) base, (VALUES ('a 12000, b 8000'), ('a 3000, b 4000'), ('a 6000, b 6000'),
	('a 6000'), ('a 6000, renamed 4000'), ('a 6000, renamed 5000'), ('a 6000, b 4000, new 100')) v (change),
	pg_temp.copies(change, 5) target;

-- One run on a machine three times as slow hides nothing, though it makes the base's mean the greater.
SELECT code_signature, basis, round(cost / base_cost * 100) AS percent FROM profilex.regressions(
	pg_temp.copies('a 4000, b 3000, c 2000, d 1000', 9) || pg_temp.copies('a 12000, b 9000, c 6000, d 3000', 1),
	pg_temp.copies('a 4000, b 3000, c 2000, d 1150', 10));

SELECT pg_temp.found(pg_temp.copies('a 4000, b 3000', 8) || pg_temp.copies('a 12000, b 9000', 2),
	pg_temp.copies('a 6000, b 4500', 10)) AS nor_an_even_rise;

-- Recordings of set lengths, with so many samples for each second.
CREATE FUNCTION pg_temp.timed(rate int, VARIADIC seconds float8[]) RETURNS profilex.profile[] LANGUAGE sql AS $$
	SELECT array_agg(profilex.parse(convert_to('a ' || round(rate * s), 'UTF8'), duration => s * interval '1 s'))
	FROM unnest(seconds) s
$$;
CREATE TEMP TABLE lengths AS SELECT pg_temp.timed(1000, 30, 30.1, 30.2, 30) AS base, * FROM (VALUES
	('longer', pg_temp.timed(1000, 60, 60.1, 60.2, 60)),
	('shorter', pg_temp.timed(1000, 10, 10, 10.1, 10)),
	('shorter, and a little dearer', pg_temp.timed(1200, 10, 10, 10.1, 10)),
	('longer and dearer', pg_temp.timed(1200, 60, 60.1, 60.2, 60)),
	('the same work in more time', pg_temp.timed(500, 60, 60.1, 60.2, 60)),
	('as long as the work takes', pg_temp.timed(1000, 57, 60, 62, 59))) v (name, target);
SELECT name, pg_temp.outcome(format('SELECT pg_temp.found(base, target) FROM lengths WHERE name = %L', name)) AS unstated,
	pg_temp.found(base, target, per => 'recording') AS recording, pg_temp.found(base, target, per => 'second') AS second
FROM lengths;
SELECT pg_temp.found(base, target) FROM lengths WHERE name = 'longer';
SELECT code_signature, basis, round(base_cost) AS base_cost, round(cost) AS cost
FROM lengths, profilex.regressions(base, target, per => 'second') WHERE name = 'longer and dearer';

-- A level is its recordings' mean, however long they lasted.
CREATE FUNCTION pg_temp.heaps(stacks text, seconds int, readings int) RETURNS profilex.profile[] LANGUAGE sql AS $$
	SELECT array_fill(profilex.merge(profilex.parse(convert_to(replace(stacks, ', ', E'\n'), 'UTF8'),
		event => 'inuse_objects', duration => seconds * interval '1 s')), '{5}')
	FROM generate_series(1, readings)
$$;
SELECT pg_temp.found(base, pg_temp.heaps('cache 6000, pool 4000', 10, 3)) AS more_readings,
	pg_temp.found(base, pg_temp.heaps('cache 16000, pool 4000', 20, 1)) AS leak,
	pg_temp.found(base, pg_temp.heaps('cache 6000, pool 4000', 5, 1), per => 'second') AS shorter
FROM pg_temp.heaps('cache 6000, pool 4000', 10, 1) base;

-- Greatest rise first within a basis, and then by name.
SELECT pg_temp.found(pg_temp.copies('m;c 1000, m;b 1000, m;a 1000, z 7000', 5),
	pg_temp.copies('m;c 2000, m;b 1500, m;a 1500, z 5000', 5));

-- The recording is the unit of evidence: a rise that its samples would prove is not enough.
SELECT pg_temp.found(pg_temp.runs(500, 1500, 1000, 700, 1300), pg_temp.runs(700, 1700, 1200, 900, 1500)) AS wide_spread,
	pg_temp.found(base, pg_temp.runs(1000, 1000, 1000, 1000, 9000)) AS one_outlier
FROM sides;

-- Runs that agree exactly are still no surer than their samples.
SELECT pg_temp.found(pg_temp.runs(1000, 1000, 1000, 1000), pg_temp.runs(1020, 1020, 1020, 1020)) AS slight,
	pg_temp.found(pg_temp.runs(1000, 1000, 1000, 1000), pg_temp.runs(1200, 1200, 1200, 1200)) AS clear;
SELECT pg_temp.found(pg_temp.copies('a 100', 3), pg_temp.copies('a 99, new 1', 3)) AS one_sample_each,
	pg_temp.found(pg_temp.copies('a 1000', 10), pg_temp.copies('a 990, new 10', 10)) AS ten_each;

-- A small side that happens to miss what a third of all runs do.
SELECT pg_temp.found(pg_temp.copies('a 1000', 3), pg_temp.copies('a 1000', 40) || pg_temp.copies('a 500, job 500', 20));

-- NULL elements and an array's shape do not matter, and merged values count once each.
SELECT pg_temp.found(NULL::profilex.profile || base, ARRAY[target[1:2], target[3:3] || NULL::profilex.profile]),
	(SELECT count(*) FROM profilex.regressions(base, ARRAY(SELECT profilex.merge(p, p) FROM unnest(target) p))) AS merged
FROM sides;

-- A recording with no samples has no shares, but it has a cost.
SELECT r.code_signature, round(share::numeric, 9) AS share
FROM sides, profilex.regressions(base, target || profilex.ignore(target[1], '%')) r WHERE basis = 'self';

SELECT pg_temp.found(array_fill(profilex.ignore(target[1], '%'), '{5}'), pg_temp.copies('a 50', 5)) AS from_nothing FROM sides;
SELECT FROM sides, profilex.regressions(base, array_fill(profilex.ignore(target[1], '%'), '{5}'));

-- Shares of differences are of the absolute self weights, even where the samples add up to nothing.
SELECT code_signature, basis, base_share, share FROM profilex.regressions(
	array_fill(profilex.subtract((pg_temp.runs(1000))[1], (pg_temp.runs(2000))[1]), '{20}'),
	array_fill(profilex.subtract((pg_temp.runs(2000))[1], (pg_temp.runs(1000))[1]), '{20}'));

-- Real recordings, by kind, measure and granularity.  For shares, units may differ.
CREATE TEMP TABLE java AS
SELECT array_fill(p, '{5}') AS base,
	array_fill(profilex.merge(p, profilex.focus(p, 'longest_match')), '{5}') AS target
FROM (SELECT profilex.parse(data) AS p FROM recording WHERE name = 'async') r;
SELECT code_signature FROM java, profilex.regressions(base, target, 'cpu') WHERE basis = 'self';
SELECT code_signature FROM java, profilex.regressions(base, target, 'cpu', measure => 'samples', granularity => 'module')
WHERE basis = 'self';
SELECT count(*) FROM java, profilex.regressions(base, base, 'alloc');
SELECT code_signature FROM java, profilex.regressions(base,
	ARRAY(SELECT profilex.from_stacks('{new}', 1000000, 'cpu', 'nanoseconds') FROM generate_series(1, 5000) n GROUP BY n % 5),
	per => 'share')
WHERE basis = 'self';

-- Too little data is never a pass.
SELECT pg_temp.outcome(format('SELECT FROM sides, profilex.regressions(%s)', arguments)), arguments FROM (VALUES
	('base[1:1], target[1:1]'), ('base, target[1:2]'), ('base[1:3], target[1:3]'),
	('NULL, target'), ($$base, '{}'$$), ($$'{NULL,NULL,NULL}', target, 'samples'$$), ($$NULL, NULL, 'x'$$),
	($$base, target, 'lock'$$), ($$base, target, 'inuse_space'$$),
	($$(SELECT j.base FROM java j), target, 'alloc'$$),
	($$pg_temp.copies('a 2, b 1', 3), pg_temp.copies('a 1, b 2', 3)$$)) v (arguments);
SELECT FROM sides, profilex.regressions(base, target[1:2]);
SELECT FROM sides, profilex.regressions(base, target, 'lock');
SELECT FROM profilex.regressions(pg_temp.copies('a 2, b 1', 3), pg_temp.copies('a 1, b 2', 3));

-- Other errors have other codes.
SELECT pg_temp.outcome(format('SELECT FROM sides, profilex.regressions(base, target, %s)', arguments)), arguments FROM (VALUES
	($$'cpuu'$$), ('min_change => -0.1'), ('min_change => 5'), ($$min_change => 'NaN'$$),
	('fdr => 0'), ('fdr => 5'), ($$fdr => 'NaN'$$), ($$measure => 'nanoseconds'$$),
	($$per => 'hour'$$), ($$per => 'second'$$)) v (arguments);
