/*
 * create_store, which makes the store's tables and brings them up to date.
 *
 * They are not members of the extension, since a dump would lose a member's indexes and policies.
 * So no upgrade script may change them: none runs when a dump is restored into a later release.
 *
 * Each file NUMBER_RELATION[.CHANGE].sql in a folder "steps" makes or changes one relation, in
 * plain DDL.  make gathers them into store_steps() and last_store_step().  Once released, a step
 * never changes.
 */

/*
 * Every level may SELECT, and an operator may also do what a writer may.  Every table has a
 * service, and so has each of its unique keys: the store can be sharded by it, and a key violation
 * tells nothing of another service.
 */
CREATE FUNCTION _profilex.store_relations()
	RETURNS TABLE (name text, writer_may text[], operator_may text[])
	LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 30
BEGIN ATOMIC
	VALUES
		('granted_services', '{}'::text[], '{}'::text[]),
		('store_version', '{}', '{}'),
		('profiles', '{INSERT}',
			'{DELETE,"UPDATE (is_rolled_up, retry_at, rollup_key, is_catalogued)"}'),
		('sources', '{}', '{INSERT,UPDATE,DELETE}'),
		('source_labels', '{}', '{INSERT,UPDATE,DELETE}'),
		('instances', '{INSERT,UPDATE}', '{DELETE}'),
		('chunks', '{INSERT}', '{DELETE}'),
		('readings', '{INSERT,UPDATE}', '{DELETE}'),
		('symbols', '{INSERT,UPDATE}', '{DELETE}'),
		('client_settings', '{INSERT,UPDATE}', '{DELETE}'),
		('rollups', '{}', '{INSERT,UPDATE,DELETE}'),
		('function_names', '{}', '{INSERT,UPDATE,DELETE}'),
		('comparisons', '{}', '{INSERT,UPDATE,DELETE}'),
		('findings', '{}', '{INSERT,DELETE}'),
		('retentions', '{}', '{INSERT,UPDATE,DELETE}'),
		('expired_ranges', '{}', '{INSERT,UPDATE,DELETE}'),
		('baselines', '{}', '{INSERT,UPDATE,DELETE}')
	UNION ALL
	SELECT * FROM _profilex.agent_relations();
END;
COMMENT ON FUNCTION _profilex.store_relations IS
	'the tables and views of the store, and what each level of access may do to them';

CREATE FUNCTION _profilex.service_tables() RETURNS SETOF text
	LANGUAGE sql STABLE PARALLEL SAFE ROWS 30
BEGIN ATOMIC
	SELECT r.name FROM _profilex.store_relations() r
	JOIN pg_class c ON c.oid = to_regclass('profilex.' || r.name)
	WHERE c.relkind = 'r' AND r.name <> 'granted_services';
END;
COMMENT ON FUNCTION _profilex.service_tables IS
	'the tables whose rows belong to a service: they have its access, and lie on its shard';

CREATE FUNCTION _profilex.lock_store_definition() RETURNS void
	LANGUAGE sql VOLATILE PARALLEL UNSAFE
	RETURN pg_advisory_xact_lock(hashtextextended('profilex.create_store', 0));
COMMENT ON FUNCTION _profilex.lock_store_definition IS
	'makes create_store and the changes of access take turns';

-- With no step to run it locks no table, and it never undoes a change of a user's.
CREATE FUNCTION profilex.create_store() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	last_step constant int := _profilex.last_store_step();
	reached int := 28; -- where the store of 0.1.0 stands, which has no store_version
	missing text[];
	ddl text;
BEGIN
	IF profilex.is_coordinator() THEN
		PERFORM _profilex.renew_proxies();
		PERFORM profilex_shards.create_store(NULL);
		RETURN;
	END IF;
	PERFORM _profilex.lock_store_definition();
	missing := ARRAY(SELECT r.name FROM _profilex.store_relations() r
		WHERE NOT EXISTS (SELECT FROM pg_class c
			WHERE c.relnamespace = 'profilex'::regnamespace AND c.relname = r.name));
	IF 'store_version' <> ALL (missing) THEN
		reached := (SELECT v.step FROM profilex.store_version v);
	END IF;
	PERFORM _profilex.check_not_newer(reached);

	-- First, so that the calls which come meanwhile wait here, and hold no lock that a step needs.
	IF reached < last_step OR 'store_version' = ANY (missing) THEN
		EXECUTE format('CREATE OR REPLACE VIEW profilex.store_version AS SELECT %s AS step',
			last_step);
		COMMENT ON VIEW profilex.store_version IS
			'internal: the last step that create_store has run';
	END IF;
	FOR ddl IN
		SELECT s.ddl FROM _profilex.store_steps() s
		WHERE s.number > reached OR s.relation = ANY (missing)
		ORDER BY s.number
	LOOP
		EXECUTE ddl;
	END LOOP;
	PERFORM _profilex.secure_relation(relation) FROM unnest(missing) relation;
	PERFORM _profilex.enable_packing();
END
$$;
COMMENT ON FUNCTION profilex.create_store IS
	'makes the tables of the store, or brings them up to date; safe to repeat';
