/*
 * The fewest stored values that together hold the recordings of a range:
 *
 *		| recordings | hours |        days        | hours | recordings |
 *
 * and, within the hours and days, whatever is not yet rolled up.  The functions here are STABLE,
 * so they see the marks, the rollups and what has expired in one snapshot.
 */

-- "hours" is the part of "during" that rollups will answer.
CREATE FUNCTION _profilex.check_not_expired(
	service text, during tstzrange, labels jsonb, hours tstzrange, sees_rollups boolean)
	RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	believable constant tstzrange := '[2000-01-01 00:00+00,)';
	expired record;
	needed tstzrange;
BEGIN
	-- A role with no grant needs no further privilege for as long as nothing has expired.
	IF NOT sees_rollups AND pg_relation_size('profilex.expired_ranges') = 0 THEN
		RETURN;
	END IF;

	-- A policy that shows it further services does not show it what they have lost.
	IF profilex.would_evade_policy('expired_ranges', 'permissive') THEN
		IF NOT profilex.caller_services('reader') && ARRAY[coalesce(service, ''), '']
			AND pg_relation_size('profilex.expired_ranges') > 0
		THEN
			RAISE EXCEPTION 'permission denied to see which recordings have expired'
				USING ERRCODE = 'insufficient_privilege',
					DETAIL = 'A permissive policy on profilex.profiles applies to this role, and '
						'profilex.expired_ranges has none of that name.';
		END IF;
	END IF;

	-- Only a wrong clock dates a recording before 2000.  Its loss is no gap in all time.
	during := coalesce(during, '(,)');
	IF _profilex.first_instant(during) = '-infinity' AND during @> lower(believable) THEN
		during := during * believable;
	END IF;
	FOR expired IN
		SELECT e.of_service COLLATE "C" AS service, e.recordings, e.rollups
		FROM _profilex.expiries(service) e WHERE e.recordings && during OR e.rollups && during
	LOOP
		IF expired.rollups && during THEN
			RAISE EXCEPTION 'part of the range has expired in service "%"', expired.service
				USING ERRCODE = 'no_data_found',
					HINT = format('Ask for a range that starts at %s or later.',
						upper(expired.rollups));
		ELSIF sees_rollups THEN
			IF _profilex.has_lost_history(expired.service) THEN
				RAISE EXCEPTION 'the rollups of expired recordings are missing in service "%"',
					expired.service
					USING ERRCODE = 'no_data_found',
						HINT = format('Restore the rows of profilex.rollups, or ask for a range '
							'that starts at %s or later.', upper(expired.recordings));
			END IF;
		END IF;
		FOR needed IN
			SELECT unnest(multirange(during * expired.recordings) - multirange(hours))
		LOOP
			IF sees_rollups THEN
				CONTINUE WHEN NOT EXISTS (SELECT FROM profilex.rollups r
					WHERE r.service = expired.service AND r.has_expired
						AND r.started_at BETWEEN _profilex.bucket_start('hour', lower(needed))
							AND _profilex.last_instant(needed)
						AND (labels IS NULL OR r.labels @> labels));
			END IF;
			RAISE EXCEPTION 'the recordings that this needs have expired in service "%"',
				expired.service
				USING ERRCODE = 'no_data_found',
					HINT = format(CASE WHEN sees_rollups
						THEN 'Before %s there are only whole UTC hours, of all instances together.'
						ELSE 'Before %s there are only rollups, which this role cannot use.' END,
						upper(expired.recordings));
		END LOOP;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.check_not_expired IS
	'fails if an answer would lack recordings or rollups that have expired';

/*
 * A scan of profiles or rollups for each condition, so that each is one range of an index.  The
 * conditions stand outside the UNION, and the planner gives each scan its own.  Inside, they would
 * make subqueries of the scans, and under row security those get no parallel workers.
 */
CREATE FUNCTION _profilex.scan_each(on_profiles text[], on_rollups text[]) RETURNS text
	LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	shared constant text := 'SELECT %s AS scan, service, labels, started_at, is_rolled_up, profile';
	of_profiles constant text := shared || ', instance, false AS is_day FROM profilex.profiles';
	of_rollups constant text := shared || ', NULL::text COLLATE "C", is_day FROM profilex.rollups';
BEGIN
	RETURN (
		SELECT format('(%s) s WHERE CASE scan %s END',
			string_agg(format(
				CASE WHEN c.scan <= cardinality(on_profiles) THEN of_profiles ELSE of_rollups END,
				c.scan), ' UNION ALL '),
			string_agg(format('WHEN %s THEN %s', c.scan, c.condition), ' '))
		FROM unnest(on_profiles || on_rollups) WITH ORDINALITY AS c (condition, scan));
END
$$;
COMMENT ON FUNCTION _profilex.scan_each IS
	'the FROM and WHERE of a query for the rows that meet some conditions';

/*
 * The query gives started_at and profile.  Its parameters are service, during, labels, instance,
 * hours and days.  It is text because only as part of its reader's query can it run in parallel.
 */
CREATE FUNCTION _profilex.plan_parts(
	service text, during tstzrange, labels jsonb, instance text, largest_unit text,
	OUT query text, OUT hours tstzrange, OUT days tstzrange)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	sees_rollups boolean := has_table_privilege('profilex.rollups', 'SELECT')
		AND NOT profilex.would_evade_policy('rollups', 'any');
	in_range constant text :=
		'started_at BETWEEN _profilex.first_instant($2) AND _profilex.last_instant($2)';
	in_hours constant text := 'started_at >= lower($5) AND started_at < upper($5)';
	in_days constant text := 'started_at >= lower($6) AND started_at < upper($6)';
	on_profiles text[] := ARRAY[in_range];
	on_rollups text[] := '{}';
	without_rollups text[];
BEGIN
	hours := CASE WHEN sees_rollups AND instance IS NULL AND largest_unit IS NOT NULL
		THEN _profilex.whole_buckets('hour', during) ELSE 'empty' END;
	days := CASE largest_unit WHEN 'day' THEN _profilex.whole_buckets('day', hours) ELSE 'empty' END;
	PERFORM _profilex.check_not_expired(service, during, labels, hours, sees_rollups);

	IF NOT isempty(hours) THEN
		on_profiles := ARRAY[
			in_range || ' AND started_at < lower($5)',
			in_range || ' AND started_at >= upper($5)',
			in_hours || ' AND NOT is_rolled_up'];
		on_rollups := ARRAY[in_hours || ' AND NOT is_day'];
		without_rollups := _profilex.services_without_rollups(service);
		IF without_rollups <> '{}' THEN
			on_profiles := on_profiles || format('%s AND is_rolled_up AND service = ANY (%L)',
				in_hours, without_rollups);
		END IF;
	END IF;
	IF NOT isempty(days) THEN
		on_rollups := ARRAY[
			in_hours || ' AND NOT is_day AND started_at < lower($6)',
			in_hours || ' AND NOT is_day AND started_at >= upper($6)',
			in_days || ' AND NOT is_day AND NOT is_rolled_up',
			in_days || ' AND is_day'];
	END IF;
	query := 'SELECT started_at, profile FROM ' || _profilex.scan_each(on_profiles, on_rollups)
		|| ' AND ($1 IS NULL OR service = $1 COLLATE "C") AND ($3 IS NULL OR labels @> $3)'
		' AND ($4 IS NULL OR instance = $4 COLLATE "C")';
END
$$;
COMMENT ON FUNCTION _profilex.plan_parts IS
	'a query for the days, hours and recordings that make up a range';
