/*
 * A column of unsigned integers, written and read as a stream in bounded memory.  Nearly all of a
 * stored value is such columns.
 *
 *	column:	varint size, then batches to that size
 *	batch:	varint count; a byte with the width, 0 to 8, and 0x80 if interleaved; packed bytes
 *
 * The width is the bytes that the batch's greatest value needs.  Normally each byte position is
 * packed on its own, which suits zstd's entropy coder.  Interleaved values lie whole, one after
 * another, which suits its search for repeats.  Neither needs a branch for each value.
 *
 * 0x40 marks a batch of numbers that are given out in order of first use.  It has 0 for the next
 * new one, and any other plus 1.
 */
#ifndef PX_COLUMN_H
#define PX_COLUMN_H

#include "core/stored/pack.h"

typedef enum px_column_layout
{
	PX_COLUMN_PLANES,
	PX_COLUMN_INTERLEAVED,
	PX_COLUMN_FIRST_USES, /* in planes */
} px_column_layout;

#define PX_COLUMN_RUN 256

/*
 * Values gather in a run.  For the layout in planes the run is short, and is then split into the
 * batch's planes: whole 64-bit values would push everything else out of the cache.
 */
typedef struct px_column_writer
{
	uint64_t *run;
	size_t run_count;
	size_t run_capacity;
	uint8_t *planes[sizeof(uint64_t)];
	size_t width;
	size_t batch_count;
	px_column_layout layout;
	uint64_t first_unused;
	px_packer *packer;
	px_buffer out;
} px_column_writer;

typedef struct px_column_reader
{
	const uint64_t *next;
	const uint64_t *end;
	uint64_t *batch;
	px_cursor cursor;
	px_unpacker *unpacker;
	px_buffer staging;
	uint64_t first_unused;
} px_column_reader;

extern void px_column_start(px_column_writer *column, px_packer *packer, px_column_layout layout);
extern void px_column_make_room(px_column_writer *column, size_t count);

/* The values so far then have no bearing on the width of those that follow. */
extern void px_column_end_batch(px_column_writer *column);

/* Both free the column.  The first appends it to "out". */
extern void px_column_finish(px_column_writer *column, px_buffer *out);
extern void px_column_discard(px_column_writer *column);

/* Appends a whole column of so many zeros. */
extern void px_put_zero_column(px_buffer *out, size_t count);

/* Moves "cursor" past the column. */
extern void px_column_open(px_column_reader *column, px_unpacker *unpacker, px_cursor *cursor);
extern void px_column_read_batch(px_column_reader *column);
extern PX_NORETURN void px_column_fail(const px_column_reader *column, const char *fault);

/* Checks that every value was read, and frees the column. */
extern void px_column_close(px_column_reader *column);

/* Returns the place for the next "count" values, at most PX_COLUMN_RUN, which the caller fills. */
PX_INLINE uint64_t *
px_column_extend(px_column_writer *column, size_t count)
{
	px_assert(count <= PX_COLUMN_RUN);
	if (px_unlikely(column->run_count + count > column->run_capacity))
		px_column_make_room(column, count);
	column->run_count += count;
	return column->run + column->run_count - count;
}

PX_INLINE void
px_column_put(px_column_writer *column, uint64_t value)
{
	*px_column_extend(column, 1) = value;
}

PX_INLINE uint64_t
px_column_get(px_column_reader *column)
{
	if (px_unlikely(column->next == column->end))
		px_column_read_batch(column);
	return *column->next++;
}

PX_INLINE uint32_t
px_column_get_below(px_column_reader *column, uint32_t bound, const char *fault)
{
	uint64_t value = px_column_get(column);

	if (px_unlikely(value >= bound))
		px_column_fail(column, fault);
	return (uint32_t) value;
}

#endif
