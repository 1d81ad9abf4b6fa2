/* Checkpoint records hold the pools, and each links to the one before it. */
#include "formats/jfr/pools.h"

/* Returns a cursor at the checkpoint's pools.  It must end by "limit", so that none overlap. */
static px_cursor
open_checkpoint(const jfr_chunk *chunk, uint64_t offset, uint64_t limit, int64_t *link)
{
	px_cursor records = jfr_cursor_at(chunk, offset);
	uint64_t record_type;
	px_cursor checkpoint;

	records.end = chunk->bytes.at + limit;
	checkpoint = jfr_read_record(&records, &record_type);
	if (record_type != JFR_CHECKPOINT_RECORD)
		px_malformed(records.input, chunk->bytes.at + offset, "a checkpoint is not there");
	jfr_read_varint(&checkpoint); /* time */
	jfr_read_varint(&checkpoint); /* duration */
	*link = (int64_t) jfr_read_varint(&checkpoint);
	if (*link > 0 || *link < JFR_HEADER_SIZE - (int64_t) offset)
		px_malformed(records.input, checkpoint.at, "a checkpoint does not link to an earlier one");
	px_read_byte(&checkpoint); /* kind */
	return checkpoint;
}

static void
index_pool(jfr_chunk *chunk, px_cursor *cursor)
{
	uint64_t type_id = jfr_read_varint(cursor);
	const jfr_type *type = px_jfr_type(chunk, type_id);
	uint32_t start = jfr_offset_of(chunk, cursor);
	size_t count = px_check_count(cursor, jfr_read_varint(cursor));

	if (type == NULL && count > 0)
		px_malformed(cursor->input, cursor->at, "a pool has the undeclared type %" PRIu64, type_id);
	if (count > 0 && type->first_pool == 0)
		chunk->types[type->number].first_pool = start;
	px_map_reserve(&chunk->pool_offsets, chunk->pool_offsets.count + count);
	for (; count > 0; count--)
	{
		uint64_t id = jfr_read_varint(cursor);

		px_poll(chunk->arena->host);
		px_map_add(&chunk->pool_offsets, id, type->number, jfr_offset_of(chunk, cursor));
		px_jfr_skip_value(chunk, cursor, type);
	}
}

void
px_jfr_index_pools(jfr_chunk *chunk)
{
	px_cursor *checkpoints = NULL;
	size_t count = 0;
	uint64_t offset = chunk->last_checkpoint;
	uint64_t limit = px_left(&chunk->bytes);
	int64_t link;

	do
	{
		px_poll(chunk->arena->host);
		checkpoints = px_reserve(chunk->arena, checkpoints, count + 1, sizeof(px_cursor));
		checkpoints[count++] = open_checkpoint(chunk, offset, limit, &link);
		limit = offset;
		offset += link;
	} while (link != 0);

	/* An id can be defined again, and the definition that is earliest in the file wins. */
	px_map_init(&chunk->pool_offsets, chunk->arena);
	while (count-- > 0)
		for (uint64_t pools = jfr_read_varint(&checkpoints[count]); pools > 0; pools--)
		{
			px_poll(chunk->arena->host);
			index_pool(chunk, &checkpoints[count]);
		}
}

bool
px_jfr_pool_has(const jfr_chunk *chunk, const char *type_name, const char *text)
{
	const px_map *pools = &chunk->pool_offsets;
	px_buffer scratch = {chunk->arena};
	const jfr_type *type = px_jfr_type_named(chunk, type_name);

	for (size_t i = 0; type && i <= pools->mask; i++)
	{
		const px_map_slot *entry = &pools->slots[i];

		px_poll(chunk->arena->host);
		if (entry->narrow_key == type->number &&
			px_text_is(px_jfr_text(chunk, (jfr_value){type, NULL, entry->value}, &scratch), text))
			return true;
	}
	return false;
}

/* A recording may hold only the frame types that it uses, and early versions declare no log. */
bool
px_jfr_is_from_profiler(const jfr_chunk *chunk)
{
	return px_jfr_type_named(chunk, "profiler.Log") ||
		   px_jfr_pool_has(chunk, "jdk.types.FrameType", "Kernel");
}
