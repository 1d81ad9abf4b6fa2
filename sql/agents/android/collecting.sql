/*
 * Android memory: storing what a poll of a device returns.
 *
 * Of two samples or batches with one key the first stays, so a reply can be stored twice.  The
 * session's row is locked meanwhile, which is why a batch can be looked for and then inserted.
 */

CREATE FUNCTION _profilex.add_android_samples(service text, session_id bigint, data jsonb)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	INSERT INTO profilex.android_memory_samples (service, session_id, time_ns,
		java_kib, native_kib, stack_kib, graphics_kib, code_kib, others_kib, total_kib)
	SELECT service, session_id, _profilex.number_field(s.item, 'timestamp'),
		_profilex.number_field(usage, 'java_mem'), _profilex.number_field(usage, 'native_mem'),
		_profilex.number_field(usage, 'stack_mem'), _profilex.number_field(usage, 'graphics_mem'),
		_profilex.number_field(usage, 'code_mem'), _profilex.number_field(usage, 'others_mem'),
		_profilex.number_field(usage, 'total_mem')
	FROM _profilex.repeated_field(data, 'mem_samples') s,
		jsonb_extract_path(s.item, 'memory_usage') usage
	ORDER BY s.ordinal
	ON CONFLICT DO NOTHING;

	INSERT INTO profilex.android_count_samples (service, session_id, time_ns, allocated, freed)
	SELECT service, session_id, _profilex.number_field(s.item, 'timestamp'),
		_profilex.number_field(s.item -> 'alloc_stats', 'java_allocation_count'),
		_profilex.number_field(s.item -> 'alloc_stats', 'java_free_count')
	FROM _profilex.repeated_field(data, 'alloc_stats_samples') s
	ORDER BY s.ordinal
	ON CONFLICT DO NOTHING;

	INSERT INTO profilex.android_gc_samples (service, session_id, start_ns, end_ns)
	SELECT service, session_id, _profilex.number_field(s.item, 'start_time'),
		_profilex.number_field(s.item, 'end_time')
	FROM _profilex.repeated_field(data, 'gc_stats_samples') s
	ORDER BY s.ordinal
	ON CONFLICT DO NOTHING;

	-- Of rates, it is the last that stays.
	INSERT INTO profilex.android_sampling_rates (service, session_id, time_ns, sampling_interval)
	SELECT DISTINCT ON (3) service, session_id, _profilex.number_field(r.item, 'timestamp'),
		_profilex.number_field(r.item -> 'sampling_rate', 'sampling_num_interval')
	FROM _profilex.repeated_field(data, 'alloc_sampling_rate_events') r
	ORDER BY 3, r.ordinal DESC
	ON CONFLICT ON CONSTRAINT android_sampling_rates_pkey DO UPDATE
		SET sampling_interval = excluded.sampling_interval;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_samples IS
	'stores the samples and the sampling rates of a MemoryData';

CREATE FUNCTION _profilex.add_android_contexts(
	service text, session_id bigint, batch_ns bigint, batch jsonb)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
	INSERT INTO profilex.android_batches (service, session_id, kind, batch_ns, has_memory_map)
	VALUES (service, session_id, 'contexts', batch_ns, batch ? 'memory_map');

	INSERT INTO profilex.android_classes
		(service, session_id, batch_ns, ordinal, class_id, class_loader_id, class_name, descriptor)
	SELECT service, session_id, batch_ns, c.ordinal, _profilex.number_field(c.item, 'class_id'),
		_profilex.number_field(c.item, 'class_loader_id'), profilex.java_class_name(sent), sent
	FROM _profilex.repeated_field(batch, 'classes') c,
		_profilex.text_field(c.item, 'class_name') sent;

	INSERT INTO profilex.android_methods (service, session_id, batch_ns, ordinal,
		method_id, line, class_descriptor, method_name, file_name, module_name)
	SELECT service, session_id, batch_ns, m.ordinal, _profilex.number_field(m.item, 'method_id'),
		_profilex.number_field(m.item, 'line_number'), _profilex.text_field(m.item, 'class_name'),
		_profilex.text_field(m.item, 'method_name'), _profilex.text_field(m.item, 'file_name'),
		_profilex.text_field(m.item, 'module_name')
	FROM _profilex.repeated_field(batch, 'methods') m;

	INSERT INTO profilex.android_stacks (service, session_id, batch_ns, ordinal,
		stack_id, method_ids, lines, class_descriptors, method_names, file_names, module_names)
	SELECT service, session_id, batch_ns, s.ordinal, _profilex.number_field(s.item, 'stack_id'),
		ids.*, names.*
	FROM _profilex.repeated_field(batch, 'encoded_stacks') s
	LEFT JOIN LATERAL (
		SELECT coalesce(array_agg(_profilex.number_field(f.item, 'method_id')), '{}'),
			coalesce(array_agg(_profilex.number_field(f.item, 'line_number')::int), '{}')
		FROM _profilex.repeated_field(
			coalesce(s.item -> 'encoded_stack', s.item -> 'full_stack'), 'frames') f
		HAVING s.item ?| '{encoded_stack,full_stack}') ids ON true
	LEFT JOIN LATERAL (
		SELECT coalesce(array_agg(_profilex.text_field(f.item, 'class_name')), '{}'),
			coalesce(array_agg(_profilex.text_field(f.item, 'method_name')), '{}'),
			coalesce(array_agg(_profilex.text_field(f.item, 'file_name')), '{}'),
			coalesce(array_agg(_profilex.text_field(f.item, 'module_name')), '{}')
		FROM _profilex.repeated_field(s.item -> 'full_stack', 'frames') f
		HAVING s.item ? 'full_stack') names ON true;

	INSERT INTO profilex.android_threads
		(service, session_id, batch_ns, ordinal, thread_id, thread_name)
	SELECT service, session_id, batch_ns, t.ordinal, _profilex.number_field(t.item, 'thread_id'),
		_profilex.text_field(t.item, 'thread_name')
	FROM _profilex.repeated_field(batch, 'thread_infos') t;

	INSERT INTO profilex.android_memory_regions
		(service, session_id, batch_ns, ordinal, name, start_address, end_address, file_offset)
	SELECT service, session_id, batch_ns, r.ordinal, _profilex.text_field(r.item, 'name'),
		_profilex.number_field(r.item, 'start_address'),
		_profilex.number_field(r.item, 'end_address'), _profilex.number_field(r.item, 'file_offset')
	FROM _profilex.repeated_field(batch -> 'memory_map', 'regions') r;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_contexts IS 'stores a BatchAllocationContexts';

CREATE FUNCTION _profilex.add_android_allocation_events(
	service text, session_id bigint, batch_ns bigint, batch jsonb)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	WITH event AS (
		-- OFFSET keeps the planner from extracting the allocation anew for each of its fields.
		SELECT e.item, e.ordinal, e.item -> 'alloc_data' AS alloc, e.item -> 'free_data' AS free
		FROM _profilex.repeated_field(batch, 'events') e OFFSET 0
	), added AS (
		INSERT INTO profilex.android_allocation_events AS a (service, session_id, batch_ns, ordinal,
			time_ns, kind, tag, class_id, size_bytes, length, thread_id, stack_id, heap_id, message)
		SELECT service, session_id, batch_ns, e.ordinal,
			_profilex.number_field(e.item, 'timestamp'),
			CASE WHEN e.alloc IS NOT NULL THEN 'alloc' WHEN e.free IS NOT NULL THEN 'free'
				ELSE 'other' END,
			_profilex.number_field(coalesce(e.alloc, e.free), 'tag'),
			_profilex.number_field(e.alloc, 'class_tag'), _profilex.number_field(e.alloc, 'size'),
			_profilex.number_field(e.alloc, 'length'), _profilex.number_field(e.alloc, 'thread_id'),
			_profilex.number_field(e.alloc, 'stack_id'), _profilex.number_field(e.alloc, 'heap_id'),
			CASE WHEN coalesce(e.alloc ?| '{method_ids,location_ids,thread_name}', e.free IS NULL)
				THEN e.item END
		FROM event e
		RETURNING a.time_ns
	)
	INSERT INTO profilex.android_batches (service, session_id, kind, batch_ns, first_ns, last_ns)
	SELECT service, session_id, 'allocations', batch_ns, min(a.time_ns), max(a.time_ns)
	FROM added a;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_allocation_events IS
	'stores a BatchAllocationEvents';

CREATE FUNCTION _profilex.add_android_jni_events(
	service text, session_id bigint, batch_ns bigint, batch jsonb)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	WITH added AS (
		INSERT INTO profilex.android_jni_events AS j (service, session_id, batch_ns, ordinal,
			time_ns, ref_value, event_type, tag, thread_id, thread_name, backtrace)
		SELECT service, session_id, batch_ns, e.ordinal,
			_profilex.number_field(e.item, 'timestamp'),
			_profilex.number_field(e.item, 'ref_value'), _profilex.number_field(e.item, 'event_type'),
			_profilex.number_field(e.item, 'object_tag'), _profilex.number_field(e.item, 'thread_id'),
			_profilex.text_field(e.item, 'thread_name'),
			CASE WHEN e.item ? 'backtrace' THEN ARRAY(
				SELECT a.item::bigint
				FROM _profilex.repeated_field(e.item -> 'backtrace', 'addresses') a)
			END
		FROM _profilex.repeated_field(batch, 'events') e
		RETURNING j.time_ns
	)
	INSERT INTO profilex.android_batches (service, session_id, kind, batch_ns, first_ns, last_ns)
	SELECT service, session_id, 'jni', batch_ns, min(a.time_ns), max(a.time_ns) FROM added a;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_jni_events IS 'stores a BatchJNIGlobalRefEvent';

-- A plan that is made while android_batches is small stays in use as it grows.
CREATE FUNCTION _profilex.add_android_batches(service text, session_id bigint, data jsonb)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	kind text COLLATE "C";
	batch jsonb;
	batch_ns bigint;
BEGIN
	FOR kind, batch IN
		SELECT k.kind, b.item
		FROM (VALUES ('contexts', 'batch_allocation_contexts'),
				('allocations', 'batch_allocation_events'),
				('jni', 'jni_reference_event_batches')) AS k (kind, field),
			_profilex.repeated_field(data, k.field) b
	LOOP
		batch_ns := _profilex.number_field(batch, 'timestamp');
		CONTINUE WHEN EXISTS (SELECT FROM profilex.android_batches b
			WHERE (b.service, b.session_id, b.kind, b.batch_ns)
				= (service COLLATE "C", session_id, kind, batch_ns));
		CASE kind
			WHEN 'contexts' THEN
				PERFORM _profilex.add_android_contexts(service, session_id, batch_ns, batch);
			WHEN 'allocations' THEN
				PERFORM _profilex.add_android_allocation_events(
					service, session_id, batch_ns, batch);
			WHEN 'jni' THEN
				PERFORM _profilex.add_android_jni_events(service, session_id, batch_ns, batch);
		END CASE;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.add_android_batches IS
	'stores those batches of a MemoryData that are new';

CREATE FUNCTION profilex.store_android_poll(
	service text, session_id bigint, poller text, reply jsonb,
	OUT monitored boolean, OUT next_cursor bigint, OUT has_pending_files boolean)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	reached bigint := (reply -> 'end_timestamp')::bigint;
	stream_id bigint;
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO monitored, next_cursor, has_pending_files
		FROM profilex_shards.store_android_poll(service, service, session_id, poller, reply);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('android_batches');
	IF poller IS NULL OR poller NOT IN ('data', 'jvmti') THEN
		RAISE EXCEPTION 'unknown poller %', quote_nullable(left(poller, 100))
			USING ERRCODE = 'invalid_parameter_value', HINT = 'Use ''data'' or ''jvmti''.';
	ELSIF jsonb_typeof(reply) IS DISTINCT FROM 'object' THEN
		RAISE EXCEPTION 'reply must be a JSON object' USING ERRCODE = 'invalid_parameter_value';
	END IF;

	UPDATE profilex.android_sessions s
	SET data_cursor = greatest(s.data_cursor, CASE poller WHEN 'data' THEN reached END),
		jvmti_cursor = greatest(s.jvmti_cursor, CASE poller WHEN 'jvmti' THEN reached END),
		last_seen = now()
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id) AND s.is_monitored
	RETURNING CASE poller WHEN 'data' THEN s.data_cursor ELSE s.jvmti_cursor END, s.stream_id
	INTO next_cursor, stream_id;
	monitored := FOUND;
	has_pending_files := false;

	-- A reply that was on its way when the session stopped would leave a dump open for ever.
	IF NOT monitored THEN
		RETURN;
	END IF;
	PERFORM _profilex.add_android_samples(service, session_id, reply),
		_profilex.add_android_batches(service, session_id, reply);
	IF reply ?| '{heap_dump_infos,allocations_info}' THEN
		PERFORM _profilex.add_android_infos(service, session_id, reply, false);
		has_pending_files := EXISTS (
			SELECT FROM profilex.pending_android_files(service, stream_id));
	END IF;
END
$$;
COMMENT ON FUNCTION profilex.store_android_poll IS
	'stores the MemoryData that a device returned, and moves the poller''s cursor past it';
