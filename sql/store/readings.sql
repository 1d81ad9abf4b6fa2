/*
 * Running totals.  The store keeps each source's last reading apart, and stores as a recording only
 * what the next one adds, so that whatever reads the store can just add.
 *
 * Uploads of one source take turns on its row of readings, which is made first, empty, so that
 * there is a row to lock.
 */

-- Dumps name it, in the policy on readings.
CREATE FUNCTION _profilex.has_recording_from(service text, instance text, labels jsonb)
	RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	RETURN EXISTS (SELECT FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.instance = instance COLLATE "C"
			AND p.labels = labels);
END
$$;
COMMENT ON FUNCTION _profilex.has_recording_from IS
	'whether the caller sees a recording with this service, instance and labels';

CREATE FUNCTION _profilex.lock_last_reading(
	service text, instance text, labels jsonb, kind text, next_read_at timestamptz)
	RETURNS profilex.profile
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	key constant bytea := _profilex.labels_key(labels);
	last record;
BEGIN
	INSERT INTO profilex.readings (service, instance, labels, kind, labels_key)
	VALUES (service, instance, labels, kind, key)
	ON CONFLICT DO NOTHING;
	SELECT r.profile, r.read_at INTO last FROM profilex.readings r
	WHERE (r.service, r.instance, r.labels_key, r.kind)
		= (service COLLATE "C", instance COLLATE "C", key, kind COLLATE "C")
	FOR UPDATE;

	IF next_read_at <= _profilex.last_believable_time()
		AND last.read_at > _profilex.last_believable_time()
	THEN
		-- That date was a mistake, after which every true one would be too old to add anything.
		RETURN NULL;
	ELSIF next_read_at <= last.read_at THEN
		-- Whoever has deleted all of a source's recordings, and now loads them again, starts anew.
		IF NOT _profilex.has_recording_from(service, instance, labels) AND NOT EXISTS (
			SELECT FROM profilex.expired_ranges e WHERE e.service = service COLLATE "C")
		THEN
			RETURN NULL;
		END IF;
	END IF;
	RETURN last.profile;
END
$$;
COMMENT ON FUNCTION _profilex.lock_last_reading IS
	'the last reading of a source, or NULL; its other uploads wait for this transaction';

CREATE FUNCTION _profilex.add_reading(
	service text, instance text, labels jsonb, task_id text, reading profilex.profile,
	original bytea, upload_key bytea, file_name text)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
	SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	kind constant text := _profilex.reading_kind(reading);
	read_at constant timestamptz := coalesce((profilex.info(reading)).ended_at, now());
	may_keep boolean := true;
	last profilex.profile;
	step record;
	new_id bigint;
BEGIN
	BEGIN
		last := _profilex.lock_last_reading(service, instance, labels, kind, read_at);
	EXCEPTION WHEN insufficient_privilege THEN
		may_keep := false;
		RAISE WARNING 'the running totals of this upload do not count as "%"', kind
			USING DETAIL = 'Their increase is unknown, as this role cannot use profilex.readings.',
				HINT = 'The owner of the store gives access with profilex.grant_access(), or '
					'with the grants and policies that the role has on profilex.profiles.';
	END;
	step := _profilex.increase_since(reading, last);
	new_id := _profilex.add_recording(
		service, instance, labels, task_id, step.profile, original, upload_key, file_name);
	IF new_id IS NOT NULL AND step.is_latest AND may_keep THEN
		UPDATE profilex.readings r SET profile = reading, read_at = read_at, received_at = now()
		WHERE (r.service, r.instance, r.labels_key, r.kind) = (service COLLATE "C",
			instance COLLATE "C", _profilex.labels_key(labels), kind COLLATE "C");
	END IF;
	RETURN new_id;
END
$$;
COMMENT ON FUNCTION _profilex.add_reading IS 'add_recording, for a profile with running totals';

/*
 * A reading outlives its recording, or a source that is pulled less often than recordings expire
 * would give only baselines.  It goes with its rollup, or when its source has long been silent.
 */
CREATE FUNCTION _profilex.expire_readings(
	service text, recordings_before timestamptz, rollups_before timestamptz)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	-- One that is locked is being replaced.
	DELETE FROM profilex.readings r
	WHERE r.service = service COLLATE "C" AND r.ctid = ANY (ARRAY(
		SELECT o.ctid FROM profilex.readings o
		WHERE o.service = service COLLATE "C"
			AND (o.read_at < rollups_before
				OR o.received_at < recordings_before - interval '7 days')
		FOR UPDATE SKIP LOCKED));
END
$$;
COMMENT ON FUNCTION _profilex.expire_readings IS 'deletes the old readings of a service';
