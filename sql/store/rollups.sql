/*
 * Recordings into hours, and hours into days.
 *
 * Only what has ended is rolled up, or each call would write the current hour and day anew.  A step
 * marks some rows and adds just those that it marked, so its list of work may be out of date.
 * "labels" are here a rollup's masked labels: see rollup_keys.sql.
 *
 * Left to choose an index, the planner would search all of an hour's rows for each set of labels.
 * So rows are reached by their ctid, and the other conditions only check them.
 */

-- Only the primary key gives this order.
CREATE FUNCTION _profilex.find_rollup(service text, unit text, at timestamptz, labels_key bytea)
	RETURNS tid
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_sort = off SET jit = off
	SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (SELECT CASE WHEN r.labels_key = labels_key THEN r.ctid END FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND r.started_at = _profilex.bucket_start(unit, at)
			AND r.is_day = (unit = 'day') AND r.labels_key >= labels_key
		ORDER BY r.labels_key LIMIT 1);
END
$$;
COMMENT ON FUNCTION _profilex.find_rollup IS 'the ctid of the rollup of an hour or a day, or NULL';

CREATE FUNCTION _profilex.tight_final(internal) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_tight_result' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.tight_final IS 'final function of the aggregate merge_tightly';

CREATE AGGREGATE _profilex.merge_tightly(profile profilex.profile) (
	SFUNC = profilex.merge_step,
	STYPE = internal,
	SSPACE = 1048576,
	FINALFUNC = _profilex.tight_final,
	FINALFUNC_MODIFY = READ_WRITE,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE _profilex.merge_tightly(profilex.profile) IS 'merge, compressed for keeping';

CREATE FUNCTION _profilex.add_to_rollup(
	service text, labels jsonb, unit text, at timestamptz, profile profilex.profile,
	sample_keys text[], upload_keys bytea[] DEFAULT NULL, profile_ids bigint[] DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	start timestamptz := _profilex.bucket_start(unit, at);
	is_in_day boolean;
BEGIN
	INSERT INTO profilex.rollups AS r (service, labels, dropped_keys, sample_keys, during, profile,
		started_at, is_day, labels_key, upload_keys, profile_ids)
	VALUES (service, jsonb_strip_nulls(labels), _profilex.masked_keys(labels), sample_keys,
		tstzrange(start, _profilex.bucket_end(unit, at)), profile, start, unit = 'day',
		_profilex.labels_key(labels), upload_keys, profile_ids)
	ON CONFLICT ON CONSTRAINT rollups_pkey DO UPDATE
		SET profile = (SELECT _profilex.merge_tightly(p) FROM unnest(ARRAY[r.profile, profile]) p),
			sample_keys = CASE WHEN r.sample_keys IS NOT NULL THEN ARRAY(
				SELECT DISTINCT k COLLATE "C" FROM unnest(r.sample_keys || sample_keys) k
				ORDER BY 1) END,
			upload_keys = r.upload_keys || upload_keys, profile_ids = r.profile_ids || profile_ids
	RETURNING r.is_rolled_up INTO is_in_day;
	IF is_in_day THEN
		PERFORM _profilex.add_to_rollup(service, labels, 'day', at, profile, NULL);
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.add_to_rollup IS
	'adds a profile to an hour or a day, and to the day that already holds such an hour';

CREATE FUNCTION _profilex.pending_hours(service text) RETURNS TABLE (hour timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_sort = off
AS $$
#variable_conflict use_variable
DECLARE
	after timestamptz;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.pending_hours(service, service);
		RETURN;
	END IF;
	after := (_profilex.retention_limits(service)).rollups;
	LOOP
		SELECT _profilex.bucket_start('hour', p.started_at) INTO hour FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up AND isfinite(p.started_at)
			AND p.started_at >= after AND p.started_at < _profilex.bucket_start('hour', now())
			AND (p.retry_at IS NULL OR p.retry_at <= now())
		ORDER BY p.started_at LIMIT 1;
		EXIT WHEN NOT FOUND;
		RETURN NEXT;
		after := _profilex.bucket_end('hour', hour);
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.pending_hours IS
	'the hours that have recordings due to be rolled up, oldest first';

-- A batch is small enough for a statement timeout: 64 MB, and 2,048 recordings.
CREATE FUNCTION _profilex.pending_recordings(service text, hour timestamptz)
	RETURNS TABLE (labels jsonb, row_ids tid[])
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	dropped constant text[] := _profilex.keys_to_drop(service, hour);
BEGIN
	RETURN QUERY
		SELECT b.labels::jsonb, array_agg(b.ctid)
		FROM (
			SELECT masked::text COLLATE "C" AS labels, p.ctid,
				sum(greatest(pg_column_size(p.profile), 32 << 10)) OVER in_order >> 26 AS batch
			FROM profilex.profiles p, _profilex.mask_labels(p.labels, dropped) masked
			WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up
				AND p.started_at >= hour AND p.started_at < _profilex.bucket_end('hour', hour)
				AND (p.retry_at IS NULL OR p.retry_at <= now())
			WINDOW in_order AS (PARTITION BY masked::text COLLATE "C" ORDER BY p.profile_id)) b
		GROUP BY b.labels, b.batch
		ORDER BY b.labels, b.batch;
END
$$;
COMMENT ON FUNCTION _profilex.pending_recordings IS
	'the recordings of an hour that are due to be rolled up, in batches for one rollup each';

-- A conflict or a full disk may be over by the next call.  Other faults are costly to repeat.
CREATE FUNCTION _profilex.roll_up_recordings(
	service text, labels jsonb, hour timestamptz, row_ids tid[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	rollup_id tid := _profilex.find_rollup(service, 'hour', hour, _profilex.labels_key(labels));
	during tstzrange := _profilex.hour_of(hour);
	dropped text[] := _profilex.masked_keys(labels);
	batch record;
BEGIN
	WITH marked AS (
		UPDATE profilex.profiles p SET is_rolled_up = true, retry_at = NULL,
			rollup_key = CASE WHEN dropped <> '{}' THEN _profilex.labels_key(labels) END
		WHERE p.ctid = ANY (row_ids) AND (p.service = service COLLATE "C"
			AND p.started_at <@ during AND NOT p.is_rolled_up
			AND _profilex.mask_labels(p.labels, dropped) = labels) IS TRUE
		RETURNING p.profile_id, p.upload_key, p.profile)
	SELECT _profilex.merge_tightly(m.profile) AS profile, array_agg(m.upload_key) AS upload_keys,
		array_agg(m.profile_id) AS profile_ids,
		ARRAY(SELECT DISTINCT l.key COLLATE "C" FROM marked o, _profilex.sample_labels(o.profile) l
			WHERE NOT labels ? l.key ORDER BY 1) AS sample_keys
	INTO batch
	FROM marked m
	-- Under REPEATABLE READ, ingest cannot see an upload that expired after its snapshot.
	WHERE m.upload_key IS NULL OR m.upload_key NOT IN (
		SELECT k FROM profilex.rollups r, unnest(r.upload_keys) k
		WHERE r.ctid = rollup_id AND k IS NOT NULL);
	IF batch.profile IS NOT NULL THEN
		PERFORM _profilex.add_to_rollup(service, labels, 'hour', hour, batch.profile,
			batch.sample_keys, batch.upload_keys, batch.profile_ids);
	END IF;
EXCEPTION
	WHEN transaction_rollback OR lock_not_available OR disk_full THEN
		RAISE;
	WHEN OTHERS THEN
		UPDATE profilex.profiles p SET retry_at = now() + '1 hour'
		WHERE p.ctid = ANY (row_ids) AND (p.service = service COLLATE "C"
			AND p.started_at <@ during AND NOT p.is_rolled_up
			AND _profilex.mask_labels(p.labels, dropped) = labels) IS TRUE;
		PERFORM _profilex.warn_of_step(
			format('roll up the hour from %s', hour), service, SQLSTATE, SQLERRM);
END
$$;
COMMENT ON FUNCTION _profilex.roll_up_recordings IS 'adds a batch to its hour';

CREATE FUNCTION _profilex.pending_days(service text)
	RETURNS TABLE (labels jsonb, day timestamptz, row_ids tid[])
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	kept_from timestamptz := (_profilex.retention_limits(service)).rollups;
BEGIN
	RETURN QUERY
		SELECT _profilex.with_masked_keys(r.labels, r.dropped_keys),
			_profilex.bucket_start('day', r.started_at), array_agg(r.ctid)
		FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND NOT r.is_day AND NOT r.is_rolled_up
			AND r.started_at >= kept_from AND r.started_at < _profilex.bucket_start('day', now())
			AND (r.retry_at IS NULL OR r.retry_at <= now())
		GROUP BY 2, r.labels_key, 1
		ORDER BY 2;
END
$$;
COMMENT ON FUNCTION _profilex.pending_days IS 'the hours that are due to be rolled up, by day';

CREATE FUNCTION _profilex.roll_up_hours(service text, labels jsonb, day timestamptz, row_ids tid[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	during tstzrange := tstzrange(day, _profilex.bucket_end('day', day));
	key bytea := _profilex.labels_key(labels);
	merged profilex.profile;
BEGIN
	WITH marked AS (
		UPDATE profilex.rollups r SET is_rolled_up = true, retry_at = NULL
		WHERE r.ctid = ANY (row_ids) AND (r.service = service COLLATE "C" AND NOT r.is_day
			AND r.started_at <@ during AND r.labels_key = key AND NOT r.is_rolled_up) IS TRUE
		RETURNING r.profile)
	SELECT _profilex.merge_tightly(m.profile) INTO merged FROM marked m;
	IF merged IS NOT NULL THEN
		PERFORM _profilex.add_to_rollup(service, labels, 'day', day, merged, NULL);
	END IF;
EXCEPTION
	WHEN transaction_rollback OR lock_not_available OR disk_full THEN
		RAISE;
	WHEN OTHERS THEN
		UPDATE profilex.rollups r SET retry_at = now() + '1 hour'
		WHERE r.ctid = ANY (row_ids) AND (r.service = service COLLATE "C" AND NOT r.is_day
			AND r.started_at <@ during AND r.labels_key = key AND NOT r.is_rolled_up) IS TRUE;
		PERFORM _profilex.warn_of_step(
			format('roll up the day from %s', day), service, SQLSTATE, SQLERRM);
END
$$;
COMMENT ON FUNCTION _profilex.roll_up_hours IS 'adds the pending hours of a day to it';
