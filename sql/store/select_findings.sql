-- Listing the comparisons of releases, and what they found.

-- A comparison is of all the instances and labels of two versions, so no part of it can be selected.
CREATE FUNCTION _profilex.selects_comparison(
	selector text, service text, tenant text, label text, base text, target text)
	RETURNS boolean
	LANGUAGE plpgsql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RETURN _profilex.selector_keys(selector) <@ ARRAY['service_name', 'tenant', label]
		AND _profilex.accepts(selector, 'service_name', service)
		AND _profilex.accepts(selector, 'tenant', tenant)
		AND _profilex.accepts(selector, label, base) AND _profilex.accepts(selector, label, target);
END
$$;
COMMENT ON FUNCTION _profilex.selects_comparison IS
	'whether a selector matches every recording that could be in a comparison';

CREATE FUNCTION profilex.select_comparisons(selector text, during tstzrange DEFAULT NULL)
	RETURNS TABLE (service text, label text, base text, target text, event text, outcome text,
		compared_at timestamptz, tenant text, base_during tstzrange, target_during tstzrange)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 20
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	pinned constant text := _profilex.pinned_value(selector, 'service_name');
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.select_comparisons(pinned, selector, during) c
			ORDER BY lower(c.target_during) DESC, c.service COLLATE "C", c.event COLLATE "C";
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT c.service, c.label, c.base, c.target, c.event, c.outcome, c.compared_at, c.tenant,
			c.base_during, c.during
		FROM profilex.comparisons c
		WHERE (pinned IS NULL OR c.service = pinned COLLATE "C")
			AND lower(c.during) <@ coalesce(during, '(,)')
			AND _profilex.selects_comparison(selector, c.service, c.tenant, c.label, c.base, c.target)
		ORDER BY lower(c.during) DESC, c.service, c.event;
END
$$;
COMMENT ON FUNCTION profilex.select_comparisons IS
	'the comparisons of the releases in a range, newest first';

CREATE FUNCTION profilex.select_findings(selector text, during tstzrange DEFAULT NULL)
	RETURNS TABLE (service text, label text, base text, target text, event text,
		code_signature text, base_share float8, share float8, base_cost float8, cost float8,
		q_value float8, unit text, compared_at timestamptz, tenant text, base_during tstzrange,
		target_during tstzrange)
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 20
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.select_findings(
				_profilex.pinned_value(selector, 'service_name'), selector, during) f
			ORDER BY lower(f.target_during) DESC, f.service COLLATE "C", f.event COLLATE "C",
				f.base_cost - f.cost;
		RETURN;
	END IF;
	RETURN QUERY
		SELECT f.service, f.label, f.base, f.target, f.event, f.code_signature, f.base_share, f.share,
			f.base_cost, f.cost, f.q_value, f.unit, c.compared_at, f.tenant, c.base_during,
			c.target_during
		FROM profilex.select_comparisons(selector, during) c
		JOIN profilex.findings f ON (f.service, f.tenant, f.label, f.base, f.target, f.event, f.during)
			= (c.service, c.tenant, c.label, c.base, c.target, c.event, c.target_during)
		ORDER BY lower(c.target_during) DESC, f.service, f.event, f.place;
END
$$;
COMMENT ON FUNCTION profilex.select_findings IS
	'the findings of the releases in a range, newest first, and in each the greatest rise first';
