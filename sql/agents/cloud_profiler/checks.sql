/*
 * Cloud Profiler's rules for deployments and labels, and the names of its profiles.
 *
 * A deployment is a project, a target (which is the service) and some labels.  A profile's name is
 * projects/PROJECT/profiles/SERVICE.KEY, where KEY is its upload_key in hex.  So a call can be
 * routed by the name, and a name is stored once.
 */

CREATE FUNCTION _profilex.check_cloud_text(what text, value text, pattern text, rule text)
	RETURNS void
	LANGUAGE plpgsql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF value IS NULL OR value COLLATE "C" !~ ('^(?:' || pattern || ')$') THEN
		RAISE EXCEPTION 'invalid % %', what, quote_nullable(left(value, 100))
			USING ERRCODE = 'invalid_parameter_value', DETAIL = rule;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_cloud_text IS
	'fails, stating the rule, unless the whole of a text matches';

CREATE FUNCTION _profilex.check_cloud_project(project text) RETURNS void
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.check_cloud_text('project id', project, '[a-z][-a-z0-9:.]{4,61}[a-z0-9]',
		'It has 6 to 63 of a-z, 0-9, "-", ":" and ".", from a letter to a letter or digit.');
COMMENT ON FUNCTION _profilex.check_cloud_project IS 'fails unless a text is a project id';

CREATE FUNCTION _profilex.check_cloud_type(profile_type text) RETURNS void
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN _profilex.check_cloud_text('profile type', profile_type,
		'CPU|WALL|HEAP|THREADS|CONTENTION|PEAK_HEAP|HEAP_ALLOC',
		'The types are CPU, WALL, HEAP, THREADS, CONTENTION, PEAK_HEAP and HEAP_ALLOC.');
COMMENT ON FUNCTION _profilex.check_cloud_type IS 'fails unless a text is a profile type';

CREATE FUNCTION _profilex.check_cloud_labels(labels jsonb) RETURNS void
	LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	label record;
	total_bytes int := 0;
BEGIN
	PERFORM _profilex.check_labels(labels);
	FOR label IN SELECT * FROM jsonb_each_text(labels) LOOP
		PERFORM _profilex.check_cloud_text('label name', label.key,
			'[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?',
			'It has 1 to 63 of a-z, 0-9 and "-", and no dash at either end.');
		IF octet_length(label.value) > 512 THEN
			RAISE EXCEPTION 'the value of label "%" is longer than 512 bytes', label.key
				USING ERRCODE = 'invalid_parameter_value';
		END IF;
		total_bytes := total_bytes + octet_length(label.key) + octet_length(label.value);
	END LOOP;
	IF total_bytes > 1024 THEN
		RAISE EXCEPTION 'the names and values of the labels are together longer than 1024 bytes'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_cloud_labels IS
	'fails unless these can be the labels of a deployment or a profile';

CREATE FUNCTION _profilex.check_deployment(project text, service text, labels jsonb) RETURNS void
	LANGUAGE plpgsql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	PERFORM _profilex.check_cloud_project(project), _profilex.check_name('target', service),
		_profilex.check_cloud_text('target', service, '[a-z0-9](?:[-a-z0-9_.]*[a-z0-9])?',
			'It has a-z, 0-9, "-", "_" and ".", and a letter or digit at either end.'),
		_profilex.check_cloud_labels(labels);
END
$$;
COMMENT ON FUNCTION _profilex.check_deployment IS
	'fails unless these make a Cloud Profiler deployment';

CREATE FUNCTION _profilex.make_cloud_name(project text, service text, upload_key bytea) RETURNS text
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN 'projects/' || project || '/profiles/' || service || '.' || encode(upload_key, 'hex');
COMMENT ON FUNCTION _profilex.make_cloud_name IS 'the name of a Cloud Profiler profile';

CREATE FUNCTION _profilex.split_cloud_name(
	name text, OUT project text, OUT service text, OUT upload_key bytea)
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
	SELECT part[1], part[2], decode(part[3], 'hex')
	FROM regexp_match(name COLLATE "C",
		'^projects/([^/]+)/profiles/([^/]+)[.]([0-9a-f]{32})$') part;
END;
COMMENT ON FUNCTION _profilex.split_cloud_name IS
	'the parts of a Cloud Profiler name, by which a call is routed; NULL if it is none';
