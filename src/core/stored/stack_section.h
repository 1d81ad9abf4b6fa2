/*
 * A table of stacks, in preorder and without weights.  Each stack is told by how it differs from
 * the one before: climb so many nodes, then go down through so many new ones.
 *
 *	varint count of stacks; varint count of nodes
 *	columns, by stack: climb; descent
 *	column, by new node: the frame, with the line shifted above the bits that frames need
 *
 * Siblings are in order of frame and line, so the same stacks always give the same section, and
 * keep their order in any table that has more.
 */
#ifndef PX_STACK_SECTION_H
#define PX_STACK_SECTION_H

#include "core/model.h"
#include "core/stored/column.h"

typedef struct px_step
{
	uint32_t frame;
	uint32_t line;
	uint32_t node; /* for the caller: what this step became.  Steps that stacks share keep it */
} px_step;

typedef struct px_table_size
{
	uint32_t stacks;
	uint32_t nodes;
} px_table_size;

typedef struct px_table_writer
{
	px_column_writer climbs;
	px_column_writer descents;
	px_column_writer steps;
	px_table_size size;
	int frame_bits;
	uint32_t depth; /* of the last stack */
} px_table_writer;

/* After px_next_path, the stack is path[1 .. depth], and path[1 .. shared] is as it was before. */
typedef struct px_table_reader
{
	px_step *path; /* path[0] is the root, whose node is 0 */
	uint32_t depth;
	uint32_t shared;

	px_table_size unread;
	uint32_t frame_count;
	px_column_reader climbs;
	px_column_reader descents;
	px_column_reader steps;
} px_table_reader;

extern void px_table_writer_start(px_table_writer *writer, px_packer *packer, uint32_t frame_count);

/* "descent" calls of px_put_step follow. */
extern void px_put_stack(px_table_writer *writer, uint32_t climb, uint32_t descent);
extern void px_table_writer_finish(px_table_writer *writer, px_buffer *out);

extern px_table_size px_read_table_size(px_cursor *cursor);
extern void px_table_reader_open(px_table_reader *reader, px_unpacker *unpacker, px_cursor cursor,
								 uint32_t frame_count);

/* After the last stack, frees the reader and returns false. */
extern bool px_next_path(px_table_reader *reader);

PX_INLINE void
px_put_step(px_table_writer *writer, uint32_t frame, uint32_t line)
{
	px_column_put(&writer->steps, (uint64_t) line << writer->frame_bits | frame);
}

#endif
