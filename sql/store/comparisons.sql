-- Comparing each release with the one before.

CREATE FUNCTION _profilex.compare_parts(profiles profilex.profile[], are_of_target boolean[],
	times timestamptz[], instances int[], event text, divisor int)
	RETURNS TABLE (code_signature text, base_share float8, share float8, base_cost float8,
		cost float8, q_value float8, unit text)
	AS 'MODULE_PATHNAME', 'profilex_compare_parts'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100000 ROWS 1;
COMMENT ON FUNCTION _profilex.compare_parts IS
	'the functions that got dearer; one row of NULLs for a pass, and none for too little data';

/*
 * A look costs the same however large the fleet: it takes a sample of the recordings, which tells of
 * instances, and of time too unless rollups do that better.  See px_part.
 */
CREATE FUNCTION _profilex.version_parts(service text, tenant text, label text, value text,
	during tstzrange, recordings bigint, event text)
	RETURNS TABLE (profile profilex.profile, at timestamptz, instance int)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 200
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	most constant int := 200;
	most_bytes constant bigint := 128 << 20;
	first constant timestamptz := lower(during);
	last constant timestamptz := upper(during);
	prefers_rollups constant boolean := recordings > most AND last - first >= '6 hours';
	has_symbols constant boolean := _profilex.services_with_symbols(service) <> '{}';
BEGIN
	RETURN QUERY
		WITH hours AS MATERIALIZED (
			SELECT r.profile, r.started_at, r.labels_key FROM profilex.rollups r
			WHERE r.service = service COLLATE "C" AND NOT r.is_day
				AND r.started_at BETWEEN _profilex.bucket_start('hour', first) AND last
				AND (prefers_rollups OR r.has_expired)
				AND r.labels ->> label = value AND _profilex.tenant_of(r.labels) = tenant),
		drawn AS (
			SELECT p.*, sum(pg_column_size(p.profile)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
			FROM (SELECT p.profile, p.started_at, p.instance, p.labels, p.is_rolled_up, p.rollup_key
				FROM profilex.profiles p
				WHERE p.service = service COLLATE "C" AND p.started_at BETWEEN first AND last
					AND p.labels ->> label = value AND _profilex.tenant_of(p.labels) = tenant
				ORDER BY hashint8(p.profile_id) OFFSET 0) p
			WHERE _profilex.has_event(p.profile, event)
			LIMIT most),
		parts (profile, at, instance) AS (
			SELECT h.profile, h.started_at, NULL::int FROM hours h
			WHERE _profilex.has_event(h.profile, event)
			UNION ALL
			SELECT d.profile::profilex.profile,
				CASE WHEN NOT d.is_rolled_up OR (_profilex.bucket_start('hour', d.started_at),
						_profilex.key_of_rollup(d.rollup_key, d.labels))
					NOT IN (SELECT h.started_at, h.labels_key FROM hours h) THEN d.started_at END,
				dense_rank() OVER (ORDER BY d.instance, d.labels::text COLLATE "C")::int - 1
			FROM drawn d WHERE d.bytes <= most_bytes)
		SELECT CASE WHEN has_symbols THEN profilex.symbolize(p.profile, service) ELSE p.profile END,
			p.at, p.instance
		FROM parts p;
END
$$;
COMMENT ON FUNCTION _profilex.version_parts IS 'what is read of one side of a comparison';

-- Waiting comes in bursts, and a level follows the age of a process: neither tells of a release.
CREATE FUNCTION _profilex.events_to_compare(
	service text, tenant text, label text, value text, during tstzrange)
	RETURNS text[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	first constant timestamptz := _profilex.bucket_start('hour', lower(during));
	last constant timestamptz := upper(during);
BEGIN
	RETURN (
		WITH parts AS (
			(SELECT p.profile::profilex.profile FROM profilex.profiles p
			WHERE p.service = service COLLATE "C" AND p.started_at BETWEEN first AND last
				AND NOT p.is_rolled_up
				AND p.labels ->> label = value AND _profilex.tenant_of(p.labels) = tenant LIMIT 50)
			UNION ALL
			(SELECT r.profile FROM profilex.rollups r
			WHERE r.service = service COLLATE "C" AND r.started_at BETWEEN first AND last
				AND NOT r.is_day
				AND r.labels ->> label = value AND _profilex.tenant_of(r.labels) = tenant LIMIT 20))
		SELECT coalesce(array_agg(DISTINCT s.kind) FILTER (WHERE s.kind IN ('cpu', 'alloc')),
			array_agg(DISTINCT s.kind) FILTER (WHERE s.kind = 'wall'), '{cpu}')
		FROM parts p, profilex.series(p.profile) s WHERE s.weight > 0);
END
$$;
COMMENT ON FUNCTION _profilex.events_to_compare IS
	'cpu and alloc where a version has them, or else wall';

CREATE FUNCTION _profilex.compare_release(service text, release record, event text, divisor int)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	INSERT INTO profilex.comparisons (service, tenant, label, base, target, event, outcome,
		base_during, during, base_recordings, recordings)
	VALUES (service, release.tenant, release.label, release.base, release.target, event,
		'too little data', release.base_during, release.during, release.base_recordings,
		release.recordings);
	BEGIN
		WITH parts AS (
			SELECT side.is_target, p.*
			FROM (VALUES (false, release.base, release.base_during, release.base_recordings),
					(true, release.target, release.during, release.recordings)
				) side (is_target, value, during, recordings),
				_profilex.version_parts(service, release.tenant, release.label, side.value,
					side.during, side.recordings, event) p
			ORDER BY p.at, p.instance),
		result AS MATERIALIZED (
			SELECT f.*
			FROM (SELECT array_agg(p.profile), array_agg(p.is_target), array_agg(p.at),
					array_agg(p.instance)
				FROM parts p) every (profiles, sides, times, instances),
				_profilex.compare_parts(every.profiles, every.sides, every.times, every.instances,
					event, divisor) f),
		found AS (
			INSERT INTO profilex.findings (service, tenant, label, base, target, event,
				code_signature, base_share, share, base_cost, cost, q_value, unit, during, place)
			SELECT service, release.tenant, release.label, release.base, release.target, event, r.*,
				release.during, row_number() OVER (ORDER BY r.base_cost - r.cost, r.code_signature COLLATE "C")
			FROM result r WHERE r.code_signature IS NOT NULL
			RETURNING true)
		UPDATE profilex.comparisons c
		SET outcome = CASE WHEN EXISTS (TABLE found) THEN 'regression' ELSE 'pass' END
		WHERE EXISTS (TABLE result) AND c.service = service COLLATE "C"
			AND (c.tenant, c.label, c.base, c.target, c.event, c.during)
				= (release.tenant, release.label, release.base, release.target, event, release.during);
	EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
		-- Such as unlike units.  It would fail alike on every call, and hold up the later releases.
		RAISE WARNING 'could not compare version "%" of service "%" with "%": %',
			release.target, service, release.base, SQLERRM USING ERRCODE = SQLSTATE;
	END;
END
$$;
COMMENT ON FUNCTION _profilex.compare_release IS
	'adds the comparison of a row of list_releases, and its findings';

/*
 * Once recordings have expired, their rollups cannot tell all that they told.  They cannot order the
 * versions within an hour, so the base of a release that changed in one is settled.  Nor do a few
 * hours make up for a brief run, so a regression that was last seen in recordings is final.
 */
CREATE FUNCTION _profilex.settled_comparisons(service text, expired tstzrange)
	RETURNS TABLE (tenant text, label text, base text, target text, during tstzrange, is_final boolean)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 10 SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	RETURN QUERY
		SELECT c.tenant, c.label, c.base, c.target, c.during, f.is_final
		FROM profilex.comparisons c,
			LATERAL (SELECT upper(c.during) = _profilex.last_instant(_profilex.hour_of(upper(c.during)))
			) e (ends_with_rollup),
			LATERAL (SELECT c.outcome = 'regression' AND c.during <@ expired AND NOT e.ends_with_rollup
			) f (is_final)
		WHERE c.service = service COLLATE "C" AND lower(c.during) <@ expired
			AND (f.is_final OR c.base_during && _profilex.hour_of(lower(c.during)));
END
$$;
COMMENT ON FUNCTION _profilex.settled_comparisons IS 'the comparisons that rollups must not undo';

/*
 * A release is compared again when a side has grown by half, so that its looks are few, or by a
 * fifth while they are cheap and it is undecided; and when the last look ran past its next release.
 */
CREATE FUNCTION _profilex.is_comparison_due(service text, release record) RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (
		SELECT bool_and(release.recordings < g.growth * c.recordings
			AND release.base_recordings < g.growth * c.base_recordings AND upper(c.during) < release.until)
		FROM profilex.comparisons c, LATERAL (SELECT CASE WHEN c.outcome = 'too little data'
			AND c.recordings < 200 THEN 1.2 ELSE 1.5 END) g (growth)
		WHERE c.service = service COLLATE "C" AND (c.tenant, c.label, c.base, c.target, lower(c.during))
			= (release.tenant, release.label, release.base, release.target, release.known_at)
	) IS NOT TRUE;
END
$$;
COMMENT ON FUNCTION _profilex.is_comparison_due IS 'whether a release has no comparison that is up to date';

-- Rollups date a release only by its hour, so it stays known by the time that its recordings gave it.
CREATE FUNCTION _profilex.compare_releases(service text) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	batch_size constant int := 10;
	release record;
	done int := 0;
	expired constant tstzrange := (SELECT e.recordings FROM _profilex.expiries(service) e);
BEGIN
	FOR release IN
		WITH settled AS (SELECT * FROM _profilex.settled_comparisons(service, expired)),
		releases AS (
			SELECT r.*, coalesce((SELECT min(lower(c.during)) FROM profilex.comparisons c
					WHERE c.service = service COLLATE "C" AND lower(c.during) <@ expired
						AND (c.tenant, c.label, c.base, c.target) = (r.tenant, r.label, r.base, r.target)
						AND lower(c.during) <@ _profilex.hour_of(lower(r.during))),
				lower(r.during)) AS known_at
			FROM _profilex.list_releases(service) r
			WHERE NOT EXISTS (SELECT FROM settled s
				WHERE (s.tenant, s.label, s.target) = (r.tenant, r.label, r.target)
					AND (s.base <> r.base AND lower(r.during) <@ _profilex.hour_of(lower(s.during))
						OR s.is_final AND _profilex.hour_of(lower(r.during)) && s.during))),
		outdated AS (
			DELETE FROM profilex.comparisons c
			WHERE c.service = service COLLATE "C" AND (c.tenant, c.label, c.base, c.target, lower(c.during))
				NOT IN (SELECT r.tenant, r.label, r.base, r.target, r.known_at FROM releases r
					UNION ALL SELECT s.tenant, s.label, s.base, s.target, lower(s.during) FROM settled s))
		SELECT r.* FROM releases r WHERE _profilex.is_comparison_due(service, r)
		ORDER BY lower(r.during) DESC
		LIMIT batch_size
	LOOP
		DELETE FROM profilex.comparisons c
		WHERE c.service = service COLLATE "C" AND (c.tenant, c.label, c.base, c.target, lower(c.during))
			= (release.tenant, release.label, release.base, release.target, release.known_at);

		-- The events divide the allowed rate of false findings.  Only a canary, whose sides are of one
		-- time, comes near that rate, so elsewhere cpu keeps the whole of it.
		PERFORM _profilex.compare_release(service, release, event,
			CASE WHEN event = 'cpu' AND release.base_during <> release.during THEN 1
				ELSE cardinality(events) END)
		FROM _profilex.events_to_compare(
				service, release.tenant, release.label, release.target, release.during) events,
			unnest(events) event;
		done := done + 1;
	END LOOP;
	RETURN done = batch_size;
END
$$;
COMMENT ON FUNCTION _profilex.compare_releases IS
	'makes some of the comparisons that are due in a service; true if there may be more';
