-- Telling a repeated upload from a new one.

CREATE FUNCTION _profilex.hash_bytes(data bytea) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_hash_bytes' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.hash_bytes IS 'the 128-bit XXH3 hash of some bytes';

-- "arguments" holds whatever else must be equal for an upload to be a repeat.
CREATE FUNCTION _profilex.upload_key(data bytea, arguments jsonb) RETURNS bytea
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.hash_bytes(
		_profilex.hash_bytes(data) || convert_to(arguments::text, getdatabaseencoding()));
COMMENT ON FUNCTION _profilex.upload_key IS 'what tells a repeated upload from a new one';

CREATE FUNCTION _profilex.labels_key(labels jsonb) RETURNS bytea
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN _profilex.hash_bytes(convert_to(labels::text, getdatabaseencoding()));
COMMENT ON FUNCTION _profilex.labels_key IS
	'a hash of labels, which could be too long for an index';

/*
 * A plan that is made while the table is small stays in use as it grows.  So leave the planner no
 * choice: IS NOT DISTINCT FROM keeps it from the indexes that start with the service.
 */
CREATE FUNCTION _profilex.find_upload(service text, upload_key bytea) RETURNS bigint
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_variable
BEGIN
	RETURN (SELECT p.profile_id FROM profilex.profiles p
		WHERE p.upload_key = upload_key AND p.service IS NOT DISTINCT FROM service COLLATE "C");
END
$$;
COMMENT ON FUNCTION _profilex.find_upload IS 'the id of a stored upload, or NULL';

-- The upload's labels, if they are known, spare it fetching the keys of other rollups.
CREATE FUNCTION _profilex.find_expired_upload(
	service text, labels jsonb, started_at timestamptz, upload_key bytea)
	RETURNS bigint
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_variable
BEGIN
	-- A role that a user has let write has no such privilege.  maintain() then finds the repeat.
	IF NOT has_table_privilege('profilex.rollups', 'SELECT') THEN
		RETURN NULL;
	END IF;
	RETURN (SELECT r.profile_ids[array_position(r.upload_keys, upload_key)] FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND NOT r.is_day AND r.has_expired
			AND r.started_at = _profilex.bucket_start('hour', started_at)
			AND (r.labels <@ labels) IS NOT FALSE AND upload_key = ANY (r.upload_keys)
		LIMIT 1);
END
$$;
COMMENT ON FUNCTION _profilex.find_expired_upload IS
	'the id that an upload had, if it is now only in a rollup; or NULL';
