/*
 * Rows that come from a dump or a subscription, in any order, and perhaps not all of them.
 *
 * An hour lists its recordings.  Whichever of the two arrives second settles the mark, and they
 * take turns so that one of them is second.
 */

CREATE FUNCTION profilex.mark_pending() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
BEGIN
	NEW.retry_at := NULL;
	IF NEW.is_rolled_up AND has_table_privilege('profilex.rollups', 'SELECT') THEN
		PERFORM _profilex.lock_store_contents();
		NEW.is_rolled_up := EXISTS (SELECT FROM profilex.rollups r
			WHERE r.ctid = _profilex.find_rollup(NEW.service, 'hour', NEW.started_at,
					_profilex.key_of_rollup(NEW.rollup_key, NEW.labels))
				AND NEW.profile_id = ANY (r.profile_ids)
				AND array_position(r.upload_keys, NEW.upload_key) IS NOT NULL);
	ELSE
		NEW.is_rolled_up := false;
	END IF;
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION profilex.mark_pending IS
	'internal: a new row of profiles keeps its mark only if its hour lists it';

CREATE FUNCTION _profilex.mark_listed() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
DECLARE
	hour record;
BEGIN
	IF _profilex.current_step() IS NOT NULL THEN
		RETURN NULL;
	END IF;
	FOR hour IN
		SELECT i.service, i.during, array_agg(DISTINCT i.labels_key) AS labels_keys,
			array_agg(u.id) AS ids, array_agg(u.key) AS upload_keys
		FROM inserted i, unnest(i.profile_ids, i.upload_keys) AS u (id, key)
		GROUP BY i.service, i.during
	LOOP
		UPDATE profilex.profiles p SET is_rolled_up = true
		WHERE p.service = hour.service AND NOT p.is_rolled_up
			AND p.started_at >= lower(hour.during) AND p.started_at < upper(hour.during)
			AND _profilex.key_of_rollup(p.rollup_key, p.labels) = ANY (hour.labels_keys)
			AND p.profile_id = ANY (hour.ids)
			AND (p.upload_key IS NULL OR p.upload_key = ANY (hour.upload_keys));
	END LOOP;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.mark_listed IS
	'marks the recordings that inserted rollups list';

-- No trigger sees a dump leave out the rollups.  But then a service has marks and no rollup.
CREATE FUNCTION _profilex.has_lost_rollups(service text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
#variable_conflict use_variable
BEGIN
	-- From the newest, since what has expired stays in the index until a vacuum.
	RETURN (SELECT r.started_at FROM profilex.rollups r WHERE r.service = service COLLATE "C"
			ORDER BY r.started_at DESC LIMIT 1) IS NULL
		AND EXISTS (SELECT FROM profilex.profiles p
			WHERE p.service = service COLLATE "C" AND p.is_rolled_up AND p.profile IS NOT NULL);
END
$$;
COMMENT ON FUNCTION _profilex.has_lost_rollups IS
	'whether the marks of a service''s recordings stand for rollups that are not there';

CREATE FUNCTION _profilex.services_without_rollups(service text) RETURNS text[]
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
	SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF service IS NOT NULL THEN
		RETURN ARRAY(SELECT service WHERE _profilex.has_lost_rollups(service));
	END IF;
	RETURN ARRAY(
		WITH RECURSIVE marked (name) AS (
			SELECT min(p.service) FROM profilex.profiles p WHERE p.is_rolled_up
			UNION ALL
			SELECT (SELECT min(p.service) FROM profilex.profiles p
				WHERE p.is_rolled_up AND p.service > m.name)
			FROM marked m WHERE m.name IS NOT NULL)
		SELECT m.name FROM marked m WHERE _profilex.has_lost_rollups(m.name));
END
$$;
COMMENT ON FUNCTION _profilex.services_without_rollups IS
	'this service, or those of all, whose recordings must be read although they are marked';

CREATE FUNCTION _profilex.reopen_lost_rollups(service text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.has_lost_rollups(service) THEN
		UPDATE profilex.profiles p SET is_rolled_up = false
		WHERE p.service = service COLLATE "C" AND p.is_rolled_up;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.reopen_lost_rollups IS
	'makes the recordings of a service pending again, if it has lost its rollups';

-- A user's policy may hide the hours.
CREATE FUNCTION _profilex.has_lost_history(service text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN EXISTS (SELECT FROM profilex.expired_ranges e
			WHERE e.service = service COLLATE "C" AND NOT e.recordings <@ e.rollups
				AND NOT EXISTS (SELECT FROM profilex.rollups r
					WHERE r.service = service COLLATE "C" AND r.has_expired))
		AND NOT _profilex.has_own_policy();
END
$$;
COMMENT ON FUNCTION _profilex.has_lost_history IS
	'whether recordings of a service have expired into rollups that are not there';

-- The same for the catalogue, which leaves out the hours that have expired.
CREATE FUNCTION _profilex.has_lost_catalogue(service text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
	SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	has_sources constant boolean :=
		EXISTS (SELECT FROM profilex.sources s WHERE s.service = service COLLATE "C");
BEGIN
	IF has_sources
		AND EXISTS (SELECT FROM profilex.source_labels l WHERE l.service = service COLLATE "C")
	THEN
		RETURN false;
	END IF;
	RETURN EXISTS (SELECT FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.is_catalogued
			AND (p.events <> '{}' OR NOT has_sources));
END
$$;
COMMENT ON FUNCTION _profilex.has_lost_catalogue IS
	'whether the marks of a service''s recordings stand for a catalogue that is not there';
