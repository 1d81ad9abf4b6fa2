-- How a task is named.  Its id holds its service, so a call can be routed by it.

CREATE FUNCTION profilex.epoch_ms(at timestamptz) RETURNS bigint
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN floor(extract(epoch FROM at) * 1000);
COMMENT ON FUNCTION profilex.epoch_ms IS 'a time as the agents count it';

-- SkyWalking's form, but in the URL alphabet of base64, since the agent names a file after it.
CREATE FUNCTION profilex.make_task_id(service text, created_at timestamptz) RETURNS text
	LANGUAGE sql STABLE STRICT PARALLEL SAFE
	RETURN profilex.epoch_ms(created_at) || '_'
		|| translate(encode(convert_to(service, getdatabaseencoding()), 'base64'), E'+/\n', '-_')
		|| '.1';
COMMENT ON FUNCTION profilex.make_task_id IS 'internal: the id of a new task';

-- An exception block starts a subtransaction, which parallel mode forbids.
CREATE FUNCTION profilex.task_service(task_id text) RETURNS text
	LANGUAGE plpgsql STABLE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
	encoded text := substring(task_id COLLATE "C" FROM '^[0-9]+_(.+)[.]1$');
BEGIN
	RETURN convert_from(decode(translate(encoded, '-_', '+/'), 'base64'), getdatabaseencoding());
EXCEPTION WHEN data_exception THEN
	RETURN NULL;
END
$$;
COMMENT ON FUNCTION profilex.task_service IS
	'the service in a task id; NULL if the text is no task id';

-- A text that is no task id goes to one shard, which answers as any would.
CREATE FUNCTION _profilex.task_route(task_id text) RETURNS text
	LANGUAGE sql STABLE CALLED ON NULL INPUT PARALLEL UNSAFE
	RETURN coalesce(profilex.task_service(task_id), '');
COMMENT ON FUNCTION _profilex.task_route IS 'the service by which a task id is routed';

CREATE FUNCTION _profilex.follow_log_ids() RETURNS trigger
	LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE
	SET search_path = pg_catalog, pg_temp SET enable_sort = off SET jit = off
AS $$
BEGIN
	NEW.log_id := _profilex.follow_id(TG_ARGV[0]::regclass, TG_RELID, 'log_id', NEW.log_id,
		(SELECT l.log_id FROM profilex.task_logs l
		WHERE l.service = NEW.service AND l.log_id <= _profilex.max_followed_id()
		ORDER BY 1 DESC LIMIT 1));
	RETURN NEW;
END
$$;
COMMENT ON FUNCTION _profilex.follow_log_ids IS 'follow_id, for task_logs';
