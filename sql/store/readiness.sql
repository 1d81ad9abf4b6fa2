-- Whether this database has a store that is up to date, or routes to those of its shards.

CREATE FUNCTION profilex.is_coordinator() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN to_regclass('profilex.shards') IS NOT NULL;
COMMENT ON FUNCTION profilex.is_coordinator IS 'whether this database routes to shards';

-- While shards are being added there are no proxies at all, so that nothing is routed.
CREATE FUNCTION _profilex.has_old_proxies() RETURNS boolean
	LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF to_regproc('profilex_shards.made_by') IS NULL THEN
		RETURN to_regnamespace('profilex_shards') IS NOT NULL;
	END IF;
	RETURN profilex_shards.made_by()
		<> (SELECT e.extversion FROM pg_extension e WHERE e.extname = 'profilex');
END
$$;
COMMENT ON FUNCTION _profilex.has_old_proxies IS 'whether another release made this coordinator';

CREATE FUNCTION _profilex.must_route() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN CASE
		WHEN NOT profilex.is_coordinator() THEN false
		WHEN NOT _profilex.has_old_proxies() THEN true
		ELSE _profilex.refuse('object_not_in_prerequisite_state',
			'the coordinator is from another release of profilex',
			hint => 'Have a superuser run SELECT profilex.create_store().') IS NULL
	END;
COMMENT ON FUNCTION _profilex.must_route IS
	'is_coordinator, but it fails on one that is not up to date';

CREATE FUNCTION _profilex.check_not_newer(step int) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN step > _profilex.last_store_step() THEN
		_profilex.refuse('object_not_in_prerequisite_state',
			'the profile store is from a later release of profilex',
			hint => 'Install that release, and run ALTER EXTENSION profilex UPDATE.')
	END;
COMMENT ON FUNCTION _profilex.check_not_newer IS
	'fails if a store''s step is unknown to this release';

-- Every call of the store runs this, so it qualifies its names rather than set search_path.
CREATE FUNCTION _profilex.check_store_step() RETURNS void
	LANGUAGE plpgsql STABLE PARALLEL SAFE
AS $$
DECLARE
	reached pg_catalog.int4;
BEGIN
	IF pg_catalog.to_regclass('profilex.store_version') IS NOT NULL THEN
		SELECT v.step INTO reached FROM profilex.store_version v;
	END IF;
	IF reached OPERATOR(pg_catalog.=) _profilex.last_store_step() THEN
		RETURN;
	END IF;
	PERFORM _profilex.check_not_newer(reached);
	RAISE EXCEPTION 'the profile store is from an earlier release of profilex'
		USING ERRCODE = 'object_not_in_prerequisite_state',
			HINT = 'Have its owner run SELECT profilex.create_store().';
END
$$;
COMMENT ON FUNCTION _profilex.check_store_step IS 'fails unless the store is up to date';

-- On a coordinator, a function that routes has returned before it gets here.
CREATE FUNCTION _profilex.require_store() RETURNS void
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN CASE
		WHEN to_regclass('profilex.profiles') IS NOT NULL THEN _profilex.check_store_step()
		WHEN profilex.is_coordinator() THEN
			_profilex.refuse('feature_not_supported', 'a coordinator cannot do this',
				hint => 'Run it on the shards, which the view profilex.shards lists.')
		ELSE _profilex.refuse('object_not_in_prerequisite_state',
			'this database has no profile store',
			hint => 'Have an administrator run SELECT profilex.create_store().')
	END;
COMMENT ON FUNCTION _profilex.require_store IS
	'fails unless this release''s create_store() has run';

-- It asks no shard: while one is down, the services of the others are still served.
CREATE FUNCTION profilex.check_ready() RETURNS void
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN CASE WHEN NOT _profilex.must_route() THEN _profilex.require_store() END;
COMMENT ON FUNCTION profilex.check_ready IS
	'fails unless this database has a store or is a coordinator';

-- Without this, a call that happens to write nothing would succeed for a reader.
CREATE FUNCTION _profilex.require_insert(table_name text) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN to_regclass('profilex.profiles') IS NULL
			OR to_regclass('profilex.' || table_name) IS NULL THEN _profilex.require_store()
		WHEN NOT has_table_privilege('profilex.' || table_name, 'INSERT') THEN
			_profilex.refuse('insufficient_privilege', 'permission denied for table ' || table_name,
				hint => 'The owner of the store gives access with profilex.grant_access().')
		ELSE _profilex.check_store_step()
	END;
COMMENT ON FUNCTION _profilex.require_insert IS
	'fails unless the caller may add rows to this table of the store';
