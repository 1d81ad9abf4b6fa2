\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
\set SHOW_CONTEXT never
\pset tuples_only on
\pset format unaligned
SELECT pg_temp.outcome('SELECT profilex.' || call) FROM unnest(ARRAY[$$android_allocations('app', 1)$$,
	$$android_live_objects('app', 1)$$, $$android_jni_leaks('app', 1)$$, $$list_android_dumps('app')$$]) call;
SELECT profilex.create_store(), profilex.start_android_session('app', pg_temp.session(1));
SELECT profilex.android_allocations('app', 1) IS NULL, profilex.android_live_objects('app', 1) IS NULL,
	(SELECT count(*) FROM profilex.android_jni_leaks('app', 1));
CREATE FUNCTION pg_temp.stacks(p profilex.profile) RETURNS text
RETURN (SELECT string_agg(format('%s %s/%s', array_to_string(stack, ';'), samples, weight), ', ' ORDER BY stack)
	FROM profilex.stacks(p, granularity => 'line'));

-- Two periods use the same tags, stack ids and thread ids.  The first is from 100 to 200, and its last
-- batch is sent at 260, after the second began.  Everything arrives backwards.
SELECT bool_and(pg_temp.poll(1, reply)) FROM unnest(ARRAY[
	pg_temp.events(500, pg_temp.free(199, 99)),
	pg_temp.events(400, pg_temp.free(340, 2), pg_temp.alloc(350, 4, 9, 1, 9), pg_temp.alloc(351, 5, 2, 2, 2), pg_temp.alloc(352, 6, 2, 3, 3)),
	pg_temp.events(300, pg_temp.alloc(250, 1, 1, 1000, 0, 0), pg_temp.alloc(270, 2, 2, 50, 1), pg_temp.alloc(280, 3, 2, 60, 1)),
	'{"batch_allocation_contexts": [{"timestamp": 300, "thread_infos": [{"thread_id": 1, "thread_name": "worker"}],
		"methods": [{"method_id": 3, "class_name": "LMain;", "method_name": "run"}],
		"encoded_stacks": [{"stack_id": 1, "encoded_stack": {"frames": [{"method_id": 1, "line_number": -2}, {"method_id": 3}, {"method_id": 99}]}},
			{"stack_id": 3, "full_stack": {"frames": [{"method_id": 1, "class_name": "La/Full;", "method_name": "f", "line_number": 3}]}}]}]}',
	pg_temp.events(260, pg_temp.alloc(190, 4, 1, 40, 2), pg_temp.free(150, 1), pg_temp.free(135, 3)),
	'{"batch_allocation_contexts": [{"timestamp": 260, "encoded_stacks": [{"stack_id": 1, "encoded_stack": {}},
		{"stack_id": 2, "encoded_stack": {"frames": [{"method_id": 2, "line_number": 8}]}}]}]}',
	pg_temp.events(145, pg_temp.alloc(140, 3, 2, 30, 1), pg_temp.alloc(110, 1, 1, 10, 1), pg_temp.alloc(120, 2, 1, 20, 1)),
	'{"batch_allocation_contexts": [{"timestamp": 145, "thread_infos": [{"thread_id": 1, "thread_name": "main"}],
		"classes": [{"class_id": 1, "class_name": "[B"}, {"class_id": 2, "class_name": "Ljava/lang/String;"}],
		"methods": [{"method_id": 1, "class_name": "Lshop/ui/Cache;", "method_name": "put"}, {"method_id": 2, "class_name": "Lshop/App;", "method_name": "main"}],
		"encoded_stacks": [{"stack_id": 1, "encoded_stack": {"frames": [{"method_id": 1, "line_number": 12}, {"method_id": 2, "line_number": 7}]}}]}]}',
	pg_temp.period(250, :max), pg_temp.period(100, 200), '{"allocations_info": [{"start_time": 130, "end_time": 131, "legacy": true}]}',
	'{"alloc_sampling_rate_events": [{"timestamp": 240, "sampling_rate": {"sampling_num_interval": 10}},
		{"timestamp": 280, "sampling_rate": {"sampling_num_interval": 100}}, {"timestamp": 350, "sampling_rate": {}}]}']) reply;
SELECT * FROM profilex.android_periods('app', 1);
SELECT kind, n.* FROM unnest('{class,method,thread}'::text[]) kind, profilex.android_names('app', 1, kind) n;

-- What is not known keeps its weight.  The class is a leaf that "site" leaves out, as for any recording.
SELECT s.* FROM profilex.stacks(profilex.android_allocations('app', 1), granularity => 'line') s ORDER BY 1;
SELECT granularity, t.* FROM unnest('{site,module}'::text[]) granularity,
	profilex.top_functions(profilex.android_allocations('app', 1, '[100,200)'), granularity => granularity) t;
SELECT e.* FROM unnest(ARRAY[profilex.android_allocations('app', 1), profilex.android_live_objects('app', 1)]) p, profilex.events(p) e;
SELECT during, profilex.weight(profilex.android_allocations('app', 1, during))
FROM unnest('{"[110,140)","(110,140]","[190,)","(,110)",empty,"(,-9223372036854775808)"}'::int8range[]) during;

-- An estimate uses the rate at each event, and leaves alone what was on the heap already.
SELECT during, e.samples, e.weight FROM unnest('{"(,250)","[250,250]","[270,270]","[280,280]","[350,)"}'::int8range[]) during,
	LATERAL (SELECT * FROM profilex.events(profilex.android_allocations('app', 1, during, estimated => true))) e;

-- An object is alive from after its allocation up to its free.  Tag 3's collection began before it was allocated.
SELECT at_ns, ARRAY(SELECT tag FROM profilex.android_live_events('app', 1, at_ns) ORDER BY 1),
	profilex.weight(profilex.android_live_objects('app', 1, at_ns)), profilex.weight(profilex.android_live_objects('app', 1, at_ns, true))
FROM unnest(ARRAY[:min, 110, 111, 141, 150, 151, 250, 251, 340, 341, :max, NULL]) at_ns;
SELECT e.recordings AS since_tracking_began, profilex.weight(p) AS mean
FROM (SELECT profilex.merge(profilex.android_live_objects('app', 1, at_ns)) AS p FROM unnest('{100,110,111}'::int[]) at_ns) m,
	profilex.events(p) e;
SELECT pg_temp.stacks(profilex.android_live_objects('app', 1, 200, allocated_during => '[150,)'));
SELECT batch -> 'timestamp', jsonb_path_query_array(batch::jsonb, '$.events.alloc_data.tag')
FROM profilex.android_event_batches('app', 1, 199, 200, live_objects_only => true) batch;

-- A reference's value is used again; weak references do not count; an address has the map of its time.
SELECT pg_temp.poll(1, '{"jni_reference_event_batches": [
	{"timestamp": 146, "events": [{"event_type": 2, "timestamp": 122, "ref_value": 1}, {"event_type": 1, "timestamp": 121, "ref_value": 1, "object_tag": 1},
		{"event_type": 1, "timestamp": 123, "ref_value": 1, "object_tag": 2, "thread_id": 1, "backtrace": {"addresses": [4095, 4096, 8191, 8192, -2]}},
		{"event_type": 1, "timestamp": 124, "ref_value": 2, "object_tag": 1}, {"event_type": 4, "timestamp": 125, "ref_value": 1},
		{"event_type": 3, "timestamp": 125, "ref_value": 3}, {"event_type": 2, "timestamp": 125, "ref_value": 4}]},
	{"timestamp": 301, "events": [{"event_type": 2, "timestamp": 290, "ref_value": 2},
		{"event_type": 1, "timestamp": 291, "ref_value": 5, "object_tag": 2, "thread_id": 1, "backtrace": {"addresses": [4096]}},
		{"event_type": 1, "timestamp": 292, "ref_value": 6, "object_tag": 77, "thread_name": "native"}]}],
	"batch_allocation_contexts": [
		{"timestamp": 146, "memory_map": {"regions": [{"name": "high.so", "start_address": -16, "end_address": -1},
			{"name": "a.so", "start_address": 4096, "end_address": 8192, "file_offset": 256}]}},
		{"timestamp": 299, "memory_map": {"regions": [{"name": "b.so", "start_address": 4000, "end_address": 5000}]}}]}');
SELECT * FROM profilex.android_jni_leaks('app', 1);
SELECT at_ns, ARRAY(SELECT (ref_value, tag) FROM profilex.android_jni_leaks('app', 1, at_ns)) FROM unnest('{121,122,123,290}'::int[]) at_ns;

-- Periods and batches at the ends of time, and sizes whose sum overflows.
SELECT profilex.start_android_session('app', pg_temp.session(2));
SELECT bool_and(pg_temp.poll(2, reply)) FROM unnest(ARRAY[pg_temp.period(:min, 0), pg_temp.period(:max, :max), pg_temp.period(5, 9),
	pg_temp.events(:min, pg_temp.alloc(:min, 1, 1, :max, 0)), pg_temp.events(:max - 1, pg_temp.alloc(0, 2, 1, 1, 0)),
	pg_temp.events(:max, pg_temp.alloc(:max, 1, 1, -1, 0))]) reply;
SELECT * FROM profilex.android_periods('app', 2);
SELECT profilex.weight(profilex.android_live_objects('app', 2, 0)), profilex.android_live_objects('app', 2) IS NULL,
	profilex.weight(profilex.android_allocations('app', 2, '[1,)'));
SELECT pg_temp.outcome('SELECT ' || call) FROM unnest(ARRAY[$$profilex.android_allocations('app', 2, '(,1)')$$,
	$$profilex.android_names('app', 1, 'stack')$$, $$_profilex.from_allocations('{a,b}', '{1}', 'c', 1, 1, 'e')$$,
	$$_profilex.from_allocations('{a}', '{NULL}', 'c', 1, 1, 'e')$$, $$_profilex.from_allocations('{a}', NULL, 'c', 1, 1, 'e')$$,
	$$_profilex.from_allocations('{a}', '{1}', 'c', -1, 1, 'e')$$]) call;

-- Of 30 objects 3 are sampled, and the return to 1 at 200 reports the rest.  The one at 400 finds tracking off.
SELECT profilex.start_android_session('census', pg_temp.session(1)), profilex.store_android_poll('census', 1, 'jvmti',
	pg_temp.period(100, 350) || jsonb_build_object('alloc_sampling_rate_events', ARRAY(
		SELECT jsonb_build_object('timestamp', at, 'sampling_rate', jsonb_build_object('sampling_num_interval', n))
		FROM (VALUES (100, 10), (200, 1), (250, 10), (400, 1)) v (at, n)))
	|| pg_temp.events(340, VARIADIC pg_temp.alloc(300, 31, 1, 1, 1) || ARRAY(
		SELECT CASE WHEN tag <= 3 THEN pg_temp.alloc(150, tag, 1, 1, 1) ELSE pg_temp.alloc(200, tag, 1, 1, 0, 0) END FROM generate_series(1, 30) tag)));
SELECT at_ns, during, profilex.weight(profilex.android_live_objects('census', 1, at_ns, true, during))
FROM (VALUES (200, NULL), (201, NULL), (301, NULL), (NULL, NULL), (201, '(,200)'::int8range), (201, '(,200]')) v (at_ns, during);
SELECT profilex.delete_android_session('census', 1);

-- Listings.
SELECT pg_temp.fill_android('other'), profilex.import_android_file('app', pg_temp.session(3), 'heap_dump', '{"start_time": 1}', :dump),
	profilex.parse_android_file('app', 3, 'heap_dump', 1), profilex.import_android_file('app', pg_temp.session(3), 'allocations', '{"start_time": 2}', :recording),
	profilex.store_android_infos('app', pg_temp.session(3), '{"heap_dump_infos": [{"start_time": 3, "end_time": 4, "success": true},
		{"start_time": 5, "end_time": 9223372036854775807}]}');
SELECT service, session_id, stream_id, pid, is_monitored, heap_dumps, tracking_periods FROM profilex.list_android_sessions(NULL);
SELECT service, session_id, kind, start_ns, status, left(error, 28), size_bytes, profilex.weight(profile) FROM profilex.list_android_dumps(NULL);
SELECT (SELECT count(*) FROM profilex.list_android_sessions('other')), (SELECT count(*) FROM profilex.list_android_dumps('app', 1)),
	ARRAY(SELECT profilex.list_services());

\i drop_store.psql
