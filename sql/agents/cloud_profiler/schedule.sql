/*
 * Cloud Profiler's schedule: once a period, one replica of a deployment is asked for each type.
 *
 * A grant moves granted_at, and racing polls meet on that row.  Nothing else is kept, since a grant
 * may never be answered: the key in its name is the turn's key and then random bytes.
 */

CREATE FUNCTION profilex.cloud_schedule(service text, OUT period interval, OUT duration interval)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO period, duration FROM profilex_shards.cloud_schedule(service, service);
		RETURN;
	END IF;
	PERFORM _profilex.require_store();
	SELECT s.period, s.duration INTO period, duration
	FROM profilex.cloud_schedules s WHERE s.service = service COLLATE "C";
	period := coalesce(period, '1 minute');
	duration := coalesce(duration, '10 seconds');
END
$$;
COMMENT ON FUNCTION profilex.cloud_schedule IS
	'how often and how long the Cloud Profiler agents of a service record';

CREATE FUNCTION profilex.set_cloud_schedule(
	service text, period interval DEFAULT NULL, duration interval DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	IF _profilex.must_route() THEN
		PERFORM profilex_shards.set_cloud_schedule(service, service, period, duration);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('cloud_schedules'), _profilex.check_name('service', service),
		_profilex.require_own_service(service);
	period := coalesce(period, '1 minute');
	duration := coalesce(duration, least(period, '10 seconds'));
	IF period NOT BETWEEN '0.1 seconds' AND '30 days' THEN
		RAISE EXCEPTION 'period must be between 0.1 seconds and 30 days'
			USING ERRCODE = 'invalid_parameter_value';
	ELSIF duration NOT BETWEEN '0.01 seconds' AND least(period, '1 hour') THEN
		RAISE EXCEPTION 'duration must be between 0.01 seconds and 1 hour, and within the period'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;

	-- In seconds, since the length of a day depends on the caller's time zone.
	INSERT INTO profilex.cloud_schedules (service, period, duration)
	VALUES (service, make_interval(secs => extract(epoch FROM period)),
		make_interval(secs => extract(epoch FROM duration)))
	ON CONFLICT ON CONSTRAINT cloud_schedules_pkey DO UPDATE
		SET period = excluded.period, duration = excluded.duration;
END
$$;
COMMENT ON FUNCTION profilex.set_cloud_schedule IS
	'sets how often and how long the Cloud Profiler agents of a service record';

CREATE FUNCTION _profilex.next_cloud_turn(
	project text, service text, labels jsonb, profile_types text[],
	OUT profile_type text, OUT turn_key bytea, OUT granted_at timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
BEGIN
	SELECT offer.profile_type, hash.key, (SELECT t.granted_at FROM profilex.cloud_turns t
		WHERE t.service = service COLLATE "C" AND t.turn_key = hash.key)
	INTO profile_type, turn_key, granted_at
	FROM unnest(profile_types) WITH ORDINALITY AS offer (profile_type, place),
		substr(_profilex.upload_key('',
			jsonb_build_array(project, service, labels, offer.profile_type)), 1, 8) AS hash (key)
	ORDER BY 3 NULLS FIRST, offer.place
	LIMIT 1;
END
$$;
COMMENT ON FUNCTION _profilex.next_cloud_turn IS
	'the offered type that a deployment has gone longest without';

-- A poll tries for one turn only, so it locks one row at most, and polls cannot deadlock.
CREATE FUNCTION profilex.poll_cloud_profile(
	project text, service text, profile_types text[], labels jsonb DEFAULT '{}',
	OUT name text, OUT profile_type text, OUT duration interval, OUT next_due_in interval)
	LANGUAGE plpgsql VOLATILE CALLED ON NULL INPUT PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	asked_at timestamptz := clock_timestamp();
	schedule record;
	turn record;
BEGIN
	IF _profilex.must_route() THEN
		SELECT * INTO name, profile_type, duration, next_due_in
		FROM profilex_shards.poll_cloud_profile(service, project, service, profile_types, labels);
		RETURN;
	END IF;
	PERFORM _profilex.require_insert('cloud_turns'), _profilex.require_own_service(service),
		_profilex.check_deployment(project, service, labels);
	IF coalesce(cardinality(profile_types), 0) = 0 THEN
		RAISE EXCEPTION 'a poll must offer a profile type'
			USING ERRCODE = 'invalid_parameter_value';
	END IF;
	PERFORM _profilex.check_cloud_type(offered) FROM unnest(profile_types) offered;
	labels := coalesce(labels, '{}');
	schedule := profilex.cloud_schedule(service);
	turn := _profilex.next_cloud_turn(project, service, labels, profile_types);

	IF turn.granted_at IS NULL OR turn.granted_at + schedule.period <= asked_at THEN
		INSERT INTO profilex.cloud_turns AS t
			(service, turn_key, project, labels, profile_type, granted_at)
		VALUES (service, turn.turn_key, project, labels, turn.profile_type, asked_at)
		ON CONFLICT ON CONSTRAINT cloud_turns_pkey DO UPDATE SET granted_at = asked_at
			WHERE t.granted_at + schedule.period <= asked_at;
		IF FOUND THEN
			name := _profilex.make_cloud_name(project, service,
				turn.turn_key || substr(uuid_send(gen_random_uuid()), 9));
			profile_type := turn.profile_type;
			duration := CASE WHEN profile_type NOT IN ('HEAP', 'PEAK_HEAP', 'THREADS')
				THEN schedule.duration END;
		END IF;
		turn := _profilex.next_cloud_turn(project, service, labels, profile_types);
	END IF;
	next_due_in := greatest(turn.granted_at + schedule.period - clock_timestamp(), '0');
END
$$;
COMMENT ON FUNCTION profilex.poll_cloud_profile IS
	'grants a replica the profile that its deployment owes, if any, and says when the next is due';

CREATE FUNCTION _profilex.expire_cloud_turns(service text, before timestamptz) RETURNS void
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	due_before timestamptz := before - (profilex.cloud_schedule(service)).period;
BEGIN
	DELETE FROM profilex.cloud_turns t
	WHERE t.service = service COLLATE "C" AND t.granted_at < due_before;
END
$$;
COMMENT ON FUNCTION _profilex.expire_cloud_turns IS
	'forgets the deployments of a service that have long stopped polling';
