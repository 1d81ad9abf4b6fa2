-- Refusing a question whose answer would lack what has expired.

CREATE FUNCTION _profilex.check_sees_expiries(service text) RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF NOT profilex.caller_services('reader') && ARRAY[coalesce(service, ''), '']
		AND pg_relation_size('profilex.expired_ranges') > 0
	THEN
		RAISE EXCEPTION 'permission denied to see which recordings have expired'
			USING ERRCODE = 'insufficient_privilege',
				DETAIL = 'A permissive policy on profilex.profiles applies to this role, and '
					'profilex.expired_ranges has none of that name.';
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.check_sees_expiries IS
	'fails if anything has expired, and the caller has no grant for this service';

-- A rollup that lacks a needed key has no match.  An error would show a tenant another's service.
CREATE FUNCTION _profilex.has_expired_match(
	selector text, service text, during tstzrange, labels jsonb)
	RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
DECLARE
	profile_id constant bigint := _profilex.pinned_id(selector);
	needed constant text[] := _profilex.needed_keys(selector);
BEGIN
	RETURN EXISTS (SELECT FROM profilex.rollups r
		WHERE r.service = service COLLATE "C" AND r.has_expired
			AND r.started_at BETWEEN _profilex.bucket_start('hour', lower(during))
				AND _profilex.last_instant(during)
			AND (labels IS NULL OR r.labels @> (labels - r.dropped_keys))
			AND (profile_id IS NULL OR profile_id = ANY (r.profile_ids))
			AND _profilex.may_match(selector, r.service, NULL, NULL, NULL, r.labels)
			AND NOT EXISTS (SELECT FROM unnest(needed) k
				WHERE NOT r.labels ? k AND k <> ALL (r.dropped_keys)
					AND coalesce(k <> ALL (r.sample_keys), _profilex.is_upload_key(service, k))));
END
$$;
COMMENT ON FUNCTION _profilex.has_expired_match IS
	'whether, by the rollups, a recording that a question may select has expired in a range';

-- Apart from its caller, since it needs a custom plan.
CREATE FUNCTION _profilex.has_recording(service text, profile_id bigint) RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
AS $$
#variable_conflict use_variable
BEGIN
	RETURN EXISTS (SELECT FROM profilex.profiles p
		WHERE (service IS NULL OR p.service = service COLLATE "C") AND p.profile_id = profile_id);
END
$$;
COMMENT ON FUNCTION _profilex.has_recording IS 'whether this service, or any, has that recording';

-- "hours" is the part of "during" that rollups will answer, but for what find_unserved gives.
CREATE FUNCTION _profilex.check_not_expired(
	selector text, during tstzrange, labels jsonb DEFAULT NULL, hours tstzrange DEFAULT 'empty',
	unserved text[] DEFAULT NULL, unserved_hours tstzrange[] DEFAULT NULL)
	RETURNS void
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
AS $$
#variable_conflict use_variable
DECLARE
	believable constant tstzrange := '[2000-01-01 00:00+00,)';
	service constant text := _profilex.pinned_value(selector, 'service_name');
	profile_id constant bigint := _profilex.pinned_id(selector);
	sees_rollups constant boolean := _profilex.sees_rollups();
	expired record;
	place text;
	needed tstzrange;
BEGIN
	-- A role with no grant needs no further privilege for as long as nothing has expired.
	IF NOT sees_rollups AND pg_relation_size('profilex.expired_ranges') = 0 THEN
		RETURN;
	END IF;

	-- Nothing is missing of one recording that is there.
	IF profile_id IS NOT NULL AND _profilex.has_recording(service, profile_id) THEN
		RETURN;
	END IF;

	-- A policy that shows it further services does not show it what they have lost.
	IF profilex.would_evade_policy('expired_ranges', 'permissive') THEN
		PERFORM _profilex.check_sees_expiries(service);
	END IF;

	-- Only a wrong clock dates a recording before 2000.  Its loss is no gap in all time.
	during := coalesce(during, '(,)');
	IF _profilex.first_instant(during) = '-infinity' AND during @> lower(believable) THEN
		during := during * believable;
	END IF;
	FOR expired IN
		SELECT e.of_service COLLATE "C" AS service, e.recordings, e.rollups,
			sees_rollups AND NOT (e.dropped && during AND _profilex.has_own_policy()) AS has_rollups
		FROM _profilex.expiries(service) e
		WHERE (e.recordings && during OR e.rollups && during)
			AND _profilex.accepts(selector, 'service_name', e.of_service)
	LOOP
		-- The selector may be a tenant's limit, and nothing is left to tell whose service this is.
		place := CASE WHEN service IS NOT NULL OR _profilex.selector_keys(selector) <@ '{service_name}'
			THEN format('service "%s"', expired.service) ELSE 'one of the services' END;
		IF expired.rollups && during THEN
			RAISE EXCEPTION 'part of the range has expired in %', place
				USING ERRCODE = 'no_data_found',
					HINT = format('Ask for a range that starts at %s or later.',
						upper(expired.rollups));
		ELSIF sees_rollups THEN
			IF _profilex.has_lost_history(expired.service) THEN
				RAISE EXCEPTION 'the rollups of expired recordings are missing in %', place
					USING ERRCODE = 'no_data_found',
						HINT = format('Restore the rows of profilex.rollups, or ask for a range '
							'that starts at %s or later.', upper(expired.recordings));
			END IF;
		END IF;
		FOR needed IN
			SELECT unnest(multirange(during * expired.recordings) - CASE WHEN expired.has_rollups
				THEN multirange(hours) - multirange(
					coalesce(unserved_hours[array_position(unserved, expired.service)], 'empty'))
				ELSE '{}' END)
		LOOP
			IF expired.has_rollups THEN
				CONTINUE WHEN NOT _profilex.has_expired_match(
					selector, expired.service, needed, labels);
			END IF;
			RAISE EXCEPTION 'the recordings that this needs have expired in %', place
				USING ERRCODE = 'no_data_found',
					HINT = format(CASE
						WHEN NOT expired.has_rollups THEN
							'Before %s there are only rollups, which this role cannot use.'
						WHEN expired.service = ANY (unserved) THEN
							'Before %s there are only rollups, without threads, the labels of '
							'samples, and labels that have many values.'
						ELSE 'Before %s there are only whole UTC hours, of all instances together.'
						END, upper(expired.recordings));
		END LOOP;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.check_not_expired IS
	'fails if an answer would lack recordings or rollups that have expired';
