/*
 * The single samples of one series, in the order of the recording.
 *
 *	columns, by row: time less the one before; context; slot; samples less one; weight less the
 *					 slot's base weight
 *	columns, by slot: the place of its stack in the tree section; its base weight
 *
 * Differences and weights are in zigzag form.  A stack's place is known only once the whole tree
 * is, so rows name a slot instead, numbered in order of first use.  That lets them be compressed
 * as they arrive.  A site mostly allocates one size, so the weight column is mostly zeros.
 */
#ifndef PX_SAMPLE_SECTION_H
#define PX_SAMPLE_SECTION_H

#include "core/model.h"
#include "core/stored/column.h"

enum
{
	PX_ROW_TIME,
	PX_ROW_CONTEXT,
	PX_ROW_SLOT,
	PX_ROW_SAMPLES,
	PX_ROW_WEIGHT,
	PX_ROW_COLUMNS
};

typedef struct px_slot
{
	uint32_t stack;
	int64_t base_weight;
} px_slot;

typedef struct px_sample_writer
{
	px_column_writer columns[PX_ROW_COLUMNS];
	px_column_layout place_layout;
	int64_t time_us;
} px_sample_writer;

typedef struct px_sample_reader
{
	px_column_reader columns[PX_ROW_COLUMNS];
	px_slot *slots;
	uint32_t slot_count;
	uint32_t context_count;
	uint32_t rows_left;
	int64_t time_us;
} px_sample_reader;

extern px_sample_writer *px_sample_writer_create(px_packer *packer);

/* Each sample's stack is its slot. */
extern void px_put_samples(px_sample_writer *writer, const px_sample *samples,
						   const int64_t *base_weights, uint32_t count);
extern void px_sample_writer_finish(px_sample_writer *writer, px_buffer *out, const px_slot *slots,
									uint32_t slot_count);

extern void px_sample_reader_open(px_sample_reader *reader, px_unpacker *unpacker, px_cursor cursor,
								  const px_series *series, uint32_t context_count,
								  int64_t shift_us);

/* After the last row, frees the reader and returns false. */
extern bool px_next_sample(px_sample_reader *reader, px_sample *sample);

/* Writes the section that "from" has just opened anew, as small as its finished tree allows. */
extern void px_repack_samples(px_sample_reader *from, px_packer *packer, px_buffer *out);

#endif
