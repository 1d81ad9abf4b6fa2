\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\lo_import data/pyspy-threads.txt
CREATE TEMP TABLE python AS SELECT profilex.parse(lo_get(:LASTOID)) AS p;

-- The one event counts as CPU, but the file does not say how long a sample is.
SELECT i.* FROM python, profilex.info(p) i;
SELECT e.* FROM python, profilex.events(p) e;
SELECT profilex.weight(p, NULL, 'cpu', 'nanoseconds') FROM python;
SELECT s.* FROM python, profilex.samples(p) s;

-- A literal is parsed too.
SELECT * FROM profilex.stacks(E'main;run 3\nmain 1\nmain;run 4');

SELECT profilex.parse(E'main;run 3\nmain;wait 1,200');
\echo :LAST_ERROR_SQLSTATE
SELECT * FROM profilex.stacks(profilex.parse(convert_to(E'main 1\ncaf\u00e9 2', 'LATIN1')));

-- The caller can say what the counts are.  3 samples at 100 Hz and 3 at 50 Hz are 90 ms.
SELECT e.*, profilex.weight(p, measure => 'nanoseconds') AS nanoseconds,
	(profilex.info(p)).ended_at - (profilex.info(p)).started_at AS span
FROM profilex.merge(
		profilex.parse('a;b 3', event => 'wall', period_ns => 10000000, duration => '10 s'),
		profilex.parse('a;c 3', event => 'wall', period_ns => 20000000, duration => '5 s')) p,
	profilex.events(p) e;
SELECT * FROM profilex.events(profilex.parse(E'a;b 300\na 20', event => 'alloc_space', unit => 'bytes'));
SELECT profilex.parse('a 1', event => '');
SELECT profilex.parse('a 1', period_ns => -1);
SELECT profilex.parse('a 1', duration => '1 month');

-- Fractions are kept in a finer unit, to which whole counts are then brought.
SELECT t.code_signature, t.self, s.unit
FROM profilex.merge(profilex.parse(E'load 0.4\nload 1.6\nsave 0.6'), profilex.parse('save 2')) p,
	profilex.top_functions(p) t, profilex.selection(p) s;

-- A first frame that looks like a tag does not make the text a picture.
SELECT * FROM profilex.stacks(E'<svg onload=f()>;run 3 \r\n<html> 1');
SELECT profilex.parse(E'<svg width="1">\n<text>run 3\n');
