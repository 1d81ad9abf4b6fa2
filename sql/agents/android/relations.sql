-- Android memory: its tables, which the folder steps defines.

CREATE FUNCTION _profilex.android_relations()
	RETURNS TABLE (name text, writer_may text[], operator_may text[])
	LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 16
BEGIN ATOMIC
	SELECT t.name, t.writer_may::text[], '{DELETE}'::text[]
	FROM (VALUES
		('android_sessions', '{INSERT,UPDATE}'),
		('android_memory_samples', '{INSERT}'),
		('android_count_samples', '{INSERT}'),
		('android_gc_samples', '{INSERT}'),
		('android_sampling_rates', '{INSERT,UPDATE}'),
		('android_heap_dumps', '{INSERT,UPDATE}'),
		('android_tracking_periods', '{INSERT,UPDATE}'),
		('android_files', '{INSERT,UPDATE}'),
		('android_batches', '{INSERT}'),
		('android_classes', '{INSERT}'),
		('android_methods', '{INSERT}'),
		('android_stacks', '{INSERT}'),
		('android_threads', '{INSERT}'),
		('android_memory_regions', '{INSERT}'),
		('android_allocation_events', '{INSERT}'),
		('android_jni_events', '{INSERT}')) AS t (name, writer_may);
END;
COMMENT ON FUNCTION _profilex.android_relations IS 'Android''s rows of store_relations';
