/*
 * Services and their instances.
 *
 * ingest leaves the table instances alone: a shared row would make uploads wait for each other, and
 * deadlock transactions of several.  The listings read the uploaders from profiles instead.
 */

CREATE FUNCTION profilex.register_instance(
	service text, instance text, properties jsonb DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.register_instance(service, service, instance, properties);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('instances'), _profilex.check_name('service', service),
		_profilex.require_own_service(service), _profilex.check_name('instance', instance),
		_profilex.check_size('properties', octet_length(properties::text), 1024 * 1024);
	IF jsonb_typeof(properties) <> 'object' THEN
		RAISE EXCEPTION 'properties must be a JSON object'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
	INSERT INTO profilex.instances AS i (service, instance, properties)
	VALUES (service, instance, coalesce(properties, '{}'))
	ON CONFLICT ON CONSTRAINT instances_pkey DO UPDATE
		SET properties = coalesce(properties, i.properties),
			last_seen = greatest(i.last_seen, excluded.last_seen);
END
$$;
COMMENT ON FUNCTION profilex.register_instance IS
	'notes that an instance is alive, and replaces its properties if any are given';

CREATE FUNCTION profilex.list_services() RETURNS TABLE (service text)
	LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_services(NULL) s
			ORDER BY s.service COLLATE "C";
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		-- One index probe for each service, however many recordings it has.
		WITH RECURSIVE uploader (name) AS (
			SELECT min(p.service) FROM profilex.profiles p
			UNION ALL
			SELECT (SELECT min(p.service) FROM profilex.profiles p WHERE p.service > u.name)
			FROM uploader u WHERE u.name IS NOT NULL),
		rolled_up (name) AS (
			SELECT min(r.service) FROM profilex.rollups r
			UNION ALL
			SELECT (SELECT min(r.service) FROM profilex.rollups r WHERE r.service > u.name)
			FROM rolled_up u WHERE u.name IS NOT NULL)
		SELECT u.name FROM uploader u WHERE u.name IS NOT NULL
		UNION SELECT u.name FROM rolled_up u WHERE u.name IS NOT NULL
		UNION SELECT b.service FROM profilex.baselines b
		UNION SELECT i.service FROM profilex.instances i
		UNION SELECT a.service COLLATE "C" FROM _profilex.agent_services() a WHERE a.is_listed
		ORDER BY 1;
END
$$;
COMMENT ON FUNCTION profilex.list_services IS
	'the services that have a recording, rollup, baseline or instance, or work of an agent';

CREATE FUNCTION profilex.list_instances(service text, during tstzrange DEFAULT NULL)
	RETURNS SETOF profilex.instance_row
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 100
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.list_instances(service, service, during) i
			ORDER BY i.service COLLATE "C", i.instance COLLATE "C";
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	RETURN QUERY
		WITH registered AS (
			SELECT i.* FROM profilex.instances i
			WHERE service IS NULL OR i.service = service COLLATE "C"),
		uploader AS (
			SELECT p.service, p.instance,
				min(p.started_at) AS first_seen, max(p.ended_at) AS last_seen
			FROM profilex.profiles p
			WHERE (service IS NULL OR p.service = service COLLATE "C") AND p.instance <> ''
				AND p.started_at
					BETWEEN _profilex.first_instant(during) AND _profilex.last_instant(during)
			GROUP BY p.service, p.instance)
		SELECT coalesce(r.service, u.service), coalesce(r.instance, u.instance),
			coalesce(r.properties, '{}'), coalesce(r.first_seen, u.first_seen),
			coalesce(r.last_seen, u.last_seen)
		FROM registered r FULL JOIN uploader u ON (r.service, r.instance) = (u.service, u.instance)
		WHERE u.instance IS NOT NULL
			OR r.first_seen <= _profilex.last_instant(during)
				AND r.last_seen >= _profilex.first_instant(during)
		ORDER BY 1, 2;
END
$$;
COMMENT ON FUNCTION profilex.list_instances IS
	'the instances that were registered, or made a recording, within a range';
