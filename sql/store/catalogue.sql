/*
 * The catalogue: what can be chosen, so that a menu need not open recordings.
 *
 * A source is an instance with one set of labels.  It has a row in sources, and one in
 * source_labels for each of its events, threads and labels of samples.  Each row has the hours in
 * which it was seen, so their number grows with the fleet and not with its recordings.
 *
 * As with rollups, a mark says which recordings are in it.  maintain() adds the others, readers
 * look at those themselves, and an upload writes nothing here.
 */

CREATE FUNCTION _profilex.sees_catalogue() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN has_table_privilege('profilex.sources', 'SELECT')
		AND has_table_privilege('profilex.source_labels', 'SELECT')
		AND NOT _profilex.has_own_policy();
COMMENT ON FUNCTION _profilex.sees_catalogue IS
	'whether the catalogue tells of just the recordings that the caller sees';

CREATE FUNCTION _profilex.source_key(instance text, labels jsonb) RETURNS bytea
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.labels_key(jsonb_build_array(instance, labels));
COMMENT ON FUNCTION _profilex.source_key IS 'a hash of an instance and its labels';

-- An event has the empty key, and as its value the columns of select_events in JSON.
CREATE FUNCTION _profilex.recording_labels(labels jsonb, profile profilex.profile, wanted text)
	RETURNS TABLE (key text, value text)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 20
BEGIN ATOMIC
	SELECT l.key, l.value FROM _profilex.sample_labels(profile) l
	WHERE wanted IS DISTINCT FROM '' AND l.key = coalesce(wanted, l.key) AND l.key <> ''
		AND l.key <> ALL (_profilex.column_keys()) AND NOT labels ? l.key
	UNION ALL
	SELECT '',
		jsonb_build_array(s.event, s.kind, s.unit, s.is_level, s.ns_per_weight IS NOT NULL)::text
	FROM profilex.series(profile) s WHERE coalesce(wanted, '') = '';
END;
COMMENT ON FUNCTION _profilex.recording_labels IS
	'what only a recording''s value tells, of one key or of all; an upload''s labels hide its own';

CREATE FUNCTION _profilex.uncatalogued(service text, most int) RETURNS tid[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
	SET jit = off
AS $$
#variable_conflict use_variable
BEGIN
	-- One that could not be rolled up might fail here too, and hold up the others.
	RETURN ARRAY(SELECT p.ctid FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND NOT p.is_catalogued AND p.retry_at IS NULL
		ORDER BY p.started_at LIMIT most);
END
$$;
COMMENT ON FUNCTION _profilex.uncatalogued IS 'some recordings that the catalogue lacks';

/*
 * What is left of expired hours, the rollups tell.  Some among them still have recordings: a task's,
 * or ones that came after the retention was made longer.
 */
CREATE FUNCTION _profilex.remove_expired_hours(service text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	expired constant tstzrange := (SELECT e.recordings FROM profilex.expired_ranges e
		WHERE e.service = service COLLATE "C");
	gone tstzmultirange;
BEGIN
	SELECT multirange(expired) - coalesce(range_agg(_profilex.hour_of(p.started_at)), '{}') INTO gone
	FROM profilex.profiles p
	WHERE p.service = service COLLATE "C"
		AND p.started_at >= lower(expired) AND p.started_at < upper(expired);
	PERFORM _profilex.remove_hours(service, array_agg(s.source_key), array_agg(gone))
	FROM profilex.sources s WHERE s.service = service COLLATE "C" AND s.hours && gone;
END
$$;
COMMENT ON FUNCTION _profilex.remove_expired_hours IS
	'takes the hours whose recordings have expired out of the catalogue';

CREATE FUNCTION _profilex.update_catalogue(service text) RETURNS boolean
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	batch_size constant int := 2000;
	row_ids tid[];
BEGIN
	IF _profilex.has_lost_catalogue(service) THEN
		UPDATE profilex.profiles p SET is_catalogued = false
		WHERE p.service = service COLLATE "C" AND p.is_catalogued;
	END IF;
	row_ids := _profilex.uncatalogued(service, batch_size);
	WITH marked AS (
		UPDATE profilex.profiles p SET is_catalogued = true WHERE p.ctid = ANY (row_ids)
		RETURNING _profilex.source_key(p.instance, p.labels) AS source_key, p.instance, p.labels,
			p.started_at, _profilex.hour_of(p.started_at) AS hour, p.profile),
	sources AS (
		INSERT INTO profilex.sources AS s (service, source_key, instance, labels, hours, starts)
		SELECT service, m.source_key, m.instance, m.labels, range_agg(m.hour),
			tstzrange(min(m.started_at), max(m.started_at), '[]')
		FROM marked m GROUP BY m.source_key, m.instance, m.labels
		ON CONFLICT ON CONSTRAINT sources_pkey DO UPDATE
			SET hours = s.hours + excluded.hours, starts = range_merge(s.starts, excluded.starts))
	INSERT INTO profilex.source_labels AS l (service, source_key, key, value, hours)
	SELECT service, seen.source_key, seen.key, seen.value, range_agg(seen.hour)
	FROM (SELECT DISTINCT m.source_key, r.key COLLATE "C", r.value COLLATE "C", m.hour
		FROM marked m, _profilex.recording_labels(m.labels, m.profile, NULL) r) seen
	WHERE octet_length(seen.key) + octet_length(seen.value) <= 2000
	GROUP BY seen.source_key, seen.key, seen.value
	ON CONFLICT ON CONSTRAINT source_labels_pkey DO UPDATE SET hours = l.hours + excluded.hours
		WHERE NOT l.hours @> excluded.hours;
	IF cardinality(row_ids) = batch_size THEN
		RETURN true;
	END IF;
	PERFORM _profilex.remove_expired_hours(service);
	RETURN false;
END
$$;
COMMENT ON FUNCTION _profilex.update_catalogue IS
	'adds a batch of recordings to the catalogue; true if there may be more';

CREATE FUNCTION _profilex.remove_hours(service text, source_keys bytea[], hours tstzmultirange[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
	relation text;
BEGIN
	FOREACH relation IN ARRAY '{sources,source_labels}'::text[] LOOP
		EXECUTE format($query$
			MERGE INTO profilex.%I c
			USING unnest($2, $3) gone (key, hours)
				ON c.service = $1 AND c.source_key = gone.key AND c.hours && gone.hours
			WHEN MATCHED AND c.hours <@ gone.hours THEN DELETE
			WHEN MATCHED THEN UPDATE SET hours = c.hours - gone.hours$query$, relation)
		USING service, source_keys, hours;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.remove_hours IS
	'takes some hours of some sources out of the catalogue';

CREATE FUNCTION _profilex.recatalogue(
	service text, instances text[], labels jsonb[], starts timestamptz[])
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	hour record;
BEGIN
	FOR hour IN
		SELECT g.during, array_agg(g.source_key) AS source_keys,
			array_agg(multirange(g.during)) AS hours
		FROM (SELECT DISTINCT _profilex.hour_of(r.start), _profilex.source_key(r.instance, r.labels)
			FROM unnest(instances, labels, starts) r (instance, labels, start)
		) g (during, source_key)
		GROUP BY g.during
	LOOP
		PERFORM _profilex.remove_hours(service, hour.source_keys, hour.hours);
		UPDATE profilex.profiles p SET is_catalogued = false
		WHERE p.service = service COLLATE "C" AND p.is_catalogued
			AND p.started_at >= lower(hour.during) AND p.started_at < upper(hour.during)
			AND _profilex.source_key(p.instance, p.labels) = ANY (hour.source_keys);
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.recatalogue IS
	'takes the hours of these recordings'' sources out of the catalogue, to be added again';

-- Dumps name these two.  A role that cannot mend the catalogue leaves it offering too much.
CREATE FUNCTION _profilex.uncatalogue_recordings() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.is_expiring() OR NOT has_table_privilege('profilex.sources', 'DELETE')
		OR NOT _profilex.sees_catalogue()
	THEN
		RETURN NULL;
	ELSIF TG_OP = 'TRUNCATE' THEN
		DELETE FROM profilex.sources;
		DELETE FROM profilex.source_labels;
	ELSIF TG_OP = 'UPDATE' THEN
		PERFORM _profilex.recatalogue(
			OLD.service, ARRAY[OLD.instance], ARRAY[OLD.labels], ARRAY[OLD.started_at]);
	ELSE
		PERFORM _profilex.recatalogue(
			d.service, array_agg(d.instance), array_agg(d.labels), array_agg(d.started_at))
		FROM deleted d WHERE d.is_catalogued GROUP BY d.service;
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.uncatalogue_recordings IS
	'takes deleted or changed recordings out of the catalogue';

CREATE FUNCTION _profilex.mark_uncatalogued() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	NEW.is_catalogued := false;
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION _profilex.mark_uncatalogued IS
	'a new or changed row of profiles is not in the catalogue, even if it is a copy of one that is';
