/* Single samples to columns and back. */
#include "core/stored/sample_section.h"

/* Up to here, slots in order of first use save less than it takes to list their places. */
#define MAX_ROWS_BY_PLACE_PER_STACK 3

px_sample_writer *
px_sample_writer_create(px_packer *packer)
{
	px_sample_writer *writer = px_alloc_zeroed(packer->arena, 1, sizeof(px_sample_writer));

	for (int i = 0; i < PX_ROW_COLUMNS; i++)
		px_column_start(&writer->columns[i], packer, PX_COLUMN_PLANES);
	return writer;
}

static uint64_t
difference(int64_t value, int64_t base)
{
	return px_zigzag((int64_t) ((uint64_t) value - (uint64_t) base));
}

void
px_put_samples(px_sample_writer *writer, const px_sample *samples, const int64_t *base_weights,
			   uint32_t count)
{
	uint64_t *times = px_column_extend(&writer->columns[PX_ROW_TIME], count);
	uint64_t *contexts = px_column_extend(&writer->columns[PX_ROW_CONTEXT], count);
	uint64_t *slots = px_column_extend(&writer->columns[PX_ROW_SLOT], count);
	uint64_t *sample_counts = px_column_extend(&writer->columns[PX_ROW_SAMPLES], count);
	uint64_t *weights = px_column_extend(&writer->columns[PX_ROW_WEIGHT], count);
	int64_t time_us = writer->time_us;

	for (uint32_t i = 0; i < count; i++)
	{
		times[i] = difference(samples[i].time_us, time_us);
		contexts[i] = samples[i].context;
		slots[i] = samples[i].stack;
		sample_counts[i] = difference(samples[i].samples, 1);
		weights[i] = difference(samples[i].weight, base_weights[i]);
		time_us = samples[i].time_us;
	}
	writer->time_us = time_us;
}

void
px_sample_writer_finish(px_sample_writer *writer, px_buffer *out, const px_slot *slots,
						uint32_t slot_count)
{
	px_column_writer stacks;
	px_column_writer base_weights;

	px_column_start(&stacks, writer->columns->packer, writer->place_layout);
	px_column_start(&base_weights, writer->columns->packer, PX_COLUMN_PLANES);
	for (uint32_t i = 0; i < slot_count; i++)
	{
		px_column_put(&stacks, slots[i].stack);
		px_column_put(&base_weights, px_zigzag(slots[i].base_weight));
	}
	for (int i = 0; i < PX_ROW_COLUMNS; i++)
		px_column_finish(&writer->columns[i], out);
	px_column_finish(&stacks, out);
	px_column_finish(&base_weights, out);
}

void
px_sample_reader_open(px_sample_reader *reader, px_unpacker *unpacker, px_cursor cursor,
					  const px_series *series, uint32_t context_count, int64_t shift_us)
{
	px_column_reader stacks;
	px_column_reader base_weights;

	px_spend(unpacker->arena->host, (uint64_t) series->row_count + series->stack_count,
			 PX_PRICE_ITEM);
	*reader = (px_sample_reader){
		.slots = px_alloc(unpacker->arena, series->stack_count, sizeof(px_slot)),
		.slot_count = series->stack_count,
		.context_count = context_count,
		.rows_left = series->row_count,
		.time_us = shift_us,
	};
	for (int i = 0; i < PX_ROW_COLUMNS; i++)
		px_column_open(&reader->columns[i], unpacker, &cursor);
	px_column_open(&stacks, unpacker, &cursor);
	px_column_open(&base_weights, unpacker, &cursor);
	px_expect_end(&cursor);
	for (uint32_t i = 0; i < reader->slot_count; i++)
		reader->slots[i] = (px_slot){
			px_column_get_below(&stacks, series->stack_count, "a sample's stack does not exist"),
			px_unzigzag(px_column_get(&base_weights)),
		};
	px_column_close(&stacks);
	px_column_close(&base_weights);
}

PX_INLINE int64_t
read_difference(px_column_reader *column, int64_t base)
{
	return (int64_t) ((uint64_t) base + (uint64_t) px_unzigzag(px_column_get(column)));
}

bool
px_next_sample(px_sample_reader *reader, px_sample *sample)
{
	px_column_reader *columns = reader->columns;
	const px_slot *slot;

	if (reader->rows_left == 0)
	{
		px_free(columns->unpacker->arena, reader->slots);
		for (int i = 0; i < PX_ROW_COLUMNS; i++)
			px_column_close(&columns[i]);
		return false;
	}
	reader->rows_left--;
	reader->time_us = read_difference(&columns[PX_ROW_TIME], reader->time_us);
	if (reader->time_us < PX_MIN_TIME_US || reader->time_us > PX_MAX_TIME_US)
		px_column_fail(&columns[PX_ROW_TIME], "a sample's time is out of range");
	slot = &reader->slots[px_column_get_below(&columns[PX_ROW_SLOT], reader->slot_count,
											  "a sample's slot does not exist")];
	*sample = (px_sample){
		.time_us = reader->time_us,
		.samples = read_difference(&columns[PX_ROW_SAMPLES], 1),
		.weight = read_difference(&columns[PX_ROW_WEIGHT], slot->base_weight),
		.stack = slot->stack,
		.context = px_column_get_below(&columns[PX_ROW_CONTEXT], reader->context_count,
									   "a sample's context does not exist"),
	};
	return true;
}

/* Either the rows' slots or the slots' places count upwards, and so take next to no room. */
void
px_repack_samples(px_sample_reader *from, px_packer *packer, px_buffer *out)
{
	uint32_t count = from->slot_count;
	bool by_place = from->rows_left <= (uint64_t) MAX_ROWS_BY_PLACE_PER_STACK * count;
	px_sample_writer *to = px_sample_writer_create(packer);
	uint32_t *slot_of_place = px_alloc_unset(packer->arena, count);
	px_slot *slots = px_alloc_zeroed(packer->arena, count, sizeof(px_slot));
	uint32_t used = 0;
	px_sample sample;

	to->time_us = from->time_us;
	if (by_place)
		to->place_layout = PX_COLUMN_FIRST_USES;
	else
		to->columns[PX_ROW_SLOT].layout = PX_COLUMN_FIRST_USES;
	for (bool is_first = true; px_next_sample(from, &sample); is_first = false)
	{
		uint32_t *slot = &slot_of_place[sample.stack];

		if (*slot == PX_NONE)
		{
			*slot = by_place ? sample.stack : used++;
			slots[*slot] = (px_slot){sample.stack, sample.weight};
		}
		sample.stack = *slot;
		px_put_samples(to, &sample, &slots[*slot].base_weight, 1);

		/* The first time is a date, and far wider than the steps that follow. */
		if (is_first)
			px_column_end_batch(&to->columns[PX_ROW_TIME]);
	}
	px_sample_writer_finish(to, out, slots, count);
	px_free(packer->arena, slot_of_place);
	px_free(packer->arena, slots);
}
