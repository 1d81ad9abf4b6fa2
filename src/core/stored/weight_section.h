/*
 * The weights of one series: a sparse vector over a table of stacks.
 *
 *	varint number of the table; varint factor that all the weights have
 *	columns, by stack of the series: the table's stacks that are passed over before it; its
 *	samples, and its weight over the factor, both in zigzag form
 *
 * The last column is left empty if it would repeat the one before, as it does for a fixed period.
 * The section knows its stacks by place alone, so it can be laid over any table that has them.
 */
#ifndef PX_WEIGHT_SECTION_H
#define PX_WEIGHT_SECTION_H

#include "core/model.h"
#include "core/stored/column.h"

typedef struct px_weight_writer
{
	px_column_writer gaps;
	px_column_writer samples;
	px_column_writer weights;
	uint64_t factor;
	uint32_t next_place;
	bool has_own_weights;
} px_weight_writer;

/* After px_next_weight, the stack at "place" in the table has "samples" and "weight". */
typedef struct px_weight_reader
{
	uint32_t table;
	uint32_t place;
	int64_t samples;
	int64_t weight;

	uint32_t table_stacks; /* to be set by the caller, once it has found the table */
	uint32_t next_place;
	uint64_t factor;
	bool has_own_weights;
	px_series unread; /* the summary's figures, less what has been read */
	px_column_reader gap_column;
	px_column_reader sample_column;
	px_column_reader weight_column;
} px_weight_reader;

/* The greatest factor of "weight" and of the weights that gave "factor", which starts as 0. */
extern uint64_t px_common_factor(uint64_t factor, int64_t weight);

extern void px_weight_writer_start(px_weight_writer *writer, px_packer *packer, uint64_t factor);

/* Places must increase. */
extern void px_put_weight(px_weight_writer *writer, uint32_t place, int64_t samples,
						  int64_t weight);
extern void px_weight_writer_finish(px_weight_writer *writer, px_buffer *out, uint32_t table);

extern void px_weight_reader_open(px_weight_reader *reader, px_unpacker *unpacker, px_cursor cursor,
								  const px_series *series, uint32_t table_count);

/* After the last stack, checks the totals, frees the reader and returns false. */
extern bool px_next_weight(px_weight_reader *reader);

#endif
