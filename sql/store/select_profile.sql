-- Recordings out of the store, merged.

CREATE FUNCTION _profilex.merge_event_step(internal, profilex.profile, text) RETURNS internal
	AS 'MODULE_PATHNAME', 'profilex_merge_step'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.merge_event_step IS 'transition function of the aggregate merge_event';

CREATE AGGREGATE _profilex.merge_event(profile profilex.profile, event text) (
	SFUNC = _profilex.merge_event_step,
	STYPE = internal,
	SSPACE = 1048576,
	COMBINEFUNC = profilex.merge_combine,
	SERIALFUNC = profilex.merge_serialize,
	DESERIALFUNC = profilex.merge_deserialize,
	FINALFUNC = profilex.merge_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE _profilex.merge_event(profilex.profile, text) IS
	'merge, of one event alone; NULL is all';

-- Without times on its samples a recording cannot be cut, and goes by its start as in any merge.
CREATE FUNCTION _profilex.cut_recording(selector text, during tstzrange, event text)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := _profilex.pinned_value(selector, 'service_name');
BEGIN
	RETURN (
		SELECT profilex.symbolize(
			_profilex.selected_part(selector, p.service, p.instance, p.profile_id, p.task_id,
				p.labels, p.profile, CASE WHEN has_times THEN nullif(during, '(,)') END, event),
			p.service)
		FROM profilex.profiles p, _profilex.has_times(p.profile) has_times
		WHERE (service IS NULL OR p.service = service COLLATE "C")
			AND p.profile_id = _profilex.pinned_id(selector)
			AND coalesce(during, '(,)') && tstzrange(p.started_at,
				greatest(p.started_at, CASE WHEN has_times THEN p.ended_at END), '[]')
			AND _profilex.has_match(
				selector, p.service, p.instance, p.profile_id, p.task_id, p.labels, p.profile));
END
$$;
COMMENT ON FUNCTION _profilex.cut_recording IS
	'the selected samples of the recording that a selector names by its id';

/*
 * A recording may count though none of its samples is selected, so the merge does not tell whether
 * anything was.  EXECUTE gets parallel workers, and drops the filters that are NULL.
 */
CREATE FUNCTION _profilex.merge_recordings(
	selector text, during tstzrange, labels jsonb, event text,
	OUT profile profilex.profile, OUT has_match boolean)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
	of_row constant text :=
		'$1, p.service, p.instance, p.profile_id, p.task_id, p.labels, p.profile';
	plan record;
	merging text;
BEGIN
	IF _profilex.must_route() THEN
		IF _profilex.route_of(selector) IS NULL THEN
			SELECT profilex.merge(m.profile), bool_or(m.has_match) INTO profile, has_match
			FROM profilex_shards.merge_recordings(NULL, selector, during, labels, event) m;
		ELSE
			SELECT * INTO profile, has_match FROM profilex_shards.merge_recordings(
				_profilex.route_of(selector), selector, during, labels, event);
		END IF;
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	plan := _profilex.plan_parts(selector, during, labels, NULL, 'day');
	IF _profilex.pinned_id(selector) IS NOT NULL THEN
		profile := _profilex.cut_recording(selector, during, event);
		has_match := profile IS NOT NULL;
		RETURN;
	END IF;
	merging := format('_profilex.merge_event(_profilex.selected_part(%s), $2)', of_row);
	EXECUTE _profilex.named_merge(
			merging, plan.query, _profilex.pinned_value(selector, 'service_name'))
		INTO profile USING selector, event;
	has_match := EXISTS (SELECT FROM profilex.events(profile) e WHERE e.samples <> 0);
	IF profile IS NOT NULL AND NOT has_match THEN
		EXECUTE format('SELECT EXISTS (SELECT FROM (%s) p WHERE _profilex.has_match(%s))',
				plan.query, of_row)
			INTO has_match USING selector;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.merge_recordings IS
	'the merge of some recordings, from their rollups where it can';

CREATE FUNCTION profilex.select_profile(
	selector text, during tstzrange DEFAULT NULL, event text DEFAULT NULL)
	RETURNS profilex.profile
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	RETURN (SELECT m.profile FROM _profilex.merge_recordings(selector, during, NULL, event) m,
			_profilex.name_untimed_in(m.profile, selector, during)
		WHERE m.has_match);
COMMENT ON FUNCTION profilex.select_profile IS
	'the merge of what a selector matches, among the recordings that start in a range';

CREATE FUNCTION _profilex.has_label(service text, key text) RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN (SELECT bool_or(has) FROM profilex_shards.has_label(service, service, key) has);
	END IF;
	IF EXISTS (SELECT FROM profilex.profiles p
		WHERE (service IS NULL OR p.service = service COLLATE "C") AND p.labels ? key)
	THEN
		RETURN true;
	ELSIF NOT has_table_privilege('profilex.rollups', 'SELECT') THEN
		RETURN false;
	END IF;
	RETURN EXISTS (SELECT FROM profilex.rollups r
		WHERE (service IS NULL OR r.service = service COLLATE "C")
			AND (r.labels ? key OR key = ANY (r.dropped_keys)));
END
$$;
COMMENT ON FUNCTION _profilex.has_label IS 'whether an upload of a service has a label';

CREATE FUNCTION profilex.service_profile(
	service text,
	during tstzrange DEFAULT NULL,
	labels jsonb DEFAULT NULL,
	instance text DEFAULT NULL)
	RETURNS profilex.profile
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	merged profilex.profile;
	key text;
BEGIN
	PERFORM _profilex.check_labels(labels);
	merged := (_profilex.merge_recordings(
		_profilex.selector_of(service, instance), during, nullif(labels, '{}'), NULL)).profile;
	IF service IS NULL THEN
		PERFORM _profilex.name_untimed_in(merged, _profilex.selector_of(NULL, instance), during);
	END IF;

	-- A label of single samples, given here by mistake, would look like a quiet service.
	FOR key IN SELECT jsonb_object_keys(labels) WHERE merged IS NULL LOOP
		IF NOT _profilex.has_label(service, key) THEN
			RAISE EXCEPTION 'no upload of the service has the label "%"', key
				USING ERRCODE = 'invalid_parameter_value',
					HINT = 'These labels are the ones given to ingest. For the labels of single '
						'samples, use profilex.select_profile().';
		END IF;
	END LOOP;
	RETURN merged;
END
$$;
COMMENT ON FUNCTION profilex.service_profile IS
	'the merge of the recordings that start in a range, of one service or of all';
