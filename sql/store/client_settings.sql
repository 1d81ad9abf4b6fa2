/*
 * Settings that a viewer keeps on its server.  They lie under a service that the caller may see, so
 * the grants that guard recordings guard them too.  Those of the empty service are on every shard.
 */

CREATE FUNCTION profilex.list_client_settings(scope text) RETURNS TABLE (name text, value text)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 2 SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := min(s COLLATE "C") FROM unnest(_profilex.own_services('reader')) s;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_client_settings(service, scope);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY SELECT s.name, s.value FROM profilex.client_settings s
		WHERE s.service = service COLLATE "C" AND s.scope = sha256(convert_to(scope, 'UTF8'))
		ORDER BY s.name;
END
$$;
COMMENT ON FUNCTION profilex.list_client_settings IS 'what set_client_setting has kept in a scope';

CREATE FUNCTION profilex.set_client_setting(scope text, name text, value text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	service constant text := min(s COLLATE "C") FROM unnest(_profilex.own_services('reader')) s;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.set_client_setting(nullif(service, ''), scope, name, value);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('client_settings'), _profilex.check_name('name', name);
	IF octet_length(value) > 65536 THEN
		PERFORM _profilex.refuse('program_limit_exceeded', 'a setting may have up to 64 kB');
	END IF;
	INSERT INTO profilex.client_settings
	VALUES (service, sha256(convert_to(scope, 'UTF8')), name, value)
	ON CONFLICT ON CONSTRAINT client_settings_pkey DO UPDATE SET value = excluded.value;
END
$$;
COMMENT ON FUNCTION profilex.set_client_setting IS
	'keeps a viewer''s setting for those who give the same scope';
