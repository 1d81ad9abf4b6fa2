/*
 * What packing needs, and CREATE OR REPLACE cannot change.  It is run once: after types.sql, or in
 * the upgrade from 0.1.0.
 */

-- The type of the column profiles.profile: a profile, which may be thin.  See store/packing.sql.

CREATE TYPE profilex.stored_profile;

CREATE FUNCTION _profilex.stored_in(cstring) RETURNS profilex.stored_profile
	AS 'MODULE_PATHNAME', 'profilex_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.stored_in IS 'text input, which refuses a thin value';

CREATE FUNCTION _profilex.stored_out(profilex.stored_profile) RETURNS cstring
	AS 'MODULE_PATHNAME', 'profilex_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION _profilex.stored_out IS 'text output of the whole value';

CREATE FUNCTION _profilex.stored_recv(internal) RETURNS profilex.stored_profile
	AS 'MODULE_PATHNAME', 'profilex_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.stored_recv IS 'binary input, which refuses a thin value';

CREATE FUNCTION _profilex.stored_send(profilex.stored_profile) RETURNS bytea
	AS 'MODULE_PATHNAME', 'profilex_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION _profilex.stored_send IS 'binary output of the whole value';

CREATE TYPE profilex.stored_profile (
	INPUT = _profilex.stored_in,
	OUTPUT = _profilex.stored_out,
	RECEIVE = _profilex.stored_recv,
	SEND = _profilex.stored_send,
	INTERNALLENGTH = VARIABLE,
	STORAGE = external
);
COMMENT ON TYPE profilex.stored_profile IS 'a profile that may share its stacks with others of the store';

-- A dictionary never changes.
CREATE FUNCTION _profilex.as_profile(profilex.stored_profile) RETURNS profilex.profile
	AS 'MODULE_PATHNAME', 'profilex_from_stored' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _profilex.as_profile IS 'the whole value';

CREATE FUNCTION _profilex.as_stored(bytea) RETURNS profilex.stored_profile
	AS 'MODULE_PATHNAME', 'profilex_from_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION _profilex.as_stored IS 'profile(bytea), for the store''s column';

CREATE CAST (profilex.stored_profile AS profilex.profile)
	WITH FUNCTION _profilex.as_profile AS IMPLICIT;
COMMENT ON CAST (profilex.stored_profile AS profilex.profile) IS 'lets every function take the column';

CREATE CAST (profilex.profile AS profilex.stored_profile) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (profilex.profile AS profilex.stored_profile) IS 'a whole value is stored as it is';

CREATE CAST (bytea AS profilex.stored_profile) WITH FUNCTION _profilex.as_stored AS ASSIGNMENT;
COMMENT ON CAST (bytea AS profilex.stored_profile) IS 'lets a recording be inserted into the column';

CREATE CAST (profilex.stored_profile AS bytea) WITH FUNCTION _profilex.stored_send;
COMMENT ON CAST (profilex.stored_profile AS bytea) IS 'the stored form of the whole value';

/*
 * Dictionaries are members of the extension, and so in no dump, where every value is whole.  Parts
 * stay out of TOAST and count as a catalog, as only then are they kept for logical decoding.
 */

CREATE TABLE _profilex.dictionaries (dictionary_id bigint PRIMARY KEY, unused_since timestamptz);
COMMENT ON TABLE _profilex.dictionaries IS 'one row for each batch of packed recordings';

CREATE TABLE _profilex.stale_dictionaries (dictionary_id bigint PRIMARY KEY);
COMMENT ON TABLE _profilex.stale_dictionaries IS 'those that have names of deleted recordings';
GRANT SELECT ON _profilex.stale_dictionaries TO PUBLIC;

CREATE TABLE _profilex.dictionary_parts (
	dictionary_id bigint, start int, bytes bytea NOT NULL, PRIMARY KEY (dictionary_id, start)
) WITH (user_catalog_table, autovacuum_vacuum_scale_factor = 0);
ALTER TABLE _profilex.dictionary_parts ALTER bytes SET STORAGE PLAIN, ENABLE ROW LEVEL SECURITY;
COMMENT ON TABLE _profilex.dictionary_parts IS 'the names, frames and stacks that a batch shares';

CREATE FUNCTION _profilex.skip_row() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE AS 'BEGIN RETURN NULL; END';
COMMENT ON FUNCTION _profilex.skip_row IS 'keeps a subscriber''s dictionaries its own';

DO $$
DECLARE
	relation pg_catalog.text;
BEGIN
	FOREACH relation IN ARRAY ARRAY['dictionaries', 'stale_dictionaries', 'dictionary_parts'] LOOP
		EXECUTE pg_catalog.format('CREATE TRIGGER profilex_skip BEFORE INSERT OR UPDATE OR DELETE '
			'ON _profilex.%1$I FOR EACH ROW EXECUTE FUNCTION _profilex.skip_row(); '
			'ALTER TABLE _profilex.%1$I ENABLE REPLICA TRIGGER profilex_skip', relation);
	END LOOP;
END
$$;
