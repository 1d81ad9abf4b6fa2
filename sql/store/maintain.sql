/*
 * maintain(), and its steps.  Each step is a transaction, for one service.
 *
 * A new kind of work is a row in plan_steps and a branch in run_step.  Those two are routed to the
 * shards, and run_step takes the locks and catches the errors, so the work itself does neither.
 */

/*
 * The steps of one stage, in order.  A step may find its list of rows out of date.
 *
 *		first	for every service before any has more: what frees space without needing any
 *		hour	for each hour that has recordings due, oldest first
 *		last	once a service's hours are done
 */
CREATE FUNCTION _profilex.plan_steps(service text, stage text, hour timestamptz)
	RETURNS TABLE (step text, labels jsonb, at timestamptz, row_ids tid[])
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	kept_from timestamptz;
	has_new_rollups boolean;
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT * FROM profilex_shards.plan_steps(service, service, stage, hour);
		RETURN;
	END IF;
	kept_from := (_profilex.retention_limits(service)).recordings;
	CASE stage
	WHEN 'first' THEN
		RETURN QUERY SELECT 'reopen lost rollups', labels, at, row_ids
			WHERE _profilex.has_lost_rollups(service);
	WHEN 'hour' THEN
		RETURN QUERY SELECT 'roll up an hour', b.labels, hour, b.row_ids
			FROM _profilex.pending_recordings(service, hour) b;
	WHEN 'last' THEN
		RETURN QUERY SELECT 'roll up a day', d.* FROM _profilex.pending_days(service) d;
		has_new_rollups := FOUND;
		IF _profilex.sees_derived() THEN
			-- Before the two steps whose marks say that there is something new.
			has_new_rollups := has_new_rollups OR _profilex.needs_indexing(service);
			RETURN QUERY SELECT 'compare the releases', labels, at, row_ids
				WHERE has_new_rollups OR _profilex.has_young_version(service);
			RETURN QUERY SELECT 'index the functions', labels, at, row_ids WHERE has_new_rollups;
		END IF;
		IF _profilex.sees_catalogue() THEN
			RETURN QUERY SELECT 'update the catalogue', labels, at, row_ids
				WHERE isfinite(kept_from) OR _profilex.uncatalogued(service, 1) <> '{}'
					OR _profilex.has_lost_catalogue(service);
		END IF;
		RETURN QUERY SELECT 'pack the recordings', labels, at, row_ids WHERE _profilex.can_pack();
	END CASE;
	RETURN QUERY SELECT 'delete the expired data', labels, at, row_ids
		WHERE stage = 'first' AND isfinite(kept_from) OR hour < kept_from;
END
$$;
COMMENT ON FUNCTION _profilex.plan_steps IS 'the steps of maintain() for a service, at one stage';

CREATE FUNCTION _profilex.run_step(
	service text, step text, labels jsonb, at timestamptz, row_ids tid[],
	OUT has_more boolean, OUT is_disk_full boolean)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO has_more, is_disk_full
		FROM profilex_shards.run_step(service, service, step, labels, at, row_ids);
		RETURN;
	END IF;
	has_more := false;
	is_disk_full := false;
	PERFORM _profilex.begin_step(service, step);
	BEGIN
		-- Before every step, since a new rollup would hide the loss, and expiry make it final.
		PERFORM _profilex.reopen_lost_rollups(service);
		CASE step
		WHEN 'reopen lost rollups' THEN
			NULL;
		WHEN 'roll up an hour' THEN
			PERFORM _profilex.roll_up_recordings(service, labels, at, row_ids);
		WHEN 'roll up a day' THEN
			PERFORM _profilex.roll_up_hours(service, labels, at, row_ids);
		WHEN 'compare the releases' THEN
			has_more := _profilex.compare_releases(service);
		WHEN 'index the functions' THEN
			PERFORM _profilex.index_names(service);
		WHEN 'update the catalogue' THEN
			has_more := _profilex.update_catalogue(service);
		WHEN 'pack the recordings' THEN
			has_more := _profilex.pack_readable(service, _profilex.next_batch(service)) > 0 IS TRUE;
		WHEN 'delete the expired data' THEN
			has_more := _profilex.expire_some(service);
		END CASE;
	EXCEPTION WHEN OTHERS THEN
		PERFORM _profilex.warn_of_step(step, service, SQLSTATE, SQLERRM);
		is_disk_full := SQLSTATE = '53100';
	END;
END
$$;
COMMENT ON FUNCTION _profilex.run_step IS 'does a step of plan_steps, or a part of it';

CREATE FUNCTION _profilex.warn_of_step(work text, service text, error_code text, error text)
	RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RAISE WARNING 'could not % of service "%": %', work, service, error
		USING ERRCODE = error_code, DETAIL = 'Nothing is lost, and maintain() will try again.';
END
$$;
COMMENT ON FUNCTION _profilex.warn_of_step IS 'warns of a step that failed';

CREATE FUNCTION _profilex.services_to_maintain() RETURNS TABLE (service text)
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	shard int;
	services text[];
BEGIN
	IF _profilex.must_route() THEN
		FOR shard IN SELECT s.shard FROM profilex.shards s LOOP
			BEGIN
				services := services || ARRAY(
					SELECT * FROM profilex_shards.remote_services_to_maintain(
						_profilex.caller_name(), ARRAY[shard]));
			EXCEPTION WHEN connection_failure THEN
				-- maintain() reports it when it has served the others.
				CONTINUE;
			END;
		END LOOP;
		RETURN QUERY SELECT * FROM unnest(services) ORDER BY random();
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('rollups'), _profilex.require_rollup_rights();

	-- In a new order each time: two callers then share the work, and one that is always cut short
	-- by a timeout starves no service.
	RETURN QUERY
		SELECT s.service
		FROM (SELECT l.service FROM profilex.list_services() l
			UNION SELECT a.service FROM _profilex.agent_services() a) s
		WHERE NOT row_security_active('profilex.rollups')
			OR (SELECT profilex.caller_services('operator')) && ARRAY[s.service, '']
		ORDER BY random();
END
$$;
COMMENT ON FUNCTION _profilex.services_to_maintain IS
	'the services of which the caller is an operator';

-- A procedure that commits cannot set search_path, so these two use no operator and no bare name.
CREATE PROCEDURE _profilex.run_stage(
	service text, stage text, hour timestamptz, OUT is_disk_full boolean)
	LANGUAGE plpgsql
AS $$
DECLARE
	s pg_catalog.record;
	has_more pg_catalog.bool;
BEGIN
	FOR s IN SELECT * FROM _profilex.plan_steps(service, stage, hour) LOOP
		LOOP
			SELECT * INTO has_more, is_disk_full
			FROM _profilex.run_step(service, s.step, s.labels, s.at, s.row_ids);
			COMMIT AND CHAIN;
			EXIT WHEN NOT has_more;
		END LOOP;
		EXIT WHEN is_disk_full;
	END LOOP;
END
$$;
COMMENT ON PROCEDURE _profilex.run_stage IS 'does the steps of a stage, until the disk is full';

CREATE PROCEDURE profilex.maintain()
	LANGUAGE plpgsql
AS $$
DECLARE
	services pg_catalog.text[];
	service pg_catalog.text;
	hour pg_catalog.timestamptz;
	is_disk_full pg_catalog.bool;
BEGIN
	-- A step must see what the one before it did, though it took its turn in another session.
	COMMIT;
	SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

	services := ARRAY(SELECT * FROM _profilex.services_to_maintain());
	FOREACH service IN ARRAY services LOOP
		CALL _profilex.run_stage(service, 'first', NULL, is_disk_full);
	END LOOP;
	FOREACH service IN ARRAY services LOOP
		FOR hour IN SELECT * FROM _profilex.pending_hours(service) LOOP
			CALL _profilex.run_stage(service, 'hour', hour, is_disk_full);
			EXIT WHEN is_disk_full;
		END LOOP;
		CALL _profilex.run_stage(service, 'last', NULL, is_disk_full);
	END LOOP;
	PERFORM _profilex.require_all_shards();
	PERFORM _profilex.tend_dictionaries();
END
$$;
COMMENT ON PROCEDURE profilex.maintain IS
	'rolls up the hours and days that have ended, packs, and deletes what has expired; it commits';
