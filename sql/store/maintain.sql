-- maintain(), and what its steps share.  Each step is a transaction, for one service.

CREATE FUNCTION _profilex.begin_step(service text) RETURNS void
	LANGUAGE sql VOLATILE STRICT PARALLEL UNSAFE
BEGIN ATOMIC
	-- A step that a crash undoes is simply done again, so its commit need not wait for the disk.
	SELECT set_config('synchronous_commit', 'off', true);
	SELECT pg_advisory_xact_lock(hashtextextended('profilex.maintain ' || service COLLATE "C", 0));
END;
COMMENT ON FUNCTION _profilex.begin_step IS
	'makes the steps of maintain() for one service take turns';

-- A conflict with another transaction is over by the next call.  Other faults are costly to repeat.
CREATE FUNCTION _profilex.postpone_step(work text, service text, error_code text, error text)
	RETURNS timestamptz
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RAISE WARNING 'could not % of service "%": %', work, service, error
		USING ERRCODE = error_code, DETAIL = 'Nothing is lost, and maintain() will try again.';
	RETURN CASE WHEN error_code NOT IN ('40001', '40P01', '55P03') THEN now() + '1 hour' END;
END
$$;
COMMENT ON FUNCTION _profilex.postpone_step IS
	'warns of a step that failed, and says when to try it again; NULL is at once';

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

-- A procedure that commits cannot set search_path, so this uses no operator and no bare name.
CREATE PROCEDURE profilex.maintain()
	LANGUAGE plpgsql
AS $$
DECLARE
	service pg_catalog.text;
	step pg_catalog.record;
BEGIN
	-- A step must see what the one before it did, though it took its turn in another session.
	COMMIT;
	SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

	FOR service IN SELECT * FROM _profilex.services_to_maintain() LOOP
		FOR step IN SELECT * FROM _profilex.pending_recordings(service) LOOP
			PERFORM _profilex.roll_up_recordings(service, step.labels, step.hour, step.profile_ids);
			COMMIT AND CHAIN;
		END LOOP;
		FOR step IN SELECT * FROM _profilex.pending_days(service) LOOP
			PERFORM _profilex.roll_up_hours(service, step.labels, step.day);
			COMMIT AND CHAIN;
		END LOOP;
		WHILE _profilex.expire_some(service) LOOP
			COMMIT AND CHAIN;
		END LOOP;
		COMMIT AND CHAIN;
	END LOOP;
	PERFORM _profilex.require_all_shards();
END
$$;
COMMENT ON PROCEDURE profilex.maintain IS
	'rolls up the hours and days that have ended, and deletes what has expired; it commits';
