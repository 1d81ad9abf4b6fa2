-- Deleting what is older than its retention, and noting in expired_ranges what has gone.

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

/*
 * One that is in no rollup stays until that rollup would have expired too.  Expiry must work on a
 * full disk: its updates fit in their pages, and the rows of a batch in work_mem.
 */
CREATE FUNCTION _profilex.expire_recordings(
	service text, before timestamptz, rollups_before timestamptz)
	RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_seqscan = off SET enable_bitmapscan = off SET work_mem = '32MB'
AS $$
#variable_conflict use_variable
DECLARE
	held bigint[] := ARRAY(SELECT _profilex.held_by_agents(service));
	row_ids tid[];
	gone record;
BEGIN
	row_ids := ARRAY(
		(SELECT p.ctid FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.is_rolled_up AND p.started_at < before
			AND p.profile_id <> ALL (held)
		ORDER BY p.started_at LIMIT 2000)
		UNION ALL
		(SELECT p.ctid FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up
			AND p.started_at > '-infinity' AND p.started_at < rollups_before
			AND p.profile_id <> ALL (held)
		ORDER BY p.started_at LIMIT 2000));
	IF row_ids = '{}' THEN
		RETURN false;
	END IF;

	-- Newly expired hours would hide that the earlier ones are missing.
	IF _profilex.has_lost_history(service) THEN
		UPDATE profilex.expired_ranges e SET rollups = range_merge(e.rollups, e.recordings)
		WHERE e.service = service COLLATE "C";
	END IF;

	WITH deleted AS (
		DELETE FROM profilex.profiles p WHERE p.ctid = ANY (row_ids)
		RETURNING p.started_at, p.labels, p.rollup_key, p.is_rolled_up,
			p.profile IS NOT NULL AS has_profile),
	hours AS (
		UPDATE profilex.rollups r SET has_expired = true
		WHERE NOT r.has_expired AND r.ctid = ANY (ARRAY(
			SELECT _profilex.find_rollup(service, 'hour', h.hour, h.key)
			FROM (SELECT DISTINCT _profilex.bucket_start('hour', d.started_at),
					_profilex.key_of_rollup(d.rollup_key, d.labels)
				FROM deleted d WHERE d.is_rolled_up) h (hour, key))))
	SELECT count(*) AS recordings,
		min(d.started_at) FILTER (WHERE d.has_profile) AS first,
		max(d.started_at) FILTER (WHERE d.has_profile) AS last,
		min(d.started_at) FILTER (WHERE d.has_profile AND NOT d.is_rolled_up) AS first_lost,
		max(d.started_at) FILTER (WHERE d.has_profile AND NOT d.is_rolled_up) AS last_lost,
		tstzrange(min(d.started_at), max(d.started_at), '[]') AS span,
		count(d.rollup_key) > 0 AS has_dropped
	INTO gone FROM deleted d;
	PERFORM _profilex.note_expiry(service, 'hour', gone.first, gone.last),
		_profilex.note_expiry(service, 'day', gone.first_lost, gone.last_lost);
	UPDATE profilex.expired_ranges e SET dropped = range_merge(e.dropped, gone.span)
	WHERE e.service = service COLLATE "C" AND gone.has_dropped;
	RETURN gone.recordings > 0;
END
$$;
COMMENT ON FUNCTION _profilex.expire_recordings IS
	'deletes a batch of old recordings; false if there was none';

/*
 * A recording is at least as old as its upload, whatever its clock said.  One that is dated far ahead
 * is in no rollup, so it goes with the rollups of the day on which it came.  That leaves no gap to
 * note: nothing was truly recorded at its time.
 */
CREATE FUNCTION _profilex.expire_misdated(service text, received_before timestamptz) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
#variable_conflict use_variable
DECLARE
	gone record;
BEGIN
	WITH deleted AS (
		DELETE FROM profilex.profiles p
		WHERE p.ctid = ANY (ARRAY(
			SELECT o.ctid FROM profilex.profiles o
			WHERE o.service = service COLLATE "C" AND NOT o.is_rolled_up AND o.task_id IS NULL
				AND o.started_at > _profilex.last_believable_time() AND o.received_at < received_before
			ORDER BY o.started_at LIMIT 2000))
		RETURNING p.instance, p.labels, p.started_at, p.upload_key)
	SELECT array_agg(d.instance) AS instances, array_agg(d.labels) AS labels,
		array_agg(d.started_at) AS starts, array_agg(d.upload_key) AS upload_keys
	INTO gone FROM deleted d;
	IF gone.starts IS NULL THEN
		RETURN false;
	END IF;
	DELETE FROM profilex.chunks c
	WHERE c.service = service COLLATE "C" AND c.started_at > _profilex.last_believable_time()
		AND c.upload_key = ANY (gone.upload_keys);
	IF _profilex.sees_catalogue() THEN
		PERFORM _profilex.recatalogue(service, gone.instances, gone.labels, gone.starts);
	END IF;
	RETURN true;
END
$$;
COMMENT ON FUNCTION _profilex.expire_misdated IS
	'deletes a batch of old uploads that are dated far ahead; false if there was none';

CREATE FUNCTION _profilex.expire_rollups(service text, before timestamptz) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_seqscan = off SET enable_bitmapscan = off SET work_mem = '32MB'
AS $$
#variable_conflict use_variable
DECLARE
	gone record;
BEGIN
	WITH deleted AS (
		DELETE FROM profilex.rollups r
		WHERE r.ctid = ANY (ARRAY(
			SELECT o.ctid FROM profilex.rollups o
			WHERE o.service = service COLLATE "C" AND o.started_at < before
			ORDER BY o.started_at LIMIT 1000))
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
	kept_from record := _profilex.retention_limits(service);
BEGIN
	PERFORM _profilex.expire_agent_data(service, kept_from.recordings);
	PERFORM _profilex.expire_readings(service, kept_from.recordings, kept_from.rollups);
	DELETE FROM profilex.chunks c
	WHERE c.service = service COLLATE "C" AND c.started_at < kept_from.rollups;
	DELETE FROM profilex.comparisons c
	WHERE c.service = service COLLATE "C" AND lower(c.during) < kept_from.rollups;
	DELETE FROM profilex.instances i
	WHERE i.service = service COLLATE "C" AND i.last_seen < kept_from.recordings;
	IF _profilex.expire_recordings(service, kept_from.recordings, kept_from.rollups) THEN
		RETURN true;
	ELSIF _profilex.expire_rollups(service, kept_from.rollups) THEN
		RETURN true;
	END IF;
	RETURN _profilex.expire_misdated(service, kept_from.rollups);
END
$$;
COMMENT ON FUNCTION _profilex.expire_some IS
	'deletes some of what has expired in a service; true if there may be more';

CREATE FUNCTION _profilex.is_expiring() RETURNS boolean
	LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RETURN _profilex.current_step() IS NOT DISTINCT FROM 'delete the expired data';
END
$$;
COMMENT ON FUNCTION _profilex.is_expiring IS 'whether this transaction is a step of expiry';

-- A service that has nothing left is no longer one of all the services.
CREATE FUNCTION _profilex.expiries(service text)
	RETURNS TABLE (of_service text, recordings tstzrange, rollups tstzrange, dropped tstzrange)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 10
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF service IS NOT NULL THEN
		RETURN QUERY SELECT e.service COLLATE "default", e.recordings, e.rollups, e.dropped
			FROM profilex.expired_ranges e WHERE e.service = service COLLATE "C";
		RETURN;
	END IF;

	-- While recordings have expired beyond the rollups, some of those are left.
	RETURN QUERY SELECT e.service COLLATE "default", e.recordings, e.rollups, e.dropped
		FROM profilex.expired_ranges e
		WHERE NOT e.recordings <@ e.rollups
			OR (SELECT max(p.started_at) FROM profilex.profiles p WHERE p.service = e.service)
				IS NOT NULL
		ORDER BY e.service;
END
$$;
COMMENT ON FUNCTION _profilex.expiries IS 'what has expired in one service, or in all';
