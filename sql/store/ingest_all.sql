-- Files that say whose their recordings are.

-- Its key comes from the recording and not from the file, which a Collector may batch anew.
CREATE FUNCTION _profilex.ingest_part(
	service text, instance text, labels jsonb, part profilex.profile, file_name text,
	OUT profile_id bigint, OUT is_repeat boolean)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	key bytea;
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO profile_id, is_repeat
		FROM profilex_shards.ingest_part(service, service, instance, labels, part, file_name);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('profiles'), _profilex.require_own_service(service);
	key := _profilex.upload_key(part::bytea, jsonb_build_array(instance, labels));
	part := _profilex.with_usable_clock(part);
	profile_id := _profilex.add_recording(
		service, instance, labels, NULL, part, NULL, key, file_name);
	is_repeat := profile_id IS NULL;
	IF is_repeat THEN
		profile_id := _profilex.find_repeat(service, labels, part, key);
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.ingest_part IS 'stores a row of parse_all that has been checked';

CREATE FUNCTION profilex.ingest_all(
	data bytea,
	default_service text DEFAULT NULL,
	default_instance text DEFAULT '',
	labels jsonb DEFAULT '{}',
	format text DEFAULT NULL,
	file_name text DEFAULT NULL,
	selector text DEFAULT NULL,
	skip_refused boolean DEFAULT false)
	RETURNS TABLE (
		service text, instance text, profile_id bigint, is_repeat boolean, profiles bigint,
		refusal_code text, refusal text)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE COST 10000 ROWS 5
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	part record;
BEGIN
	PERFORM _profilex.check_labels(labels),
		_profilex.check_size('file_name', octet_length(file_name), 4096);
	IF data IS NULL THEN
		RAISE EXCEPTION 'data cannot be null' USING ERRCODE = 'invalid_parameter_value';
	END IF;

	-- In this order, two requests that share senders do not wait for each other in a circle.
	FOR part IN
		SELECT coalesce(p.service, default_service) COLLATE "C" AS of_service,
			coalesce(nullif(p.instance, ''), default_instance, '') COLLATE "C" AS of_instance,
			p.labels || coalesce(labels, '{}') AS all_labels, p.profile, p.profile_count, p.fault
		FROM _profilex.parse_parts(data, format, skip_refused) WITH ORDINALITY p
		ORDER BY 1, 2, p.ordinality
	LOOP
		service := part.of_service;
		instance := part.of_instance;
		profiles := part.profile_count;
		profile_id := NULL;
		is_repeat := NULL;
		refusal := coalesce(
			part.fault,
			CASE WHEN service IS NULL THEN 'recording does not name its service' END,
			_profilex.name_problem('service', service),
			_profilex.name_problem('instance', coalesce(nullif(instance, ''), '-')),
			CASE WHEN octet_length(part.all_labels::text) > _profilex.max_labels_bytes() THEN
				format('labels cannot be longer than %s bytes', _profilex.max_labels_bytes()) END);
		refusal_code := CASE WHEN part.fault IS NOT NULL THEN '22P03'
			WHEN service IS NULL THEN '22004' WHEN refusal IS NOT NULL THEN '22023' END;
		IF refusal IS NULL
			AND NOT profilex.selector_matches(selector, service, instance, part.all_labels, part.profile)
		THEN
			refusal := format('the caller is limited to %s, and a sender of "%s" is outside that',
				selector, service);
			refusal_code := '42501';
		END IF;

		IF refusal IS NOT NULL THEN
			IF skip_refused IS NOT TRUE THEN
				RAISE USING ERRCODE = refusal_code, MESSAGE = refusal;
			END IF;
		ELSIF (profilex.info(part.profile)).format = 'otlp' THEN
			SELECT * INTO profile_id, is_repeat FROM _profilex.ingest_part(
				service, instance, part.all_labels, part.profile, nullif(file_name, ''));
		ELSE
			-- Other formats have their own ways to repeat themselves, which ingest knows.
			profile_id := profilex.ingest(
				data, service, instance, labels, format => format, file_name => file_name);
		END IF;
		RETURN NEXT;
	END LOOP;
END
$$;
COMMENT ON FUNCTION profilex.ingest_all IS
	'stores each recording of a file under the service that the file names for it';
