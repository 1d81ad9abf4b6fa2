/* Weights to columns and back. */
#include "core/stored/weight_section.h"

uint64_t
px_common_factor(uint64_t factor, int64_t weight)
{
	uint64_t other = px_magnitude(weight);

	while (factor > 1)
	{
		uint64_t rest = other % factor;

		other = factor;
		factor = rest;
	}
	return factor == 1 ? 1 : other;
}

void
px_weight_writer_start(px_weight_writer *writer, px_packer *packer, uint64_t factor)
{
	*writer = (px_weight_writer){.factor = factor > 0 ? factor : 1};
	px_column_start(&writer->gaps, packer, PX_COLUMN_PLANES);
	px_column_start(&writer->samples, packer, PX_COLUMN_PLANES);
	px_column_start(&writer->weights, packer, PX_COLUMN_PLANES);
}

void
px_put_weight(px_weight_writer *writer, uint32_t place, int64_t samples, int64_t weight)
{
	uint64_t multiple = px_magnitude(weight) / writer->factor;
	int64_t signed_multiple = (int64_t) (weight < 0 ? -multiple : multiple);

	px_assert(place >= writer->next_place);
	px_assert(multiple * writer->factor == px_magnitude(weight));
	px_column_put(&writer->gaps, place - writer->next_place);
	px_column_put(&writer->samples, px_zigzag(samples));
	px_column_put(&writer->weights, px_zigzag(signed_multiple));
	writer->has_own_weights |= signed_multiple != samples;
	writer->next_place = place + 1;
}

void
px_weight_writer_finish(px_weight_writer *writer, px_buffer *out, uint32_t table)
{
	px_put_varint(out, table);
	px_put_varint(out, writer->factor);
	px_column_finish(&writer->gaps, out);
	px_column_finish(&writer->samples, out);
	if (writer->has_own_weights)
		px_column_finish(&writer->weights, out);
	else
	{
		px_column_discard(&writer->weights);
		px_put_sized(out, PX_EMPTY_TEXT);
	}
}

void
px_weight_reader_open(px_weight_reader *reader, px_unpacker *unpacker, px_cursor cursor,
					  const px_series *series, uint32_t table_count)
{
	uint64_t table = px_read_varint(&cursor);

	if (table >= table_count)
		px_malformed(cursor.input, cursor.at, "a series' table of stacks does not exist");
	px_spend(unpacker->arena->host, series->stack_count, PX_PRICE_ITEM);
	*reader =
		(px_weight_reader){.table = table, .factor = px_read_varint(&cursor), .unread = *series};
	px_column_open(&reader->gap_column, unpacker, &cursor);
	px_column_open(&reader->sample_column, unpacker, &cursor);
	px_column_open(&reader->weight_column, unpacker, &cursor);
	px_expect_end(&cursor);
	reader->has_own_weights = px_left(&reader->weight_column.cursor) > 0;
}

static void
close_reader(px_weight_reader *reader)
{
	if (reader->unread.samples != 0 || reader->unread.weight != 0)
		px_column_fail(&reader->weight_column, "a tree does not add up to its totals");
	px_column_close(&reader->gap_column);
	px_column_close(&reader->sample_column);
	px_column_close(&reader->weight_column);
}

/* Totals may wrap on the way, since a stack's weight can have either sign. */
static int64_t
take(uint64_t stored, uint64_t factor, int64_t *unread)
{
	uint64_t value = (uint64_t) px_unzigzag(stored) * factor;

	*unread = (int64_t) ((uint64_t) *unread - value);
	return (int64_t) value;
}

bool
px_next_weight(px_weight_reader *reader)
{
	uint64_t stored;

	if (reader->unread.stack_count == 0)
	{
		close_reader(reader);
		return false;
	}
	reader->unread.stack_count--;
	reader->place =
		reader->next_place + px_column_get_below(&reader->gap_column,
												 reader->table_stacks - reader->next_place,
												 "a weight's stack does not exist");
	reader->next_place = reader->place + 1;
	stored = px_column_get(&reader->sample_column);
	reader->samples = take(stored, 1, &reader->unread.samples);
	if (reader->has_own_weights)
		stored = px_column_get(&reader->weight_column);
	reader->weight = take(stored, reader->factor, &reader->unread.weight);
	return true;
}
