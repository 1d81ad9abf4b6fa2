-- The store of "make serve": the recordings in the current folder, test/data, as if a few services
-- had been sending them for the last hour.  psql reads the files, so the server needs no access.

\set ON_ERROR_STOP on

SELECT profilex.create_store();
CREATE TEMP TABLE sample (
	service text, version text, instances int[], first_minute int, last_minute int, file oid);

-- A release of orders, which samples at another rate, runs beside the old one and then replaces it.
\lo_import cat-three-jvms.jfr
INSERT INTO sample VALUES ('orders', '1.0', '{1}', 0, 44, :LASTOID), ('orders', '1.0', '{2}', 0, 24, :LASTOID);
\lo_import ap45-jdk25-cpu-wall-alloc-lock.jfr.gz
\set java :LASTOID
INSERT INTO sample VALUES ('orders', '1.1', '{2}', 25, 59, :java), ('orders', '1.1', '{1}', 45, 59, :java);
\lo_import ap30-jdk11-wall.jfr.zip
INSERT INTO sample VALUES ('search', '3.0', '{1}', 0, 59, :LASTOID);
\lo_import x64-cpp-three-events.pb.gz
INSERT INTO sample VALUES ('renderer', '7.2', '{1}', 0, 59, :LASTOID);

-- The samples of api have the labels route and tenant, and it scales out half way through.
\lo_import go-cpu-labels.pb.gz
INSERT INTO sample VALUES ('api', '2.4', '{1,2}', 0, 59, :LASTOID), ('api', '2.4', '{3}', 30, 59, :LASTOID);

-- Its heap grows.
\lo_import go-pulls/heap-1.pb.gz
INSERT INTO sample VALUES ('api', '2.4', '{1}', 0, 19, :LASTOID);
\lo_import go-pulls/heap-3.pb.gz
INSERT INTO sample VALUES ('api', '2.4', '{1}', 20, 39, :LASTOID);
\lo_import go-pulls/heap-5.pb.gz
INSERT INTO sample VALUES ('api', '2.4', '{1}', 40, 59, :LASTOID);

SELECT profilex.register_instance(service, instance),
	profilex.ingest(lo_get(file), service, instance, jsonb_build_object('version', version),
		date_trunc('minute', now()) - (59 - minute) * interval '1 minute')
FROM sample, generate_series(first_minute, last_minute) AS minute, unnest(instances) AS number,
	concat(service, '-', number) AS instance
ORDER BY minute;

-- The second release of checkout spends twice as long in one function, which maintain() will find.
SELECT profilex.ingest(
	convert_to(format(E'main;serve;parse_order 1100\nmain;serve;price;lookup_item 700\n'
		'main;serve;render_receipt 900\nmain;serve;price;apply_discounts %s',
		150 * (1 + minute / 30) + minute % 7), 'UTF8'),
	'checkout', 'checkout-' || number, jsonb_build_object('version', '4.' || minute / 30),
	date_trunc('minute', now()) - (59 - minute) * interval '1 minute',
	period_ns => 10000000, duration => '1 minute')
FROM generate_series(0, 59) AS minute, generate_series(1, 2) AS number;

-- Files that someone uploaded.  The collapsed text has no time, so it cannot be added to api's.
\lo_import pyspy-threads.txt
SELECT profilex.ingest(lo_get(:LASTOID), 'api', file_name => 'pyspy-threads.txt', keep_original => true);
\lo_import jdk17-profile.jfr.gz
SELECT profilex.ingest(lo_get(:LASTOID), 'laptop', started_at => now() - interval '10 minutes',
		file_name => 'before.jfr.gz', keep_original => true),
	profilex.ingest(lo_get(:java), 'laptop', started_at => now() - interval '5 minutes',
		file_name => 'after.jfr.gz', keep_original => true);

-- A task that one instance has finished.
SELECT profilex.finish_task(task_id, 'orders-1', lo_get(:java))
FROM profilex.create_task('orders', '{orders-1,orders-2}', 60, '{CPU,ALLOC}');

SELECT lo_unlink(oid) FROM pg_largeobject_metadata;
