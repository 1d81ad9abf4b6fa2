/*
 * A shard's place in its coordinators' list, kept on the shard as the view profilex.shard_place.
 *
 * A coordinator with an older or shorter list would pass off some shards as all, and send uploads
 * where no other looks for them.  So every call says where it thinks it is, and the shard checks.
 */

CREATE FUNCTION _profilex.own_place(OUT shard int, OUT shard_count int)
	LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF to_regclass('profilex.shard_place') IS NOT NULL THEN
		SELECT p.shard, p.shard_count INTO shard, shard_count FROM profilex.shard_place p;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.own_place IS
	'which shard this database is, and of how many; NULL if it is none';

CREATE FUNCTION _profilex.is_in_place(shards int[], shard_count int) RETURNS boolean
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	place constant record := _profilex.own_place();
BEGIN
	IF place.shard = ANY (shards) AND place.shard_count = shard_count THEN
		RETURN true;
	END IF;
	RAISE EXCEPTION 'the coordinator''s list of shards is out of date'
		USING ERRCODE = 'object_not_in_prerequisite_state',
			DETAIL = format('It took a database for shard %s of %s, which is %s.',
				array_to_string(shards, ' or '), shard_count,
				coalesce('shard ' || place.shard || ' of ' || place.shard_count, 'not a shard')),
			HINT = 'Run profilex.create_coordinator() with the current list.';
END
$$;
COMMENT ON FUNCTION _profilex.is_in_place IS
	'fails unless this database is one of these shards, among so many';

CREATE FUNCTION _profilex.check_placement(service text) RETURNS void
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	place constant record := _profilex.own_place();
	own_shard constant int := _profilex.placement(service, place.shard_count);
BEGIN
	IF own_shard <> place.shard THEN
		RAISE EXCEPTION 'the service % belongs on shard %, and this is shard %',
			quote_literal(service), own_shard, place.shard
			USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Connect to the coordinator.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_placement IS 'fails if the service belongs on another shard';

-- No coordinator would look here for what is written.  A store that is no shard makes no call.
CREATE FUNCTION _profilex.require_own_service(service text) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN to_regclass('profilex.shard_place') IS NOT NULL THEN
		_profilex.check_placement(service)
	END;
COMMENT ON FUNCTION _profilex.require_own_service IS 'on a shard, check_placement';

CREATE FUNCTION _profilex.take_place(shard int, shard_count int) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.lock_store_definition();
	IF EXISTS (SELECT FROM _profilex.own_place() p
		WHERE (p.shard, p.shard_count) = (take_place.shard, take_place.shard_count))
	THEN
		RETURN;
	END IF;
	EXECUTE format(
		'CREATE OR REPLACE VIEW profilex.shard_place (shard, shard_count) AS VALUES (%s, %s)',
		shard, shard_count);
	EXECUTE format('ALTER VIEW profilex.shard_place OWNER TO %s', _profilex.store_owner());
	COMMENT ON VIEW profilex.shard_place IS 'which shard this database is, and of how many';
	GRANT SELECT ON profilex.shard_place TO PUBLIC;
END
$$;
COMMENT ON FUNCTION _profilex.take_place IS 'makes this database that shard';

-- In a longer list a shard may have any place, since a new one is a copy of an old one.
CREATE FUNCTION _profilex.check_places(shard_count int) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	place record;
BEGIN
	FOR place IN
		SELECT wanted, p.*, bool_or(p.shard_count = shard_count) OVER () AS list_is_in_use
		FROM generate_series(0, shard_count - 1) wanted,
			profilex_shards.remote_own_place(_profilex.caller_name(), ARRAY[wanted]) p
		ORDER BY wanted
	LOOP
		IF place.shard_count > shard_count
			OR place.shard_count = shard_count AND place.shard <> place.wanted
		THEN
			RAISE EXCEPTION '% is shard % of % in another list',
				_profilex.shard_name(place.wanted), place.shard, place.shard_count
				USING ERRCODE = 'invalid_parameter_value',
					HINT = 'Give all the shards, in their order. To take a database out of that '
						'list, run DROP VIEW profilex.shard_place in it.';
		ELSIF place.shard IS NULL AND place.list_is_in_use THEN
			RAISE WARNING '% is new to this list', _profilex.shard_name(place.wanted)
				USING DETAIL = 'What an earlier database in its place has is no longer read.';
		END IF;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.check_places IS
	'fails if the list is shorter than that which a shard is in, or in another order';

CREATE FUNCTION _profilex.assign_places(shard_count int) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM FROM generate_series(0, shard_count - 1) shard,
		profilex_shards.remote_take_place(_profilex.caller_name(), ARRAY[shard], shard, shard_count);
END
$$;
COMMENT ON FUNCTION _profilex.assign_places IS 'tells each shard its place';
