-- Recordings out of the store, as rows.

CREATE FUNCTION _profilex.stored_recordings(
	selector text, during tstzrange, allow_expired boolean)
	RETURNS TABLE (service text, profile_id bigint, instance text, started_at timestamptz,
		ended_at timestamptz, received_at timestamptz, labels jsonb, task_id text, format text,
		events text[], profile profilex.stored_profile, original bytea, file_name text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.stored_recordings(
				_profilex.route_of(selector), selector, during, allow_expired) p
			ORDER BY p.started_at DESC, p.profile_id DESC;
		RETURN;
	END IF;
	PERFORM _profilex.require_store(),
		CASE WHEN allow_expired IS NOT TRUE THEN _profilex.check_not_expired(selector, during) END;
	RETURN QUERY EXECUTE format($query$
		SELECT service, profile_id, instance, started_at, ended_at, received_at, labels, task_id,
			format, events, profile::profilex.stored_profile, original, file_name
		FROM profilex.profiles
		WHERE started_at BETWEEN _profilex.first_instant($2) AND _profilex.last_instant($2) AND %s
			AND _profilex.has_match($1, service, instance, profile_id, task_id, labels, profile)
		ORDER BY started_at DESC, profile_id DESC$query$, _profilex.indexed_conditions())
		USING selector, during;
END
$$;
COMMENT ON FUNCTION _profilex.stored_recordings IS 'select_recordings, with values as they are stored';

-- This and the next are inlined, so that only a query that selects a value has it made whole.
CREATE FUNCTION profilex.select_recordings(
	selector text, during tstzrange DEFAULT NULL, allow_expired boolean DEFAULT false)
	RETURNS TABLE (service text, profile_id bigint, instance text, started_at timestamptz,
		ended_at timestamptz, received_at timestamptz, labels jsonb, task_id text, format text,
		events text[], profile profilex.profile, original bytea, file_name text)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
BEGIN ATOMIC
	SELECT p.service, p.profile_id, p.instance, p.started_at, p.ended_at, p.received_at, p.labels,
		p.task_id, p.format, p.events, p.profile::profilex.profile, p.original, p.file_name
	FROM _profilex.stored_recordings(selector, during, allow_expired) p;
END;
COMMENT ON FUNCTION profilex.select_recordings IS
	'the recordings that start in a range and in which a selector matches, newest first';

CREATE FUNCTION profilex.list_profiles(service text, during tstzrange DEFAULT NULL)
	RETURNS SETOF profilex.profile_row
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
BEGIN ATOMIC
	SELECT p.service, p.profile_id, p.instance, p.started_at, p.ended_at, p.received_at, p.labels,
		p.task_id, p.format, p.events, p.profile, p.original
	FROM profilex.select_recordings(_profilex.selector_of(list_profiles.service), during, true) p;
END;
COMMENT ON FUNCTION profilex.list_profiles IS 'the recordings that start in a range, newest first';
