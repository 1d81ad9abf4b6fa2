/*
 * Totals over time, for each group.  Each row of the store gives its series' totals, and those are
 * added up unchosen, since which series answer, and in what unit, depends on all of them.
 */

/*
 * A recording counts in every group that its samples could fall in.  So a row with "open_keys" has
 * only counts, and they belong to each group whose labels, without those keys, are the row's.
 */
CREATE FUNCTION _profilex.selected_totals(
	selector text, service text, instance text, profile_id bigint, task_id text, of_upload jsonb,
	profile profilex.profile, event text, pattern text, granularity text, group_by text[])
	RETURNS TABLE (series bytea, labels jsonb, open_keys text[], samples bigint, weight bigint,
		has_weight boolean, recordings bigint, duration_us bigint, kind_recordings bigint,
		kind_duration_us bigint)
	AS 'MODULE_PATHNAME', 'profilex_selected_totals'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 2;
COMMENT ON FUNCTION _profilex.selected_totals IS
	'what a selector leaves of a row, by series and group; NULL weights if no sample is left';

CREATE FUNCTION _profilex.choose_series(
	keys bytea[], weights bigint[], recordings bigint[], event text, measure text,
	units_may_differ boolean)
	RETURNS TABLE (series bytea, unit text, per_sample bigint, per_weight bigint,
		is_by_kind boolean, is_level boolean)
	AS 'MODULE_PATHNAME', 'profilex_choose_series'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100 ROWS 2;
COMMENT ON FUNCTION _profilex.choose_series IS
	'the series that an event would choose in a merge of these, and how to measure each';

-- With leave to differ, what cannot be added comes in several units, and not as an error.
CREATE FUNCTION _profilex.choose_selected_series(
	selector text, during tstzrange, keys bytea[], weights bigint[], recordings bigint[], event text,
	measure text, units_may_differ boolean)
	RETURNS TABLE (series bytea, unit text, per_sample bigint, per_weight bigint,
		is_by_kind boolean, is_level boolean)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 2
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF units_may_differ IS NOT TRUE AND measure IS DISTINCT FROM 'samples' THEN
		PERFORM _profilex.name_untimed_services(selector, during, event)
		FROM _profilex.choose_series(
			keys, weights, recordings, event, nullif(measure, 'weight'), true) c
		HAVING count(DISTINCT c.unit) > 1;
	END IF;
	RETURN QUERY SELECT * FROM _profilex.choose_series(
		keys, weights, recordings, event, measure, units_may_differ);
END
$$;
COMMENT ON FUNCTION _profilex.choose_selected_series IS
	'choose_series, which first names the services that will make it fail';

CREATE FUNCTION _profilex.series_sums(
	selector text, during tstzrange, bucket interval, origin timestamptz, event text, pattern text,
	granularity text, group_by text[])
	RETURNS TABLE (bucket_start timestamptz, series bytea, labels jsonb, open_keys text[],
		samples numeric, weight numeric, has_weight boolean, recordings numeric,
		duration_us numeric, kind_recordings numeric, kind_duration_us numeric,
		is_timed boolean)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_nestloop = on
AS $$
DECLARE
	plan record;
	is_named boolean;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.series_sums(_profilex.route_of(selector),
			selector, during, bucket, origin, event, pattern, granularity, group_by);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	plan := _profilex.plan_parts(
		selector, during, NULL, group_by, _profilex.largest_unit_in(bucket, origin));
	is_named := pattern IS NOT NULL
		AND _profilex.services_with_symbols(_profilex.pinned_value(selector, 'service_name')) <> '{}';
	RETURN QUERY EXECUTE format($query$
		SELECT date_bin($2, p.started_at, $3), t.series, t.labels, t.open_keys, sum(t.samples),
			sum(t.weight), bool_or(t.has_weight), sum(t.recordings), sum(t.duration_us),
			sum(t.kind_recordings), sum(t.kind_duration_us),
			bool_and((t.recordings = 0 OR t.duration_us > 0)
				AND (t.kind_recordings = 0 OR t.kind_duration_us > 0))
		FROM (%s) p, _profilex.selected_totals($1, p.service, p.instance, p.profile_id, p.task_id,
			p.labels, %s, $4, $5, $6, $7) t
		GROUP BY 1, 2, 3, 4$query$, plan.query,
			CASE WHEN is_named THEN '_profilex.name_frames(p.profile, p.service)' ELSE 'p.profile' END)
		USING selector, bucket, origin, event, pattern, granularity, group_by;
END
$$;
COMMENT ON FUNCTION _profilex.series_sums IS
	'the rows of selected_totals, added up by the interval of time in which their recordings start';

-- The planner cannot know how many lines there are, and a nested loop would square their number.
CREATE FUNCTION profilex.select_series(
	selector text,
	during tstzrange,
	bucket interval,
	event text DEFAULT NULL,
	measure text DEFAULT NULL,
	pattern text DEFAULT NULL,
	group_by text[] DEFAULT NULL,
	granularity text DEFAULT NULL,
	origin timestamptz DEFAULT NULL)
	RETURNS TABLE (bucket_start timestamptz, labels jsonb, weight bigint, unit text,
		recordings bigint, recorded interval, is_mean boolean, is_timed boolean)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET jit = off SET enable_nestloop = off
BEGIN ATOMIC
	WITH sums AS MATERIALIZED (
		SELECT * FROM _profilex.series_sums(selector, during, bucket,
			coalesce(origin, '1970-01-01 00:00+00'), event, pattern, granularity, group_by)),
	chosen AS MATERIALIZED (
		SELECT c.*
		FROM (SELECT array_agg(s.series), array_agg(s.weight), array_agg(s.recordings)
			FROM (SELECT series, max(has_weight::int)::bigint AS weight,
					sum(recordings)::bigint AS recordings
				FROM sums GROUP BY series) s) every (keys, weights, recordings),
			_profilex.choose_selected_series(selector, during, every.keys, every.weights,
				every.recordings, event, measure, cardinality(group_by) > 0) c),
	parts AS (
		SELECT s.bucket_start, s.labels, s.open_keys, c.unit COLLATE "C" AS unit, c.is_level,
			sum(s.samples * c.per_sample + s.weight * c.per_weight) AS total,
			sum(CASE WHEN c.is_by_kind THEN s.kind_recordings ELSE s.recordings END) AS recordings,
			sum(CASE WHEN c.is_by_kind THEN s.kind_duration_us ELSE s.duration_us END) AS duration_us,
			bool_and(s.is_timed) AS is_timed
		FROM sums s JOIN chosen c USING (series)
		GROUP BY 1, 2, 3, 4, 5),
	lines AS (
		SELECT line.bucket_start, line.labels, line.unit, line.is_level,
			round(line.total / CASE WHEN line.is_level THEN greatest(sum(counts.recordings), 1)
				ELSE 1 END) AS weight,
			sum(counts.recordings) AS recordings, sum(counts.duration_us) AS duration_us,
			bool_and(counts.is_timed) AS is_timed
		FROM parts line
		JOIN (SELECT DISTINCT bucket_start, open_keys FROM parts) shape USING (bucket_start)
		JOIN parts counts ON (counts.bucket_start, counts.labels, counts.open_keys, counts.unit)
			= (line.bucket_start, line.labels - shape.open_keys, shape.open_keys, line.unit)
		WHERE line.total IS NOT NULL
		GROUP BY line.bucket_start, line.labels, line.unit, line.is_level, line.total)
	SELECT l.bucket_start, l.labels,
		CASE WHEN cardinality(group_by) > 0 AND abs(l.weight) > 9223372036854775807 THEN NULL
			ELSE l.weight END::bigint,
		l.unit, l.recordings::bigint, l.duration_us::float8 * interval '1 microsecond', l.is_level,
		l.is_timed
	FROM lines l
	ORDER BY l.bucket_start, l.labels::text COLLATE "C", l.unit;
END;
COMMENT ON FUNCTION profilex.select_series IS
	'the weight of what a selector matches, by group and by the interval in which recordings start';
