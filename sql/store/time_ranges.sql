-- Ranges of time, and the hours and days in them.

-- An index cannot serve "time <@ range", so a range is searched as BETWEEN these two.

CREATE FUNCTION _profilex.first_instant(during tstzrange) RETURNS timestamptz
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN isempty(during) THEN 'infinity'
		WHEN lower_inc(during) THEN lower(during)
		ELSE coalesce(lower(during) + interval '1 microsecond', '-infinity')
	END;
COMMENT ON FUNCTION _profilex.first_instant IS
	'the earliest time in a range; NULL is all time';

CREATE FUNCTION _profilex.last_instant(during tstzrange) RETURNS timestamptz
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN isempty(during) THEN '-infinity'
		WHEN upper_inc(during) THEN upper(during)
		ELSE coalesce(upper(during) - interval '1 microsecond', 'infinity')
	END;
COMMENT ON FUNCTION _profilex.last_instant IS
	'the latest time in a range; NULL is all time';

CREATE FUNCTION _profilex.last_believable_time() RETURNS timestamptz
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN now() + interval '24 hours';
COMMENT ON FUNCTION _profilex.last_believable_time IS 'the time beyond which only a wrong clock is';

-- A "unit" is 'hour' or 'day', in UTC whatever the session's zone.

CREATE FUNCTION _profilex.bucket_start(unit text, at timestamptz) RETURNS timestamptz
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN date_trunc(unit, at, 'UTC');
COMMENT ON FUNCTION _profilex.bucket_start IS 'when the hour or day of a time starts';

CREATE FUNCTION _profilex.bucket_end(unit text, at timestamptz) RETURNS timestamptz
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.bucket_start(unit, at)
		+ CASE unit WHEN 'hour' THEN interval '1 hour' WHEN 'day' THEN interval '24 hours' END;
COMMENT ON FUNCTION _profilex.bucket_end IS 'when the hour or day of a time ends';

CREATE FUNCTION _profilex.hour_of(at timestamptz) RETURNS tstzrange
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN tstzrange(_profilex.bucket_start('hour', at), _profilex.bucket_end('hour', at));
COMMENT ON FUNCTION _profilex.hour_of IS 'the hour that a time lies in';

CREATE FUNCTION _profilex.whole_buckets(unit text, during tstzrange) RETURNS tstzrange
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	tick constant interval := '1 microsecond';
	start timestamptz := _profilex.bucket_end(unit, _profilex.first_instant(during) - tick);
BEGIN
	RETURN tstzrange(start,
		greatest(start, _profilex.bucket_start(unit, _profilex.last_instant(during) + tick)));
END
$$;
COMMENT ON FUNCTION _profilex.whole_buckets IS 'the hours or days that lie within a range';

CREATE FUNCTION _profilex.largest_unit_in(bucket interval, origin timestamptz) RETURNS text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF bucket IS NULL OR bucket <= interval '0' OR date_trunc('month', bucket) <> interval '0' THEN
		RAISE EXCEPTION 'bucket must be a positive interval without months'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
	RETURN (SELECT u.unit FROM (VALUES ('day', 86400), ('hour', 3600)) u (unit, seconds)
		WHERE extract(epoch FROM bucket) % u.seconds = 0
			AND extract(epoch FROM origin) % u.seconds = 0
		ORDER BY u.seconds DESC LIMIT 1);
END
$$;
COMMENT ON FUNCTION _profilex.largest_unit_in IS
	'the largest unit that the buckets of date_bin never split; NULL if they split hours';
