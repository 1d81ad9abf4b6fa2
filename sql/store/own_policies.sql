-- A user's own policies on profiles, which the tables of merges must not get round.

/*
 * A merge cannot hide one of its recordings.  So a policy that a user puts on profiles closes the
 * tables of merges to its roles, until the user gives such a table a policy of the same name.
 * The kind of policy to look for is 'restrictive', 'permissive' or 'any'.
 */
CREATE FUNCTION profilex.would_evade_policy(table_name text, kind text) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF NOT row_security_active('profilex.profiles') THEN
		RETURN false;
	END IF;
	RETURN EXISTS (SELECT FROM pg_policy p
		WHERE p.polrelid = to_regclass('profilex.profiles') AND p.polcmd IN ('r', '*')
			AND p.polname <> 'profilex SELECT' AND p.polqual IS NOT NULL
			AND (kind = 'any' OR p.polpermissive = (kind = 'permissive'))
			AND EXISTS (SELECT FROM unnest(p.polroles) r WHERE r = 0 OR pg_has_role(r, 'USAGE'))
			AND NOT EXISTS (SELECT FROM pg_policy m
				WHERE m.polrelid = to_regclass('profilex.' || table_name)
					AND m.polname = p.polname));
END
$$;
COMMENT ON FUNCTION profilex.would_evade_policy IS
	'internal: whether a policy on profiles binds the caller, and has no namesake on this table';

-- No such policy has a namesake on granted_services.  Dumps name this function.
CREATE FUNCTION _profilex.has_own_policy() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN profilex.would_evade_policy('granted_services', 'any');
COMMENT ON FUNCTION _profilex.has_own_policy IS 'whether a policy on profiles binds the caller';

CREATE FUNCTION _profilex.sees_rollups() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN has_table_privilege('profilex.rollups', 'SELECT')
		AND NOT profilex.would_evade_policy('rollups', 'any');
COMMENT ON FUNCTION _profilex.sees_rollups IS 'whether rollups may answer the caller''s questions';

-- A policy might test a key that a rollup has dropped, so even a namesake opens no such rollup.
CREATE FUNCTION _profilex.require_rollup_rights(has_dropped_keys boolean DEFAULT false) RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF profilex.would_evade_policy('rollups', 'any') THEN
		RAISE EXCEPTION 'permission denied to change rollups'
			USING ERRCODE = 'insufficient_privilege',
				DETAIL = 'A policy on profilex.profiles applies to this role, and profilex.rollups '
					'has none of that name.';
	ELSIF NOT _profilex.has_own_policy() THEN
		RETURN;
	ELSIF has_dropped_keys OR EXISTS (
		SELECT FROM profilex.profiles p WHERE p.is_rolled_up AND p.rollup_key IS NOT NULL)
	THEN
		RAISE EXCEPTION 'permission denied to change rollups'
			USING ERRCODE = 'insufficient_privilege',
				DETAIL = 'A policy on profilex.profiles applies to this role, and might test a '
					'label that rollups have dropped.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.require_rollup_rights IS
	'fails unless the caller sees the rollups of just the recordings that it sees';
