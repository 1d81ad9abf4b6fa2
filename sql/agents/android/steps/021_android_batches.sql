/*
 * Android memory: the tables for what the agent in an app sends in batches.
 *
 * Each row has its batch's timestamp and its place in the batch, so a batch can be rebuilt, and
 * rows go in at the end of their table's index.  Nothing is resolved on the way in: a batch may
 * come before its contexts or its tracking period.  An address is the bigint with the same bits.
 */

CREATE TABLE profilex.android_batches (
	service text COLLATE "C" NOT NULL,
	session_id bigint NOT NULL,
	kind text COLLATE "C" NOT NULL CHECK (kind IN ('contexts', 'allocations', 'jni')),
	batch_ns bigint NOT NULL,
	first_ns bigint,
	last_ns bigint,
	has_memory_map boolean NOT NULL DEFAULT false,
	received_at timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (service, session_id, kind, batch_ns)
);
COMMENT ON TABLE profilex.android_batches IS 'the batches that the agent in an app has sent';
COMMENT ON COLUMN profilex.android_batches.first_ns IS
	'the time of its earliest event; with last_ns, it stands in for an index on the events';
