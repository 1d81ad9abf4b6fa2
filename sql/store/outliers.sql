-- The instance, or other group, that is unlike the rest.

CREATE FUNCTION _profilex.judge_outliers(profiles profilex.profile[], event text)
	RETURNS TABLE (samples bigint, distance float8, code_signature text)
	AS 'MODULE_PATHNAME', 'profilex_judge_outliers'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100000 ROWS 20;
COMMENT ON FUNCTION _profilex.judge_outliers IS
	'for each profile in turn, how far it is from the typical one of the others';

-- Each row of the store is read once, unless its samples have the key.
CREATE FUNCTION _profilex.merge_by(selector text, during tstzrange, event text, key text)
	RETURNS TABLE (value text, profile profilex.profile)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10000 ROWS 20
	SET search_path = pg_catalog, pg_temp SET jit = off SET enable_hashagg = off
AS $$
DECLARE
	plan record;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT m.value, profilex.merge(m.profile)
			FROM profilex_shards.merge_by(_profilex.route_of(selector), selector, during, event, key) m
			GROUP BY m.value;
		RETURN;
	END IF;
	PERFORM _profilex.require_store(), _profilex.check_name('key to group by', key);
	plan := _profilex.plan_parts(selector, during, NULL, ARRAY[key], 'day');
	RETURN QUERY EXECUTE format($query$
		SELECT v.value COLLATE "default", profilex.symbolize(_profilex.merge_event(_profilex.selected_part(
			profilex.selector_and($1, CASE WHEN v.is_of_samples THEN profilex.selector($3, v.value) END),
			p.service, p.instance, p.profile_id, p.task_id, p.labels, p.profile), $2),
			_profilex.pinned_value($1, 'service_name'))
		FROM (%s) p,
			LATERAL (SELECT CASE $3 WHEN 'service_name' THEN p.service WHEN 'instance' THEN p.instance
				WHEN 'profile_id' THEN p.profile_id::text WHEN 'task_id' THEN coalesce(p.task_id, '')
				ELSE p.labels ->> $3 END) own (value),
			LATERAL (SELECT own.value COLLATE "C", false
				UNION ALL
				SELECT l.value, true FROM _profilex.sample_labels(p.profile) l
				WHERE own.value IS NULL AND l.key = $3) v (value, is_of_samples)
		WHERE v.value <> ''
		GROUP BY v.value$query$, plan.query)
		USING selector, event, key;
END
$$;
COMMENT ON FUNCTION _profilex.merge_by IS 'the merge of what a selector matches, for each value of a key';

CREATE FUNCTION profilex.outliers(
	selector text, during tstzrange, event text DEFAULT NULL, by text DEFAULT 'instance')
	RETURNS TABLE (value text, samples bigint, distance float8, code_signature text)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100000 ROWS 20
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	keys text[];
	profiles profilex.profile[];
BEGIN
	SELECT array_agg(m.value), array_agg(m.profile) INTO keys, profiles
	FROM _profilex.merge_by(selector, during, event, coalesce("by", 'instance')) m
	WHERE m.profile IS NOT NULL;
	PERFORM _profilex.name_untimed_services(selector, during, k.kind)
	FROM (SELECT DISTINCT _profilex.partly_timed_kinds(p) FROM unnest(profiles) p) k (kind);
	RETURN QUERY
		SELECT keys[o.place], o.samples, o.distance, o.code_signature
		FROM _profilex.judge_outliers(profiles, event)
			WITH ORDINALITY AS o (samples, distance, code_signature, place)
		ORDER BY o.distance DESC NULLS LAST, keys[o.place] COLLATE "C";
END
$$;
COMMENT ON FUNCTION profilex.outliers IS
	'each instance against the typical one of the others, oddest first';
