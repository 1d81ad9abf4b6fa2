-- Finding out which shard does not answer.

-- A copy of a server keeps its system identifier, so its start tells it apart.
CREATE FUNCTION _profilex.describe_database(
	OUT identity text, OUT version text, OUT is_coordinator boolean)
	LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
	SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database(),
		e.extversion, profilex.is_coordinator()
	FROM pg_extension e WHERE e.extname = 'profilex';
END;
COMMENT ON FUNCTION _profilex.describe_database IS 'what a coordinator checks in a shard';

CREATE FUNCTION _profilex.shard_name(shard int) RETURNS text
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (SELECT format('shard %s (%s)', shard, s.address) FROM profilex.shards s
		WHERE s.shard = shard);
END
$$;
COMMENT ON FUNCTION _profilex.shard_name IS 'a shard, as errors name it';

CREATE FUNCTION _profilex.probe_shard(
	shard int, OUT identity text, OUT version text, OUT is_coordinator boolean)
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	SELECT * INTO identity, version, is_coordinator
	FROM profilex_shards.remote_describe_database(_profilex.caller_name(), ARRAY[shard]);
EXCEPTION
	WHEN connection_failure THEN
		PERFORM _profilex.report_failed_shard(ARRAY[shard], SQLERRM);
	WHEN invalid_schema_name OR undefined_function THEN
		RAISE EXCEPTION '% lacks this release of the extension profilex',
			_profilex.shard_name(shard)
			USING ERRCODE = 'object_not_in_prerequisite_state',
				HINT = 'Run CREATE EXTENSION profilex there, or ALTER EXTENSION profilex UPDATE.';
END
$$;
COMMENT ON FUNCTION _profilex.probe_shard IS 'describes a shard, or fails and names it';

CREATE FUNCTION _profilex.require_all_shards() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF profilex.is_coordinator() THEN
		PERFORM _profilex.probe_shard(s.shard) FROM profilex.shards s;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.require_all_shards IS
	'on a coordinator, fails unless every shard answers';

-- PL/Proxy does not say which of several connections failed, so each is tried by itself.
CREATE FUNCTION _profilex.report_failed_shard(shards int[], reason text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF cardinality(shards) = 1 THEN
		RAISE EXCEPTION '% is not available', _profilex.shard_name(shards[1])
			USING ERRCODE = 'connection_failure', DETAIL = reason;
	END IF;
	PERFORM _profilex.probe_shard(shard) FROM unnest(shards) shard;
	RAISE EXCEPTION 'lost the connection to a shard, which answers again'
		USING ERRCODE = 'connection_failure', DETAIL = reason, HINT = 'Repeat the call.';
END
$$;
COMMENT ON FUNCTION _profilex.report_failed_shard IS
	'fails, naming the one of these shards that does not answer';
