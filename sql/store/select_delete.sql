-- Deleting recordings, so that they leave every answer.

CREATE FUNCTION _profilex.check_deletable(selector text, service text, during tstzrange) RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	keys constant text[] := ARRAY(SELECT k FROM unnest(_profilex.selector_keys(selector)) k
		WHERE k <> ALL (_profilex.column_keys()));
	key text;
BEGIN
	-- Row security would have it delete nothing, without a word.
	IF NOT has_table_privilege('profilex.profiles', 'DELETE')
		OR row_security_active('profilex.profiles')
			AND NOT profilex.caller_services('operator') && ARRAY[service, '']
	THEN
		RAISE EXCEPTION 'permission denied to delete recordings of service "%"', left(service, 255)
			USING ERRCODE = 'insufficient_privilege',
				HINT = 'The owner of the store makes operators with profilex.grant_access().';
	END IF;
	SELECT l.key INTO key FROM profilex.profiles p, _profilex.sample_labels(p.profile) l
	WHERE keys <> '{}' AND p.service = service COLLATE "C" AND NOT p.labels ?& keys
		AND p.started_at BETWEEN _profilex.first_instant(during) AND _profilex.last_instant(during)
		AND _profilex.may_match(selector, p.service, p.instance, p.profile_id, p.task_id, p.labels)
		AND l.key = ANY (keys) AND NOT p.labels ? l.key
	LIMIT 1;
	IF FOUND THEN
		RAISE EXCEPTION 'cannot delete single samples'
			USING ERRCODE = 'invalid_parameter_value',
				DETAIL = format('The key "%s" is one of samples, and not of whole recordings.', key),
				HINT = 'Find the recordings with profilex.select_recordings(), and name their ids.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_deletable IS
	'fails unless the caller may delete what a selector matches, and that is whole recordings';

-- A question on one recording that is there needs no rollup, so its plan does not refuse it.
CREATE FUNCTION _profilex.check_retractable(service text, profile_id bigint, during tstzrange)
	RETURNS void
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	hour constant tid := (
		SELECT _profilex.find_rollup(
			service, 'hour', p.started_at, _profilex.key_of_rollup(p.rollup_key, p.labels))
		FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.profile_id = profile_id
			AND p.is_rolled_up AND p.started_at <@ during);
BEGIN
	IF EXISTS (SELECT FROM profilex.rollups r WHERE r.ctid = hour AND r.has_expired) THEN
		RAISE EXCEPTION 'recording % can no longer be deleted by itself', profile_id
			USING ERRCODE = 'no_data_found',
				DETAIL = 'It is in a rollup, and other recordings of that hour have expired.',
				HINT = 'Delete its whole UTC hour, of all instances together.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_retractable IS
	'fails if a recording would stay in its rollup when it is deleted';

/*
 * Triggers mend the rollups whose recordings are all there.  One of which some have expired can only
 * go whole, which is just when it could answer the same question: so the plan of that decides.
 */
CREATE FUNCTION profilex.delete_recordings(selector text, during tstzrange DEFAULT NULL)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
	plan record;
	ids bigint[];
	expired_ids bigint[];
BEGIN
	IF coalesce(service, '') = '' THEN
		RAISE EXCEPTION 'a selector for deleting must name its service'
			USING ERRCODE = 'invalid_parameter_value', HINT = 'Add service_name="...".';
	ELSIF _profilex.must_route() THEN
		RETURN profilex_shards.delete_recordings(service, selector, during);
	END IF;
	during := coalesce(during, '(,)');
	PERFORM _profilex.require_store(), _profilex.check_deletable(selector, service, during),
		_profilex.lock_store_contents();
	PERFORM _profilex.check_retractable(service, _profilex.pinned_id(selector), during);
	plan := _profilex.plan_parts(selector,
		during * tstzrange((SELECT upper(e.rollups) FROM _profilex.expiries(service) e), NULL),
		NULL, NULL, 'hour');

	EXECUTE format($query$
		WITH deleted AS (
			DELETE FROM profilex.profiles
			WHERE started_at BETWEEN _profilex.first_instant($2) AND _profilex.last_instant($2)
				AND %s AND _profilex.has_match($1, service, instance, profile_id, task_id, labels, NULL)
			RETURNING profile_id)
		SELECT ARRAY(TABLE deleted)$query$, _profilex.indexed_conditions())
	INTO ids USING selector, during;
	IF isempty(plan.hours) THEN
		RETURN cardinality(ids);
	END IF;

	WITH deleted AS (
		DELETE FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND r.has_expired AND r.started_at <@ plan.hours
			AND _profilex.has_match(selector, r.service, NULL, NULL, NULL, r.labels, NULL)
		RETURNING r.profile_ids)
	SELECT array_agg(id) INTO expired_ids FROM deleted d, unnest(d.profile_ids) id;

	-- If those were the last, their absence must not pass for a loss.
	UPDATE profilex.expired_ranges e SET recordings = e.rollups
	WHERE e.service = service COLLATE "C" AND expired_ids IS NOT NULL
		AND _profilex.has_lost_history(service);
	RETURN (SELECT count(DISTINCT id) FROM unnest(ids || expired_ids) id);
END
$$;
COMMENT ON FUNCTION profilex.delete_recordings IS
	'deletes the recordings of a service that a selector matches, and says how many there were';
