-- How long data is kept.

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
	PERFORM _profilex.require_insert('retentions'), _profilex.require_own_service(service),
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

	-- The first expiry may come on a full disk, so its note gets a page now.
	IF recordings IS NOT NULL AND pg_relation_size('profilex.expired_ranges') = 0 THEN
		INSERT INTO profilex.expired_ranges VALUES (coalesce(service, ''), 'empty', 'empty')
		ON CONFLICT ON CONSTRAINT expired_ranges_pkey DO NOTHING;
		DELETE FROM profilex.expired_ranges e WHERE isempty(e.recordings);
	END IF;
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
