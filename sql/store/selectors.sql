/*
 * Selectors: making them, and trying them on rows of the store.  A selector is only ever a
 * parameter of a query, and C reads it.
 */

CREATE FUNCTION profilex.selector(key text, value text, operator text DEFAULT '=') RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_selector'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE;
COMMENT ON FUNCTION profilex.selector IS
	'a selector of one condition, with its key and value quoted';

CREATE FUNCTION profilex.selector_and(VARIADIC selectors text[]) RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_selector_and'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE;
COMMENT ON FUNCTION profilex.selector_and IS 'a selector of what all of these select';

CREATE FUNCTION profilex.selector_conditions(selector text)
	RETURNS TABLE (key text, operator text, value text)
	AS 'MODULE_PATHNAME', 'profilex_selector_conditions'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 3;
COMMENT ON FUNCTION profilex.selector_conditions IS 'the conditions of a selector, in their order';

CREATE FUNCTION _profilex.pinned_value(selector text, key text) RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_pinned_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _profilex.pinned_value IS
	'the one value that a selector allows a key, for an index; NULL if it names none';

CREATE FUNCTION _profilex.pinned_id(selector text) RETURNS bigint
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN substring(
		_profilex.pinned_value(selector, 'profile_id') COLLATE "C", '^[0-9]{1,18}$')::bigint;
COMMENT ON FUNCTION _profilex.pinned_id IS 'the one recording that a selector names, or NULL';

CREATE FUNCTION _profilex.selector_keys(selector text) RETURNS text[]
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ARRAY(SELECT c.key FROM profilex.selector_conditions(selector) c);
COMMENT ON FUNCTION _profilex.selector_keys IS 'the keys that a selector names';

CREATE FUNCTION _profilex.column_keys() RETURNS text[]
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN '{service_name,instance,profile_id,task_id}'::text[];
COMMENT ON FUNCTION _profilex.column_keys IS 'the keys that stand for columns, and hide any label';

CREATE FUNCTION _profilex.accepts(selector text, key text, value text) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_accepts'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION _profilex.accepts IS 'whether a value meets the conditions on its key';

CREATE FUNCTION _profilex.needed_keys(selector text) RETURNS text[]
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ARRAY(SELECT k FROM unnest(_profilex.selector_keys(selector)) k
		WHERE k <> ALL (_profilex.column_keys()) AND NOT _profilex.accepts(selector, k, ''));
COMMENT ON FUNCTION _profilex.needed_keys IS 'the labels without which nothing meets a selector';

-- In these a NULL instance or profile_id is one that the row cannot tell.  See src/pg/selectors.h.

CREATE FUNCTION _profilex.may_match(
	selector text, service text, instance text, profile_id bigint, task_id text, labels jsonb)
	RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_may_match'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _profilex.may_match IS
	'whether a row meets the conditions that are not left to its samples';

CREATE FUNCTION _profilex.has_match(
	selector text, service text, instance text, profile_id bigint, task_id text, labels jsonb,
	profile profilex.profile)
	RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_has_match'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.has_match IS 'whether a row, or one of its samples, is selected';

CREATE FUNCTION _profilex.matches_wholly(
	selector text, service text, instance text, profile_id bigint, task_id text, labels jsonb,
	profile profilex.profile)
	RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_matches_wholly'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.matches_wholly IS 'whether a row is selected with all its samples';

CREATE FUNCTION _profilex.selected_part(
	selector text, service text, instance text, profile_id bigint, task_id text, labels jsonb,
	profile profilex.profile, during tstzrange DEFAULT NULL, event text DEFAULT NULL)
	RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_selected_part'
	LANGUAGE C IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.selected_part IS
	'the selected samples of a row; NULL if it does not count';

CREATE FUNCTION _profilex.sample_labels(profile profilex.profile)
	RETURNS TABLE (key text, value text)
	AS 'MODULE_PATHNAME', 'profilex_sample_labels'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 20;
COMMENT ON FUNCTION _profilex.sample_labels IS
	'the names of threads and the labels of samples, with an empty value in place of ids';

CREATE FUNCTION _profilex.has_times(profile profilex.profile) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_has_times' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.has_times IS
	'whether a profile has single samples that know their time';

CREATE FUNCTION profilex.selector_matches(
	selector text, service text, instance text DEFAULT '', labels jsonb DEFAULT '{}',
	profile profilex.profile DEFAULT NULL)
	RETURNS boolean
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.matches_wholly(
		selector, service, coalesce(instance, ''), NULL, NULL, labels, profile);
COMMENT ON FUNCTION profilex.selector_matches IS
	'whether an upload''s service, instance and labels meet a selector, and all samples of its profile';

CREATE FUNCTION _profilex.selector_of(service text, instance text DEFAULT NULL) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN profilex.selector_and(
		CASE WHEN service IS NOT NULL THEN profilex.selector('service_name', service) END,
		CASE WHEN instance IS NOT NULL THEN profilex.selector('instance', instance) END);
COMMENT ON FUNCTION _profilex.selector_of IS
	'the selector of a service and an instance; NULL is any';

CREATE FUNCTION _profilex.recording_route(service text, profile_id bigint) RETURNS text
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN service IS NOT NULL OR profile_id IS NULL THEN service
		ELSE _profilex.refuse('feature_not_supported',
			'a coordinator cannot find a recording by its id alone',
			hint => 'Each shard numbers its own recordings. Give the service too.')::text
	END;
COMMENT ON FUNCTION _profilex.recording_route IS
	'the service whose shard has a recording; NULL for all, if neither is named';

CREATE FUNCTION _profilex.route_of(selector text) RETURNS text
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.recording_route(
		_profilex.pinned_value(selector, 'service_name'), _profilex.pinned_id(selector));
COMMENT ON FUNCTION _profilex.route_of IS 'the service whose shard a selector needs; NULL for all';
