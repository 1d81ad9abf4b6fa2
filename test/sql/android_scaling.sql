-- Reading a long session reads each row a few times, also with plans and statistics from when it was short.
\getenv test_folder PG_ABS_SRCDIR
\set fixtures :test_folder /fixtures.psql
\i :fixtures
\i android.psql
SELECT profilex.create_store(), profilex.start_android_session('app', pg_temp.session(1));

-- One transaction, whose counters of rows no other test touches and autovacuum cannot see.
BEGIN;
CREATE FUNCTION pg_temp.record(first int, last int) RETURNS boolean
RETURN (SELECT bool_and(pg_temp.poll(1, pg_temp.events(n, pg_temp.alloc(n, n, n, 1, n)) || pg_temp.period(n / 100 * 100, 9223372036854775807)
	|| format('{"batch_allocation_contexts": [{"timestamp": %1$s, "classes": [{"class_id": %1$s}], "methods": [{"method_id": %1$s}],
			"encoded_stacks": [{"stack_id": %1$s, "encoded_stack": {"frames": [{"method_id": %1$s}]}}],
			"thread_infos": [{"thread_id": %1$s}], "memory_map": {"regions": [{"end_address": 9}]}}],
		"jni_reference_event_batches": [{"timestamp": %1$s, "events": [
			{"event_type": 1, "timestamp": %1$s, "ref_value": %1$s, "object_tag": %1$s, "backtrace": {"addresses": [1]}}]}],
		"alloc_sampling_rate_events": [{"timestamp": %1$s}], "mem_samples": [{"timestamp": %1$s}]}', n)::jsonb))
	FROM generate_series(first, last) n);
CREATE TEMP VIEW everything AS
SELECT (SELECT count(*) FROM profilex.android_context_batches('app', 1, 0, 999)) AS contexts,
	(SELECT count(*) FROM profilex.android_event_batches('app', 1, 0, 999)) AS events,
	(SELECT count(*) FROM profilex.android_jni_batches('app', 1, 0, 999)) AS jni,
	(SELECT count(backtrace) FROM profilex.android_jni_leaks('app', 1)) AS leaks,
	(SELECT count(profilex.android_stack_frame('app', 1, n) -> 'method_name') FROM generate_series(1, 299) n) AS methods,
	(SELECT sum(json_array_length(profilex.android_data('app', 1, n - 1, n) -> 'mem_samples')) FROM generate_series(1, 299) n) AS samples,
	profilex.weight(profilex.android_allocations('app', 1, estimated => true)) AS allocated,
	profilex.weight(profilex.android_live_objects('app', 1, estimated => true)) AS alive;
SELECT pg_temp.record(1, 1);
ANALYZE profilex.android_batches, profilex.android_classes, profilex.android_methods, profilex.android_stacks, profilex.android_threads,
	profilex.android_memory_regions, profilex.android_allocation_events, profilex.android_jni_events, profilex.android_memory_samples;
TABLE everything;
SELECT pg_temp.record(2, 299);
TABLE everything;
SELECT _profilex.trim_android_events('app', 1, 250);
SELECT count(*) FROM profilex.android_allocation_events;

SELECT count(*) AS tables, string_agg(relname || ' ' || rows_read, ', ') FILTER (WHERE rows_read > 30 * n_tup_ins) AS read_too_often
FROM pg_stat_xact_user_tables t, LATERAL (
	SELECT seq_tup_read + sum(pg_stat_get_xact_tuples_returned(indexrelid)) AS rows_read FROM pg_index WHERE indrelid = t.relid) r
WHERE schemaname = 'profilex' AND n_tup_ins >= 299;
COMMIT;

\i drop_store.psql
