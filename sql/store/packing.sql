/*
 * Packing: a batch of a service's recordings gets one dictionary of names, frames and stacks, and
 * each row a thin value.  Whether a row is packed is said by its value alone, so no restore,
 * subscription or update can get that wrong.  See docs/internals/packing.md.
 */

CREATE FUNCTION _profilex.is_packable(profile profilex.stored_profile) RETURNS boolean
	AS 'MODULE_PATHNAME', 'profilex_is_packable' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _profilex.is_packable IS 'whether a value is whole, and of a size to be packed';

CREATE FUNCTION _profilex.dictionary_of(profile profilex.stored_profile) RETURNS bigint
	AS 'MODULE_PATHNAME', 'profilex_dictionary_of'
	LANGUAGE C IMMUTABLE STRICT LEAKPROOF PARALLEL SAFE COST 10;
COMMENT ON FUNCTION _profilex.dictionary_of IS 'the dictionary of a thin value; NULL for a whole one';

CREATE FUNCTION _profilex.is_due(profile profilex.stored_profile) RETURNS boolean
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN _profilex.dictionary_of(profile) IS NULL OR EXISTS (
		SELECT FROM _profilex.stale_dictionaries s
		WHERE s.dictionary_id = _profilex.dictionary_of(profile));
COMMENT ON FUNCTION _profilex.is_due IS 'whether a value is whole, or has a stale dictionary';

CREATE FUNCTION _profilex.pack(service text, row_ids tid[]) RETURNS bigint
	AS 'MODULE_PATHNAME', 'profilex_pack' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION _profilex.pack IS
	'packs the first of these rows, or marks them to stay whole, and says how many that were';

CREATE FUNCTION _profilex.can_pack() RETURNS boolean
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN EXISTS (SELECT FROM pg_attribute a
		WHERE a.attrelid = to_regclass('profilex.profiles') AND a.attname = 'profile'
			AND a.atttypid = 'profilex.stored_profile'::regtype);
COMMENT ON FUNCTION _profilex.can_pack IS 'whether the column profiles.profile can hold thin values';

-- It takes no lock.
CREATE FUNCTION _profilex.packing_obstacles() RETURNS text
	LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT string_agg(DISTINCT regexp_replace(
		pg_describe_object(d.classid, d.objid, d.objsubid), '^rule "?_RETURN"? on ', ''), ', ')
	FROM pg_class c
	JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'profile'
	JOIN pg_depend d ON (d.refclassid, d.refobjid, d.refobjsubid) = (c.tableoid, c.oid, a.attnum)
		OR (d.refclassid, d.refobjid, d.classid) = ('pg_type'::regclass, c.reltype, c.tableoid)
	WHERE c.oid = to_regclass('profilex.profiles')
		AND NOT EXISTS (SELECT FROM pg_trigger t
			WHERE (t.tableoid, t.oid) = (d.classid, d.objid) AND t.tgname ^@ 'profilex_')
		AND NOT EXISTS (SELECT FROM pg_constraint k
			WHERE (k.tableoid, k.oid) = (d.classid, d.objid) AND k.contype = 'n');
END;
COMMENT ON FUNCTION _profilex.packing_obstacles IS
	'what of a user''s keeps the type of profiles.profile from being changed';

CREATE FUNCTION _profilex.warn_of_no_packing(reason text DEFAULT NULL) RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RAISE WARNING 'recordings are not packed, and take more space than they need'
		USING ERRCODE = 'object_not_in_prerequisite_state',
			DETAIL = format('The type of the column profiles.profile must change first: %s.',
				coalesce(reason, 'it is used by ' || _profilex.packing_obstacles(), 'nothing prevents it')),
			HINT = 'Drop what uses the column, run SELECT profilex.create_store(), and create it again.';
END
$$;
COMMENT ON FUNCTION _profilex.warn_of_no_packing IS 'says why the store runs unpacked';

-- No step, since it may have to wait for a later call of create_store.  No row is rewritten.
CREATE FUNCTION _profilex.enable_packing() RETURNS void
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	triggers record;
BEGIN
	IF _profilex.can_pack() THEN
		RETURN;
	ELSIF _profilex.packing_obstacles() IS NOT NULL THEN
		PERFORM _profilex.warn_of_no_packing();
		RETURN;
	END IF;
	SELECT string_agg(format('DROP TRIGGER %I ON profilex.profiles', t.tgname), ';') AS drops,
		string_agg(pg_get_triggerdef(t.oid), ';') AS definitions
	INTO triggers
	FROM pg_trigger t JOIN pg_attribute a ON a.attrelid = t.tgrelid AND a.attnum = ANY (t.tgattr)
	WHERE t.tgrelid = 'profilex.profiles'::regclass AND a.attname = 'profile';
	EXECUTE concat_ws(';', triggers.drops,
		'ALTER TABLE profilex.profiles ALTER profile TYPE profilex.stored_profile',
		triggers.definitions);

	CREATE INDEX profiles_unpacked ON profilex.profiles (service, started_at)
		WHERE NOT stays_whole AND _profilex.is_packable(profile);
	CREATE INDEX profiles_dictionary ON profilex.profiles (_profilex.dictionary_of(profile))
		WHERE _profilex.dictionary_of(profile) IS NOT NULL;
	CREATE TRIGGER profilex_note_stale AFTER DELETE ON profilex.profiles
		REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION _profilex.note_stale();
EXCEPTION WHEN feature_not_supported OR invalid_table_definition THEN
	PERFORM _profilex.warn_of_no_packing(SQLERRM);
END
$$;
COMMENT ON FUNCTION _profilex.enable_packing IS
	'gives profiles.profile the type that can be thin, or says why it cannot';

/*
 * The rows that are left of a stale dictionary, or else the oldest whole ones, once there are enough
 * or their hour has ended.  Too few take the small batches of their hour along.
 */
CREATE FUNCTION _profilex.next_batch(service text) RETURNS tid[]
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
	SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	enough constant int := 100;
	row_ids tid[];
	hour timestamptz;
	stale bigint;
BEGIN
	FOR stale IN TABLE _profilex.stale_dictionaries LOOP
		row_ids := ARRAY(SELECT p.ctid FROM profilex.profiles p
			WHERE _profilex.dictionary_of(p.profile) = stale
				AND (p.service = service COLLATE "C") IS TRUE);
		IF row_ids <> '{}' THEN
			RETURN row_ids;
		END IF;
	END LOOP;

	SELECT array_agg(w.ctid), _profilex.bucket_start('hour', min(w.started_at)) INTO row_ids, hour
	FROM (SELECT p.ctid, p.started_at FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND NOT p.stays_whole
			AND _profilex.is_packable(p.profile) AND isfinite(p.started_at)
		ORDER BY p.started_at LIMIT 1000) w;
	IF cardinality(row_ids) >= enough THEN
		RETURN row_ids;
	ELSIF hour < _profilex.bucket_start('hour', now()) THEN
		row_ids := row_ids || ARRAY(
			SELECT unnest(array_agg(p.ctid)) FROM profilex.profiles p
			WHERE p.service = service COLLATE "C"
				AND p.started_at >= hour AND p.started_at < _profilex.bucket_end('hour', hour)
			GROUP BY _profilex.dictionary_of(p.profile)
			HAVING _profilex.dictionary_of(p.profile) IS NOT NULL AND count(*) < enough);
		RETURN CASE WHEN cardinality(row_ids) > 1 THEN row_ids END;
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.next_batch IS 'the rows of a service that are due to be packed, or NULL';

-- Halving finds the row that is at fault, and alone it is marked to stay whole.
CREATE FUNCTION _profilex.pack_readable(service text, row_ids tid[]) RETURNS bigint
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	half constant int := cardinality(row_ids) / 2;
BEGIN
	RETURN _profilex.pack(service, row_ids);
EXCEPTION WHEN data_corrupted OR program_limit_exceeded THEN
	IF half = 0 THEN
		PERFORM _profilex.warn_of_step('pack a recording', service, SQLSTATE, SQLERRM);
		RETURN 0;
	END IF;
	RETURN _profilex.pack_readable(service, row_ids[:half])
		+ _profilex.pack_readable(service, row_ids[half + 1:]);
END
$$;
COMMENT ON FUNCTION _profilex.pack_readable IS 'pack, around any row that is damaged or too costly';
