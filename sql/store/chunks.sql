/*
 * Counting a JFR chunk once, though every dump of a running recording repeats the chunks before it.
 *
 * An upload claims the chunks that are new, and of one that has grown, the new events.  A claim
 * holds while its upload is stored, if only in a rollup.  So nothing needs to be undone when
 * recordings are deleted: the next upload finds the claim void, and makes another.  Claims on a
 * chunk are numbered, so that of two that race, one waits for the other and then looks again.
 */

-- IS NOT DISTINCT FROM keeps the planner from the index that starts with the service.
CREATE FUNCTION _profilex.find_claim(
	service text, chunk_key bytea,
	OUT last_turn int, OUT profile_id bigint, OUT events bigint, OUT duration_us bigint)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_variable
DECLARE
	claim profilex.chunks;
BEGIN
	FOR claim IN
		SELECT * FROM profilex.chunks c
		WHERE c.chunk_key = chunk_key AND c.service IS NOT DISTINCT FROM service COLLATE "C"
		ORDER BY c.turn DESC
	LOOP
		last_turn := coalesce(last_turn, claim.turn);
		profile_id := coalesce(_profilex.find_upload(service, claim.upload_key),
			_profilex.find_expired_upload(service, NULL, claim.started_at, claim.upload_key));
		IF profile_id IS NOT NULL THEN
			events := claim.events;
			duration_us := claim.duration_us;
		END IF;

		-- Those before a claim on the whole chunk were void, even if their upload has come again.
		EXIT WHEN profile_id IS NOT NULL OR NOT claim.is_continued;
	END LOOP;
END
$$;
COMMENT ON FUNCTION _profilex.find_claim IS
	'how far a chunk has been counted, and in which recording; NULL if it has not';

-- A claim keeps others' events out of the store, so a user's own policy opens chunks only by a namesake.
CREATE FUNCTION _profilex.may_claim_chunks(service text) RETURNS boolean
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	RETURN has_table_privilege('profilex.chunks'::text, 'INSERT')
		AND (NOT row_security_active('profilex.chunks'::text)
			OR profilex.caller_services('writer') && ARRAY[service, '']
			OR profilex.would_evade_policy('granted_services', 'permissive')
				AND NOT profilex.would_evade_policy('chunks', 'permissive'));
COMMENT ON FUNCTION _profilex.may_claim_chunks IS 'whether the caller can add rows to chunks';

/*
 * "chunks" and "counted" are as parse_upload has them.  The file starts at "stated_start", and is
 * stored at "stored_start", which differs if its clock is wrong.  Uploads claim in one order.
 * "source" is the instance and the tenant, since one tenant cannot read what another has stored.
 */
CREATE FUNCTION _profilex.claim_chunks(
	service text, source jsonb, upload_key bytea, chunks bigint[],
	stated_start timestamptz, stored_start timestamptz,
	OUT repeated_id bigint, OUT counted bigint[], OUT news_start timestamptz)
	LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_variable
DECLARE
	places int[] := '{1}';
	place int;
BEGIN
	IF NOT _profilex.may_claim_chunks(service) THEN
		IF array_length(chunks, 1) > 1 THEN
			RAISE WARNING 'chunks that this upload shares with an earlier one count again'
				USING DETAIL = 'They are unknown, as this role cannot use profilex.chunks.',
					HINT = 'The owner of the store gives access with profilex.grant_access(), or '
						'with the grants and policies that the role has on profilex.profiles.';
		END IF;
		RETURN;
	ELSIF array_length(chunks, 1) > 1 THEN
		-- Files joined with cat may hold a chunk several times.
		places := ARRAY(
			SELECT DISTINCT ON (chunks[p][1], chunks[p][4], chunks[p][5]) p
			FROM generate_subscripts(chunks, 1) p
			ORDER BY chunks[p][1], chunks[p][4], chunks[p][5], chunks[p][3] DESC, p);
	END IF;

	-- All of every chunk, until it is claimed.
	counted := array_fill(9223372036854775807, ARRAY[array_length(chunks, 1), 2]);
	FOREACH place IN ARRAY places LOOP
		DECLARE
			key constant bytea := _profilex.upload_key('', jsonb_build_array(
				source, chunks[place][4], chunks[place][5],
				(extract(epoch FROM stated_start) * 1000000)::bigint + chunks[place][1]));
			-- The claim that holds.  Most chunks are new, so the first try pays for no search.
			last_turn int;
			events bigint;
			duration_us bigint;
			tried_after int;
			start timestamptz;
		BEGIN
			LOOP
				start := least(news_start, stored_start + interval '1 microsecond' *
					(chunks[place][1] + least(coalesce(duration_us, 0), chunks[place][2])));
				INSERT INTO profilex.chunks VALUES (service, key, coalesce(last_turn, 0) + 1,
					events IS NOT NULL, chunks[place][3], chunks[place][2], upload_key, start)
				ON CONFLICT DO NOTHING;
				IF FOUND THEN
					news_start := start;
					-- A slice would copy the array for each chunk.
					counted[place][1] := coalesce(events, 0);
					counted[place][2] := coalesce(duration_us, 0);
					EXIT;
				END IF;
				repeated_id := _profilex.find_upload(service, upload_key);
				IF repeated_id IS NOT NULL THEN
					RETURN;
				END IF;
				tried_after := last_turn;
				SELECT * INTO last_turn, repeated_id, events, duration_us
				FROM _profilex.find_claim(service, key);
				IF last_turn IS NOT DISTINCT FROM tried_after THEN
					RAISE EXCEPTION 'a chunk was claimed, and has been deleted or is hidden by a policy'
						USING ERRCODE = 'serialization_failure';
				END IF;
				EXIT WHEN events >= chunks[place][3];
			END LOOP;
		END;
	END LOOP;
	IF news_start IS NOT NULL THEN
		repeated_id := NULL;
	END IF;
END
$$;
COMMENT ON FUNCTION _profilex.claim_chunks IS
	'claims what is new in an upload and says where that starts; with nothing new, an earlier id';
