/*
 * Who may change the marks and the rollups now.
 *
 * Deleting a recording goes from it to its rollups and back to their other recordings, so no order
 * of row locks suits two deleters, or one and maintain().  Instead they take turns, before they
 * lock any row.  By then a statement's services are unknown, so its turn is of the whole store.
 * The steps of maintain() share that lock, and take turns for each service.  An upload takes none.
 */

CREATE FUNCTION _profilex.lock_store_contents() RETURNS void
	LANGUAGE sql VOLATILE PARALLEL UNSAFE
	RETURN pg_advisory_xact_lock(hashtextextended('profilex.contents', 0));
COMMENT ON FUNCTION _profilex.lock_store_contents IS
	'waits for the steps of maintain() and for other deleters, and keeps them out';

CREATE FUNCTION _profilex.begin_step(service text, step text) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	-- A step that a crash undoes is simply done again, so its commit need not wait for the disk.
	PERFORM set_config('synchronous_commit', 'off', true), set_config('_profilex.step', step, true);
	PERFORM pg_advisory_xact_lock(hashtextextended('profilex.maintain ' || service COLLATE "C", 0));

	-- TRUNCATE has the table before its trigger asks for a turn.
	LOCK TABLE profilex.profiles IN ACCESS SHARE MODE;
	PERFORM pg_advisory_xact_lock_shared(hashtextextended('profilex.contents', 0));
END
$$;
COMMENT ON FUNCTION _profilex.begin_step IS 'waits for the turn of a step of maintain()';

CREATE FUNCTION _profilex.current_step() RETURNS text
	LANGUAGE sql STABLE PARALLEL SAFE
	RETURN nullif(current_setting('_profilex.step', true), '');
COMMENT ON FUNCTION _profilex.current_step IS
	'the step of maintain() that this transaction is, or NULL';

CREATE FUNCTION _profilex.take_turn() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.current_step() IS NULL THEN
		PERFORM _profilex.lock_store_contents();
	END IF;
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION _profilex.take_turn IS
	'makes a statement that deletes take turns with others, and with maintain()';
