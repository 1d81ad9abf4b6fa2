/* Comparing counts with what was recorded of them. */
#include "formats/jfr/meter.h"

#define SPREAD_ROWS 4

void
px_jfr_add_stretch(jfr_meter *meter, jfr_stretch stretch)
{
	meter->stretches =
		px_reserve(meter->chunk->arena, meter->stretches, meter->count + 1, sizeof(jfr_stretch));
	meter->stretches[meter->count++] = stretch;
}

void
px_jfr_note_recorded(jfr_meter *meter, int64_t time_us, int64_t amount)
{
	uint32_t low = 0;
	uint32_t high = meter->count;
	int64_t *sum;

	while (low < high)
	{
		uint32_t middle = low + (high - low) / 2;

		if (meter->stretches[middle].end_us < time_us)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < meter->count && time_us < meter->stretches[low].start_us)
		return;
	sum = low < meter->count ? &meter->stretches[low].recorded : &meter->recorded_later;
	*sum = px_add(meter->chunk->arena->host, *sum, amount);
}

int64_t
px_jfr_unsampled(const jfr_meter *meter)
{
	px_host *host = meter->chunk->arena->host;
	int64_t rest = 0;

	for (uint32_t i = 0; i < meter->count; i++)
		rest = px_add(host, rest, meter->stretches[i].total - meter->stretches[i].recorded);
	return rest > 0 ? rest : 0;
}

static int64_t
shortfall_of(const jfr_stretch *stretch)
{
	return stretch->total > stretch->recorded ? stretch->total - stretch->recorded : 0;
}

/* By chance a stretch can have more samples than its count.  The others make up for that. */
void
px_jfr_add_unsampled(const jfr_meter *meter, px_builder *builder, uint32_t series)
{
	int64_t rest = px_jfr_unsampled(meter);
	int64_t shortfall = 0;
	px_sample sample = {0};

	if (rest == 0)
		return;
	sample.stack = px_builder_marker(builder, PX_TEXT("[not sampled]"));
	sample.context = px_jfr_no_thread(builder);
	for (uint32_t i = 0; i < meter->count; i++)
		shortfall = px_add(builder->arena->host, shortfall, shortfall_of(&meter->stretches[i]));
	for (const jfr_stretch *stretch = meter->stretches; shortfall > 0; stretch++)
	{
		sample.time_us = stretch->start_us;
		sample.weight = (int64_t) ((__int128_t) rest * shortfall_of(stretch) / shortfall);
		rest -= sample.weight;
		shortfall -= shortfall_of(stretch);
		px_jfr_add_spread(builder, series, sample, stretch->end_us);
	}
}

uint32_t
px_jfr_no_thread(px_builder *builder)
{
	return px_builder_context(builder, &(px_context){PX_NO_THREAD, PX_EMPTY_TEXT});
}

void
px_jfr_add_spread(px_builder *builder, uint32_t series, px_sample sample, int64_t end_us)
{
	int64_t half_step_us = (end_us - sample.time_us) / SPREAD_ROWS / 2;
	int64_t rest = sample.weight;

	px_poll(builder->arena->host);
	px_spend(builder->arena->host, SPREAD_ROWS, PX_PRICE_LOOKUP);
	sample.time_us += half_step_us;
	for (int rows_left = SPREAD_ROWS; rows_left > 0; rows_left--)
	{
		sample.weight = rest / rows_left;
		rest -= sample.weight;
		if (sample.weight != 0)
		{
			px_builder_add_sample(builder, series, &sample);
			sample.samples = 0;
		}
		sample.time_us += 2 * half_step_us;
	}
}
