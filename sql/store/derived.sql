-- What is derived from both recordings and rollups: the index of find_function, and the comparisons.

CREATE FUNCTION _profilex.sees_derived() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN has_table_privilege('profilex.function_names', 'SELECT')
		AND has_table_privilege('profilex.comparisons', 'SELECT')
		AND NOT _profilex.has_own_policy();
COMMENT ON FUNCTION _profilex.sees_derived IS
	'whether the index and the comparisons tell of just the recordings that the caller sees';

/*
 * A service without a list also has its releases looked at again.  What has expired does not make a
 * comparison untrue, and expire_some deletes that in its turn.  Dumps name this function.
 */
CREATE FUNCTION _profilex.withdraw_derived() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
	IF _profilex.is_expiring() AND TG_TABLE_NAME = 'profiles'
		OR NOT has_table_privilege('profilex.function_names', 'DELETE')
		OR NOT _profilex.sees_derived()
	THEN
		RETURN NULL;
	ELSIF TG_OP = 'TRUNCATE' THEN
		DELETE FROM profilex.function_names;
		DELETE FROM profilex.comparisons;
		RETURN NULL;
	END IF;
	DELETE FROM profilex.function_names n
	WHERE n.service = ANY (ARRAY(SELECT DISTINCT d.service FROM deleted d));
	DELETE FROM profilex.comparisons c
	USING (SELECT DISTINCT d.service, d.labels, _profilex.hour_of(d.started_at) AS hour
		FROM deleted d WHERE NOT _profilex.is_expiring()) d
	WHERE c.service = d.service AND c.tenant = _profilex.tenant_of(d.labels)
		AND (d.labels ->> c.label = c.base AND d.hour && c.base_during
			OR d.labels ->> c.label = c.target AND d.hour && c.during);
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.withdraw_derived IS
	'deletes the lists of names and the comparisons that deleted rows went into';
