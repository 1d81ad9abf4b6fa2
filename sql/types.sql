/*
 * What is made once, and that CREATE OR REPLACE cannot change: the schemas, types and casts.
 * Only a new installation runs this file, so a change here also needs a step in sql/upgrades.
 */

-- Names in a profile are UTF-8, and are returned without conversion.
DO $$
BEGIN
	IF pg_catalog.getdatabaseencoding() NOT IN ('UTF8', 'SQL_ASCII') THEN
		RAISE EXCEPTION 'profilex does not support the database encoding %',
			pg_catalog.getdatabaseencoding()
			USING ERRCODE = 'feature_not_supported',
				HINT = 'Use a database with the encoding UTF8 or SQL_ASCII.';
	END IF;
END
$$;

COMMENT ON SCHEMA profilex IS 'the extension profilex, and its store of profiles';
GRANT USAGE ON SCHEMA profilex TO PUBLIC;

CREATE SCHEMA _profilex;
COMMENT ON SCHEMA _profilex IS 'the internals of profilex, which any release may change';
GRANT USAGE ON SCHEMA _profilex TO PUBLIC;

-- The type.  Its input is the stored form, which is validated, or a recording, which is parsed.

CREATE TYPE profilex.profile;

CREATE FUNCTION profilex.profile_in(cstring) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.profile_in IS 'text input of a profile';

CREATE FUNCTION profilex.profile_out(profilex.profile) RETURNS cstring
	AS 'MODULE_PATHNAME', 'profilex_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION profilex.profile_out IS 'text output of a profile';

CREATE FUNCTION profilex.profile_recv(internal) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.profile_recv IS 'binary input of a profile';

CREATE FUNCTION profilex.profile_send(profilex.profile) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION profilex.profile_send IS 'binary output of a profile';

-- Sections are compressed one by one, and TOAST must leave them be so that it can fetch slices.
CREATE TYPE profilex.profile (
	INPUT = profilex.profile_in,
	OUTPUT = profilex.profile_out,
	RECEIVE = profilex.profile_recv,
	SEND = profilex.profile_send,
	INTERNALLENGTH = VARIABLE,
	STORAGE = external
);
COMMENT ON TYPE profilex.profile IS 'a performance profile: events, their call trees and their samples';

CREATE FUNCTION profilex.profile(bytea) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION profilex.profile IS 'a profile from a recording or from its own stored form';

CREATE CAST (bytea AS profilex.profile) WITH FUNCTION profilex.profile(bytea) AS ASSIGNMENT;
COMMENT ON CAST (bytea AS profilex.profile) IS 'lets a recording be inserted into a profile column';

CREATE CAST (profilex.profile AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (profilex.profile AS bytea) IS 'the stored form';

/*
 * Rows of the store.  The tables' own row types do not exist when the extension is created, and a
 * column of RETURNS TABLE could not be named like an argument.
 */

CREATE TYPE profilex.android_dump_row AS (
	service text, session_id bigint, kind text, start_ns bigint, end_ns bigint, status text,
	error text, size_bytes bigint, profile profilex.profile);
COMMENT ON TYPE profilex.android_dump_row IS 'a row of list_android_dumps';

CREATE TYPE profilex.android_session_row AS (
	service text, session_id bigint, stream_id bigint, pid int, is_monitored boolean,
	first_seen timestamptz, last_seen timestamptz, heap_dumps bigint, tracking_periods bigint);
COMMENT ON TYPE profilex.android_session_row IS 'a row of list_android_sessions';

CREATE TYPE _profilex.android_site AS (
	period int, stack_id int, class_id int, objects numeric, size_bytes numeric);
COMMENT ON TYPE _profilex.android_site IS 'what one stack allocated of one class';

CREATE TYPE profilex.instance_row AS (
	service text, instance text, properties jsonb, first_seen timestamptz, last_seen timestamptz);
COMMENT ON TYPE profilex.instance_row IS 'a row of list_instances';

CREATE TYPE profilex.profile_row AS (
	service text, profile_id bigint, instance text, started_at timestamptz, ended_at timestamptz,
	received_at timestamptz, labels jsonb, task_id text, format text, events text[],
	profile profilex.profile, original bytea);
COMMENT ON TYPE profilex.profile_row IS 'a row of list_profiles';

CREATE TYPE profilex.task_log_row AS (
	service text, task_id text, instance text, operation_type text, operation_time timestamptz,
	detail text);
COMMENT ON TYPE profilex.task_log_row IS 'a row of task_log';

CREATE TYPE profilex.task_row AS (
	service text, task_id text, instances text[], created_at timestamptz, duration int,
	events text[], exec_args text);
COMMENT ON TYPE profilex.task_row IS 'a row of list_tasks';

CREATE TYPE profilex.task_status_row AS (
	service text, task_id text, instance text, status text, detail text, updated_at timestamptz);
COMMENT ON TYPE profilex.task_status_row IS 'a row of task_status';

CREATE TYPE profilex.upload AS (data bytea, service text, instance text, labels jsonb);
COMMENT ON TYPE profilex.upload IS 'an element of ingest_together''s argument';

CREATE TYPE _profilex.sighting AS (value text, at timestamptz, until timestamptz, recordings bigint);
COMMENT ON TYPE _profilex.sighting IS 'recordings of one version that start in an hour, or at once';
