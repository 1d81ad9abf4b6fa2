-- How long data is kept, and deleting what is older.

CREATE FUNCTION profilex.set_retention(service text, recordings interval, rollups interval)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.set_retention(service, service, recordings, rollups);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('retentions'),
		CASE WHEN service IS NOT NULL THEN _profilex.check_name('service', service) END;
	IF recordings NOT BETWEEN '0' AND '1000 years' OR rollups NOT BETWEEN '0' AND '1000 years' THEN
		RAISE EXCEPTION 'a retention must be between 0 and 1000 years'
			USING ERRCODE = 'invalid_parameter_value', HINT = 'Use NULL to keep data for ever.';
	ELSIF rollups < recordings OR rollups IS NOT NULL AND recordings IS NULL THEN
		RAISE EXCEPTION 'rollups must be kept at least as long as recordings'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
	INSERT INTO profilex.retentions (service, recordings, rollups)
	VALUES (coalesce(service, ''), recordings, rollups)
	ON CONFLICT ON CONSTRAINT retentions_pkey DO UPDATE
		SET recordings = excluded.recordings, rollups = excluded.rollups;
END
$$;
COMMENT ON FUNCTION profilex.set_retention IS
	'sets how long maintain() keeps the data of a service, or by default of all; NULL is for ever';

-- Recordings expire by whole hours, and rollups by whole days.
CREATE FUNCTION _profilex.retention_limits(
	service text, OUT recordings timestamptz, OUT rollups timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET timezone = 'UTC'
AS $$
#variable_conflict use_variable
BEGIN
	SELECT now() - r.recordings, now() - r.rollups INTO recordings, rollups
	FROM profilex.retentions r WHERE r.service IN (service COLLATE "C", '')
	ORDER BY r.service DESC LIMIT 1;

	-- Intervals compare as if each month had 30 days, so set_retention could not settle the order.
	recordings := _profilex.bucket_start('hour', least(coalesce(recordings, '-infinity'), now()));
	rollups := _profilex.bucket_start('day', least(coalesce(rollups, '-infinity'), recordings));
END
$$;
COMMENT ON FUNCTION _profilex.retention_limits IS
	'the times from which recordings and rollups are kept';

CREATE FUNCTION _profilex.note_expiry(service text, unit text, first timestamptz, last timestamptz)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	gone tstzrange :=
		tstzrange(_profilex.bucket_start(unit, first), _profilex.bucket_end(unit, last));
BEGIN
	INSERT INTO profilex.expired_ranges AS e (service, recordings, rollups)
	VALUES (service, gone, CASE unit WHEN 'day' THEN gone ELSE 'empty' END)
	ON CONFLICT ON CONSTRAINT expired_ranges_pkey DO UPDATE
		SET recordings = range_merge(e.recordings, excluded.recordings),
			rollups = range_merge(e.rollups, excluded.rollups);
END
$$;
COMMENT ON FUNCTION _profilex.note_expiry IS
	'notes that some hours have lost recordings, or some days everything';

-- One that is in no rollup stays until that rollup would have expired too.
CREATE FUNCTION _profilex.expire_recordings(
	service text, before timestamptz, rollups_before timestamptz)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	ids bigint[];
	gone record;
BEGIN
	ids := ARRAY(
		SELECT p.profile_id FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.started_at < before AND isfinite(p.started_at)
			AND (p.is_rolled_up OR p.started_at < rollups_before)
			AND p.profile_id NOT IN (SELECT _profilex.held_by_agents(service))
		ORDER BY p.started_at LIMIT 2000);
	IF ids = '{}' THEN
		RETURN false;
	END IF;

	-- In one statement, so that the trigger on profiles finds the hours marked.
	WITH deleted AS (
		DELETE FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.profile_id = ANY (ids)
			AND (p.is_rolled_up AND p.started_at < before OR p.started_at < rollups_before)
		RETURNING p.started_at, p.labels, p.is_rolled_up,
			p.profile IS NOT NULL AND NOT p.is_rolled_up AS is_lost),
	hours AS (
		UPDATE profilex.rollups r SET has_expired = true
		WHERE r.service = service COLLATE "C" AND NOT r.is_day AND NOT r.has_expired
			AND (r.started_at, r.labels_key) IN (
				SELECT _profilex.bucket_start('hour', d.started_at), _profilex.labels_key(d.labels)
				FROM deleted d WHERE d.is_rolled_up))
	SELECT min(d.started_at) AS first, min(d.started_at) FILTER (WHERE d.is_lost) AS first_lost,
		max(d.started_at) AS last, max(d.started_at) FILTER (WHERE d.is_lost) AS last_lost
	INTO gone FROM deleted d;
	PERFORM _profilex.note_expiry(service, 'hour', gone.first, gone.last),
		_profilex.note_expiry(service, 'day', gone.first_lost, gone.last_lost);
	RETURN gone.first IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _profilex.expire_recordings IS
	'deletes a batch of old recordings; false if there was none';

CREATE FUNCTION _profilex.expire_rollups(service text, before timestamptz) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	gone record;
BEGIN
	WITH deleted AS (
		DELETE FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND r.started_at < before
			AND (r.started_at, r.is_day, r.labels_key) IN (
				SELECT o.started_at, o.is_day, o.labels_key FROM profilex.rollups o
				WHERE o.service = service COLLATE "C" AND o.started_at < before
				ORDER BY o.started_at LIMIT 1000)
		RETURNING r.started_at)
	SELECT min(d.started_at) AS first, max(d.started_at) AS last INTO gone FROM deleted d;
	PERFORM _profilex.note_expiry(service, 'day', gone.first, gone.last);
	RETURN gone.first IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _profilex.expire_rollups IS
	'deletes a batch of old rollups; false if there was none';

CREATE FUNCTION _profilex.expire_some(service text) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	kept_from record;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.expire_some(service, service);
	END IF;
	kept_from := _profilex.retention_limits(service);
	IF kept_from.recordings = '-infinity' THEN
		RETURN false;
	END IF;
	PERFORM _profilex.begin_step(service);
	PERFORM _profilex.expire_agent_data(service, kept_from.recordings);
	DELETE FROM profilex.instances i
	WHERE i.service = service COLLATE "C" AND i.last_seen < kept_from.recordings;
	IF _profilex.expire_recordings(service, kept_from.recordings, kept_from.rollups) THEN
		RETURN true;
	END IF;
	RETURN _profilex.expire_rollups(service, kept_from.rollups);
EXCEPTION WHEN OTHERS THEN
	PERFORM _profilex.postpone_step('delete the expired data', service, SQLSTATE, SQLERRM);
	RETURN false;
END
$$;
COMMENT ON FUNCTION _profilex.expire_some IS
	'deletes some of what has expired in a service; true if there may be more';
