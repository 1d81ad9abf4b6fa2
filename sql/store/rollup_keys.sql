/*
 * Which labels a rollup keeps.  One that has many values would give each its own rollup, and save
 * nothing.
 *
 * A recording's masked labels have null for the value of each key that is dropped.  Their hash is
 * the key of its rollup, so recordings that had a key are never merged with those that had not.
 */

CREATE FUNCTION _profilex.with_masked_keys(labels jsonb, keys text[]) RETURNS jsonb
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN labels || jsonb_object(keys, array_fill(NULL::text, ARRAY[cardinality(keys)]));
COMMENT ON FUNCTION _profilex.with_masked_keys IS 'labels, with null for each of these keys';

CREATE FUNCTION _profilex.keys_among(labels jsonb, keys text[]) RETURNS text[]
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ARRAY(SELECT k FROM unnest(keys) k WHERE labels ? k);
COMMENT ON FUNCTION _profilex.keys_among IS 'those of these keys that the labels have';

-- It is inlined, and makes a call only for a recording that lacks one of the keys.
CREATE FUNCTION _profilex.mask_labels(labels jsonb, keys text[]) RETURNS jsonb
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN labels ?& keys THEN _profilex.with_masked_keys(labels, keys)
		ELSE _profilex.with_masked_keys(labels, _profilex.keys_among(labels, keys)) END;
COMMENT ON FUNCTION _profilex.mask_labels IS
	'labels, with null for those of these keys that they have';

CREATE FUNCTION _profilex.masked_keys(labels jsonb) RETURNS text[]
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ARRAY(SELECT l.key FROM jsonb_each_text(labels) l WHERE l.value IS NULL
		ORDER BY l.key COLLATE "C");
COMMENT ON FUNCTION _profilex.masked_keys IS 'the keys that masked labels have dropped';

CREATE FUNCTION _profilex.key_of_rollup(rollup_key bytea, labels jsonb) RETURNS bytea
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN coalesce(rollup_key, _profilex.labels_key(labels));
COMMENT ON FUNCTION _profilex.key_of_rollup IS 'the labels_key of the rollup that a recording is in';

CREATE FUNCTION _profilex.instance_labels() RETURNS text
	AS 'MODULE_PATHNAME', 'profilex_instance_labels' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION _profilex.instance_labels IS 'the setting profilex.instance_labels';

-- Of the day's hours that have expired, only the rollups are left to count.
CREATE FUNCTION _profilex.keys_to_drop(service text, at timestamptz) RETURNS text[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	most_values constant int := 100;
	always_kept constant text[] := '{tenant,version,service.version}';
	day constant timestamptz := _profilex.bucket_start('day', at);
	day_end constant timestamptz := _profilex.bucket_end('day', at);
BEGIN
	-- It could not see a rollup that had dropped any.
	IF _profilex.has_own_policy() THEN
		RETURN '{}';
	END IF;
	RETURN ARRAY(
		WITH sets AS (
			SELECT p.labels FROM profilex.profiles p
			WHERE p.service = service COLLATE "C" AND p.started_at >= day AND p.started_at < day_end
			UNION
			SELECT _profilex.with_masked_keys(r.labels, r.dropped_keys) FROM profilex.rollups r
			WHERE r.service = service COLLATE "C" AND r.started_at >= day AND r.started_at < day_end
				AND r.has_expired)
		SELECT l.key FROM sets s, jsonb_each_text(s.labels) l
		WHERE l.key <> ALL (always_kept)
		GROUP BY l.key
		HAVING count(DISTINCT l.value COLLATE "C") > most_values OR bool_or(l.value IS NULL)
			OR l.key = ANY (regexp_split_to_array(btrim(_profilex.instance_labels()), '\s*,\s*')));
END
$$;
COMMENT ON FUNCTION _profilex.keys_to_drop IS
	'the keys of a service''s day that name an instance, or have too many values';
