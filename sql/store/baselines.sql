-- Merges that are pinned by name, and never expire.

CREATE FUNCTION profilex.pin_baseline(
	service text, name text, during tstzrange, labels jsonb DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	merged profilex.profile;
BEGIN
	PERFORM _profilex.check_name('service', service), _profilex.check_name('name', name);
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.pin_baseline(service, service, name, during, labels);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('baselines');
	merged := profilex.service_profile(service, during, labels);
	IF merged IS NULL THEN
		RAISE EXCEPTION 'service "%" has no recording to pin in this range', service
			USING ERRCODE = 'no_data_found';
	END IF;
	INSERT INTO profilex.baselines (service, name, during, labels, profile)
	VALUES (service, name, coalesce(during, '(,)'), coalesce(labels, '{}'), merged)
	ON CONFLICT ON CONSTRAINT baselines_pkey DO UPDATE
		SET during = excluded.during, labels = excluded.labels, pinned_at = excluded.pinned_at,
			profile = excluded.profile;
END
$$;
COMMENT ON FUNCTION profilex.pin_baseline IS
	'keeps the merge of a range under a name, in place of any of that name; it never expires';

-- NULL would make every function of a comparison look new.
CREATE FUNCTION profilex.baseline(service text, name text) RETURNS profilex.profile
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	pinned profilex.profile;
BEGIN
	IF _profilex.must_route() THEN
		RETURN profilex_shards.baseline(service, service, name);
	END IF;
	PERFORM _profilex.require_store();
	SELECT b.profile INTO pinned FROM profilex.baselines b
	WHERE b.service = service COLLATE "C" AND b.name = name COLLATE "C";
	IF NOT FOUND THEN
		RAISE EXCEPTION 'service "%" has no baseline "%"', left(service, 255), left(name, 255)
			USING ERRCODE = 'no_data_found', HINT = 'The table profilex.baselines lists them.';
	END IF;
	RETURN profilex.symbolize(pinned, service);
END
$$;
COMMENT ON FUNCTION profilex.baseline IS 'the profile that pin_baseline kept under a name';
