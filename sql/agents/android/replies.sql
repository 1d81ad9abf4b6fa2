/*
 * Android memory: the replies of MemoryService's reading calls, rebuilt from the tables.
 *
 * Samples, infos and contexts are chosen by (start_time, end_time], and events by their own time in
 * [start_time, end_time).  For the planner settings, see periods.sql.
 */

CREATE FUNCTION profilex.android_heap_dump_infos(
	service text, session_id bigint, start_time bigint, end_time bigint)
	RETURNS json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_heap_dump_infos(
			service, service, session_id, start_time, end_time);
	END IF;
	PERFORM _profilex.require_store();
	RETURN json_build_object('infos', ARRAY(
		SELECT json_build_object('start_time', d.start_ns,
			'end_time', coalesce(d.end_ns, _profilex.android_max_ns()), 'success', d.success)
		FROM profilex.android_heap_dumps d
		WHERE (d.service, d.session_id) = (service COLLATE "C", session_id)
			AND coalesce(d.end_ns, _profilex.android_max_ns()) > start_time
			AND d.start_ns <= end_time
		ORDER BY d.start_ns));
END
$$;
COMMENT ON FUNCTION profilex.android_heap_dump_infos IS 'the reply to ListHeapDumpInfos';

CREATE FUNCTION profilex.android_data(
	service text, session_id bigint, start_time bigint, end_time bigint)
	RETURNS json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_data(service, service, session_id, start_time, end_time);
	END IF;
	PERFORM _profilex.require_store();
	RETURN json_strip_nulls(json_build_object(
		'mem_samples', ARRAY(
			SELECT json_build_object('timestamp', s.time_ns, 'memory_usage',
				CASE WHEN s.total_kib IS NOT NULL THEN json_build_object('java_mem', s.java_kib,
					'native_mem', s.native_kib, 'stack_mem', s.stack_kib,
					'graphics_mem', s.graphics_kib, 'code_mem', s.code_kib,
					'others_mem', s.others_kib, 'total_mem', s.total_kib) END)
			FROM profilex.android_memory_samples s
			WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
				AND s.time_ns > start_time AND s.time_ns <= end_time
			ORDER BY s.time_ns),
		'alloc_stats_samples', ARRAY(
			SELECT json_build_object('timestamp', s.time_ns, 'alloc_stats',
				CASE WHEN s.allocated IS NOT NULL THEN json_build_object(
					'java_allocation_count', s.allocated, 'java_free_count', s.freed) END)
			FROM profilex.android_count_samples s
			WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
				AND s.time_ns > start_time AND s.time_ns <= end_time
			ORDER BY s.time_ns),
		'gc_stats_samples', ARRAY(
			SELECT json_build_object('start_time', s.start_ns, 'end_time', s.end_ns)
			FROM profilex.android_gc_samples s
			WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
				AND s.start_ns > start_time AND s.start_ns <= end_time
			ORDER BY s.start_ns),
		'heap_dump_infos',
			profilex.android_heap_dump_infos(service, session_id, start_time, end_time) -> 'infos',
		'allocations_info', ARRAY(
			SELECT json_build_object('start_time', p.start_ns,
				'end_time', coalesce(p.end_ns, _profilex.android_max_ns()),
				'legacy', p.legacy, 'success', p.success)
			FROM profilex.android_tracking_periods p
			WHERE (p.service, p.session_id) = (service COLLATE "C", session_id)
				AND coalesce(p.end_ns, _profilex.android_max_ns()) > start_time
				AND p.start_ns <= end_time
			ORDER BY p.start_ns)));
END
$$;
COMMENT ON FUNCTION profilex.android_data IS 'the reply to GetData';

CREATE FUNCTION profilex.android_jvmti_data(
	service text, session_id bigint, start_time bigint, end_time bigint)
	RETURNS json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_jvmti_data(
			service, service, session_id, start_time, end_time);
	END IF;
	PERFORM _profilex.require_store();
	RETURN json_strip_nulls(json_build_object('alloc_sampling_rate_events', ARRAY(
		SELECT json_build_object('timestamp', r.time_ns, 'sampling_rate',
			CASE WHEN r.sampling_interval IS NOT NULL
				THEN json_build_object('sampling_num_interval', r.sampling_interval) END)
		FROM profilex.android_sampling_rates r
		WHERE (r.service, r.session_id) = (service COLLATE "C", session_id)
			AND r.time_ns > start_time AND r.time_ns <= end_time
		ORDER BY r.time_ns)));
END
$$;
COMMENT ON FUNCTION profilex.android_jvmti_data IS 'the reply to GetJvmtiData';

CREATE FUNCTION profilex.android_stack_frame(service text, session_id bigint, method_id bigint)
	RETURNS json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_stack_frame(service, service, session_id, method_id);
	END IF;
	PERFORM _profilex.require_store();
	RETURN coalesce((
		SELECT json_build_object('class_name', m.class_descriptor, 'method_name', m.method_name)
		FROM profilex.android_methods m
		WHERE (m.service, m.session_id, m.method_id) = (service COLLATE "C", session_id, method_id)
		ORDER BY m.batch_ns, m.ordinal LIMIT 1), '{}');
END
$$;
COMMENT ON FUNCTION profilex.android_stack_frame IS 'the reply to GetStackFrameInfo';

CREATE FUNCTION profilex.android_context_batches(
	service text, session_id bigint, start_time bigint, end_time bigint)
	RETURNS SETOF json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_context_batches(
			service, service, session_id, start_time, end_time);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT json_strip_nulls(json_build_object('timestamp', b.batch_ns,
			'classes', ARRAY(
				SELECT json_build_object('class_id', c.class_id, 'class_name', c.class_name,
					'class_loader_id', c.class_loader_id)
				FROM profilex.android_classes c
				WHERE (c.service, c.session_id, c.batch_ns) = (b.service, b.session_id, b.batch_ns)
				ORDER BY c.ordinal),
			'methods', ARRAY(
				SELECT json_build_object('method_id', m.method_id, 'class_name', m.class_descriptor,
					'method_name', m.method_name, 'file_name', m.file_name, 'line_number', m.line,
					'module_name', m.module_name)
				FROM profilex.android_methods m
				WHERE (m.service, m.session_id, m.batch_ns) = (b.service, b.session_id, b.batch_ns)
				ORDER BY m.ordinal),
			'encoded_stacks', ARRAY(
				SELECT json_build_object('stack_id', s.stack_id,
					CASE WHEN s.method_names IS NULL THEN 'encoded_stack' ELSE 'full_stack' END,
					CASE WHEN s.method_ids IS NOT NULL THEN json_build_object('frames', ARRAY(
						SELECT to_json(f)
						FROM unnest(s.method_ids, s.lines, s.class_descriptors, s.method_names,
								s.file_names, s.module_names)
							AS f (method_id, line_number, class_name, method_name, file_name,
								module_name))) END)
				FROM profilex.android_stacks s
				WHERE (s.service, s.session_id, s.batch_ns) = (b.service, b.session_id, b.batch_ns)
				ORDER BY s.ordinal),
			'thread_infos', ARRAY(
				SELECT json_build_object('thread_id', t.thread_id, 'thread_name', t.thread_name)
				FROM profilex.android_threads t
				WHERE (t.service, t.session_id, t.batch_ns) = (b.service, b.session_id, b.batch_ns)
				ORDER BY t.ordinal),
			'memory_map', CASE WHEN b.has_memory_map THEN json_build_object('regions', ARRAY(
				SELECT json_build_object('name', r.name, 'start_address', r.start_address,
					'end_address', r.end_address, 'file_offset', r.file_offset)
				FROM profilex.android_memory_regions r
				WHERE (r.service, r.session_id, r.batch_ns) = (b.service, b.session_id, b.batch_ns)
				ORDER BY r.ordinal)) END))
		FROM profilex.android_batches b
		WHERE (b.service, b.session_id, b.kind) = (service COLLATE "C", session_id, 'contexts')
			AND b.batch_ns > start_time AND b.batch_ns <= end_time
		ORDER BY b.batch_ns;
END
$$;
COMMENT ON FUNCTION profilex.android_context_batches IS
	'the batches of the reply to GetAllocationContexts';

CREATE FUNCTION _profilex.android_batches_between(
	service text, session_id bigint, kind text, start_time bigint, end_time bigint)
	RETURNS TABLE (batch_ns bigint, is_empty boolean)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		SELECT b.batch_ns, b.first_ns IS NULL FROM profilex.android_batches b
		WHERE (b.service, b.session_id, b.kind) = (service COLLATE "C", session_id, kind)
			AND coalesce(b.last_ns, b.batch_ns) >= start_time
			AND coalesce(b.first_ns, b.batch_ns) < end_time
		ORDER BY b.batch_ns;
END
$$;
COMMENT ON FUNCTION _profilex.android_batches_between IS
	'the batches that may have an event in a range, or were sent empty in it';

CREATE FUNCTION _profilex.android_allocation_message(time_ns bigint, tag int, class_id int,
	size_bytes bigint, length int, thread_id int, stack_id int, heap_id int)
	RETURNS json
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN json_build_object('timestamp', time_ns, 'alloc_data', json_build_object('tag', tag,
		'class_tag', class_id, 'size', size_bytes, 'length', length, 'thread_id', thread_id,
		'stack_id', stack_id, 'heap_id', heap_id));
COMMENT ON FUNCTION _profilex.android_allocation_message IS
	'the AllocationEvent of an allocation';

CREATE FUNCTION profilex.android_event_batches(service text, session_id bigint,
	start_time bigint, end_time bigint, live_objects_only boolean DEFAULT false)
	RETURNS SETOF json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_event_batches(
			service, service, session_id, start_time, end_time, live_objects_only);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	IF live_objects_only THEN
		RETURN QUERY
			SELECT json_build_object('timestamp', e.batch_ns, 'events', json_agg(
				coalesce(e.message::json, _profilex.android_allocation_message(e.time_ns, e.tag,
					e.class_id, e.size_bytes, e.length, e.thread_id, e.stack_id, e.heap_id))
				ORDER BY e.ordinal))
			FROM profilex.android_live_events(service, session_id, end_time) e
			GROUP BY e.batch_ns
			ORDER BY e.batch_ns;
		RETURN;
	END IF;
	RETURN QUERY
		SELECT json_build_object('timestamp', b.batch_ns, 'events', coalesce(chosen.events, '[]'))
		FROM _profilex.android_batches_between(
				service, session_id, 'allocations', start_time, end_time) b,
			LATERAL (
				SELECT json_agg(CASE
					WHEN e.message IS NOT NULL THEN e.message::json
					WHEN e.kind = 'free' THEN json_build_object('timestamp', e.time_ns,
						'free_data', json_build_object('tag', e.tag))
					ELSE _profilex.android_allocation_message(e.time_ns, e.tag, e.class_id,
						e.size_bytes, e.length, e.thread_id, e.stack_id, e.heap_id)
					END ORDER BY e.ordinal) AS events
				FROM profilex.android_allocation_events e
				WHERE (e.service, e.session_id, e.batch_ns)
						= (service COLLATE "C", session_id, b.batch_ns)
					AND e.time_ns >= start_time AND e.time_ns < end_time) chosen
		WHERE b.is_empty OR chosen.events IS NOT NULL;
END
$$;
COMMENT ON FUNCTION profilex.android_event_batches IS
	'the batches of the reply to GetAllocationEvents';

CREATE FUNCTION profilex.android_jni_batches(
	service text, session_id bigint, start_time bigint, end_time bigint)
	RETURNS SETOF json
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.android_jni_batches(
			service, service, session_id, start_time, end_time);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT json_strip_nulls(
			json_build_object('timestamp', b.batch_ns, 'events', coalesce(chosen.events, '[]')))
		FROM _profilex.android_batches_between(service, session_id, 'jni', start_time, end_time) b,
			LATERAL (
				SELECT json_agg(json_build_object('event_type', e.event_type,
					'timestamp', e.time_ns, 'object_tag', e.tag, 'ref_value', e.ref_value,
					'thread_id', e.thread_id, 'thread_name', e.thread_name, 'backtrace',
					CASE WHEN e.backtrace IS NOT NULL
						THEN json_build_object('addresses', e.backtrace) END)
					ORDER BY e.ordinal) AS events
				FROM profilex.android_jni_events e
				WHERE (e.service, e.session_id, e.batch_ns)
						= (service COLLATE "C", session_id, b.batch_ns)
					AND e.time_ns >= start_time AND e.time_ns < end_time) chosen
		WHERE b.is_empty OR chosen.events IS NOT NULL;
END
$$;
COMMENT ON FUNCTION profilex.android_jni_batches IS
	'the batches of the reply to GetJNIGlobalRefsEvents';
