-- What can be chosen: from the catalogue, from the recordings that it lacks, and from old rollups.

CREATE FUNCTION _profilex.upload_labels(service text, instance text, labels jsonb, wanted text)
	RETURNS TABLE (key text, value text)
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 5
BEGIN ATOMIC
	SELECT 'service_name', service WHERE coalesce(wanted = 'service_name', true)
	UNION ALL
	SELECT 'instance', instance WHERE coalesce(wanted = 'instance', true) AND instance <> ''
	UNION ALL
	SELECT l.key, l.value
	FROM (SELECT * FROM jsonb_each_text(labels) WHERE wanted IS NULL
		UNION ALL SELECT wanted, labels ->> wanted WHERE labels ? wanted) l
	WHERE l.key <> '' AND l.key <> ALL (_profilex.column_keys());
END;
COMMENT ON FUNCTION _profilex.upload_labels IS
	'the keys and values by which an upload is chosen: one key, or all';

/*
 * The catalogue does not know which labels one sample has together.  A source passes a condition on
 * samples if one of its values does, or might as it is an id.  OFFSET keeps to one probe for
 * each source: of a service that its statistics lack, the planner would read all labels for each.
 */
CREATE FUNCTION _profilex.catalogued_choices(selector text, during tstzrange, wanted text)
	RETURNS TABLE (of_service text, key text, value text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
	needed constant text[] := _profilex.needed_keys(selector);
BEGIN
	RETURN QUERY
		WITH chosen AS (
			SELECT s.service, s.source_key, s.instance, s.labels FROM profilex.sources s
			WHERE (service IS NULL OR s.service = service COLLATE "C")
				AND s.hours && during AND s.starts && during
				AND _profilex.may_match(selector, s.service, s.instance, NULL, NULL, s.labels)
				AND (s.labels ?& needed OR NOT EXISTS (
					SELECT FROM unnest(needed) k WHERE NOT s.labels ? k AND NOT EXISTS (
						SELECT FROM profilex.source_labels l
						WHERE (l.service, l.source_key, l.key) = (s.service, s.source_key, k)
							AND l.hours && during
							AND (l.value = '' OR _profilex.accepts(selector, k, l.value))))))
		SELECT s.service COLLATE "default", l.key, l.value
		FROM chosen s, _profilex.upload_labels(s.service, s.instance, s.labels, wanted) l
		UNION
		SELECT s.service COLLATE "default", l.key COLLATE "default", l.value COLLATE "default"
		FROM chosen s, LATERAL (SELECT l.key, l.value FROM profilex.source_labels l
			WHERE (l.service, l.source_key) = (s.service, s.source_key)
				AND (wanted IS NULL OR l.key = wanted) AND l.hours && during
			OFFSET 0) l
		WHERE wanted IS NULL OR wanted <> ALL (_profilex.column_keys())
			AND (wanted = '' OR NOT s.labels ? wanted);
END
$$;
COMMENT ON FUNCTION _profilex.catalogued_choices IS 'the choices that the catalogue has';

CREATE FUNCTION _profilex.recorded_choices(
	selector text, during tstzrange, wanted text, reads_all boolean, exact boolean)
	RETURNS TABLE (of_service text, key text, value text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
BEGIN
	RETURN QUERY EXECUTE format($query$
		WITH chosen AS (
			SELECT service, instance, profile_id, task_id, labels, profile FROM profilex.profiles
			WHERE started_at BETWEEN _profilex.first_instant($2) AND _profilex.last_instant($2)
				AND ($4 OR NOT is_catalogued) AND %s
				AND _profilex.has_match($1, service, instance, profile_id, task_id, labels, profile))
		SELECT s.service COLLATE "default", l.key, l.value
		FROM (SELECT DISTINCT service, instance, labels FROM chosen) s,
			_profilex.upload_labels(s.service, s.instance, s.labels, $3) l
		UNION
		SELECT p.service COLLATE "default", l.key, l.value
		FROM chosen p, _profilex.recording_labels(p.labels, CASE WHEN $5 THEN _profilex.selected_part(
			$1, p.service, p.instance, p.profile_id, p.task_id, p.labels, p.profile)
			ELSE p.profile END, $3) l
		WHERE $3 IS NULL OR $3 <> ALL (_profilex.column_keys()) AND NOT p.labels ? $3
		$query$, _profilex.indexed_conditions())
		USING selector, during, wanted, reads_all, exact;
END
$$;
COMMENT ON FUNCTION _profilex.recorded_choices IS
	'the choices that recordings have: all, or those that are not yet in the catalogue';

CREATE FUNCTION _profilex.expired_choices(
	selector text, during tstzrange, wanted text, needed_keys text[])
	RETURNS TABLE (of_service text, key text, value text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	expired record;
	days tstzrange;
BEGIN
	FOR expired IN
		SELECT e.of_service COLLATE "C" AS service, e.recordings * during AS during
		FROM _profilex.expiries(_profilex.pinned_value(selector, 'service_name')) e
		WHERE e.recordings && during
	LOOP
		days := _profilex.whole_buckets('day', expired.during);
		RETURN QUERY
			WITH chosen AS (
				SELECT r.labels, r.profile FROM profilex.rollups r
				WHERE r.service = expired.service
					AND r.started_at BETWEEN _profilex.bucket_start('hour', lower(expired.during))
						AND _profilex.last_instant(expired.during)
					AND r.is_day = (r.started_at <@ days AND (r.is_day OR r.is_rolled_up))
					AND (needed_keys && (r.dropped_keys || r.sample_keys)) IS NOT TRUE
					AND _profilex.has_match(selector, r.service, NULL, NULL, NULL, r.labels, NULL))
			SELECT expired.service COLLATE "default", l.key, l.value
			FROM (SELECT DISTINCT c.labels FROM chosen c) c,
				_profilex.upload_labels(expired.service, NULL, c.labels, wanted) l
			UNION
			SELECT expired.service COLLATE "default", l.key, l.value
			FROM chosen c, _profilex.recording_labels(c.labels, c.profile, wanted) l
			WHERE wanted = '';
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.expired_choices IS
	'the choices that only rollups still have, of those that have lost none of the needed keys';

CREATE FUNCTION _profilex.services_cut_by(selector text, during tstzrange) RETURNS text[]
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
	keys constant text[] := _profilex.selector_keys(selector);
BEGIN
	RETURN ARRAY(SELECT DISTINCT s.service FROM profilex.sources s
		WHERE (service IS NULL OR s.service = service COLLATE "C") AND s.hours && during
			AND NOT keys <@ _profilex.column_keys()
			AND _profilex.may_match(selector, s.service, s.instance, NULL, NULL, s.labels)
			AND EXISTS (SELECT FROM profilex.source_labels l
				WHERE (l.service, l.source_key) = (s.service, s.source_key) AND l.key = ANY (keys)
					AND l.hours && during));
END
$$;
COMMENT ON FUNCTION _profilex.services_cut_by IS
	'the services of whose recordings a selector may select only some samples, by the catalogue';

-- Events have the empty key: see recording_labels.
CREATE FUNCTION _profilex.list_choices(selector text, during tstzrange, wanted text, exact boolean)
	RETURNS TABLE (service text, key text, value text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	keys constant text[] := _profilex.selector_keys(selector);
	only_service constant text := _profilex.pinned_value(selector, 'service_name');
	uses_catalogue boolean;
	cut text[] := '{}';
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_choices(
			_profilex.route_of(selector), selector, during, wanted, exact);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	during := coalesce(during, '(,)');
	uses_catalogue := _profilex.sees_catalogue() AND NOT keys && '{profile_id,task_id}';
	IF uses_catalogue AND only_service IS NOT NULL THEN
		uses_catalogue := NOT _profilex.has_lost_catalogue(only_service);
	ELSIF uses_catalogue THEN
		uses_catalogue := NOT EXISTS (
			SELECT FROM profilex.list_services() s WHERE _profilex.has_lost_catalogue(s.service));
	END IF;
	RETURN QUERY
		SELECT * FROM _profilex.recorded_choices(selector, during, wanted, NOT uses_catalogue, exact);
	IF uses_catalogue AND exact THEN
		cut := _profilex.services_cut_by(selector, during);
		RETURN QUERY SELECT c.* FROM unnest(cut) one, _profilex.recorded_choices(
			profilex.selector_and(selector, _profilex.selector_of(one)), during, wanted, true, exact) c;
	END IF;
	IF uses_catalogue THEN
		RETURN QUERY SELECT * FROM _profilex.catalogued_choices(selector, during, wanted) c
			WHERE c.of_service <> ALL (cut);
	END IF;
	IF _profilex.sees_rollups() AND NOT keys && '{instance,profile_id,task_id}' THEN
		RETURN QUERY SELECT * FROM _profilex.expired_choices(
			selector, during, wanted, CASE WHEN exact THEN keys END);
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.list_choices IS
	'what each service has of one key, or of all; perhaps more than once';

CREATE FUNCTION profilex.select_labels(
	selector text, during tstzrange DEFAULT NULL, of_key text DEFAULT NULL,
	exact boolean DEFAULT false)
	RETURNS TABLE (key text, value text)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
BEGIN ATOMIC
	SELECT c.key, c.value
	FROM (SELECT DISTINCT key COLLATE "C" AS key, value COLLATE "C" AS value
		FROM _profilex.list_choices(selector, during, of_key, exact)) c
	WHERE c.key <> '' AND c.value <> '' AND _profilex.accepts(selector, c.key, c.value)
	ORDER BY 1, 2;
END;
COMMENT ON FUNCTION profilex.select_labels IS
	'the keys and values that can be chosen within what a selector matches';

CREATE FUNCTION profilex.select_events(
	selector text, during tstzrange DEFAULT NULL, exact boolean DEFAULT false)
	RETURNS TABLE (service text, event text, kind text, unit text, is_level boolean,
		has_time boolean)
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 100
BEGIN ATOMIC
	SELECT DISTINCT c.service COLLATE "C", (e ->> 0) COLLATE "C", (e ->> 1) COLLATE "C",
		(e ->> 2) COLLATE "C", (e -> 3)::boolean, (e -> 4)::boolean
	FROM _profilex.list_choices(selector, during, '', exact) c, CAST(c.value AS jsonb) e
	ORDER BY 1, 2, 3, 4, 5, 6;
END;
COMMENT ON FUNCTION profilex.select_events IS
	'the events that each service has within what a selector matches, with their kinds and units';
