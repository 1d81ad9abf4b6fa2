-- From 0.1.0 to the release after it.

CREATE SCHEMA _profilex;
COMMENT ON SCHEMA _profilex IS 'the internals of profilex, which any release may change';
GRANT USAGE ON SCHEMA _profilex TO PUBLIC;

-- Here follows sql/stored_type.sql.

-- The internals leave the schema profilex, but for those that stores and the two programs name.
SELECT _profilex_retired.retire('profilex.' || proname) FROM pg_catalog.pg_proc
WHERE pronamespace = 'profilex'::pg_catalog.regnamespace
	AND pg_catalog.obj_description(oid, 'pg_proc') LIKE 'internal:%'
	AND proname NOT IN ('caller_services', 'make_task_id', 'mark_pending', 'proxy_handler',
		'reopen_rollup', 'retract_recording', 'task_problem', 'would_evade_policy',
		'check_ready', 'diff_flame_data', 'epoch_ms', 'flame_data', 'ingest_together');

SELECT _profilex_retired.retire('profilex.ingest');
SELECT _profilex_retired.retire('profilex.ingest_together');

ALTER TYPE profilex.android_site SET SCHEMA _profilex;
COMMENT ON TYPE _profilex.android_site IS 'what one stack allocated of one class';
COMMENT ON TYPE profilex.upload IS 'an element of ingest_together''s argument';

CREATE TYPE _profilex.sighting AS (value text, at timestamptz, until timestamptz, recordings bigint);
COMMENT ON TYPE _profilex.sighting IS 'recordings of one version that start in an hour, or at once';

-- These have new arguments or columns.
SELECT _profilex_retired.retire('profilex.regressions');
SELECT _profilex_retired.retire('profilex.selection');
SELECT _profilex_retired.retire('profilex.service_timeline');
SELECT _profilex_retired.retire('profilex.finish_task');
