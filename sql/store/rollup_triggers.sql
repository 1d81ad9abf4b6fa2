/*
 * The triggers that keep rollups true when their recordings change.
 *
 * An hour's rollup is the merge of those recordings of its key that are marked is_rolled_up, or
 * were so when they expired.  A day's is the merge of the hours that are marked.  A mark changes in
 * the transaction that changes the rollup, so in any snapshot a rollup and the unmarked rows below
 * it hold each recording exactly once.  The unmarked rows are also the pending work: an upload
 * writes nothing but its own row, and shares no lock with another or with maintain().
 *
 * The triggers of DELETE are for each statement.  A store that is not yet up to date has them for
 * each row.  Expiry leaves nothing to make again, so they let it pass.
 */

/*
 * A merge cannot be undone, so the hour is made again from its other recordings.  That is no longer
 * possible once one has expired.  Expiry says so in the hour's row, and so a race with it is
 * settled by that row's lock, at any isolation level.
 */
CREATE FUNCTION profilex.retract_recording() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
	hours tid[];
	has_dropped_keys boolean;
BEGIN
	IF _profilex.is_expiring() THEN
		RETURN NULL;
	ELSIF TG_OP = 'TRUNCATE' THEN
		PERFORM _profilex.require_rollup_rights();
		DELETE FROM profilex.rollups r WHERE NOT r.is_day AND NOT r.has_expired;
		RETURN NULL;
	ELSIF TG_LEVEL = 'ROW' THEN
		hours := ARRAY[_profilex.find_rollup(OLD.service, 'hour', OLD.started_at,
			_profilex.key_of_rollup(OLD.rollup_key, OLD.labels))];
		has_dropped_keys := OLD.rollup_key IS NOT NULL;
	ELSIF EXISTS (SELECT FROM deleted d WHERE d.is_rolled_up) THEN
		hours := ARRAY(
			SELECT _profilex.find_rollup(h.service, 'hour', h.hour, h.key)
			FROM (SELECT DISTINCT d.service, _profilex.bucket_start('hour', d.started_at),
					_profilex.key_of_rollup(d.rollup_key, d.labels)
				FROM deleted d WHERE d.is_rolled_up) h (service, hour, key));
		has_dropped_keys :=
			EXISTS (SELECT FROM deleted d WHERE d.is_rolled_up AND d.rollup_key IS NOT NULL);
	ELSE
		RETURN NULL;
	END IF;
	PERFORM _profilex.require_rollup_rights(has_dropped_keys);
	DELETE FROM profilex.rollups r WHERE r.ctid = ANY (hours) AND NOT r.has_expired;
	IF TG_OP = 'DELETE' THEN
		RETURN NULL;
	ELSIF EXISTS (SELECT FROM profilex.rollups r WHERE r.ctid = ANY (hours)) THEN
		RAISE EXCEPTION 'recording % can no longer be changed', OLD.profile_id
			USING ERRCODE = 'object_not_in_prerequisite_state',
				DETAIL = 'It is in a rollup, and other recordings of that hour have expired.';
	END IF;
	UPDATE profilex.profiles p SET is_rolled_up = false
	WHERE (p.service, p.profile_id) = (NEW.service, NEW.profile_id) AND p.is_rolled_up IS TRUE;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION profilex.retract_recording IS
	'internal: takes deleted or changed recordings out of their rollups';

-- A custom plan hashes the keys.
CREATE FUNCTION _profilex.reopen_bucket(
	service text, during tstzrange, is_day boolean, was_in_day boolean, labels_keys bytea[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
	SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF is_day THEN
		UPDATE profilex.rollups r SET is_rolled_up = false
		WHERE r.service = service AND r.is_rolled_up AND (r.labels_key = ANY (labels_keys)) IS TRUE
			AND r.started_at >= lower(during) AND r.started_at < upper(during);
		RETURN;
	END IF;
	UPDATE profilex.profiles p SET is_rolled_up = false
	WHERE p.service = service AND p.is_rolled_up
		AND p.started_at >= lower(during) AND p.started_at < upper(during)
		AND _profilex.key_of_rollup(p.rollup_key, p.labels) = ANY (labels_keys);
	IF was_in_day THEN
		DELETE FROM profilex.rollups r WHERE r.ctid = ANY (ARRAY(
			SELECT _profilex.find_rollup(service, 'day', lower(during), key)
			FROM unnest(labels_keys) key));
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.reopen_bucket IS
	'makes what some rollups of one hour or day held pending again, and deletes the day of an hour';

CREATE FUNCTION profilex.reopen_rollup() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.is_expiring() THEN
		RETURN NULL;
	ELSIF TG_OP = 'TRUNCATE' THEN
		UPDATE profilex.profiles p SET is_rolled_up = false WHERE p.is_rolled_up;
	ELSIF TG_LEVEL = 'ROW' THEN
		PERFORM _profilex.reopen_bucket(
			OLD.service, OLD.during, OLD.is_day, OLD.is_rolled_up, ARRAY[OLD.labels_key]);
	ELSE
		PERFORM _profilex.reopen_bucket(
			d.service, d.during, d.is_day, d.is_rolled_up, array_agg(d.labels_key))
		FROM deleted d GROUP BY d.service, d.during, d.is_day, d.is_rolled_up;
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION profilex.reopen_rollup IS
	'internal: makes what deleted rollups held pending again';
