/*
 * Letting dictionaries go.  One is deleted when no row of profiles has it, no column of a user's
 * might, and nobody who could have read one of its rows can still make a copy.
 *
 * No role may touch their tables, so two functions here have the extension's rights.  They name no
 * table of the store, and no call of them can lose anything.
 */

CREATE FUNCTION _profilex.is_dictionary_used(dictionary_id bigint) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_is_dictionary_used' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION _profilex.is_dictionary_used IS 'whether a row of profiles has a dictionary';

CREATE FUNCTION _profilex.mark_stale(dictionary_ids bigint[]) RETURNS void
	LANGUAGE sql VOLATILE STRICT PARALLEL UNSAFE SECURITY DEFINER
	SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	INSERT INTO _profilex.stale_dictionaries
	SELECT d.dictionary_id FROM _profilex.dictionaries d WHERE d.dictionary_id = ANY (dictionary_ids)
	ON CONFLICT DO NOTHING;
END;
COMMENT ON FUNCTION _profilex.mark_stale IS 'has the rows of some dictionaries packed anew';

-- What expires is soon followed by the rest of its batch.
CREATE FUNCTION _profilex.note_stale() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF NOT _profilex.is_expiring() THEN
		PERFORM _profilex.mark_stale(array_agg(DISTINCT _profilex.dictionary_of(d.profile)))
		FROM deleted d;
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.note_stale IS 'sees to it that deleted recordings leave no name behind';

-- Arrays, domains and row types can hold the type too, at any depth.
CREATE FUNCTION _profilex.columns_with_copies() RETURNS text
	LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
	WITH RECURSIVE holders (type) AS (
		SELECT 'profilex.stored_profile'::regtype::oid
		UNION
		SELECT CASE d.classid WHEN c.tableoid THEN c.reltype ELSE d.objid END
		FROM holders h
		JOIN pg_depend d ON (d.refclassid, d.refobjid) = ('pg_type'::regclass, h.type)
		LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
		WHERE d.classid IN ('pg_type'::regclass, 'pg_class'::regclass))
	SELECT string_agg(format('%s.%I', c.oid::regclass, a.attname), ', ' ORDER BY c.oid, a.attnum)
	FROM holders h
	JOIN pg_depend d ON (d.refclassid, d.refobjid) = ('pg_type'::regclass, h.type)
	JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid) AND c.relkind IN ('r', 'm')
	JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.objsubid)
	WHERE (c.oid, a.attname) IS DISTINCT FROM (to_regclass('profilex.profiles'), 'profile');
END;
COMMENT ON FUNCTION _profilex.columns_with_copies IS
	'the stored columns of users that may have thin values';

/*
 * A transaction may have a copy that it has not committed.  A session may have a cursor WITH HOLD,
 * which no other can see, and is given an hour.  Logical decoding has the vacuum wait for it.
 */
CREATE FUNCTION _profilex.readers_since() RETURNS timestamptz
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	since timestamptz;
BEGIN
	PERFORM pg_stat_clear_snapshot();
	SELECT min(least(greatest(a.backend_start, now() - interval '1 hour'),
		CASE WHEN a.state = 'disabled' THEN a.backend_start ELSE a.xact_start END))
	INTO since FROM pg_stat_activity a
	WHERE a.datname = current_database() AND a.pid <> pg_backend_pid()
		AND a.backend_type NOT IN ('autovacuum worker', 'walsender');
	RETURN least(clock_timestamp(), since,
		(SELECT min(c.creation_time) FROM pg_cursors c WHERE c.is_holdable),
		(SELECT timestamptz '-infinity' FROM pg_prepared_xacts x
		WHERE x.database = current_database() LIMIT 1));
END
$$;
COMMENT ON FUNCTION _profilex.readers_since IS 'from when another may still hold a value that it read';

-- Each statement needs a snapshot that is newer than what the one before it saw.
CREATE FUNCTION _profilex.drop_unused_dictionaries() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SECURITY DEFINER
	SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
	readers_since timestamptz;
	copies text;
BEGIN
	IF current_setting('transaction_isolation') <> 'read committed'
		OR NOT pg_try_advisory_xact_lock(hashtextextended('profilex.dictionaries', 0))
	THEN
		RETURN;
	END IF;
	UPDATE _profilex.dictionaries d
	SET unused_since = CASE WHEN d.unused_since IS NULL THEN clock_timestamp() END
	WHERE _profilex.is_dictionary_used(d.dictionary_id) = (d.unused_since IS NOT NULL);
	IF NOT EXISTS (SELECT FROM _profilex.dictionaries d WHERE d.unused_since IS NOT NULL) THEN
		RETURN;
	END IF;
	readers_since := _profilex.readers_since();

	-- In one snapshot, as rows may be on their way from a copy back into profiles.
	WITH found AS MATERIALIZED (SELECT _profilex.columns_with_copies() AS columns),
	dropped AS (
		DELETE FROM _profilex.dictionaries d USING found
		WHERE found.columns IS NULL AND d.unused_since <= readers_since
			AND NOT _profilex.is_dictionary_used(d.dictionary_id)
		RETURNING d.dictionary_id),
	parts AS (
		DELETE FROM _profilex.dictionary_parts p WHERE p.dictionary_id = ANY (ARRAY(TABLE dropped))),
	stale AS (
		DELETE FROM _profilex.stale_dictionaries s
		WHERE NOT _profilex.is_dictionary_used(s.dictionary_id))
	SELECT found.columns INTO copies FROM found;

	-- Whoever reads a copy is a reader too, so the wait starts when the last copy has gone.
	IF copies IS NOT NULL THEN
		UPDATE _profilex.dictionaries d SET unused_since = NULL WHERE d.unused_since IS NOT NULL;
		RAISE WARNING 'the dictionaries of deleted recordings are kept, as copies may need them'
			USING ERRCODE = 'dependent_objects_still_exist',
				DETAIL = format('These columns hold the type profilex.stored_profile: %s.', copies),
				HINT = 'Use ALTER TABLE ... ALTER ... TYPE profilex.profile, or copy with a cast to it.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.drop_unused_dictionaries IS 'deletes the dictionaries that nothing needs';

-- For the whole store, since a service that has nothing left gets no step.
CREATE FUNCTION _profilex.tend_dictionaries() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.tend_dictionaries(NULL);
	ELSIF NOT _profilex.can_pack() THEN
		PERFORM _profilex.warn_of_no_packing();
	ELSE
		PERFORM _profilex.drop_unused_dictionaries();
	END IF;
EXCEPTION WHEN disk_full OR transaction_rollback OR lock_not_available THEN
	RAISE WARNING 'could not delete unused dictionaries: %', SQLERRM
		USING ERRCODE = SQLSTATE, DETAIL = 'Nothing is lost, and maintain() will try again.';
END
$$;
COMMENT ON FUNCTION _profilex.tend_dictionaries IS 'the last work of maintain()';
