-- How far maintain() is behind.

-- A late upload is due from its arrival, and not from the end of its hour.
CREATE FUNCTION _profilex.service_backlog(
	service text, OUT recordings bigint, OUT oldest timestamptz)
	LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp SET timezone = 'UTC'
	SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_variable
DECLARE
	this_hour constant timestamptz := _profilex.bucket_start('hour', now());
	kept_from constant record := _profilex.retention_limits(service);
	held constant bigint[] := ARRAY(SELECT _profilex.held_by_agents(service));
BEGIN
	SELECT count(*), min(greatest(due.since, due.received_at)) INTO recordings, oldest
	FROM (
		SELECT p.received_at, _profilex.bucket_end('hour', p.started_at) AS since
		FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND NOT p.is_rolled_up
			AND p.started_at > '-infinity' AND p.started_at < this_hour
			AND (p.started_at >= kept_from.rollups OR p.profile_id <> ALL (held))
		UNION ALL
		SELECT p.received_at,
			this_hour - (kept_from.recordings - _profilex.bucket_end('hour', p.started_at))
		FROM profilex.profiles p
		WHERE p.service = service COLLATE "C" AND p.is_rolled_up
			AND p.started_at < kept_from.recordings AND p.profile_id <> ALL (held)) due;
END
$$;
COMMENT ON FUNCTION _profilex.service_backlog IS 'the backlog of one service';

CREATE FUNCTION profilex.backlog() RETURNS TABLE (recordings bigint, oldest timestamptz)
	LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 1 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF _profilex.must_route() THEN
		RETURN QUERY SELECT sum(b.recordings)::bigint, min(b.oldest)
			FROM profilex_shards.backlog(NULL) b;
		RETURN;
	END IF;
	RETURN QUERY SELECT coalesce(sum(b.recordings), 0)::bigint, min(b.oldest)
		FROM profilex.list_services() s, _profilex.service_backlog(s.service) b;
END
$$;
COMMENT ON FUNCTION profilex.backlog IS
	'how many recordings wait to be rolled up or deleted, and since when the first has';
