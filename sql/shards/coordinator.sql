/*
 * create_coordinator.  A coordinator has no tables: it is the foreign server "profilex", the view
 * profilex.shards and the schema profilex_shards.  Only the server outlasts a repeated call, since
 * the roles' passwords hang on it.
 */

CREATE FUNCTION _profilex.define_server(shards jsonb[]) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	old_count int := (SELECT count(*) FROM pg_foreign_server s, unnest(s.srvoptions) option
		WHERE s.srvname = 'profilex' AND option ~ '^p[0-9]+=');
	options text := (
		SELECT string_agg(format('%s p%s %L',
			CASE WHEN old_count = 0 THEN '' WHEN s.place <= old_count THEN 'SET' ELSE 'ADD' END,
			s.place - 1, _profilex.format_connection_string(_profilex.shard_options(s.given))), ', ')
		FROM unnest(shards) WITH ORDINALITY AS s (given, place));
BEGIN
	IF old_count > cardinality(shards) THEN
		RAISE EXCEPTION 'the coordinator has % shards, and cannot have fewer', old_count
			USING ERRCODE = 'invalid_parameter_value',
				HINT = 'To give up the services of the others, DROP SERVER profilex CASCADE first.';
	ELSIF old_count > 0 THEN
		EXECUTE format('ALTER SERVER profilex OPTIONS (%s)', options);
		RETURN;
	END IF;

	-- With no options, a mapping logs each role in under its own name.  The shard decides the rest.
	EXECUTE format('CREATE SERVER profilex FOREIGN DATA WRAPPER plproxy '
		'OPTIONS (modular_mapping ''1'', %s)', options);
	COMMENT ON SERVER profilex IS 'the shards of the profile store';
	GRANT USAGE ON FOREIGN SERVER profilex TO PUBLIC;
	CREATE USER MAPPING FOR PUBLIC SERVER profilex;
END
$$;
COMMENT ON FUNCTION _profilex.define_server IS 'makes or changes the foreign server';

CREATE FUNCTION _profilex.define_own_login(given jsonb) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF given ?| '{user,password}' THEN
		DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER profilex;
		EXECUTE format('CREATE USER MAPPING FOR CURRENT_USER SERVER profilex OPTIONS (%s)',
			(SELECT string_agg(format('%I %L', o.key, o.value), ', ') FROM jsonb_each_text(given) o
			WHERE o.key IN ('user', 'password')));
	END IF;
EXCEPTION WHEN OTHERS THEN
	-- Without its context, which would quote the statement.
	RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
END
$$;
COMMENT ON FUNCTION _profilex.define_own_login IS
	'keeps a connection string''s user and password for the caller alone';

CREATE FUNCTION _profilex.define_shards_view(shards jsonb[]) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	EXECUTE format('CREATE OR REPLACE VIEW profilex.shards (shard, address) AS VALUES %s', (
		SELECT string_agg(format('(%s, text %L)', s.place - 1, _profilex.format_connection_string(
			(SELECT jsonb_object_agg(o.key, o.value) FROM jsonb_each(s.given) o
			WHERE o.key IN ('host', 'hostaddr', 'port', 'dbname', 'service')))), ', ')
		FROM unnest(shards) WITH ORDINALITY AS s (given, place)));
	COMMENT ON VIEW profilex.shards IS 'the shards of this coordinator';
	GRANT SELECT ON profilex.shards TO PUBLIC;
END
$$;
COMMENT ON FUNCTION _profilex.define_shards_view IS 'makes or changes the view shards';

CREATE FUNCTION _profilex.check_shards(shard_count int) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	here constant record := _profilex.describe_database();
	there record;
	identities text[] := '{}';
	problem text;
BEGIN
	FOR shard IN 0 .. shard_count - 1 LOOP
		there := _profilex.probe_shard(shard);
		problem := CASE
			WHEN there.is_coordinator OR there.identity = here.identity THEN 'is a coordinator'
			WHEN there.identity = ANY (identities) THEN format('is the same database as shard %s',
				array_position(identities, there.identity) - 1)
			WHEN there.version <> here.version THEN
				format('has profilex %s, and the coordinator %s', there.version, here.version)
		END;
		IF problem IS NOT NULL THEN
			RAISE EXCEPTION '% %', _profilex.shard_name(shard), problem
				USING ERRCODE = 'invalid_parameter_value';
		END IF;
		identities := identities || there.identity;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.check_shards IS 'fails unless each database can be a shard';

CREATE FUNCTION profilex.create_coordinator(shards text[], drop_copies boolean DEFAULT false)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET client_min_messages = warning
AS $$
DECLARE
	parsed constant jsonb[] := _profilex.parse_shards(shards);
BEGIN
	IF _profilex.caller_name() IS NOT NULL THEN
		RAISE EXCEPTION 'must be superuser to create a coordinator'
			USING ERRCODE = 'insufficient_privilege';
	END IF;
	PERFORM _profilex.lock_store_definition();
	IF _profilex.store_owner() IS NOT NULL THEN
		RAISE EXCEPTION 'this database has a profile store, which a coordinator would hide'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				HINT = 'Create the coordinator in another database, with this one as its shard.';
	ELSIF NOT EXISTS (SELECT FROM pg_available_extensions e WHERE e.name = 'plproxy') THEN
		RAISE EXCEPTION 'a coordinator needs PL/Proxy, which this server lacks'
			USING ERRCODE = 'feature_not_supported',
				HINT = format('On Debian, install postgresql-%s-plproxy.',
					current_setting('server_version_num')::int / 10000);
	ELSIF drop_copies AND to_regnamespace('profilex_shards') IS NOT NULL THEN
		RAISE EXCEPTION 'cannot drop copies while the coordinator is routing'
			USING ERRCODE = 'object_not_in_prerequisite_state',
				HINT = 'Run DROP SCHEMA profilex_shards CASCADE before copying the shards.';
	END IF;

	CREATE EXTENSION IF NOT EXISTS plproxy SCHEMA pg_catalog;
	PERFORM _profilex.define_server(parsed);
	PERFORM _profilex.define_own_login(parsed[1]);
	PERFORM _profilex.define_shards_view(parsed);
	PERFORM _profilex.make_proxies(cardinality(parsed));
	PERFORM _profilex.check_shards(cardinality(parsed));
	PERFORM _profilex.check_places(cardinality(parsed));
	PERFORM profilex.create_store();
	PERFORM _profilex.settle_strays(cardinality(parsed), coalesce(drop_copies, false));
END
$$;
COMMENT ON FUNCTION profilex.create_coordinator IS
	'makes this database route to shards, given as connection strings; safe to repeat';
