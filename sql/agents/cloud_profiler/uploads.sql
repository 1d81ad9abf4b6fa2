/*
 * Cloud Profiler's uploads, into the store and out of it.
 *
 * The project and the type become the labels project_id and profile_type.  No label of an agent's
 * can have these names, as it may not contain an underscore.
 */

/*
 * The Node agent stamps a profile when it has ended; pprof and the other agents, when it starts.
 * Go's agent sends CONTENTION and HEAP_ALLOC as the difference of two readings.  A heap is one
 * reading, even if it states a duration.
 */
CREATE FUNCTION _profilex.parse_cloud_profile(data bytea, profile_type text, language text)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	parsed profilex.profile := _profilex.with_usable_clock((profilex.parse_upload(
		data, 'pprof', NULL, NULL, NULL, NULL, NULL, NULL,
		jsonb_build_object('__cumulative__', (profile_type IN ('HEAP', 'PEAK_HEAP'))::text),
		NULL)).profile);
	stated record := profilex.info(parsed);
BEGIN
	IF language = 'nodejs' AND stated.ended_at > stated.started_at THEN
		RETURN _profilex.with_usable_clock(profilex.move_to(parsed, stated.started_at
			- make_interval(secs => extract(epoch FROM stated.ended_at - stated.started_at))));
	END IF;
	RETURN parsed;
END
$$;
COMMENT ON FUNCTION _profilex.parse_cloud_profile IS
	'the profile in a Cloud Profiler upload, at the time when it was recorded';

CREATE FUNCTION _profilex.add_cloud_profile(
	project text, service text, profile_type text, data bytea, deployment_labels jsonb,
	labels jsonb, upload_key bytea)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	instance text;
	parsed profilex.profile;
BEGIN
	PERFORM _profilex.check_cloud_labels(labels);
	IF data IS NULL OR data = '' THEN
		RAISE EXCEPTION 'the profile has no bytes' USING ERRCODE = 'invalid_parameter_value';
	END IF;
	labels := coalesce(deployment_labels, '{}') || coalesce(labels, '{}')
		|| jsonb_build_object('project_id', project, 'profile_type', profile_type);
	instance := coalesce(labels ->> 'instance', '');
	IF instance <> '' THEN
		PERFORM _profilex.check_name('instance', instance);
	END IF;
	parsed := _profilex.parse_cloud_profile(data, profile_type, labels ->> 'language');
	PERFORM _profilex.check_labels(labels), _profilex.check_row_size(parsed, data);
	RETURN _profilex.add_recording(
		service, instance, labels - 'instance', NULL, parsed, data, upload_key) IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _profilex.add_cloud_profile IS
	'stores a Cloud Profiler upload with its original; false for a repeat';

CREATE FUNCTION profilex.finish_cloud_profile(name text, data bytea, labels jsonb DEFAULT '{}')
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	part record := _profilex.split_cloud_name(coalesce(name, ''));
	turn record;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.finish_cloud_profile(
			coalesce(part.service, ''), name, data, labels);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('profiles');
	SELECT t.* INTO turn FROM profilex.cloud_turns t
	WHERE t.service = part.service COLLATE "C" AND t.turn_key = substr(part.upload_key, 1, 8)
		AND t.project = part.project COLLATE "C";
	IF NOT FOUND THEN
		RAISE EXCEPTION 'no poll was granted the profile %', quote_nullable(left(name, 400))
			USING ERRCODE = 'no_data_found';
	END IF;
	IF _profilex.add_cloud_profile(turn.project, turn.service, turn.profile_type, data, turn.labels,
		labels, part.upload_key)
	THEN
		RETURN;
	ELSIF EXISTS (SELECT FROM profilex.profiles p
		WHERE (p.upload_key, p.service) = (part.upload_key, turn.service) AND p.original <> data)
	THEN
		RAISE WARNING 'the profile has already been uploaded, with other bytes'
			USING DETAIL = 'The first recording stands, and this one was not stored.';
	END IF;
END
$$;
COMMENT ON FUNCTION profilex.finish_cloud_profile IS
	'stores the upload that answers a grant of poll_cloud_profile; a name counts once';

CREATE FUNCTION profilex.ingest_cloud_profile(
	project text, service text, profile_type text, data bytea,
	deployment_labels jsonb DEFAULT '{}', labels jsonb DEFAULT '{}')
	RETURNS text
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	key bytea := _profilex.upload_key(data, jsonb_build_array(project, service, profile_type,
		coalesce(deployment_labels, '{}'), coalesce(labels, '{}')));
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.ingest_cloud_profile(
			service, project, service, profile_type, data, deployment_labels, labels);
	END IF;
	PERFORM _profilex.require_insert('profiles'), _profilex.check_cloud_type(profile_type),
		_profilex.check_deployment(project, service, deployment_labels),
		_profilex.require_own_service(service);
	PERFORM _profilex.add_cloud_profile(
		project, service, profile_type, data, deployment_labels, labels, key);
	RETURN _profilex.make_cloud_name(project, service, key);
END
$$;
COMMENT ON FUNCTION profilex.ingest_cloud_profile IS
	'stores a Cloud Profiler upload that no poll asked for, and returns its name';

/*
 * A page token is the start and the key of the row before, so uploads that arrive meanwhile shift
 * nothing, and the pages of several shards can be merged.
 */
CREATE FUNCTION _profilex.cloud_page_token(started_at timestamptz, upload_key bytea) RETURNS text
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN trunc(extract(epoch FROM started_at) * 1000000) || '_' || encode(upload_key, 'hex');
COMMENT ON FUNCTION _profilex.cloud_page_token IS 'the token of the page after a row';

-- A page ends early once it is large.
CREATE FUNCTION profilex.list_cloud_profiles(
	project text, page_size int DEFAULT NULL, page_token text DEFAULT NULL)
	RETURNS TABLE (name text, profile_type text, service text, labels jsonb, instance text,
		started_at timestamptz, ended_at timestamptz, data bytea, next_page_token text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	max_rows constant int := 1000;
	max_bytes constant int := 16 * 1024 * 1024;
	last_start timestamptz := 'infinity';
	last_key bytea := '';
BEGIN
	PERFORM profilex.check_ready(), _profilex.check_cloud_project(project);
	IF page_size < 0 THEN
		RAISE EXCEPTION 'page size cannot be negative' USING ERRCODE = 'invalid_parameter_value';
	ELSIF page_token <> '' THEN
		PERFORM _profilex.check_cloud_text('page token', page_token, '-?[0-9]{1,16}_[0-9a-f]{32}',
			'It must come from the page before.');
		last_start := timestamptz 'epoch' + (split_part(page_token, '_', 1) || ' us')::interval;
		last_key := decode(split_part(page_token, '_', 2), 'hex');
	END IF;

	-- Where a shard's page is full, so is the merged one: no row after that can be missed.
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT page.name, page.profile_type, page.service, page.labels, page.instance,
				page.started_at, page.ended_at, page.data,
				CASE WHEN page.has_next OR page.next_page_token IS NOT NULL
					THEN _profilex.cloud_page_token(page.started_at, page.upload_key) END
			FROM (
				SELECT p.*, part.upload_key, lead(true) OVER newest_first AS has_next,
					sum(octet_length(p.data)) OVER newest_first - octet_length(p.data)
						AS bytes_before
				FROM profilex_shards.list_cloud_profiles(NULL, project, page_size, page_token) p,
					_profilex.split_cloud_name(p.name) part
				WINDOW newest_first AS (ORDER BY p.started_at DESC, part.upload_key DESC)
				ORDER BY p.started_at DESC, part.upload_key DESC
				LIMIT least(nullif(page_size, 0), max_rows)) page
			WHERE page.bytes_before < max_bytes
			ORDER BY page.started_at DESC, page.upload_key DESC;
		RETURN;
	END IF;
	RETURN QUERY
		SELECT _profilex.make_cloud_name(project, page.service, page.upload_key),
			page.labels ->> 'profile_type', page.service,
			page.labels - '{project_id,profile_type}'::text[], page.instance, page.started_at,
			page.ended_at, page.original,
			CASE WHEN page.has_next
				THEN _profilex.cloud_page_token(page.started_at, page.upload_key) END
		FROM (
			SELECT p.service, p.upload_key, p.labels, p.instance, p.started_at, p.ended_at,
				p.original, lead(true) OVER newest_first AS has_next,
				sum(octet_length(p.original)) OVER newest_first - octet_length(p.original)
					AS bytes_before
			FROM profilex.profiles p
			WHERE p.labels @> jsonb_build_object('project_id', project)
				AND p.labels ? 'profile_type' AND p.original IS NOT NULL
				AND p.started_at <= last_start
				AND (p.started_at < last_start OR p.upload_key < last_key)
			WINDOW newest_first AS (ORDER BY p.started_at DESC, p.upload_key DESC)
			ORDER BY p.started_at DESC, p.upload_key DESC
			LIMIT least(nullif(page_size, 0), max_rows)) page
		WHERE page.bytes_before < max_bytes
		ORDER BY page.started_at DESC, page.upload_key DESC;
END
$$;
COMMENT ON FUNCTION profilex.list_cloud_profiles IS
	'a page of the Cloud Profiler uploads of a project, newest first';
