/*
 * The triggers that keep rollups true when their recordings change.
 *
 * An hour's rollup is the merge of those recordings of its labels that are marked is_rolled_up, or
 * were so when they expired.  A day's is the merge of the hours that are marked.  A mark changes in
 * the transaction that changes the rollup, so in any snapshot a rollup and the unmarked rows below
 * it hold each recording exactly once.  The unmarked rows are also the pending work: an upload
 * writes nothing but its own row, and shares no lock with another or with maintain().
 */

CREATE FUNCTION profilex.mark_pending() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	NEW.is_rolled_up := false;
	NEW.retry_at := NULL;
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION profilex.mark_pending IS
	'internal: a new row of profiles is in no rollup, even if it is a copy of one that is';

/*
 * A merge cannot be undone, so the hour is made again from its other recordings.  That is no longer
 * possible once one has expired.  Expiry says so in the hour's row, and so a race with it is
 * settled by that row's lock, at any isolation level.
 */
CREATE FUNCTION profilex.retract_recording() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
	hour timestamptz := _profilex.bucket_start('hour', OLD.started_at);
	key bytea := _profilex.labels_key(OLD.labels);
BEGIN
	PERFORM _profilex.require_rollup_rights();
	IF TG_OP = 'TRUNCATE' THEN
		DELETE FROM profilex.rollups r WHERE NOT r.is_day AND NOT r.has_expired;
		RETURN NULL;
	END IF;
	DELETE FROM profilex.rollups r
	WHERE (r.service, r.started_at, r.is_day, r.labels_key) = (OLD.service, hour, false, key)
		AND NOT r.has_expired;
	IF TG_OP = 'DELETE' THEN
		RETURN NULL;
	ELSIF EXISTS (SELECT FROM profilex.rollups r
		WHERE (r.service, r.started_at, r.is_day, r.labels_key) = (OLD.service, hour, false, key))
	THEN
		RAISE EXCEPTION 'recording % can no longer be changed', OLD.profile_id
			USING ERRCODE = 'object_not_in_prerequisite_state',
				DETAIL = 'It is in a rollup, and other recordings of that hour have expired.';
	END IF;
	UPDATE profilex.profiles p SET is_rolled_up = false
	WHERE (p.service, p.profile_id) = (NEW.service, NEW.profile_id) AND p.is_rolled_up;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION profilex.retract_recording IS
	'internal: takes a deleted or changed recording out of its rollups';

CREATE FUNCTION profilex.reopen_rollup() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
BEGIN
	IF TG_OP = 'TRUNCATE' THEN
		UPDATE profilex.profiles p SET is_rolled_up = false WHERE p.is_rolled_up;
	ELSIF OLD.is_day THEN
		UPDATE profilex.rollups r SET is_rolled_up = false
		WHERE (r.service, r.labels_key) = (OLD.service, OLD.labels_key) AND r.is_rolled_up
			AND r.started_at >= OLD.started_at AND r.started_at < upper(OLD.during);
	ELSE
		UPDATE profilex.profiles p SET is_rolled_up = false
		WHERE p.service = OLD.service AND p.is_rolled_up
			AND p.started_at >= OLD.started_at AND p.started_at < upper(OLD.during)
			AND _profilex.labels_key(p.labels) = OLD.labels_key;
		DELETE FROM profilex.rollups r
		WHERE OLD.is_rolled_up AND (r.service, r.started_at, r.is_day, r.labels_key)
			= (OLD.service, _profilex.bucket_start('day', OLD.started_at), true, OLD.labels_key);
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION profilex.reopen_rollup IS
	'internal: makes what a deleted rollup held pending again, and deletes the day of an hour';
