/*
 * Keeping the sequences of ids ahead of their tables.
 *
 * A subscription carries no sequence, nor does COPY, so a row that brings its own id moves the
 * sequence past it.  If it is behind all the same, the first new row to show that mends it.  Ids so
 * large that they would use the sequence up are left out.
 */

CREATE FUNCTION _profilex.max_followed_id() RETURNS bigint
	LANGUAGE sql IMMUTABLE PARALLEL SAFE
	RETURN (1::bigint << 62) - 1;
COMMENT ON FUNCTION _profilex.max_followed_id IS 'the greatest id that moves a sequence';

-- "highest" is the greatest such id in the row's service.
CREATE FUNCTION _profilex.follow_id(
	ids regclass, relation regclass, id_column text, new_id bigint, highest bigint)
	RETURNS bigint
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	last_drawn constant bigint := coalesce(pg_sequence_last_value(ids), 0);
BEGIN
	IF new_id > last_drawn AND new_id <= _profilex.max_followed_id() THEN
		PERFORM setval(ids, new_id);
	ELSIF new_id = last_drawn AND highest >= last_drawn THEN
		EXECUTE format('SELECT setval($1, max(%1$I)) FROM %2$s WHERE %1$I <= $2',
			id_column, relation) USING ids, _profilex.max_followed_id();
		RETURN nextval(ids);
	END IF;
	RETURN new_id;
END
$$;
COMMENT ON FUNCTION _profilex.follow_id IS
	'keeps a sequence ahead of the ids in its table, and returns the id that a new row is to have';

CREATE FUNCTION _profilex.follow_profile_ids() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_sort = off SET jit = off
AS $$
BEGIN
	NEW.profile_id := _profilex.follow_id(TG_ARGV[0]::regclass, TG_RELID, 'profile_id',
		NEW.profile_id, (SELECT p.profile_id FROM profilex.profiles p
			WHERE p.service = NEW.service AND p.profile_id <= _profilex.max_followed_id()
			ORDER BY 1 DESC LIMIT 1));
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION _profilex.follow_profile_ids IS 'follow_id, for profiles';
