/*
 * The fewest stored values that together hold the recordings of a range:
 *
 *		| recordings | hours |        days        | hours | recordings |
 *
 * and, within the hours and days, whatever is not yet rolled up, or was rolled up without a key
 * that the question names.  The functions here are STABLE, so they see the marks, the rollups and
 * what has expired in one snapshot.
 */

/*
 * A rollup of 0.1.0 does not say which keys its samples had.  It is taken to have none that is known
 * only as a label of uploads.
 */
CREATE FUNCTION _profilex.is_upload_key(service text, key text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.sees_catalogue() THEN
		IF EXISTS (SELECT FROM profilex.source_labels l
			WHERE l.service = service COLLATE "C" AND l.key = key COLLATE "C")
		THEN
			RETURN false;
		END IF;
	END IF;
	RETURN EXISTS (SELECT FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND (r.labels ? key OR key = ANY (r.dropped_keys)));
END
$$;
COMMENT ON FUNCTION _profilex.is_upload_key IS
	'whether a service''s uploads have this key, and its samples are not known to';

CREATE FUNCTION _profilex.find_unserved(
	selector text, hours tstzrange, labels jsonb, keys text[],
	OUT services text[], OUT spans tstzrange[])
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
BEGIN
	WITH shapes AS MATERIALIZED (
		SELECT r.service, r.labels, r.dropped_keys, r.sample_keys,
			min(r.started_at) AS first, max(upper(r.during)) AS last
		FROM profilex.rollups r
		WHERE (service IS NULL OR r.service = service COLLATE "C") AND NOT r.is_day
			AND r.started_at >= lower(hours) AND r.started_at < upper(hours)
			AND NOT (r.labels ?& keys AND (labels IS NULL OR r.labels @> labels))
			AND (labels IS NULL OR r.labels @> (labels - r.dropped_keys))
			AND _profilex.may_match(selector, r.service, NULL, NULL, NULL, r.labels)
		GROUP BY 1, 2, 3, 4)
	SELECT array_agg(u.service), array_agg(u.span) INTO services, spans
	FROM (
		SELECT s.service, tstzrange(min(s.first), max(s.last)) AS span FROM shapes s
		WHERE labels ?| s.dropped_keys OR keys && s.dropped_keys
			OR coalesce(keys && s.sample_keys, EXISTS (SELECT FROM unnest(keys) k
				WHERE NOT s.labels ? k AND NOT _profilex.is_upload_key(s.service, k)))
		GROUP BY s.service) u;
END
$$;
COMMENT ON FUNCTION _profilex.find_unserved IS
	'the services whose rollups have lost a key that a question needs, and in which hours';

-- Of the selector $1.  The planner works them out, and so keeps just those that it can use.
CREATE FUNCTION _profilex.indexed_conditions() RETURNS text
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN $$
		(_profilex.pinned_value($1, 'service_name') IS NULL
			OR service = _profilex.pinned_value($1, 'service_name') COLLATE "C")
		AND (_profilex.pinned_id($1) IS NULL OR profile_id = _profilex.pinned_id($1))
		AND (coalesce(_profilex.pinned_value($1, 'task_id'), '') = ''
			OR task_id = _profilex.pinned_value($1, 'task_id') COLLATE "C")$$;
COMMENT ON FUNCTION _profilex.indexed_conditions IS
	'what a query on profiles can ask of an index, for a selector';

/*
 * A scan of profiles or rollups for each condition, so that each is one range of an index.  The
 * conditions stand outside the UNION, and the planner gives each scan its own.  Inside, they would
 * make subqueries of the scans, and under row security those get no parallel workers.
 */
CREATE FUNCTION _profilex.scan_each(on_profiles text[], on_rollups text[]) RETURNS text
	LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	shared constant text := 'SELECT %s AS scan, service, labels, started_at, is_rolled_up, '
		'profile::profilex.profile';
	of_profiles constant text := shared
		|| ', instance, profile_id, task_id, rollup_key, false AS is_day FROM profilex.profiles';
	of_rollups constant text := shared || ', NULL::text COLLATE "C", NULL::bigint, '
		'NULL::text COLLATE "C", NULL::bytea, is_day FROM profilex.rollups';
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
 * "hours" and "days" are the parts of "during" that rollups answer, but for what find_unserved gives.
 * Times become text here, and in another DateStyle their zone could be read back as a different one.
 */
CREATE FUNCTION _profilex.scan_parts(
	service text, during tstzrange, hours tstzrange, days tstzrange,
	unserved text[], unserved_hours tstzrange[])
	RETURNS text
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET DateStyle = ISO SET timezone = 'UTC'
AS $$
DECLARE
	in_range constant text := format('started_at BETWEEN %L AND %L',
		_profilex.first_instant(during), _profilex.last_instant(during));
	in_hours constant text := format('started_at >= %L AND started_at < %L', lower(hours), upper(hours));
	in_days constant text := format('started_at >= %L AND started_at < %L', lower(days), upper(days));
	is_unserved constant text := format(
		'(started_at <@ (%L::tstzrange[])[array_position(%L::text[], service)])', unserved_hours, unserved);
	on_profiles text[];
	on_rollups text[];
	rereads text;
BEGIN
	IF isempty(hours) THEN
		RETURN _profilex.scan_each(ARRAY[in_range], '{}');
	END IF;
	on_profiles := ARRAY[
		format('%s AND started_at < %L', in_range, lower(hours)),
		format('%s AND started_at >= %L', in_range, upper(hours)),
		in_hours || ' AND NOT is_rolled_up'];

	-- Recordings that are marked, though their rollups are lost, hidden, or of no use here.
	rereads := concat_ws(' OR ',
		(SELECT format('service = ANY (%L)', lost)
			FROM _profilex.services_without_rollups(service) lost WHERE lost <> '{}'),
		CASE WHEN _profilex.has_own_policy() THEN 'rollup_key IS NOT NULL' END,
		CASE WHEN unserved IS NOT NULL THEN is_unserved END);
	IF rereads <> '' THEN
		on_profiles := on_profiles || format('%s AND is_rolled_up AND (%s)', in_hours, rereads);
	END IF;

	on_rollups := CASE
		WHEN NOT isempty(days) THEN ARRAY[
			format('%s AND NOT is_day AND started_at < %L', in_hours, lower(days)),
			format('%s AND NOT is_day AND started_at >= %L', in_hours, upper(days)),
			in_days || ' AND NOT is_day AND NOT is_rolled_up',
			in_days || ' AND is_day']
		WHEN unserved IS NULL THEN ARRAY[in_hours || ' AND NOT is_day']
		ELSE ARRAY[format('%s AND NOT is_day AND %s IS NOT TRUE', in_hours, is_unserved)]
	END;
	RETURN _profilex.scan_each(on_profiles, on_rollups);
END
$$;
COMMENT ON FUNCTION _profilex.scan_parts IS
	'the FROM and WHERE of a query for the rows that hold each recording of a range once';

/*
 * The query gives started_at, is_day and the arguments of has_match, and its one parameter is the
 * selector.  It is text because only as part of its reader's query can it run in parallel.
 * "labels" are ones that the upload itself must have, and "hours" is what rollups may answer.
 */
CREATE FUNCTION _profilex.plan_parts(
	selector text, during tstzrange, labels jsonb, group_by text[], largest_unit text,
	OUT query text, OUT hours tstzrange)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
	keys constant text[] := array_remove(
		array_remove(_profilex.selector_keys(selector) || group_by, 'service_name'), NULL);
	days tstzrange;
	unserved text[];
	unserved_hours tstzrange[];
BEGIN
	hours := CASE WHEN _profilex.sees_rollups() AND largest_unit IS NOT NULL
			AND NOT keys && _profilex.column_keys()
		THEN _profilex.whole_buckets('hour', during) ELSE 'empty' END;
	IF NOT isempty(hours) AND (keys <> '{}' OR labels IS NOT NULL) THEN
		SELECT * INTO unserved, unserved_hours
		FROM _profilex.find_unserved(selector, hours, labels, keys);
	END IF;
	days := CASE WHEN largest_unit = 'day' AND unserved IS NULL
		THEN _profilex.whole_buckets('day', hours) ELSE 'empty' END;
	PERFORM _profilex.check_not_expired(selector, during, labels, hours, unserved, unserved_hours);
	query := format($query$
		SELECT started_at, is_day, service, instance, profile_id, task_id, labels, profile
		FROM %s AND %s AND (%3$L IS NULL OR labels @> %3$L)
			AND _profilex.may_match($1, service, instance, profile_id, task_id, labels)$query$,
		_profilex.scan_parts(service, during, hours, days, unserved, unserved_hours),
		_profilex.indexed_conditions(), labels);
END
$$;
COMMENT ON FUNCTION _profilex.plan_parts IS
	'a query for the days, hours and recordings that make up a range';
