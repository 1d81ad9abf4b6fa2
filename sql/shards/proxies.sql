/*
 * For each function f in routes.sql, make_proxies generates two:
 *
 *		profilex_shards.f			picks the shards, and names the one that fails
 *		profilex_shards.remote_f	is PL/Proxy
 *
 * They are not members of the extension, so a dump has them, and create_store renews them.
 */

CREATE FUNCTION profilex.proxy_handler() RETURNS language_handler
	AS 'MODULE_PATHNAME', 'profilex_proxy_handler' LANGUAGE C;
COMMENT ON FUNCTION profilex.proxy_handler IS
	'internal: runs a PL/Proxy function, and gives a shard''s messages their own words';
REVOKE ALL ON FUNCTION profilex.proxy_handler FROM PUBLIC;

CREATE FUNCTION _profilex.in_parallel_mode() RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_in_parallel_mode' LANGUAGE C VOLATILE PARALLEL SAFE;
COMMENT ON FUNCTION _profilex.in_parallel_mode IS 'whether a parallel plan is running';

-- Arguments go unnamed, since PL/pgSQL refuses an argument and a result column of one name.
CREATE FUNCTION _profilex.describe_route(
	routine regproc, OUT name name, OUT argument_types text[], OUT result text, OUT writes boolean)
	LANGUAGE sql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT f.proname,
		ARRAY(SELECT format_type(t, NULL) FROM unnest(f.proargtypes) t),
		coalesce(
			(SELECT 'TABLE (' || string_agg(format('%I %s', a.name, format_type(a.type, NULL)), ', '
				ORDER BY a.place) || ')'
			FROM unnest(f.proargnames, f.proallargtypes, f.proargmodes)
				WITH ORDINALITY AS a (name, type, mode, place)
			WHERE a.mode IN ('o', 't')),
			'SETOF ' || format_type(f.prorettype, NULL)),
		f.provolatile = 'v'
	FROM pg_proc f WHERE f.oid = routine;
END;
COMMENT ON FUNCTION _profilex.describe_route IS 'what a proxy must know of its function';

/*
 * Values travel as text, so the proxy fixes the settings that shape it, as shard_options does at
 * the other end.  It also hides the NOTICE with which PL/Proxy reconnects.
 */
CREATE FUNCTION _profilex.make_proxies(shard_count int) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $make$
DECLARE
	routed record;
	types text;
	arguments text;
	remote_arguments text;
BEGIN
	DROP SCHEMA IF EXISTS profilex_shards CASCADE;
	CREATE SCHEMA profilex_shards;
	COMMENT ON SCHEMA profilex_shards IS 'internal: the proxies that create_coordinator generates';
	CREATE OR REPLACE LANGUAGE profilex_proxy HANDLER profilex.proxy_handler;
	COMMENT ON LANGUAGE profilex_proxy IS 'internal: PL/Proxy, with a shard''s own messages';

	FOR routed IN SELECT * FROM _profilex.routes() r, _profilex.describe_route(r.routine) LOOP
		SELECT string_agg(', ' || a.type, '' ORDER BY a.place),
			string_agg(', $' || a.place + 1, '' ORDER BY a.place),
			string_agg('$' || a.place + 2, ', ' ORDER BY a.place)
		INTO types, arguments, remote_arguments
		FROM unnest(routed.argument_types) WITH ORDINALITY AS a (type, place);

		EXECUTE format($sql$
			CREATE FUNCTION profilex_shards.%1$I(name, int[]%2$s) RETURNS %3$s
				LANGUAGE profilex_proxy
				SET DateStyle = ISO SET IntervalStyle = iso_8601 SET extra_float_digits = 3
				SET bytea_output = hex SET client_min_messages = warning
			AS $$
				CLUSTER 'profilex';
				RUN ON _profilex.admit_call($1, $2, %4$s);
				SELECT * FROM %5$s(%6$s) WHERE _profilex.is_caller($1) %7$s;
			$$ $sql$,
			'remote_' || routed.name, types, routed.result, routed.writes::text, routed.routine,
			remote_arguments, CASE WHEN routed.checks_place
				THEN format('AND _profilex.is_in_place($2, %s)', shard_count) END);

		-- Parallel mode forbids an exception block.  libpq's own words must do there.
		EXECUTE format($sql$
			CREATE FUNCTION profilex_shards.%1$I(text%2$s) RETURNS %3$s
				LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
			AS $$
			DECLARE
				asked_shards int[] := CASE WHEN $1 IS NULL THEN %4$L::int[]
					ELSE ARRAY[_profilex.placement($1, %5$s)] END;
			BEGIN
				IF _profilex.in_parallel_mode() THEN
					RETURN QUERY %6$s;
					RETURN;
				END IF;
				BEGIN
					RETURN QUERY %6$s;
				EXCEPTION WHEN connection_failure THEN
					PERFORM _profilex.report_failed_shard(asked_shards, SQLERRM);
				END;
			END
			$$ $sql$,
			routed.name, types, routed.result, ARRAY(SELECT generate_series(0, shard_count - 1)),
			shard_count,
			format('SELECT * FROM profilex_shards.%I(_profilex.caller_name(), asked_shards%s)',
				'remote_' || routed.name, arguments));
		EXECUTE format('COMMENT ON FUNCTION profilex_shards.%1$I IS %3$L; '
				'COMMENT ON FUNCTION profilex_shards.%2$I IS %3$L',
			routed.name, 'remote_' || routed.name,
			format('internal: runs %s on shards', routed.routine));
		IF routed.writes THEN
			EXECUTE format('ALTER FUNCTION profilex_shards.%I VOLATILE', routed.name);
		END IF;
	END LOOP;
	EXECUTE format('CREATE FUNCTION profilex_shards.made_by() RETURNS text '
		'LANGUAGE sql STABLE PARALLEL SAFE RETURN %L', (_profilex.describe_database()).version);
	COMMENT ON FUNCTION profilex_shards.made_by IS 'internal: the release that made these proxies';
	GRANT USAGE ON SCHEMA profilex_shards TO PUBLIC;
	GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA profilex_shards TO PUBLIC;
END
$make$;
COMMENT ON FUNCTION _profilex.make_proxies IS 'makes the schema profilex_shards anew';

CREATE FUNCTION _profilex.renew_proxies() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET client_min_messages = warning
AS $$
DECLARE
	shard_count constant int := (SELECT count(*) FROM profilex.shards);
BEGIN
	PERFORM _profilex.lock_store_definition();
	IF NOT _profilex.has_old_proxies() THEN
		RETURN;
	ELSIF _profilex.caller_name() IS NOT NULL THEN
		RAISE EXCEPTION 'must be superuser to bring a coordinator up to date'
			USING ERRCODE = 'insufficient_privilege';
	END IF;
	PERFORM _profilex.make_proxies(shard_count);
	PERFORM _profilex.check_shards(shard_count);
END
$$;
COMMENT ON FUNCTION _profilex.renew_proxies IS 'replaces the proxies that another release made';
