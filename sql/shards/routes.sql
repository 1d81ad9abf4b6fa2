/*
 * The functions that a coordinator runs on its shards.  Each of them starts with one branch:
 *
 *		IF _profilex.must_route() THEN
 *			RETURN profilex_shards.f(route, every argument of f);
 *		END IF;
 *
 * This runs f on the shard that has the service "route", or on all shards at once if that is NULL,
 * and returns the rows of all that it asked.  A function that only calls these needs no branch, and
 * no place here.
 */

CREATE FUNCTION _profilex.routes() RETURNS TABLE (routine regproc, checks_place boolean)
	LANGUAGE sql STABLE PARALLEL SAFE ROWS 70
BEGIN ATOMIC
	-- These set a shard up, and so come before it has a place.
	SELECT unnest('{
		profilex.create_store, _profilex.describe_database, _profilex.own_place,
		_profilex.take_place, _profilex.list_strays, _profilex.count_service_rows
	}'::text[])::regproc, false
	UNION ALL
	SELECT unnest('{
		profilex.grant_access, profilex.revoke_access, profilex.list_access,
		_profilex.drop_service,

		profilex.ingest, profilex.ingest_together, _profilex.ingest_part,
		profilex.register_instance,

		_profilex.merge_recordings, _profilex.series_sums, _profilex.list_choices,
		_profilex.stored_recordings, profilex.delete_recordings, _profilex.has_label,
		profilex.list_services, profilex.list_instances,
		_profilex.timeline_sums, profilex.service_span,

		profilex.find_function, _profilex.merge_by,
		profilex.select_comparisons, profilex.select_findings,

		_profilex.own_services, _profilex.put_symbols, profilex.symbolize,
		profilex.list_client_settings, profilex.set_client_setting,

		profilex.set_retention, profilex.pin_baseline, profilex.baseline,

		_profilex.services_to_maintain, _profilex.pending_hours, _profilex.plan_steps,
		_profilex.run_step, _profilex.tend_dictionaries, profilex.backlog,

		profilex.create_task, profilex.list_tasks, profilex.task_status, profilex.task_log,
		profilex.analyze_task, profilex.task_profile,
		profilex.poll_tasks, profilex.finish_task, profilex.fail_task,

		profilex.cloud_schedule, profilex.set_cloud_schedule, profilex.poll_cloud_profile,
		profilex.finish_cloud_profile, profilex.ingest_cloud_profile, profilex.list_cloud_profiles,

		profilex.start_android_session, profilex.stop_android_session,
		profilex.monitored_android_sessions, profilex.delete_android_session,
		profilex.store_android_infos, profilex.store_android_poll,
		profilex.pending_android_files, profilex.store_android_file, profilex.fail_android_file,
		profilex.import_android_file, profilex.parse_android_file, profilex.android_bytes,
		profilex.list_android_sessions, profilex.list_android_dumps,
		profilex.android_periods, profilex.android_names, profilex.android_live_events,
		profilex.android_allocations, profilex.android_live_objects, profilex.android_jni_leaks,
		profilex.android_data, profilex.android_jvmti_data, profilex.android_heap_dump_infos,
		profilex.android_stack_frame, profilex.android_context_batches,
		profilex.android_event_batches, profilex.android_jni_batches
	}'::text[])::regproc, true;
END;
COMMENT ON FUNCTION _profilex.routes IS
	'the functions that have proxies, and whether the shard first checks its place in the list';
