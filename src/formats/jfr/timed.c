/* Telling CPU from wall clock, and spreading the batches of async-profiler 4 over their time. */
#include "formats/jfr/timed.h"

#include "core/recording.h"

/* The most rows that spreading adds to a recording.  Nor does it add more than one for each byte.
 */
#define MAX_SPREAD_ROWS (PX_MAX_ROWS / 16)

void
px_jfr_plan_timed_samples(jfr_sampling *sampling, jfr_plan *plan)
{
	plan->queue_limit = SIZE_MAX;
	plan->state = px_jfr_slot(&plan->layout, "state");
	plan->own_period = px_jfr_number_slot(&plan->layout, "samplingPeriod");
	plan->span = px_jfr_number_slot(&plan->layout, "timeSpan");
	px_map_init(&plan->series, sampling->chunk->arena);
}

void
px_jfr_plan_spreading(const jfr_sampling *sampling, jfr_plan *plan)
{
	const jfr_chunk *chunk = sampling->chunk;
	uint64_t input_size = chunk->bytes.input->bytes.size;
	uint64_t rows = px_left(&chunk->bytes);
	jfr_layout event = plan->layout;
	__uint128_t samples = 0;

	if (input_size > MAX_SPREAD_ROWS)
		rows = rows * MAX_SPREAD_ROWS / input_size + 1;
	event.raw = px_alloc(chunk->arena, jfr_raw_count(&event), sizeof(uint64_t));
	for (size_t i = 0; i < plan->queued; i++)
	{
		px_cursor record = jfr_cursor_over(chunk, plan->queue[i]);
		int64_t count;

		px_poll(chunk->arena->host);
		jfr_read_fields(chunk, &record, &event);
		count = jfr_integer(&event, plan->weights[0]);
		samples += count > 1 ? count : 0;
	}
	plan->samples_per_row = samples / rows < INT64_MAX ? (int64_t) (samples / rows) + 1 : INT64_MAX;
}

/*
 * async-profiler 3, and 4 with "nobatch", write wall samples as execution samples with a real
 * thread state, while their CPU samples have STATE_DEFAULT, which no other writer knows.
 */
static bool
has_wall_state(jfr_sampling *sampling, const jfr_layout *event, jfr_slot state)
{
	const jfr_chunk *chunk = sampling->chunk;
	uint32_t verdict =
		px_map_get(&sampling->is_wall_state, jfr_raw(event, state), jfr_slot_space(state));
	px_buffer scratch = {chunk->arena};
	px_text name;

	if (verdict != PX_NONE)
		return verdict;
	name = px_jfr_text(chunk, px_jfr_slot_value(chunk, event, state), &scratch);
	verdict = name.size > 0 && !px_text_is(name, "STATE_DEFAULT");
	px_buffer_free(&scratch);
	return px_map_add(&sampling->is_wall_state, jfr_raw(event, state), jfr_slot_space(state),
					  verdict);
}

static uint32_t
series_for(const jfr_sampling *sampling, jfr_plan *plan, jfr_sampler sampler, int64_t period_ns)
{
	const char *event = sampler == JFR_WALL_SAMPLER ? "WALL_CLOCK_SAMPLE" : plan->meaning->event;
	uint32_t series = px_map_get(&plan->series, period_ns, sampler);
	px_series key;

	if (series != PX_NONE)
		return series;
	key = px_describe_event(px_text_of(event), px_text_of(plan->meaning->unit), period_ns, false);
	if (sampler == JFR_EXECUTION_SAMPLER)
		key.kind = px_jfr_execution_kind(&sampling->periods);
	return px_map_add(&plan->series, period_ns, sampler,
					  px_builder_series(sampling->recording->builder, &key));
}

/*
 * From a batch's first sample to its last.  Before version 4.3 that is not stated, and is taken to
 * be a period for each.
 */
static int64_t
span_us(const jfr_chunk *chunk, const jfr_plan *plan, const jfr_layout *event,
		const px_sample *batch, int64_t period_ns)
{
	int64_t left_us = px_microseconds(px_jfr_end_ns(chunk)) - batch->time_us;
	__int128_t span = plan->span.field ? (__int128_t) jfr_integer(event, plan->span) * 1000000 /
											 chunk->clock.ticks_per_second
									   : (__int128_t) period_ns * (batch->samples - 1) / 1000;

	if (span > left_us)
		span = left_us;
	return span > 0 ? (int64_t) span : 0;
}

static void
spread_batch(px_builder *builder, uint32_t series, px_sample batch, int64_t span,
			 int64_t samples_per_row)
{
	double step_us = (double) span / (double) (batch.samples - 1);
	px_sample rows[PX_SAMPLE_BATCH];

	batch.weight = samples_per_row;
	px_builder_find_slots(builder, series, &batch, 1);
	for (int64_t done = 0; done < batch.samples;)
	{
		uint32_t count = 0;

		px_poll(builder->arena->host);
		for (; count < PX_SAMPLE_BATCH && done < batch.samples; done += rows[count++].samples)
		{
			int64_t left = batch.samples - done;
			int64_t part = left < samples_per_row ? left : samples_per_row;

			rows[count] = (px_sample){batch.time_us + (int64_t) ((double) done * step_us), part,
									  part, batch.stack, batch.context};
		}
		px_builder_add_to_slots(builder, series, rows, count);
	}
}

void
px_jfr_add_timed_sample(jfr_sampling *sampling, jfr_plan *plan, const jfr_layout *event,
						const px_sample *sample)
{
	px_builder *builder = sampling->recording->builder;
	jfr_sampler sampler = plan->meaning->sampler;
	int64_t own_ticks = jfr_integer(event, plan->own_period);
	int64_t period_ns;
	int64_t span = 0;
	uint32_t series;

	if (sampler == JFR_EXECUTION_SAMPLER && sampling->marks_wall_by_state &&
		has_wall_state(sampling, event, plan->state))
		sampler = JFR_WALL_SAMPLER;
	if (own_ticks > 0)
		period_ns = px_jfr_duration_ns(sampling->chunk, own_ticks);
	else
		period_ns = px_jfr_period_ns(&sampling->periods, sampler, jfr_integer(event, plan->time));
	series = series_for(sampling, plan, sampler, period_ns);
	if (sampler == JFR_EXECUTION_SAMPLER && sampling->cpu_loads.meter.count > 0)
		px_jfr_note_recorded(&sampling->cpu_loads.meter, sample->time_us, period_ns);
	if (sample->samples > 1)
		span = span_us(sampling->chunk, plan, event, sample, period_ns);
	if (span > 0)
		spread_batch(builder, series, *sample, span, plan->samples_per_row);
	else
		px_builder_add_sample(builder, series, sample);
}
