/* Stacks to columns and back. */
#include "core/stored/stack_section.h"

#include "core/tree.h"

/* A reader holds one stack, so this bounds its memory. */
#define MAX_DEPTH (UINT32_C(1) << 23)

static int
bits_for(uint32_t count)
{
	return count > 1 ? 32 - __builtin_clz(count - 1) : 0;
}

void
px_table_writer_start(px_table_writer *writer, px_packer *packer, uint32_t frame_count)
{
	*writer = (px_table_writer){.frame_bits = bits_for(frame_count)};
	px_column_start(&writer->climbs, packer, PX_COLUMN_PLANES);
	px_column_start(&writer->descents, packer, PX_COLUMN_PLANES);
	px_column_start(&writer->steps, packer, PX_COLUMN_INTERLEAVED);
}

void
px_put_stack(px_table_writer *writer, uint32_t climb, uint32_t descent)
{
	writer->depth += descent - climb;
	px_check_ceiling(writer->steps.packer->arena->host, "depth of a stack", writer->depth,
					 MAX_DEPTH);
	writer->size.stacks++;
	writer->size.nodes += descent;
	px_column_put(&writer->climbs, climb);
	px_column_put(&writer->descents, descent);
}

void
px_table_writer_finish(px_table_writer *writer, px_buffer *out)
{
	px_put_varint(out, writer->size.stacks);
	px_put_varint(out, writer->size.nodes);
	px_column_finish(&writer->climbs, out);
	px_column_finish(&writer->descents, out);
	px_column_finish(&writer->steps, out);
}

px_table_size
px_read_table_size(px_cursor *cursor)
{
	uint64_t stacks = px_read_varint(cursor);
	uint64_t nodes = px_read_varint(cursor);

	if (stacks > PX_MAX_STACKS || nodes > PX_MAX_NODES || stacks > nodes)
		px_malformed(cursor->input, cursor->at, "a table of stacks has an impossible size");
	return (px_table_size){stacks, nodes};
}

void
px_table_reader_open(px_table_reader *reader, px_unpacker *unpacker, px_cursor cursor,
					 uint32_t frame_count)
{
	px_host *host = unpacker->arena->host;
	px_table_size size = px_read_table_size(&cursor);

	/* Each series that shares a table reads it anew, so even its bytes are paid for. */
	px_spend(host, px_left(&cursor), PX_PRICE_PARSED_BYTE);
	px_spend(host, (uint64_t) size.nodes + size.stacks, PX_PRICE_ITEM);
	*reader = (px_table_reader){
		.path = px_alloc_zeroed(unpacker->arena, 1, sizeof(px_step)),
		.unread = size,
		.frame_count = frame_count,
	};
	px_column_open(&reader->climbs, unpacker, &cursor);
	px_column_open(&reader->descents, unpacker, &cursor);
	px_column_open(&reader->steps, unpacker, &cursor);
	px_expect_end(&cursor);
}

static void
close_reader(px_table_reader *reader, px_arena *arena)
{
	if (reader->unread.nodes != 0)
		px_column_fail(&reader->steps, "a table of stacks has fewer nodes than are declared");
	px_column_close(&reader->climbs);
	px_column_close(&reader->descents);
	px_column_close(&reader->steps);
	px_free(arena, reader->path);
}

static void
read_steps(px_table_reader *reader)
{
	const uint32_t frame_count = reader->frame_count;
	const int frame_bits = bits_for(frame_count);
	px_step *last = &reader->path[reader->depth];

	for (px_step *step = &reader->path[reader->shared + 1]; step <= last; step++)
	{
		uint64_t code = px_column_get(&reader->steps);
		uint64_t line = code >> frame_bits;
		uint64_t frame = code - (line << frame_bits);

		if (px_unlikely(frame >= frame_count || line > INT32_MAX))
			px_column_fail(&reader->steps, "a node's frame or line is out of range");
		step->frame = frame;
		step->line = line;
	}
}

static uint64_t
sibling_key(const px_step *step)
{
	return (uint64_t) step->frame << 32 | step->line;
}

bool
px_next_path(px_table_reader *reader)
{
	px_arena *arena = reader->steps.unpacker->arena;
	uint64_t climb;
	uint64_t descent;
	uint64_t left_sibling;

	if (reader->unread.stacks == 0)
	{
		close_reader(reader, arena);
		return false;
	}
	px_poll(arena->host);
	climb = px_column_get(&reader->climbs);
	descent = px_column_get(&reader->descents);
	if (climb > reader->depth || descent == 0 || descent > reader->unread.nodes)
		px_column_fail(&reader->descents, "a stack leaves its tree");
	reader->unread.stacks--;
	reader->unread.nodes -= descent;
	reader->shared = reader->depth - climb;
	reader->depth = reader->shared + descent;
	if (reader->depth > MAX_DEPTH)
		px_column_fail(&reader->descents, "a stack is too deep");
	reader->path = px_reserve(arena, reader->path, reader->depth + 1, sizeof(px_step));

	left_sibling = climb > 0 ? sibling_key(&reader->path[reader->shared + 1]) : 0;
	read_steps(reader);
	if (climb > 0 && sibling_key(&reader->path[reader->shared + 1]) <= left_sibling)
		px_column_fail(&reader->steps, "the stacks are out of order");
	return true;
}
