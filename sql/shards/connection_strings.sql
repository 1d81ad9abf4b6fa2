/*
 * The connection strings of shards.  They are taken apart, since every role can read a foreign
 * server's options, and a user named there would serve them all.  No error here quotes one.
 */

CREATE FUNCTION _profilex.percent_decode(encoded text) RETURNS text
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN (
		SELECT convert_from(
			string_agg(coalesce(decode(part[1], 'hex'), convert_to(part[2], getdatabaseencoding())),
				'' ORDER BY place),
			getdatabaseencoding())
		FROM regexp_matches(encoded COLLATE "C", '%([0-9A-Fa-f]{2})|(.)', 'g')
			WITH ORDINALITY AS parts (part, place));
COMMENT ON FUNCTION _profilex.percent_decode IS 'a part of a URI; NULL if it is empty';

CREATE FUNCTION _profilex.parse_connection_string(string text) RETURNS jsonb
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	pair constant text :=
		$re$\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)(?=\s|$))$re$;
	uri constant text[] := regexp_match(string COLLATE "C",
		'^postgres(?:ql)?://(?:([^:@/]*)(?::([^@/]*))?@)?'
		'(?:\[([^]]+)\]|([^]:/?,@[]*))(?::([0-9]+))?'
		'(?:/([^?]*))?(?:[?]((?:\w+=[^&=]*(?:&|$))*))?$');
BEGIN
	IF uri IS NOT NULL THEN
		RETURN (
			SELECT jsonb_strip_nulls(jsonb_object_agg(o.key, _profilex.percent_decode(o.value)))
			FROM (
				VALUES ('user', uri[1]), ('password', uri[2]), ('host', coalesce(uri[3], uri[4])),
					('port', uri[5]), ('dbname', uri[6])
				UNION ALL
				SELECT m[1], m[2] FROM regexp_matches(uri[7], '(\w+)=([^&]*)', 'g') m
			) AS o (key, value));
	ELSIF regexp_replace(string COLLATE "C", pair, '', 'g') ~ '^\s*$' THEN
		RETURN (
			SELECT jsonb_object_agg(m[1], regexp_replace(coalesce(m[2], m[3]), '\\(.)', '\1', 'g'))
			FROM regexp_matches(string COLLATE "C", pair, 'g') m);
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.parse_connection_string IS
	'the options in KEY=VALUE pairs or in a URI with one host; NULL if it is neither';

CREATE FUNCTION _profilex.format_connection_string(options jsonb) RETURNS text
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN (
		SELECT string_agg(o.key || '=' || CASE
			WHEN o.value COLLATE "C" ~ '^[^\s''\\]+$' THEN o.value
			ELSE '''' || regexp_replace(o.value, '[''\\]', '\\\&', 'g') || '''' END, ' ')
		FROM jsonb_each_text(options) o);
COMMENT ON FUNCTION _profilex.format_connection_string IS 'options as KEY=VALUE pairs';

/*
 * PL/Proxy has no time limit for a connection, so TCP's own find a machine that has vanished.  The
 * settings make the shard's text readable here, and end its work if this session dies.
 */
CREATE FUNCTION _profilex.shard_options(given jsonb) RETURNS jsonb
	LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
	RETURN jsonb '{"fallback_application_name": "profilex coordinator", "tcp_user_timeout": "10000",
			"keepalives_idle": "5", "keepalives_interval": "1"}'
		|| (given - '{user,password}'::text[])
		|| jsonb_build_object('options', coalesce(given ->> 'options' || ' ', '')
			|| '-c search_path=pg_catalog -c DateStyle=ISO -c IntervalStyle=iso_8601'
			|| ' -c extra_float_digits=3 -c bytea_output=hex'
			|| ' -c client_connection_check_interval=1s');
COMMENT ON FUNCTION _profilex.shard_options IS 'the options of every role''s connection';

CREATE FUNCTION _profilex.parse_shards(shards text[]) RETURNS jsonb[]
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	string text;
	options jsonb;
	parsed jsonb[] := '{}';
BEGIN
	IF coalesce(cardinality(shards), 0) = 0 THEN
		RAISE EXCEPTION 'shards cannot be empty' USING ERRCODE = 'invalid_parameter_value';
	END IF;
	FOREACH string IN ARRAY shards LOOP
		options := _profilex.parse_connection_string(string);
		IF options IS NULL THEN
			RAISE EXCEPTION 'invalid connection string for shard %', cardinality(parsed)
				USING ERRCODE = 'invalid_parameter_value',
					HINT = 'Write it as ''host=db1 port=5432 dbname=profiles'', or as a URI.';
		ELSIF options ? 'sslpassword' THEN
			RAISE EXCEPTION 'a connection string of a shard cannot have sslpassword'
				USING ERRCODE = 'invalid_parameter_value', DETAIL = 'Every role could read it.';
		ELSIF (options -> 'user', options -> 'password') IS DISTINCT FROM
			(parsed[1] -> 'user', parsed[1] -> 'password') AND parsed <> '{}'
		THEN
			RAISE EXCEPTION 'shards 0 and % have different users or passwords', cardinality(parsed)
				USING ERRCODE = 'invalid_parameter_value',
					HINT = 'A role has one login for all shards. '
						'Use passfile for passwords that differ.';
		END IF;
		-- libpq's default is the user's name, which would differ from role to role.
		IF NOT options ?| '{dbname,service}' THEN
			options := options
				|| jsonb_build_object('dbname', coalesce(options ->> 'user', current_user));
		END IF;
		parsed := parsed || options;
	END LOOP;
	RETURN parsed;
END
$$;
COMMENT ON FUNCTION _profilex.parse_shards IS 'the options of each connection string';
