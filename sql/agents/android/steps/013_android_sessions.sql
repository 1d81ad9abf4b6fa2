/*
 * Android memory: the tables for a session, and for what is known of it apart from its batches.
 *
 * A column that ends in _ns is a time on the device's clock, which counts from boot; retention goes
 * by received_at.  There are no foreign keys, which would cost a trigger call for each row.  In
 * their place, whoever adds rows to a session or deletes it first locks the session's row.
 */

-- No index has a cursor or last_seen, so a poll is a heap-only update.
CREATE TABLE profilex.android_sessions (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	stream_id bigint NOT NULL,
	pid int NOT NULL,
	start_ns bigint NOT NULL,
	end_ns bigint,
	is_monitored boolean NOT NULL DEFAULT false,
	data_cursor bigint NOT NULL DEFAULT '-9223372036854775808',
	jvmti_cursor bigint NOT NULL DEFAULT '-9223372036854775808',
	first_seen timestamptz NOT NULL DEFAULT now(),
	last_seen timestamptz NOT NULL DEFAULT now(),
	expired_before_ns bigint,
	PRIMARY KEY (service, session_id)
) WITH (fillfactor = 70);
COMMENT ON TABLE profilex.android_sessions IS 'the profiling sessions of Android apps';
COMMENT ON COLUMN profilex.android_sessions.stream_id IS 'the device';
COMMENT ON COLUMN profilex.android_sessions.expired_before_ns IS
	'of earlier events, retention has left only those of what was still alive at this time';
