-- Recordings into the store.

-- Devices without a wall clock count from boot, and some clocks are simply wrong.
CREATE FUNCTION _profilex.with_usable_clock(profile profilex.profile) RETURNS profilex.profile
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN (profilex.info(profile)).started_at <@
			tstzrange('2000-01-01 00:00+00', _profilex.last_believable_time(), '[]') THEN profile
		ELSE profilex.move_to(profile, now())
	END;
COMMENT ON FUNCTION _profilex.with_usable_clock IS
	'the profile, moved to the present unless its own start can be believed';

-- A larger row could be stored, but COPY and so pg_dump would fail on it.
CREATE FUNCTION _profilex.max_row_bytes() RETURNS bigint
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN 400 * 1024 * 1024;
COMMENT ON FUNCTION _profilex.max_row_bytes IS
	'the most that the blobs of one row may hold';

CREATE FUNCTION _profilex.check_row_size(profile profilex.profile, original bytea) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.check_size('a recording and its original',
		octet_length(profile::bytea)::bigint + octet_length(original), _profilex.max_row_bytes());
COMMENT ON FUNCTION _profilex.check_row_size IS
	'fails if a row would be too large to dump';

CREATE FUNCTION _profilex.event_names(profile profilex.profile) RETURNS text[]
	AS 'MODULE_PATHNAME', 'profilex_event_names' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.event_names IS 'the distinct names among a profile''s events, in order';

-- Every recording enters the store here.  A custom plan would copy the blobs, deaf to a cancel.
CREATE FUNCTION _profilex.add_recording(
	service text, instance text, labels jsonb, task_id text, profile profilex.profile,
	original bytea, upload_key bytea, file_name text DEFAULT NULL)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
	start constant timestamptz := coalesce((profilex.info(profile)).started_at, now());
	-- Nothing of the current hour has expired, so a punctual upload pays for no search.
	is_late constant boolean := start < _profilex.bucket_start('hour', now());
	new_id bigint;
BEGIN
	IF _profilex.reading_kind(profile) IS NOT NULL THEN
		RETURN _profilex.add_reading(
			service, instance, labels, task_id, profile, original, upload_key, file_name);
	ELSIF is_late AND _profilex.find_expired_upload(service, labels, start, upload_key) IS NOT NULL
	THEN
		RETURN NULL;
	END IF;
	INSERT INTO profilex.profiles AS p (service, instance, started_at, ended_at, labels, task_id,
		format, events, profile, original, upload_key, file_name)
	VALUES (service, instance, start, coalesce((profilex.info(profile)).ended_at, now()), labels,
		task_id, (profilex.info(profile)).format, coalesce(_profilex.event_names(profile), '{}'),
		profile, original, upload_key, file_name)
	ON CONFLICT ON CONSTRAINT profiles_upload_key DO NOTHING
	RETURNING p.profile_id INTO new_id;

	-- The insert may have waited for the very transaction in which the first upload expired.
	IF FOUND AND is_late
		AND _profilex.find_expired_upload(service, labels, start, upload_key) IS NOT NULL
	THEN
		RAISE EXCEPTION 'an equal upload expired while this one was being stored'
			USING ERRCODE = 'serialization_failure';
	END IF;
	RETURN new_id;
END
$$;
COMMENT ON FUNCTION _profilex.add_recording IS
	'stores a row and returns its id, or NULL if the service already has this upload';

-- It is volatile, so that its snapshot has a racing repeat that was stored first.
CREATE FUNCTION _profilex.find_repeat(
	service text, labels jsonb, profile profilex.profile, upload_key bytea)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	id constant bigint := coalesce(_profilex.find_upload(service, upload_key),
		_profilex.find_expired_upload(
			service, labels, (profilex.info(profile)).started_at, upload_key));
BEGIN
	IF id IS NULL THEN
		RAISE EXCEPTION 'an equal upload was stored, and has been deleted or is hidden by a policy'
			USING ERRCODE = 'serialization_failure';
	END IF;
	RETURN id;
END
$$;
COMMENT ON FUNCTION _profilex.find_repeat IS 'the id of the upload that add_recording found equal';

CREATE FUNCTION profilex.ingest(
	data bytea,
	service text,
	instance text DEFAULT '',
	labels jsonb DEFAULT '{}',
	started_at timestamptz DEFAULT NULL,
	format text DEFAULT NULL,
	keep_original boolean DEFAULT false,
	jfr_labels bytea DEFAULT NULL,
	event text DEFAULT NULL,
	unit text DEFAULT NULL,
	period_ns bigint DEFAULT NULL,
	duration interval DEFAULT NULL,
	upload_id text DEFAULT NULL,
	file_name text DEFAULT NULL,
	selector text DEFAULT NULL)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	key bytea;
	upload record;
	claims record;
	parsed profilex.profile;
	id bigint;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.ingest(service, data, service, instance, labels, started_at, format,
			keep_original, jfr_labels, event, unit, period_ns, duration, upload_id, file_name,
			selector);
	END IF;
	PERFORM _profilex.require_insert('profiles'), _profilex.check_name('service', service),
		_profilex.require_own_service(service),
		CASE WHEN instance <> '' THEN _profilex.check_name('instance', instance) END,
		_profilex.check_labels(labels),
		_profilex.check_size('file_name', octet_length(file_name), 4096);
	IF data IS NULL THEN
		RAISE EXCEPTION 'data cannot be null' USING ERRCODE = 'invalid_parameter_value';
	ELSIF pg_column_size(data) <= octet_length(data) THEN
		-- It is a table's toasted value, which each use would fetch and decompress again.
		data := substr(data, 1);
	END IF;

	upload := profilex.parse_upload(
		data, format, started_at, jfr_labels, event, unit, period_ns, duration, labels, file_name);
	parsed := upload.profile;
	IF labels @> '{"__cumulative__": "false"}' THEN
		-- The gateway's word to the reader, and no label of the sender's.
		labels := labels - '__cumulative__';
	END IF;
	IF NOT profilex.selector_matches(selector, service, instance, labels, parsed) THEN
		RAISE EXCEPTION 'the caller is limited to %, and this upload has samples outside that', selector
			USING ERRCODE = 'insufficient_privilege';
	END IF;
	IF started_at IS NULL THEN
		parsed := _profilex.with_usable_clock(parsed);
	END IF;
	IF keep_original THEN
		PERFORM _profilex.check_row_size(parsed, data);
	END IF;

	-- Repeats are rare, so the insert finds them, and a new upload pays for no search.
	instance := coalesce(instance, '');
	labels := coalesce(labels, '{}');
	key := _profilex.upload_key(data, jsonb_build_array(instance, labels,
		extract(epoch FROM started_at), format, keep_original IS TRUE,
		encode(_profilex.hash_bytes(jfr_labels), 'hex'),
		event, unit, period_ns, extract(epoch FROM duration))
		|| coalesce(to_jsonb(upload_id), '[]'));
	IF upload.chunks IS NOT NULL THEN
		claims := _profilex.claim_chunks(
			service, jsonb_build_array(instance, labels -> 'tenant'), key, upload.chunks,
			(profilex.info(upload.profile)).started_at, (profilex.info(parsed)).started_at);
		id := claims.repeated_id;
		IF id IS NULL AND 0 < ANY (claims.counted) THEN
			parsed := (profilex.parse_upload(data, format, claims.news_start, jfr_labels,
				event, unit, period_ns, duration, labels, file_name, claims.counted)).profile;
		END IF;
	END IF;
	IF id IS NULL THEN
		id := _profilex.add_recording(service, instance, labels, NULL, parsed,
			CASE WHEN keep_original THEN data END, key, nullif(file_name, ''));
		IF id IS NOT NULL THEN
			RETURN id;
		END IF;
	END IF;

	id := coalesce(id, _profilex.find_repeat(service, labels, parsed, key));

	-- "profilex ingest" listens for this code.
	RAISE DEBUG 'an equal upload is already stored' USING ERRCODE = 'duplicate_object';
	RETURN id;
END
$$;
COMMENT ON FUNCTION profilex.ingest IS
	'parses and stores a recording, and returns its id; a repeated call returns the first id';

-- On a coordinator, separate calls of ingest would each commit.
CREATE FUNCTION profilex.ingest_together(
	uploads profilex.upload[], format text, selector text DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.ingest_together(min(u.service), array_agg(u), format, selector)
		FROM unnest(uploads) u GROUP BY profilex.shard_of(u.service);
		RETURN;
	END IF;
	PERFORM profilex.ingest(u.data, u.service, u.instance, u.labels, format => format,
		selector => selector)
	FROM unnest(uploads) u;
END
$$;
COMMENT ON FUNCTION profilex.ingest_together IS
	'stores several recordings, in one transaction for each shard';
