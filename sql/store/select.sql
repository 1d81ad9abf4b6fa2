-- Recordings out of the store: merged, or as rows.

-- EXECUTE gets parallel workers, and drops the filters that are NULL.  The JIT would only cost.
CREATE FUNCTION _profilex.merge_recordings(
	service text, during tstzrange, labels jsonb, instance text)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
	plan record;
	merged profilex.profile;
BEGIN
	IF _profilex.must_route() THEN
		RETURN (SELECT profilex.merge(p)
			FROM profilex_shards.merge_recordings(service, service, during, labels, instance) p);
	END IF;
	PERFORM _profilex.require_store();
	plan := _profilex.plan_parts(service, during, labels, instance, 'day');
	EXECUTE format('SELECT profilex.merge(p.profile) FROM (%s) p', plan.query) INTO merged
		USING service, during, labels, instance, plan.hours, plan.days;
	RETURN merged;
END
$$;
COMMENT ON FUNCTION _profilex.merge_recordings IS
	'the merge of some recordings, from their rollups where it can';

CREATE FUNCTION _profilex.has_label(service text, key text) RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN (SELECT bool_or(has) FROM profilex_shards.has_label(service, service, key) has);
	END IF;
	IF EXISTS (SELECT FROM profilex.profiles p
		WHERE (service IS NULL OR p.service = service COLLATE "C") AND p.labels ? key)
	THEN
		RETURN true;
	ELSIF NOT has_table_privilege('profilex.rollups', 'SELECT') THEN
		RETURN false;
	END IF;
	RETURN EXISTS (SELECT FROM profilex.rollups r
		WHERE (service IS NULL OR r.service = service COLLATE "C") AND r.labels ? key);
END
$$;
COMMENT ON FUNCTION _profilex.has_label IS 'whether an upload of a service has a label';

CREATE FUNCTION profilex.service_profile(
	service text,
	during tstzrange DEFAULT NULL,
	labels jsonb DEFAULT NULL,
	instance text DEFAULT NULL)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	merged profilex.profile;
	key text;
BEGIN
	PERFORM _profilex.check_labels(labels);
	merged := _profilex.merge_recordings(service, during, nullif(labels, '{}'), instance);

	-- A label of single samples, given here by mistake, would look like a quiet service.
	FOR key IN SELECT jsonb_object_keys(labels) WHERE merged IS NULL LOOP
		IF NOT _profilex.has_label(service, key) THEN
			RAISE EXCEPTION 'no upload of the service has the label "%"', key
				USING ERRCODE = 'invalid_parameter_value',
					HINT = 'These labels are the ones given to ingest. For the labels of single '
						'samples, apply profilex.slice() to the rows of profilex.profiles.';
		END IF;
	END LOOP;
	RETURN merged;
END
$$;
COMMENT ON FUNCTION profilex.service_profile IS
	'the merge of the recordings that start in a range, of one service or of all';

CREATE FUNCTION profilex.list_profiles(service text, during tstzrange DEFAULT NULL)
	RETURNS SETOF profilex.profile_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_profiles(service, service, during) p
			ORDER BY p.started_at DESC, p.profile_id DESC;
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT p.service, p.profile_id, p.instance, p.started_at, p.ended_at, p.received_at,
			p.labels, p.task_id, p.format, p.events, p.profile, p.original
		FROM profilex.profiles p
		WHERE (service IS NULL OR p.service = service COLLATE "C")
			AND p.started_at
				BETWEEN _profilex.first_instant(during) AND _profilex.last_instant(during)
		ORDER BY p.started_at DESC, p.profile_id DESC;
END
$$;
COMMENT ON FUNCTION profilex.list_profiles IS 'the recordings that start in a range, newest first';
