/* From queued records to the builder's samples. */
#include "formats/jfr/samples.h"

#include <math.h>

#include "formats/jfr/parks.h"
#include "formats/jfr/pools.h"
#include "formats/jfr/timed.h"

/* A batch is smaller than PX_SAMPLE_BATCH if its raw numbers would be more than this. */
#define MAX_BATCH_FIELDS 4096

#ifndef MIN_SAMPLES_FOR_REPEATS
#define MIN_SAMPLES_FOR_REPEATS 16384
#endif

typedef struct batch
{
	const jfr_span *records;
	uint32_t count;
	uint64_t *fields;
	px_sample samples[PX_SAMPLE_BATCH];
} batch;

void
px_jfr_start_sampling(jfr_sampling *sampling, jfr_recording *recording, jfr_run *run,
					  const jfr_chunk *chunk, bool is_from_profiler)
{
	*sampling = (jfr_sampling){
		.recording = recording,
		.run = run,
		.chunk = chunk,
		.is_from_profiler = is_from_profiler,
		.stacks = px_jfr_stacks_create(chunk, recording->builder, is_from_profiler),
		.periods = {chunk},
		.cpu_loads = {{chunk}},
		.marks_wall_by_state = px_jfr_pool_has(chunk, "jdk.types.ThreadState", "STATE_DEFAULT"),
	};
	px_jfr_exceptions_init(&sampling->exceptions, chunk);
	px_map_init(&sampling->is_wall_state, chunk->arena);
}

void
px_jfr_plan_samples(jfr_sampling *sampling, jfr_plan *plan)
{
	const jfr_event_type *meaning = plan->meaning;
	jfr_layout *layout = &plan->layout;

	plan->queue_limit = PX_SAMPLE_BATCH;
	plan->time = px_jfr_number_slot(layout, "startTime");
	if (meaning->role == JFR_MALLOC || meaning->role == JFR_FREE)
		plan->address = px_jfr_number_slot(layout, "address");
	if (meaning->role == JFR_FREE)
		return;
	plan->outlet = px_jfr_outlet(sampling->recording->builder, meaning->event, meaning->unit);
	if (meaning->role == JFR_TIMED_SAMPLE)
		px_jfr_plan_timed_samples(sampling, plan);
	if (meaning->role == JFR_ERROR || meaning->role == JFR_EXCEPTION)
		plan->queue_limit = SIZE_MAX;
	if (meaning->role == JFR_MONITOR || meaning->role == JFR_PARK)
	{
		plan->waits = plan->outlet;
		plan->waits.event.kind = PX_KIND_WAIT;
		px_map_init(&plan->is_lock, sampling->chunk->arena);
	}
	for (size_t i = 0; i < px_lengthof(plan->weights) && meaning->weight_fields[i]; i++)
		plan->weights[i] = px_jfr_number_slot(layout, meaning->weight_fields[i]);
	if (meaning->leaf_field)
		plan->site.leaf = px_jfr_slot(layout, meaning->leaf_field);
	plan->site.leaf_kind = meaning->leaf_kind;
	plan->site.stack = px_jfr_slot(layout, "stackTrace");
	px_map_init(&plan->site.nodes, sampling->chunk->arena);
	px_jfr_plan_contexts(&plan->contexts, sampling->chunk, layout, sampling->recording->builder,
						 sampling->recording->label_file);
}

PX_INLINE jfr_layout
event_at(const jfr_plan *plan, const batch *events, uint32_t i)
{
	jfr_layout event = plan->layout;

	event.raw = events->fields + i * jfr_raw_count(&event);
	return event;
}

static void
read_fields(const jfr_chunk *chunk, const jfr_plan *plan, const batch *events)
{
	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);
		px_cursor record = jfr_cursor_over(chunk, events->records[i]);

		jfr_read_fields(chunk, &record, &event);
	}
}

static void
find_stacks(jfr_sampling *sampling, jfr_plan *plan, batch *events)
{
	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);

		events->samples[i].stack = jfr_site_node(sampling->stacks, &plan->site, &event);
	}
}

static void
find_times_and_contexts(const jfr_chunk *chunk, jfr_plan *plan, batch *events)
{
	const jfr_clock clock = chunk->clock;

	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);

		events->samples[i].time_us =
			px_microseconds(jfr_time_ns(&clock, jfr_integer(&event, plan->time)));
		events->samples[i].context = jfr_context(&plan->contexts, &event);
	}
}

static int64_t
round_product(px_host *host, int64_t size, double factor)
{
	double product = round((double) size * factor);

	if (!(fabs(product) < 0x1p63))
		px_fail_overflow(host);
	return (int64_t) product;
}

static void
weigh(const jfr_chunk *chunk, const jfr_plan *plan, batch *events)
{
	jfr_weighing weighing = plan->meaning->weighing;

	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);
		int64_t weight = jfr_integer(&event, plan->weights[0]);

		if (weighing == JFR_FIRST_OR_SECOND)
			weight = weight ? weight : jfr_integer(&event, plan->weights[1]);
		else if (weighing == JFR_ONE)
			weight = 1;
		else if (weighing == JFR_TICKS)
			weight = px_jfr_duration_ns(chunk, weight);
		else if (weighing == JFR_PRODUCT)
			weight = round_product(chunk->arena->host, weight,
								   px_jfr_slot_real(&event, plan->weights[1]));
		events->samples[i].weight = weight;
		events->samples[i].samples = weighing == JFR_BATCH ? weight : 1;
	}
}

static int64_t
interval_of(const jfr_sampling *sampling, const jfr_plan *plan)
{
	return px_jfr_interval(&sampling->run->intervals, plan->meaning->counter);
}

static bool
is_contention(const jfr_chunk *chunk, jfr_plan *plan, const jfr_layout *event)
{
	uint32_t verdict = px_map_get(&plan->is_lock, jfr_raw(event, plan->site.leaf), 0);
	px_buffer scratch = {chunk->arena};
	jfr_value class;
	px_text name;

	if (verdict != PX_NONE)
		return verdict;
	class = px_jfr_slot_value(chunk, event, plan->site.leaf);
	name = px_jfr_text(chunk, px_jfr_member(chunk, class, "name"), &scratch);
	verdict = !px_jfr_is_recorder_class(name) &&
			  (plan->meaning->role == JFR_MONITOR || px_jfr_is_lock_class(name));
	px_buffer_free(&scratch);
	return px_map_add(&plan->is_lock, jfr_raw(event, plan->site.leaf), 0, verdict);
}

static void
add_blockings(const jfr_sampling *sampling, jfr_plan *plan, batch *events)
{
	px_sample waits[PX_SAMPLE_BATCH];
	uint32_t lock_count = 0;
	uint32_t wait_count = 0;

	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);

		if (is_contention(sampling->chunk, plan, &event))
			events->samples[lock_count++] = events->samples[i];
		else
			waits[wait_count++] = events->samples[i];
	}
	px_jfr_add_sampled(&plan->outlet, events->samples, lock_count, interval_of(sampling, plan));
	px_jfr_add_sampled(&plan->waits, waits, wait_count, interval_of(sampling, plan));
}

static void
add_timed_samples(jfr_sampling *sampling, jfr_plan *plan, const batch *events)
{
	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);

		px_jfr_add_timed_sample(sampling, plan, &event, &events->samples[i]);
	}
}

static void
hold_heap_calls(const jfr_sampling *sampling, const jfr_plan *plan, const batch *events)
{
	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);
		jfr_held call = {{0}, jfr_raw(&event, plan->address), events->records[i].start};

		if (plan->meaning->role == JFR_MALLOC)
			call.sample = events->samples[i];
		jfr_hold(&sampling->recording->leaks.calls, jfr_integer(&event, plan->time), &call);
	}
}

static void
hold_samples(const jfr_sampling *sampling, const jfr_plan *plan, const batch *events,
			 bool is_counted)
{
	jfr_run *run = sampling->run;

	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_layout event = event_at(plan, events, i);
		int64_t ticks = jfr_integer(&event, plan->time);
		jfr_held held = {events->samples[i]};

		held.sample.samples = !is_counted;
		if (plan->meaning->role == JFR_TRACE)
			held.subject = ticks + jfr_raw(&event, plan->weights[0]);
		else
			held.subject = jfr_raw(&event, plan->contexts.slots[0]);
		jfr_hold(plan->meaning->role == JFR_TRACE ? &run->traces : &run->first_samples.samples,
				 ticks, &held);
	}
}

/* All the objects of one dump have its time. */
static void
hold_old_objects(jfr_held_list *latest, const batch *events, bool is_counted)
{
	for (uint32_t i = 0; i < events->count; i++)
	{
		jfr_held held = {events->samples[i]};
		int64_t latest_us = latest->count > 0 ? latest->events[0].sample.time_us : INT64_MIN;

		held.sample.samples = !is_counted;
		if (held.sample.time_us > latest_us)
			latest->count = 0;
		if (held.sample.time_us >= latest_us)
			jfr_hold(latest, 0, &held);
	}
}

static void
add_exceptions(jfr_sampling *sampling, jfr_plan *plan, batch *events, bool is_counted)
{
	const px_builder *builder = sampling->recording->builder;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < events->count; i++)
	{
		const px_sample *sample = &events->samples[i];

		if (plan->meaning->role == JFR_ERROR)
			px_jfr_note_error(&sampling->exceptions, builder, sample);
		else if (!px_jfr_note_exception(&sampling->exceptions, builder, sample))
			continue;
		events->samples[kept++] = *sample;
	}
	if (!is_counted)
		px_jfr_add_sampled(&plan->outlet, events->samples, kept, 0);
}

static void
decode_batch(jfr_sampling *sampling, jfr_plan *plan, batch *events)
{
	read_fields(sampling->chunk, plan, events);
	if (plan->meaning->role == JFR_FREE)
		return;
	find_stacks(sampling, plan, events);
	find_times_and_contexts(sampling->chunk, plan, events);
	weigh(sampling->chunk, plan, events);
}

/* Fills in the samples that repeat an earlier one, and lists the others with their keys. */
static uint32_t
recall_samples(const jfr_chunk *chunk, const jfr_plan *plan, batch *events, uint32_t *unknown,
			   jfr_repeat_key *keys)
{
	const jfr_repeat *repeats = plan->repeats;
	const int bits = jfr_repeat_bits(chunk);
	const jfr_clock clock = chunk->clock;
	const jfr_span *records = events->records;
	const uint32_t count = events->count;
	const px_cursor bytes = chunk->bytes;
	uint32_t unknown_count = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		px_cursor record = bytes;

		record.at += records[i].start;
		record.end = bytes.at + records[i].end;
		events->samples[i].time_us =
			px_microseconds(jfr_time_ns(&clock, (int64_t) jfr_read_varint(&record)));
		if (!jfr_make_repeat_key(&record, &keys[i]))
			keys[i] = (jfr_repeat_key){0};
		__builtin_prefetch(&repeats[jfr_repeat_place(&keys[i], bits)]);
	}
	for (uint32_t i = 0; i < count; i++)
	{
		const jfr_repeat *repeat = &repeats[jfr_repeat_place(&keys[i], bits)];
		px_sample *sample = &events->samples[i];

		*sample = (px_sample){sample->time_us, 1, repeat->weight, repeat->slot, repeat->context};
		if (px_unlikely(keys[i].words[1] == 0 ||
						memcmp(&repeat->key, &keys[i], sizeof(keys[i])) != 0))
			unknown[unknown_count++] = i;
	}
	return unknown_count;
}

static bool
needs_estimates(const batch *events, int64_t interval)
{
	for (uint32_t i = 0; interval > 0 && i < events->count; i++)
		if (jfr_estimate(events->samples[i].weight, interval) != events->samples[i].weight)
			return true;
	return false;
}

/* Returns false, with nothing added, if a sample needs an estimate. */
static bool
add_repeating_samples(jfr_sampling *sampling, jfr_plan *plan, batch *events)
{
	px_builder *builder = sampling->recording->builder;
	const int bits = jfr_repeat_bits(sampling->chunk);
	uint32_t unknown[PX_SAMPLE_BATCH];
	jfr_repeat_key keys[PX_SAMPLE_BATCH];
	jfr_span records[PX_SAMPLE_BATCH];
	const uint32_t count = recall_samples(sampling->chunk, plan, events, unknown, keys);
	uint32_t series;
	batch fresh;

	fresh.count = count;
	fresh.records = records;
	fresh.fields = events->fields;
	for (uint32_t i = 0; i < count; i++)
		records[i] = events->records[unknown[i]];
	decode_batch(sampling, plan, &fresh);
	if (needs_estimates(&fresh, interval_of(sampling, plan)))
		return false;
	series = px_jfr_outlet_series(&plan->outlet, PX_FOR_NAME_AND_KIND);
	px_builder_find_slots(builder, series, fresh.samples, count);
	for (uint32_t i = 0; i < count; i++)
	{
		const px_sample *sample = &fresh.samples[i];
		const jfr_repeat_key *key = &keys[unknown[i]];

		events->samples[unknown[i]] = *sample;
		plan->repeats[jfr_repeat_place(key, bits)] =
			(jfr_repeat){*key, sample->weight, sample->stack, sample->context};
	}
	px_builder_add_to_slots(builder, series, events->samples, events->count);
	return true;
}

/* The time must be the first field, and a plain long.  Durations never repeat. */
static bool
may_repeat(const jfr_plan *plan)
{
	return plan->meaning->role == JFR_SAMPLE && plan->meaning->weighing == JFR_FIRST_OR_SECOND &&
		   plan->time.index == 1 && plan->time.field->type->bits == 64;
}

static bool
read_repeating_batch(jfr_sampling *sampling, jfr_plan *plan, batch *events)
{
	plan->read_count += events->count;
	if (plan->read_count <= MIN_SAMPLES_FOR_REPEATS || plan->has_estimates || !may_repeat(plan))
		return false;
	if (plan->repeats == NULL)
		plan->repeats =
			px_alloc_zeroed(sampling->chunk->arena, (size_t) 1 << jfr_repeat_bits(sampling->chunk),
							sizeof(jfr_repeat));
	plan->has_estimates = !add_repeating_samples(sampling, plan, events);
	return !plan->has_estimates;
}

static void
read_batch(jfr_sampling *sampling, jfr_plan *plan, batch *events, bool is_counted)
{
	jfr_role role = plan->meaning->role;

	if (!is_counted && read_repeating_batch(sampling, plan, events))
		return;
	decode_batch(sampling, plan, events);
	if (role == JFR_MALLOC || role == JFR_FREE)
		hold_heap_calls(sampling, plan, events);
	if (role == JFR_TRACE || role == JFR_ALLOCATION_SAMPLE)
		hold_samples(sampling, plan, events, is_counted);
	else if (role == JFR_OLD_OBJECT)
		hold_old_objects(&sampling->run->old_objects, events, is_counted);
	else if (role == JFR_ERROR || role == JFR_EXCEPTION)
		add_exceptions(sampling, plan, events, is_counted);
	else if (is_counted || role == JFR_FREE)
		return;
	else if (role == JFR_TIMED_SAMPLE)
		add_timed_samples(sampling, plan, events);
	else if (role == JFR_MONITOR || role == JFR_PARK)
		add_blockings(sampling, plan, events);
	else
		px_jfr_add_sampled(&plan->outlet, events->samples, events->count,
						   interval_of(sampling, plan));
}

void
px_jfr_read_queue(jfr_sampling *sampling, jfr_plan *plan)
{
	px_arena *arena = sampling->chunk->arena;
	uint64_t counted_bytes = sampling->chunk->counted_bytes;
	size_t raw_count = jfr_raw_count(&plan->layout);
	size_t batch_size = MAX_BATCH_FIELDS / raw_count + 1;
	batch events;

	if (batch_size > PX_SAMPLE_BATCH)
		batch_size = PX_SAMPLE_BATCH;
	if (plan->meaning->weighing == JFR_BATCH)
		px_jfr_plan_spreading(sampling, plan);
	for (size_t done = 0; done < plan->queued; done += events.count)
	{
		bool is_counted = plan->queue[done].start < counted_bytes;

		px_poll(arena->host);
		events.records = plan->queue + done;
		events.count = plan->queued - done < batch_size ? plan->queued - done : batch_size;
		while (is_counted && events.records[events.count - 1].start >= counted_bytes)
			events.count--;
		events.fields = sampling->batch_fields =
			px_reserve(arena, sampling->batch_fields, events.count * raw_count, sizeof(uint64_t));
		read_batch(sampling, plan, &events, is_counted);
	}
	plan->queued = 0;
}
