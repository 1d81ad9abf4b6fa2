/*
 * Android memory: reading the messages of MemoryService.
 *
 * They travel between the gateway and the store as JSON, under the protocol's field names.  As in
 * protobuf, a field that is left out has its default; but every field of an absent message is NULL,
 * so that it is absent again when the message is rebuilt.  The planner inlines these functions.
 */

CREATE FUNCTION _profilex.number_field(message jsonb, field text) RETURNS bigint
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN message IS NOT NULL THEN coalesce((message -> field)::bigint, 0) END;
COMMENT ON FUNCTION _profilex.number_field IS 'an integer or an enum of a message';

CREATE FUNCTION _profilex.text_field(message jsonb, field text) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN message IS NOT NULL THEN coalesce(message ->> field, '') END;
COMMENT ON FUNCTION _profilex.text_field IS 'a string of a message';

CREATE FUNCTION _profilex.boolean_field(message jsonb, field text) RETURNS boolean
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE WHEN message IS NOT NULL THEN coalesce((message -> field)::boolean, false) END;
COMMENT ON FUNCTION _profilex.boolean_field IS 'a bool of a message';

CREATE FUNCTION _profilex.repeated_field(message jsonb, field text)
	RETURNS TABLE (item jsonb, ordinal bigint)
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
BEGIN ATOMIC
	SELECT * FROM jsonb_array_elements(message -> field) WITH ORDINALITY;
END;
COMMENT ON FUNCTION _profilex.repeated_field IS 'the items of a repeated field, from 1';

CREATE FUNCTION _profilex.android_min_ns() RETURNS bigint
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN '-9223372036854775808'::bigint;
COMMENT ON FUNCTION _profilex.android_min_ns IS 'the earliest time on a device''s clock';

CREATE FUNCTION _profilex.android_max_ns() RETURNS bigint
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN 9223372036854775807;
COMMENT ON FUNCTION _profilex.android_max_ns IS
	'the latest time on a device''s clock, which is the end of what has not finished';

CREATE FUNCTION _profilex.end_field(message jsonb, field text) RETURNS bigint
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN nullif(_profilex.number_field(message, field), _profilex.android_max_ns());
COMMENT ON FUNCTION _profilex.end_field IS 'when something ended; NULL if it has not';

CREATE FUNCTION profilex.java_class_name(descriptor text) RETURNS text
	LANGUAGE sql IMMUTABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN CASE ltrim(descriptor, '[') COLLATE "C"
		WHEN 'Z' THEN 'boolean' WHEN 'B' THEN 'byte' WHEN 'C' THEN 'char' WHEN 'S' THEN 'short'
		WHEN 'I' THEN 'int' WHEN 'J' THEN 'long' WHEN 'F' THEN 'float' WHEN 'D' THEN 'double'
		ELSE CASE WHEN ltrim(descriptor, '[') COLLATE "C" LIKE 'L%;'
			THEN replace(left(substr(ltrim(descriptor, '[') COLLATE "C", 2), -1), '/', '.')
			ELSE ltrim(descriptor, '[')
		END
	END || repeat('[]', length(descriptor) - length(ltrim(descriptor, '[')));
COMMENT ON FUNCTION profilex.java_class_name IS
	'a type descriptor as Java spells it: java.lang.String[] for [Ljava/lang/String;';
