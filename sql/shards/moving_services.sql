/*
 * Services on a shard that is not theirs, which a coordinator would miss or count twice.
 *
 * Shards are added by copying them, so a stray is a copy, and is dropped once its own shard is seen
 * to have as many rows of it.  With row_security off, a role that cannot see all rows fails.
 */

CREATE FUNCTION _profilex.count_service_rows(service text) RETURNS jsonb
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET row_security = off
AS $$
DECLARE
	table_name text;
	row_count bigint;
	counts jsonb := '{}';
BEGIN
	FOR table_name IN SELECT _profilex.service_tables() LOOP
		EXECUTE format('SELECT nullif(count(*), 0) FROM profilex.%I WHERE service = $1', table_name)
		INTO row_count USING service;
		counts := counts || jsonb_build_object(table_name, row_count);
	END LOOP;
	RETURN jsonb_strip_nulls(counts);
END
$$;
COMMENT ON FUNCTION _profilex.count_service_rows IS 'a service''s rows in each table';

CREATE FUNCTION _profilex.list_strays(shard int, shard_count int)
	RETURNS TABLE (service text, row_counts jsonb)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET row_security = off
AS $$
BEGIN
	-- One index probe for each service of each table.  The empty name stands for all services.
	RETURN QUERY EXECUTE format(
		'SELECT name COLLATE "default", _profilex.count_service_rows(name) FROM (%s) services '
		'WHERE _profilex.placement(name, $2) <> $1 ORDER BY services.name',
		(SELECT string_agg(format($sql$(
			WITH RECURSIVE seen (name) AS (
				SELECT min(t.service) FROM profilex.%1$I t WHERE t.service > ''
				UNION ALL
				SELECT (SELECT min(t.service) FROM profilex.%1$I t WHERE t.service > s.name)
				FROM seen s WHERE s.name IS NOT NULL)
			TABLE seen)$sql$, t), ' UNION ')
		FROM _profilex.service_tables() t))
	USING shard, shard_count;
END
$$;
COMMENT ON FUNCTION _profilex.list_strays IS
	'the services here that would not belong here, were this that shard';

CREATE FUNCTION _profilex.drop_service(service text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET row_security = off
AS $$
BEGIN
	-- In one statement, so that the triggers of one table find no rows to mend in another.
	EXECUTE (
		SELECT 'WITH ' || string_agg(
			format('%I AS (DELETE FROM profilex.%1$I WHERE service = $1)', t), ', ') || ' SELECT'
		FROM _profilex.service_tables() t)
	USING service;
END
$$;
COMMENT ON FUNCTION _profilex.drop_service IS 'deletes every row of a service';

-- A shard commits each deletion at once, so there is none until every stray has been checked.
CREATE FUNCTION _profilex.settle_strays(shard_count int, drop_copies boolean) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	caller constant name := _profilex.caller_name();
	stray record;
	own_counts jsonb;
	shards int[] := '{}';
	services text[] := '{}';
BEGIN
	FOR stray IN
		SELECT shard, s.*, _profilex.placement(s.service, shard_count) AS own_shard
		FROM generate_series(0, shard_count - 1) shard,
			profilex_shards.remote_list_strays(caller, ARRAY[shard], shard, shard_count) s
	LOOP
		IF NOT drop_copies THEN
			RAISE EXCEPTION '% has the service %, which belongs on shard %',
				_profilex.shard_name(stray.shard), quote_literal(stray.service), stray.own_shard
				USING ERRCODE = 'object_not_in_prerequisite_state',
					HINT = 'Keep the shards in their order. To add shards, copy those that exist, '
						'and pass drop_copies => true.';
		END IF;
		own_counts := profilex_shards.count_service_rows(stray.service, stray.service);
		IF own_counts <> stray.row_counts THEN
			RAISE EXCEPTION '% lacks a full copy of the service %',
				_profilex.shard_name(stray.own_shard), quote_literal(stray.service)
				USING ERRCODE = 'object_not_in_prerequisite_state',
					DETAIL = format('Its rows number %s there, and %s on shard %s.',
						own_counts, stray.row_counts, stray.shard);
		END IF;
		shards := shards || stray.shard;
		services := services || stray.service;
	END LOOP;

	-- From here on a coordinator with the old list is refused, and so cannot miss what is dropped.
	PERFORM _profilex.assign_places(shard_count);
	PERFORM FROM unnest(shards, services) AS copy (shard, service),
		profilex_shards.remote_drop_service(caller, ARRAY[copy.shard], copy.service);
END
$$;
COMMENT ON FUNCTION _profilex.settle_strays IS
	'fails unless every service is on its own shard and no other, or can be made so';
