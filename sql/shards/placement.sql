-- Which shard has a service.

-- Stored data depends on this, so it can never change; hashtext does, with the byte order.
CREATE FUNCTION _profilex.placement(service text, shard_count int) RETURNS int
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN ('x' || encode(sha256(convert_to(service, getdatabaseencoding())), 'hex'))
		::bit(32)::bigint % shard_count;
COMMENT ON FUNCTION _profilex.placement IS
	'the first 32 bits of the SHA-256 of a service, modulo the number of shards';

CREATE FUNCTION profilex.shard_of(service text, shard_count int DEFAULT NULL) RETURNS int
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF shard_count < 1 THEN
		RAISE EXCEPTION 'shard_count must be positive' USING ERRCODE = 'invalid_parameter_value';
	ELSIF shard_count IS NOT NULL THEN
		RETURN _profilex.placement(service, shard_count);
	ELSIF NOT profilex.is_coordinator() THEN
		RAISE EXCEPTION 'this database is not a coordinator'
			USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Give shard_count.';
	END IF;
	RETURN _profilex.placement(service, (SELECT count(*) FROM profilex.shards)::int);
END
$$;
COMMENT ON FUNCTION profilex.shard_of IS
	'the shard that has a service, from 0, among this coordinator''s shards or among so many';
