-- In whose name a call reaches a shard.

/*
 * A role is the same role on every shard, whose own privileges and policies then apply.
 *
 * Any role may write its user mapping, and PL/Proxy would let it name another user there, whom a
 * shard may admit with no password.  So a call carries its caller's name.  admit_call, which the
 * proxy runs, checks that it is true, and is_caller, on the shard, that it is the session's.
 */
CREATE FUNCTION _profilex.caller_name() RETURNS name
	LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	RETURN (SELECT r.rolname FROM pg_roles r WHERE r.rolname = current_user AND NOT r.rolsuper);
END
$$;
COMMENT ON FUNCTION _profilex.caller_name IS
	'the role that the caller must be on a shard; NULL for a superuser, who may be any';

CREATE FUNCTION _profilex.admit_call(caller name, shards int[], writes boolean) RETURNS SETOF int
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE ROWS 1
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF caller IS DISTINCT FROM _profilex.caller_name() THEN
		RAISE EXCEPTION 'a call to a shard must be in the caller''s own name'
			USING ERRCODE = 'insufficient_privilege';
	ELSIF writes AND current_setting('transaction_read_only')::boolean THEN
		RAISE EXCEPTION 'cannot write to a shard in a read-only transaction'
			USING ERRCODE = 'read_only_sql_transaction';
	END IF;
	RETURN QUERY SELECT unnest(shards);
END
$$;
COMMENT ON FUNCTION _profilex.admit_call IS 'these shards, if the call may go to them';

CREATE FUNCTION _profilex.is_caller(caller name) RETURNS boolean
	LANGUAGE plpgsql STABLE CALLED ON NULL INPUT PARALLEL SAFE
	SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
	IF caller <> session_user THEN
		RAISE EXCEPTION 'role % cannot act as another role on a shard', quote_ident(caller)
			USING ERRCODE = 'insufficient_privilege',
				HINT = 'Remove the option "user" from its user mapping on the coordinator.';
	END IF;
	RETURN true;
END
$$;
COMMENT ON FUNCTION _profilex.is_caller IS
	'fails unless a coordinator has logged in as the role that called it';
