/*
 * Who may do what to which services.
 *
 * A grant is some rows of granted_services, and a policy "profilex grant <id>" that shows them to
 * one role.  So the server itself keeps track of the role, through a dump, ALTER ROLE RENAME and
 * DROP OWNED, and no catalog names a service.  The policies of the other tables never change: they
 * admit the services that the caller can see there.  Changing access thus locks one table only,
 * and cannot deadlock with an upload.
 */

CREATE FUNCTION _profilex.access_rank(level text) RETURNS int
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE level WHEN 'reader' THEN 1 WHEN 'writer' THEN 2 WHEN 'operator' THEN 3 END;
COMMENT ON FUNCTION _profilex.access_rank IS 'a level includes those of lower rank';

CREATE FUNCTION profilex.caller_services(level text) RETURNS text[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	-- A role with no grant may still have privileges and policies that a user gave it.
	IF NOT has_table_privilege('profilex.granted_services', 'SELECT') THEN
		RETURN '{}';
	END IF;
	RETURN ARRAY(SELECT g.service FROM profilex.granted_services g
		WHERE _profilex.access_rank(g.level) >= _profilex.access_rank(level));
END
$$;
COMMENT ON FUNCTION profilex.caller_services IS
	'internal: the services in which the caller has this level; the empty name stands for all';

CREATE FUNCTION _profilex.own_services(level text) RETURNS text[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	granted text[];
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.own_services('', level);
	ELSIF to_regclass('profilex.symbols') IS NULL OR NOT row_security_active('profilex.symbols') THEN
		RETURN '{""}';
	END IF;
	granted := ARRAY(SELECT DISTINCT unnest(profilex.caller_services(level)));
	RETURN CASE WHEN '' = ANY (granted) OR granted = '{}' THEN '{""}' ELSE granted END;
END
$$;
COMMENT ON FUNCTION _profilex.own_services IS
	'the services to which a grant of this level limits the caller, or else the empty name';

CREATE FUNCTION _profilex.store_owner() RETURNS regrole
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN (SELECT relowner FROM pg_class WHERE oid = to_regclass('profilex.granted_services'));
COMMENT ON FUNCTION _profilex.store_owner IS 'the role that owns the store';

CREATE FUNCTION profilex.list_access()
	RETURNS TABLE (role regrole, level text, services text[], grant_id bigint)
	LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY
			SELECT a.role, a.level, a.services, min(a.grant_id)
			FROM profilex_shards.list_access(NULL) a
			GROUP BY 1, 2, 3
			ORDER BY pg_get_userbyid(a.role);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		SELECT p.polroles[1]::regrole, g.level,
			nullif(array_agg(g.service ORDER BY g.service), '{""}'), g.grant_id
		FROM profilex.granted_services g
		JOIN pg_policy p ON p.polrelid = g.tableoid AND p.polname = 'profilex grant ' || g.grant_id
		GROUP BY g.grant_id, g.level, p.polroles
		ORDER BY pg_get_userbyid(p.polroles[1]);
END
$$;
COMMENT ON FUNCTION profilex.list_access IS
	'the grants of grant_access, with NULL for all services; a granted role sees only its own';

CREATE FUNCTION _profilex.store_privileges()
	RETURNS TABLE (relation text, command text, level text)
	LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 20
BEGIN ATOMIC
	SELECT r.name, command, may.level
	FROM _profilex.store_relations() r,
		LATERAL (VALUES ('reader', '{SELECT}'), ('writer', r.writer_may),
			('operator', r.operator_may)) AS may (level, commands),
		unnest(may.commands) command;
END;
COMMENT ON FUNCTION _profilex.store_privileges IS
	'the least level that may run each command on each relation of the store';

CREATE FUNCTION _profilex.grant_privileges(relation text, role regrole, level text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	EXECUTE format('GRANT %s ON profilex.%I TO %s',
		(SELECT string_agg(p.command, ', ') FROM _profilex.store_privileges() p
		WHERE p.relation = relation
			AND _profilex.access_rank(p.level) <= _profilex.access_rank(level)),
		relation, role);
END
$$;
COMMENT ON FUNCTION _profilex.grant_privileges IS
	'gives a role the privileges of its level on one relation';

CREATE FUNCTION _profilex.secure_relation(relation text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	may record;
	ids regclass;
BEGIN
	-- A superuser may be upgrading another role's store, and default privileges may name PUBLIC.
	EXECUTE format('ALTER TABLE profilex.%I OWNER TO %s', relation, _profilex.store_owner());
	EXECUTE format('REVOKE ALL ON profilex.%I FROM PUBLIC', relation);
	FOR ids IN
		SELECT d.objid FROM pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
		WHERE (d.classid, d.refclassid) = ('pg_class'::regclass, 'pg_class'::regclass)
			AND d.refobjid = format('profilex.%I', relation)::regclass
	LOOP
		EXECUTE format('REVOKE ALL ON SEQUENCE %s FROM PUBLIC', ids);
	END LOOP;
	IF relation = 'store_version' THEN
		-- Every call reads it, also that of a role which has only a user's own privileges.
		GRANT SELECT ON profilex.store_version TO PUBLIC;
	ELSIF relation = 'granted_services' OR relation IN (SELECT _profilex.service_tables()) THEN
		EXECUTE format('ALTER TABLE profilex.%I ENABLE ROW LEVEL SECURITY', relation);
	END IF;

	-- As a subquery, the function is called once for a statement and not for each row.  The planner
	-- expects IS NOT NULL to keep nearly every row; of a bare && it expects one in a hundred.
	FOR may IN
		SELECT split_part(p.command, ' ', 1) AS command, p.level FROM _profilex.store_privileges() p
		WHERE p.relation = relation AND relation IN (SELECT _profilex.service_tables())
	LOOP
		EXECUTE format('CREATE POLICY %I ON profilex.%I FOR %s %s '
				'(nullif((SELECT profilex.caller_services(%L)) && ARRAY[service, ''''], false) '
				'IS NOT NULL)',
			'profilex ' || may.command, relation, may.command,
			CASE may.command WHEN 'INSERT' THEN 'WITH CHECK' ELSE 'USING' END, may.level);
	END LOOP;
	IF relation <> 'granted_services' THEN
		PERFORM _profilex.grant_privileges(relation, a.role, a.level) FROM profilex.list_access() a;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.secure_relation IS
	'closes a new relation of the store, and extends every grant to it';

CREATE FUNCTION profilex.revoke_access(role regrole) RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	old_id bigint;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.revoke_access(NULL, role);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	IF NOT pg_has_role(_profilex.store_owner(), 'USAGE') THEN
		RAISE EXCEPTION 'must be owner of the store to change access to it'
			USING ERRCODE = 'insufficient_privilege';
	ELSIF NOT EXISTS (SELECT FROM pg_roles r WHERE r.oid = role) THEN
		RAISE EXCEPTION 'role must name an existing role' USING ERRCODE = 'invalid_parameter_value';
	ELSIF role = _profilex.store_owner() THEN
		RAISE EXCEPTION 'role % owns the store, and always has full access', role
			USING ERRCODE = 'invalid_parameter_value';
	ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
		RAISE EXCEPTION 'access can only be changed in a READ COMMITTED transaction'
			USING ERRCODE = 'invalid_transaction_state',
				DETAIL = 'An older snapshot could miss a grant, and leave it in force.';
	END IF;

	PERFORM _profilex.lock_store_definition();
	FOR old_id IN SELECT a.grant_id FROM profilex.list_access() a WHERE a.role = role LOOP
		EXECUTE format('DROP POLICY %I ON profilex.granted_services', 'profilex grant ' || old_id);
	END LOOP;
	EXECUTE format('REVOKE ALL ON %s FROM %s',
		(SELECT string_agg(format('profilex.%I', r.name), ', ') FROM _profilex.store_relations() r),
		role);

	-- Those of dropped roles go too.
	DELETE FROM profilex.granted_services g
	WHERE g.grant_id NOT IN (SELECT a.grant_id FROM profilex.list_access() a);
END
$$;
COMMENT ON FUNCTION profilex.revoke_access IS 'takes back what grant_access gave a role';

CREATE FUNCTION profilex.grant_access(role regrole, level text, services text[] DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	new_id bigint;
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.grant_access(NULL, role, level, services);
		RETURN;
	END IF;
	IF _profilex.access_rank(level) IS NULL THEN
		RAISE EXCEPTION 'unknown level of access %', quote_nullable(level)
			USING ERRCODE = 'invalid_parameter_value',
				HINT = 'Use ''reader'', ''writer'' or ''operator''.';
	ELSIF cardinality(services) = 0 THEN
		RAISE EXCEPTION 'services cannot be empty'
			USING ERRCODE = 'invalid_parameter_value',
				HINT = 'Use NULL for all services, or profilex.revoke_access() for none.';
	END IF;
	PERFORM _profilex.check_name('service', s) FROM unnest(services) s;
	PERFORM profilex.revoke_access(role);
	IF services IS NOT NULL AND (pg_has_role(role, _profilex.store_owner(), 'USAGE')
		OR (SELECT r.rolbypassrls FROM pg_roles r WHERE r.oid = role))
	THEN
		RAISE EXCEPTION 'role % cannot be restricted to some services', role
			USING ERRCODE = 'invalid_parameter_value',
				DETAIL = 'Row security does not apply to superusers, members of the store''s owner '
					'or roles with BYPASSRLS.';
	END IF;

	-- Not from the sequence: rows restored from another store would join the grant of their number.
	new_id := extract(epoch FROM clock_timestamp()) * 1000000;
	EXECUTE format(
		'CREATE POLICY %I ON profilex.granted_services FOR SELECT TO %s USING (grant_id = %s)',
		'profilex grant ' || new_id, role, new_id);
	INSERT INTO profilex.granted_services (service, grant_id, level)
	SELECT DISTINCT s COLLATE "C", new_id, level FROM unnest(coalesce(services, '{""}')) s;
	PERFORM _profilex.grant_privileges(r.name, role, level) FROM _profilex.store_relations() r;
END
$$;
COMMENT ON FUNCTION profilex.grant_access IS
	'makes a role a reader, writer or operator of some services or of all, in place of what it was';
