/*
 * Recordings into hours, and hours into days.
 *
 * Only what has ended is rolled up, or each call would write the current hour and day anew.  A step
 * marks some rows and adds just those that it marked, so its list of work may be out of date.
 */

CREATE FUNCTION _profilex.add_to_rollup(
	service text, labels jsonb, unit text, at timestamptz, profile profilex.profile,
	upload_keys bytea[] DEFAULT NULL, profile_ids bigint[] DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	start timestamptz := _profilex.bucket_start(unit, at);
	is_in_day boolean;
BEGIN
	INSERT INTO profilex.rollups AS r
		(service, labels, during, profile, started_at, is_day, labels_key, upload_keys, profile_ids)
	VALUES (service, labels, tstzrange(start, _profilex.bucket_end(unit, at)), profile, start,
		unit = 'day', _profilex.labels_key(labels), upload_keys, profile_ids)
	ON CONFLICT ON CONSTRAINT rollups_pkey DO UPDATE
		SET profile = profilex.merge(r.profile, profile),
			upload_keys = r.upload_keys || upload_keys, profile_ids = r.profile_ids || profile_ids
	RETURNING r.is_rolled_up INTO is_in_day;
	IF is_in_day THEN
		PERFORM _profilex.add_to_rollup(service, labels, 'day', at, profile);
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.add_to_rollup IS
	'adds a profile to an hour or a day, and to the day that already holds such an hour';

-- A batch is small enough for a statement timeout: 64 MB, and 2,048 recordings.
CREATE FUNCTION _profilex.pending_recordings(service text)
	RETURNS TABLE (labels jsonb, hour timestamptz, profile_ids bigint[])
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	kept_from timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.pending_recordings(service, service);
		RETURN;
	END IF;
	kept_from := (_profilex.retention_limits(service)).rollups;
	RETURN QUERY
		SELECT b.labels::jsonb, b.hour, array_agg(b.profile_id)
		FROM (
			SELECT p.labels::text COLLATE "C" AS labels, p.profile_id,
				_profilex.bucket_start('hour', p.started_at) AS hour,
				sum(greatest(pg_column_size(p.profile), 32 << 10)) OVER in_order >> 26 AS batch
			FROM profilex.profiles p
			WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up AND isfinite(p.started_at)
				AND p.started_at >= kept_from
				AND p.started_at < _profilex.bucket_start('hour', now())
				AND (p.retry_at IS NULL OR p.retry_at <= now())
			WINDOW in_order AS (
				PARTITION BY _profilex.bucket_start('hour', p.started_at), p.labels::text COLLATE "C"
				ORDER BY p.profile_id)) b
		GROUP BY b.hour, b.labels, b.batch
		ORDER BY b.hour, b.labels, b.batch;
END
$$;
COMMENT ON FUNCTION _profilex.pending_recordings IS
	'the recordings that are due to be rolled up, in batches of one hour and labels';

CREATE FUNCTION _profilex.roll_up_recordings(
	service text, labels jsonb, hour timestamptz, profile_ids bigint[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	key bytea := _profilex.labels_key(labels);
	hour_end timestamptz := _profilex.bucket_end('hour', hour);
	batch record;
	retry_at timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.roll_up_recordings(service, service, labels, hour, profile_ids);
		RETURN;
	END IF;
	PERFORM _profilex.begin_step(service);
	BEGIN
		WITH marked AS (
			UPDATE profilex.profiles p SET is_rolled_up = true, retry_at = NULL
			WHERE p.service = service COLLATE "C" AND p.profile_id = ANY (profile_ids)
				AND p.started_at >= hour AND p.started_at < hour_end AND NOT p.is_rolled_up
				AND p.labels = labels
			RETURNING p.profile_id, p.upload_key, p.profile)
		SELECT profilex.merge(m.profile) AS profile, array_agg(m.upload_key) AS upload_keys,
			array_agg(m.profile_id) AS profile_ids
		INTO batch
		FROM marked m
		-- Under REPEATABLE READ, ingest cannot see an upload that expired after its snapshot.
		WHERE m.upload_key IS NULL OR m.upload_key NOT IN (
			SELECT k FROM profilex.rollups r, unnest(r.upload_keys) k
			WHERE (r.service, r.started_at, r.is_day, r.labels_key)
				= (service COLLATE "C", hour, false, key) AND k IS NOT NULL);
		IF batch.profile IS NOT NULL THEN
			PERFORM _profilex.add_to_rollup(service, labels, 'hour', hour, batch.profile,
				batch.upload_keys, batch.profile_ids);
		END IF;
	EXCEPTION WHEN OTHERS THEN
		retry_at := _profilex.postpone_step(
			format('roll up the hour from %s', hour), service, SQLSTATE, SQLERRM);
		UPDATE profilex.profiles p SET retry_at = retry_at
		WHERE retry_at IS NOT NULL AND p.service = service COLLATE "C"
			AND p.profile_id = ANY (profile_ids) AND NOT p.is_rolled_up;
	END;
END
$$;
COMMENT ON FUNCTION _profilex.roll_up_recordings IS 'adds a batch to its hour';

CREATE FUNCTION _profilex.pending_days(service text) RETURNS TABLE (labels jsonb, day timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	kept_from timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.pending_days(service, service);
		RETURN;
	END IF;
	kept_from := (_profilex.retention_limits(service)).rollups;
	RETURN QUERY
		SELECT r.labels, _profilex.bucket_start('day', r.started_at) FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND NOT r.is_day AND NOT r.is_rolled_up
			AND r.started_at >= kept_from AND r.started_at < _profilex.bucket_start('day', now())
			AND (r.retry_at IS NULL OR r.retry_at <= now())
		GROUP BY 2, r.labels_key, 1
		ORDER BY 2;
END
$$;
COMMENT ON FUNCTION _profilex.pending_days IS 'the days that have hours to be rolled up';

CREATE FUNCTION _profilex.roll_up_hours(service text, labels jsonb, day timestamptz) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	key bytea := _profilex.labels_key(labels);
	day_end timestamptz := _profilex.bucket_end('day', day);
	merged profilex.profile;
	retry_at timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.roll_up_hours(service, service, labels, day);
		RETURN;
	END IF;
	PERFORM _profilex.begin_step(service);
	BEGIN
		WITH marked AS (
			UPDATE profilex.rollups r SET is_rolled_up = true, retry_at = NULL
			WHERE (r.service, r.labels_key) = (service COLLATE "C", key) AND NOT r.is_day
				AND r.started_at >= day AND r.started_at < day_end AND NOT r.is_rolled_up
			RETURNING r.profile)
		SELECT profilex.merge(m.profile) INTO merged FROM marked m;
		IF merged IS NOT NULL THEN
			PERFORM _profilex.add_to_rollup(service, labels, 'day', day, merged);
		END IF;
	EXCEPTION WHEN OTHERS THEN
		retry_at := _profilex.postpone_step(
			format('roll up the day from %s', day), service, SQLSTATE, SQLERRM);
		UPDATE profilex.rollups r SET retry_at = retry_at
		WHERE retry_at IS NOT NULL AND (r.service, r.labels_key) = (service COLLATE "C", key)
			AND r.started_at >= day AND r.started_at < day_end
			AND NOT r.is_day AND NOT r.is_rolled_up;
	END;
END
$$;
COMMENT ON FUNCTION _profilex.roll_up_hours IS 'adds the pending hours of a day to it';
