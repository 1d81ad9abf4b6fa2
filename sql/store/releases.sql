/*
 * Which version of a service took over from which, and what to compare of each.
 *
 * This is worked out afresh from when the recordings start, so the order of their arrival does not
 * matter.  Each tenant, and each label that names a version, has a history of its own.
 */

CREATE FUNCTION _profilex.version_labels() RETURNS text[]
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN '{version,service.version}'::text[];
COMMENT ON FUNCTION _profilex.version_labels IS 'the labels whose new values are releases';

CREATE FUNCTION _profilex.tenant_of(labels jsonb) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN coalesce(labels ->> 'tenant', '');
COMMENT ON FUNCTION _profilex.tenant_of IS 'an upload''s tenant; empty if it has none';

-- Longer ones would not fit the key of comparisons.
CREATE FUNCTION _profilex.versions_in(labels jsonb)
	RETURNS TABLE (tenant text, label text, value text)
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 1
BEGIN ATOMIC
	SELECT _profilex.tenant_of(labels), l.key, labels ->> l.key
	FROM unnest(_profilex.version_labels()) l (key)
	WHERE octet_length(labels ->> l.key) BETWEEN 1 AND 500
		AND octet_length(_profilex.tenant_of(labels)) <= 500;
END;
COMMENT ON FUNCTION _profilex.versions_in IS 'the versions that an upload''s labels name';

-- An hour in which the versions change is told by its recordings, and any other by its rollups.
CREATE FUNCTION _profilex.version_sightings(service text)
	RETURNS TABLE (tenant text, label text, value text, at timestamptz, until timestamptz,
		recordings bigint)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_seqscan = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		WITH hours AS MATERIALIZED (
			SELECT v.tenant, v.label, v.value, r.started_at AS hour,
				sum(greatest(cardinality(r.profile_ids), 1)) AS recordings,
				bool_or(r.has_expired) AS has_expired
			FROM profilex.rollups r, _profilex.versions_in(r.labels) v
			WHERE r.service = service COLLATE "C" AND NOT r.is_day
			GROUP BY 1, 2, 3, 4),
		sets AS (
			SELECT h.hour, bool_or(h.has_expired) AS has_expired,
				array_agg(ARRAY[h.tenant, h.label, h.value] ORDER BY h.tenant, h.label, h.value) AS set
			FROM hours h GROUP BY h.hour),
		changing AS MATERIALIZED (
			SELECT s.hour
			FROM (SELECT *, lag(set) OVER w AS before, lead(set) OVER w AS after FROM sets
				WINDOW w AS (ORDER BY hour)) s
			WHERE NOT s.has_expired AND (s.set <> s.before OR s.set <> s.after
				OR s.before IS NULL AND array_length(s.set, 1) > 1))
		SELECT h.tenant, h.label, h.value, h.hour, h.hour + interval '3599.999999 s', h.recordings
		FROM hours h WHERE h.hour NOT IN (TABLE changing)
		UNION ALL
		SELECT v.tenant, v.label, v.value, p.started_at, p.started_at, count(*)
		FROM (
			SELECT p.* FROM changing c, LATERAL (SELECT p.labels, p.started_at FROM profilex.profiles p
				WHERE p.service = service COLLATE "C" AND p.is_rolled_up AND p.started_at >= c.hour
					AND p.started_at < c.hour + interval '1 hour' OFFSET 0) p
			UNION ALL
			SELECT p.labels, p.started_at FROM profilex.profiles p
			WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up AND isfinite(p.started_at)
		) p, _profilex.versions_in(p.labels) v
		GROUP BY 1, 2, 3, 4;
END
$$;
COMMENT ON FUNCTION _profilex.version_sightings IS 'when each version of a service was recorded';

/*
 * A version's run ends when it misses several of its turns while others are recorded.  So a canary
 * is one run beside another, and a rollback begins a new one.  A run's base is the version with the
 * most of the latest recordings, among those that were still running when it began.
 *
 * One whose recordings are irregular seems to have many runs.  So it takes over from the same base
 * again only if that has come back in between, or if it was itself away for an hour.
 */
CREATE FUNCTION _profilex.successions(sightings _profilex.sighting[])
	RETURNS TABLE (base text, target text, released_at timestamptz, until timestamptz)
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
	WITH placed AS (
		SELECT s.*, row_number() OVER in_time AS place, array_agg(s) OVER latest AS latest
		FROM unnest(sightings) s
		WINDOW in_time AS (ORDER BY s.at, s.value COLLATE "C"),
			latest AS (in_time ROWS BETWEEN 20 PRECEDING AND 1 PRECEDING)),
	spaced AS MATERIALIZED (
		SELECT p.*, p.at - lag(p.until) OVER own AS gap, p.place - lag(p.place) OVER own - 1 AS others
		FROM placed p WINDOW own AS (PARTITION BY p.value ORDER BY p.place)),
	paces AS (
		SELECT s.value, CASE WHEN count(*) FILTER (WHERE s.gap > '5 s') >= 4
			THEN percentile_disc(0.5) WITHIN GROUP (ORDER BY s.gap) FILTER (WHERE s.gap > '5 s')
			ELSE '0' END AS pace
		FROM spaced s GROUP BY s.value),
	numbered AS MATERIALIZED (
		SELECT s.*, p.pace, b.begins, count(*) FILTER (WHERE b.begins)
			OVER (PARTITION BY s.value ORDER BY s.place) AS run
		FROM spaced s JOIN paces p USING (value),
			LATERAL (SELECT s.gap IS NULL OR s.others > 0 AND s.gap > greatest(5 * p.pace, '15 min')
				OR s.others >= 10 AND s.gap > 5 * p.pace AND p.pace > '0') b (begins)),
	runs AS MATERIALIZED (
		SELECT n.value, min(n.at) AS first, max(n.until) + n.pace AS next_due
		FROM numbered n GROUP BY n.value, n.run, n.pace),
	beginnings AS (
		SELECT before.value AS base, n.value AS target, n.at, n.gap,
			lag(n.at) OVER (PARTITION BY before.value, n.value ORDER BY n.at) AS previous
		FROM numbered n,
			LATERAL (SELECT max(l.at) FROM unnest(n.latest) l WHERE l.at < n.at) last (at),
			LATERAL (
				SELECT l.value FROM unnest(n.latest) l
				WHERE l.value <> n.value AND l.at <= last.at AND l.until > last.at - interval '1 hour'
					AND EXISTS (SELECT FROM runs r WHERE r.value = l.value AND r.first <= l.at
						AND r.next_due >= last.at)
				GROUP BY l.value
				ORDER BY sum(l.recordings) DESC, max(l.at) DESC, l.value COLLATE "C" LIMIT 1) before
		WHERE n.begins)
	SELECT b.base, b.target, b.at, lead(b.at, 1, 'infinity') OVER (PARTITION BY b.target ORDER BY b.at)
	FROM beginnings b
	WHERE b.previous IS NULL OR b.gap >= '1 hour'
		OR EXISTS (SELECT FROM runs r WHERE r.value = b.base AND r.first > b.previous AND r.first < b.at);
END;
COMMENT ON FUNCTION _profilex.successions IS
	'each time that a version took over from another, and when it was next released';

/*
 * The target is looked at for a day from its release, or until its next, and the base for the day
 * before.  A base that runs on beside the target is looked at in the same time instead, when it has
 * the same traffic.
 *
 * A base that ran for less than most of a day cannot tell what the time of day does.  Then only the
 * hours around the release are alike, and more data would bring false findings.
 */
CREATE FUNCTION _profilex.choose_sides(
	of_base _profilex.sighting[], of_target _profilex.sighting[], released_at timestamptz,
	until timestamptz, span interval,
	OUT base_during tstzrange, OUT during tstzrange, OUT base_recordings bigint, OUT recordings bigint)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	fewest constant int := 100; -- recordings, however long they take
	fewest_times constant int := 6; -- for when only hourly rollups are left
	base_until timestamptz;
	base_hours int;
BEGIN
	SELECT tstzrange(released_at, max(s.until), '[]'), sum(s.recordings) INTO during, recordings
	FROM (SELECT s.*, sum(s.recordings) OVER w AS so_far, rank() OVER w AS place FROM unnest(of_target) s
		WHERE s.at >= released_at AND s.at < choose_sides.until WINDOW w AS (ORDER BY s.at)) s
	WHERE s.at < released_at + span OR s.so_far <= fewest OR s.place <= fewest_times;

	SELECT during, sum(s.recordings), max(s.until) INTO base_during, base_recordings, base_until
	FROM unnest(of_base) s WHERE s.at <@ during;
	IF 2 * base_recordings >= recordings
		AND 4 * (upper(during) - base_until) <= upper(during) - released_at
	THEN
		RETURN;
	END IF;
	SELECT tstzrange(min(s.at), max(s.until), '[]'), sum(s.recordings),
		count(DISTINCT _profilex.bucket_start('hour', s.at))
	INTO base_during, base_recordings, base_hours
	FROM (SELECT s.*, sum(s.recordings) OVER w AS so_far, rank() OVER w AS place,
			max(s.until) OVER () AS last
		FROM unnest(of_base) s WHERE s.at < released_at WINDOW w AS (ORDER BY s.at DESC)) s
	WHERE s.until > s.last - span OR s.so_far <= fewest OR s.place <= fewest_times;
	IF span = '24 hours' AND base_hours < 18 AND greatest(base_recordings, recordings) > fewest THEN
		SELECT * INTO base_during, during, base_recordings, recordings
		FROM _profilex.choose_sides(of_base, of_target, released_at, until, '2 hours');
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.choose_sides IS 'the times in which to look at a base and a target';

-- One that had too little data, and has outgrown its first looks, is given a month.
CREATE FUNCTION _profilex.list_releases(service text)
	RETURNS TABLE (tenant text, label text, base text, target text, base_during tstzrange,
		during tstzrange, base_recordings bigint, recordings bigint, until timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		WITH versions AS MATERIALIZED (
			SELECT s.tenant, s.label, s.value,
				array_agg((s.value, s.at, s.until, s.recordings)::_profilex.sighting) AS sightings
			FROM _profilex.version_sightings(service) s GROUP BY 1, 2, 3),
		pairs AS MATERIALIZED (
			SELECT h.tenant, h.label, s.*
			FROM (SELECT v.tenant, v.label, array_agg(s) AS sightings
				FROM versions v, unnest(v.sightings) s
				GROUP BY 1, 2 HAVING min(v.value) <> max(v.value)) h,
				_profilex.successions(h.sightings) s)
		SELECT p.tenant, p.label, p.base, p.target, sides.*, p.until
		FROM pairs p
		JOIN versions b ON (b.tenant, b.label, b.value) = (p.tenant, p.label, p.base)
		JOIN versions t ON (t.tenant, t.label, t.value) = (p.tenant, p.label, p.target),
			_profilex.choose_sides(b.sightings, t.sightings, p.released_at, p.until,
				CASE WHEN EXISTS (SELECT FROM profilex.comparisons c
					WHERE c.service = service COLLATE "C" AND c.outcome = 'too little data'
						AND (c.tenant, c.label, c.base, c.target) = (p.tenant, p.label, p.base, p.target)
						AND lower(c.during) <@ _profilex.hour_of(p.released_at)
						AND c.recordings > 50
						AND EXISTS (SELECT FROM unnest(t.sightings) s WHERE s.at >= p.released_at + '2 hours'))
				THEN interval '720 hours' ELSE interval '24 hours' END) sides;
END
$$;
COMMENT ON FUNCTION _profilex.list_releases IS 'the comparisons that a service should have';

-- Other recordings can wait for their hour's end, which is cheaper than to read the history for each.
CREATE FUNCTION _profilex.has_young_version(service text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN EXISTS (
		SELECT FROM (SELECT DISTINCT v.*, _profilex.bucket_start('hour', p.started_at) AS hour
			FROM profilex.profiles p, _profilex.versions_in(p.labels) v
			WHERE p.service = service COLLATE "C" AND NOT p.is_catalogued AND p.retry_at IS NULL) new
		WHERE NOT EXISTS (SELECT FROM profilex.rollups r
			WHERE r.service = service COLLATE "C" AND r.started_at = new.hour - interval '3 hours'
				AND NOT r.is_day AND r.labels ->> new.label = new.value
				AND _profilex.tenant_of(r.labels) = new.tenant OFFSET 0));
END
$$;
COMMENT ON FUNCTION _profilex.has_young_version IS
	'whether a service has new recordings of a version that did not run three hours before';
