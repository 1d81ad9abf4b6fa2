-- Checks of arguments.

/*
 * The checks below are expressions that the planner inlines, and they call this only to fail.  A
 * call of PL/pgSQL that sets search_path costs more than all of an upload's checks together.  It is
 * STABLE so that the planner does not make the call itself when the arguments are constants.
 */
CREATE FUNCTION _profilex.refuse(
	condition text, message text, detail text DEFAULT NULL, hint text DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF hint IS NOT NULL THEN
		RAISE USING ERRCODE = condition, MESSAGE = message, HINT = hint;
	ELSIF detail IS NOT NULL THEN
		RAISE USING ERRCODE = condition, MESSAGE = message, DETAIL = detail;
	END IF;
	RAISE USING ERRCODE = condition, MESSAGE = message;
END
$$;
COMMENT ON FUNCTION _profilex.refuse IS 'raises an error, with a detail or else a hint';

-- The limit lets three names fit in one index entry.
CREATE FUNCTION _profilex.name_problem(what text, name text) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN name IS NULL THEN what || ' cannot be null'
		WHEN name = '' THEN what || ' cannot be empty'
		WHEN octet_length(name) > 255 THEN what || ' cannot be longer than 255 bytes'
	END;
COMMENT ON FUNCTION _profilex.name_problem IS
	'why a text cannot name a service or an instance; NULL if it can';

CREATE FUNCTION _profilex.check_name(what text, name text) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN _profilex.name_problem(what, name) IS NOT NULL THEN
		_profilex.refuse('invalid_parameter_value', _profilex.name_problem(what, name))
	END;
COMMENT ON FUNCTION _profilex.check_name IS
	'fails unless a text can name a service or an instance';

CREATE FUNCTION _profilex.check_size(what text, size_bytes bigint, limit_bytes bigint) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN size_bytes > limit_bytes THEN
		_profilex.refuse('program_limit_exceeded', 'size of ' || what || ' exceeds the limit',
			detail => format('The size is %s bytes; the limit is %s.', size_bytes, limit_bytes))
	END;
COMMENT ON FUNCTION _profilex.check_size IS 'fails if a size passes a fixed limit';

CREATE FUNCTION _profilex.max_labels_bytes() RETURNS bigint
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN 8192;
COMMENT ON FUNCTION _profilex.max_labels_bytes IS 'the most that an upload''s labels may be, as text';

CREATE FUNCTION _profilex.check_labels(labels jsonb) RETURNS void
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE
		WHEN jsonb_typeof(labels) <> 'object' OR labels @? 'strict $.* ? (@.type() != "string")'
		THEN _profilex.refuse('invalid_parameter_value', 'labels must be a JSON object of strings',
			hint => 'Write numbers in quotes too, as in {"region": "eu", "build": "42"}.')
		ELSE _profilex.check_size('labels', octet_length(labels::text), _profilex.max_labels_bytes())
	END;
COMMENT ON FUNCTION _profilex.check_labels IS
	'fails unless labels are an object of strings';
