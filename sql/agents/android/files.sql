/*
 * Android memory: the bytes of heap dumps and legacy allocation recordings.
 *
 * Storing and parsing are separate calls, so that a parse that is cancelled loses nothing.  A file
 * is pending until it has a profile or an error.
 */

CREATE FUNCTION _profilex.check_android_file_kind(kind text) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN kind IS NULL OR kind COLLATE "C" NOT IN ('heap_dump', 'allocations') THEN
		_profilex.refuse('invalid_parameter_value',
			'unknown kind of file ' || quote_nullable(left(kind, 100)),
			hint => 'Use ''heap_dump'' or ''allocations''.')
	END;
COMMENT ON FUNCTION _profilex.check_android_file_kind IS
	'fails unless this is a kind of android_files';

CREATE FUNCTION profilex.pending_android_files(service text, stream_id bigint)
	RETURNS TABLE (session_id bigint, kind text, start_time bigint, has_bytes boolean)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 10
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.pending_android_files(
			service, service, stream_id);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT s.session_id, i.kind, i.start_ns, false
		FROM profilex.android_sessions s,
			LATERAL (
				SELECT 'heap_dump', d.start_ns FROM profilex.android_heap_dumps d
				WHERE (d.service, d.session_id) = (s.service, s.session_id)
					AND d.end_ns IS NOT NULL AND d.success
				UNION ALL
				SELECT 'allocations', p.start_ns FROM profilex.android_tracking_periods p
				WHERE (p.service, p.session_id) = (s.service, s.session_id)
					AND p.end_ns IS NOT NULL AND p.success AND p.legacy) AS i (kind, start_ns)
		WHERE (s.service, s.stream_id) = (service COLLATE "C", stream_id)
			AND NOT EXISTS (SELECT FROM profilex.android_files f
				WHERE (f.service, f.session_id, f.kind, f.start_ns)
					= (s.service, s.session_id, i.kind, i.start_ns))
		UNION ALL
		SELECT f.session_id, f.kind, f.start_ns, true
		FROM profilex.android_files f
		WHERE (f.service, f.stream_id) = (service COLLATE "C", stream_id)
			AND f.profile IS NULL AND f.error IS NULL
		ORDER BY 3, 1, 2;
END
$$;
COMMENT ON FUNCTION profilex.pending_android_files IS
	'the files of a device that have yet to be fetched, or to be parsed';

CREATE FUNCTION profilex.fail_android_file(
	service text, session_id bigint, kind text, start_time bigint, error text)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.fail_android_file(
			service, service, session_id, kind, start_time, error);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('android_files'), _profilex.check_android_file_kind(kind);
	INSERT INTO profilex.android_files AS f (service, session_id, kind, start_ns, stream_id, error)
	SELECT s.service, s.session_id, kind, start_time, s.stream_id,
		coalesce(left(error, 4096), 'unknown error')
	FROM profilex.android_sessions s
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
	FOR KEY SHARE
	ON CONFLICT ON CONSTRAINT android_files_pkey DO UPDATE SET error = excluded.error
		WHERE f.profile IS NULL;
END
$$;
COMMENT ON FUNCTION profilex.fail_android_file IS
	'notes why a file could not be fetched or parsed, so that it is not tried again';

CREATE FUNCTION profilex.store_android_file(
	service text, session_id bigint, kind text, start_time bigint, data bytea)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.store_android_file(
			service, service, session_id, kind, start_time, data);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('android_files'), _profilex.check_android_file_kind(kind);
	IF data IS NULL THEN
		RAISE EXCEPTION 'data cannot be null' USING ERRCODE = 'invalid_parameter_value';
	ELSIF octet_length(data) > _profilex.max_row_bytes() THEN
		PERFORM profilex.fail_android_file(service, session_id, kind, start_time,
			format('the file has %s bytes; the limit is %s',
				octet_length(data), _profilex.max_row_bytes()));
		RETURN;
	END IF;

	-- This lock keeps the session from being deleted, and does not hold up its polls.
	INSERT INTO profilex.android_files AS f
		(service, session_id, kind, start_ns, stream_id, original)
	SELECT s.service, s.session_id, kind, start_time, s.stream_id, data
	FROM profilex.android_sessions s
	WHERE (s.service, s.session_id) = (service COLLATE "C", session_id)
	FOR KEY SHARE
	ON CONFLICT ON CONSTRAINT android_files_pkey DO UPDATE
		SET original = excluded.original, received_at = excluded.received_at, error = NULL
		WHERE f.original IS NULL;
END
$$;
COMMENT ON FUNCTION profilex.store_android_file IS
	'keeps the bytes of a file that was fetched from a device, unless it has some';

CREATE FUNCTION profilex.import_android_file(
	service text, session jsonb, kind text, info jsonb, data bytea)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	session_id bigint;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.import_android_file(service, service, session, kind, info, data);
		RETURN;
	END IF;
	PERFORM _profilex.check_android_file_kind(kind),
		_profilex.check_size('a file', octet_length(data), _profilex.max_row_bytes());
	IF data IS NULL THEN
		RAISE EXCEPTION 'data cannot be null' USING ERRCODE = 'invalid_parameter_value';
	END IF;
	session_id := _profilex.touch_android_session(service, session);
	info := coalesce(info, '{}');
	PERFORM _profilex.add_android_infos(service, session_id, jsonb_build_object(
		CASE kind WHEN 'heap_dump' THEN 'heap_dump_infos' ELSE 'allocations_info' END,
		jsonb_build_array(info)), true);
	INSERT INTO profilex.android_files (service, session_id, kind, start_ns, stream_id, original)
	VALUES (service, session_id, kind, _profilex.number_field(info, 'start_time'),
		_profilex.number_field(session, 'stream_id'), data)
	ON CONFLICT ON CONSTRAINT android_files_pkey DO UPDATE
		SET stream_id = excluded.stream_id, original = excluded.original,
			received_at = excluded.received_at, profile = NULL, error = NULL;
END
$$;
COMMENT ON FUNCTION profilex.import_android_file IS
	'stores or replaces a heap dump or a legacy recording, to be read by parse_android_file';

CREATE FUNCTION profilex.parse_android_file(
	service text, session_id bigint, kind text, start_time bigint)
	RETURNS text
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	data bytea;
	parsed profilex.profile;
	reason text;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.parse_android_file(service, service, session_id, kind, start_time);
	END IF;
	PERFORM _profilex.require_insert('android_files'), _profilex.check_android_file_kind(kind);
	SELECT f.original, f.error INTO data, reason FROM profilex.android_files f
	WHERE (f.service, f.session_id, f.kind, f.start_ns)
			= (service COLLATE "C", session_id, kind, start_time)
		AND f.profile IS NULL
	FOR UPDATE;
	IF data IS NULL THEN
		RETURN reason;
	END IF;

	BEGIN
		parsed := _profilex.with_usable_clock(
			profilex.parse(data, CASE kind WHEN 'heap_dump' THEN 'hprof' ELSE 'alloc' END));
		PERFORM _profilex.check_row_size(parsed, data);
		reason := NULL;
	EXCEPTION WHEN data_exception OR feature_not_supported OR program_limit_exceeded THEN
		GET STACKED DIAGNOSTICS reason = PG_EXCEPTION_DETAIL;
		reason := concat_ws(': ', SQLERRM, nullif(reason, ''));
		parsed := NULL;
	END;
	UPDATE profilex.android_files f SET profile = parsed, error = reason
	WHERE (f.service, f.session_id, f.kind, f.start_ns)
		= (service COLLATE "C", session_id, kind, start_time);
	RETURN reason;
END
$$;
COMMENT ON FUNCTION profilex.parse_android_file IS
	'gives a stored file its profile, or else stores and returns the reason why it has none';

CREATE FUNCTION profilex.android_bytes(service text, stream_id bigint, start_time bigint)
	RETURNS bytea
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.android_bytes(service, service, stream_id, start_time);
	END IF;
	PERFORM _profilex.require_store();
	RETURN (SELECT f.original FROM profilex.android_files f
		WHERE (f.service, f.stream_id, f.start_ns) = (service COLLATE "C", stream_id, start_time)
			AND f.original IS NOT NULL
		ORDER BY f.received_at DESC LIMIT 1);
END
$$;
COMMENT ON FUNCTION profilex.android_bytes IS
	'the bytes that were last stored for a device and a start time, as GetBytes gives them';
