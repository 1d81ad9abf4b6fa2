/* One pass over a chunk's records, which hands each to the plan for its type. */
#include "formats/jfr/events.h"

#include "formats/jfr/pools.h"
#include "formats/jfr/samples.h"
#include "formats/jfr/traces.h"

/* The types that come by the million have ids below this. */
#define SMALL_TYPE_IDS 512

/* A chunk continues a run if it starts this near to the end of the writer's last one. */
#define MAX_CHUNK_GAP_NS 1000000000

/* The JDK leaves no gap at all, and what its threads allocate in one is of no recording. */
#define MAX_JDK_CHUNK_GAP_NS 1000000

typedef struct event_reader
{
	const jfr_chunk *chunk;
	px_builder *builder;
	jfr_sampling sampling;
	jfr_plan **plans; /* by type number; NULL for a type that is not read */
	jfr_plan *small_plans[SMALL_TYPE_IDS];
	px_buffer scratch[2];
	bool has_settings;
	bool has_old_sampler; /* the JDK's jdk.ExecutionSample is on */
	int64_t lost_bytes;
} event_reader;

static void
make_plans(event_reader *reader)
{
	const jfr_chunk *chunk = reader->chunk;

	reader->plans = px_alloc_zeroed(chunk->arena, chunk->type_count, sizeof(jfr_plan *));
	for (uint32_t i = 0; i < chunk->type_count; i++)
	{
		const jfr_type *type = &chunk->types[i];
		const jfr_event_type *meaning = px_jfr_event_type(type, reader->sampling.is_from_profiler);
		jfr_plan *plan;

		px_poll(chunk->arena->host);
		if (meaning == NULL || type->id <= JFR_CHECKPOINT_RECORD)
			continue;
		plan = reader->plans[i] = px_alloc(chunk->arena, 1, sizeof(jfr_plan));
		*plan = (jfr_plan){meaning, {type}};
		if (meaning->role <= JFR_FREE)
			px_jfr_plan_samples(&reader->sampling, plan);
		if (type->id < SMALL_TYPE_IDS)
			reader->small_plans[type->id] = plan;
	}
}

PX_INLINE jfr_plan *
plan_for(const event_reader *reader, uint64_t type_id)
{
	const jfr_type *type;

	if (!px_unlikely(type_id >= SMALL_TYPE_IDS))
		return reader->small_plans[type_id];
	type = px_jfr_type(reader->chunk, type_id);
	return type ? reader->plans[type->number] : NULL;
}

static px_text
member_text(event_reader *reader, jfr_value event, const char *name, int scratch)
{
	return px_jfr_text(reader->chunk, px_jfr_member(reader->chunk, event, name),
					   &reader->scratch[scratch]);
}

static int64_t
member_number(const event_reader *reader, jfr_value event, const char *name)
{
	return (int64_t) px_jfr_number(reader->chunk, px_jfr_member(reader->chunk, event, name));
}

static void
read_setting(event_reader *reader, jfr_value event)
{
	const jfr_type *owner = px_jfr_type(reader->chunk, member_number(reader, event, "id"));
	jfr_intervals *intervals = &reader->sampling.run->intervals;
	px_text name = member_text(reader, event, "name", 0);
	px_text value = member_text(reader, event, "value", 1);

	if (owner == NULL)
		return;
	if (!reader->has_settings)
		*intervals = (jfr_intervals){0};
	reader->has_settings = true;
	if (reader->sampling.is_from_profiler)
		px_jfr_note_interval(intervals, name, value);
	px_jfr_note_setting(&reader->sampling.periods, member_number(reader, event, "startTime"), owner,
						name, value);
	if (px_jfr_type_is(owner, "jdk.JavaExceptionThrow"))
		px_jfr_note_exception_setting(&reader->sampling.exceptions, name, value);
	else if (px_jfr_type_is(owner, "jdk.ExecutionSample") && !reader->sampling.is_from_profiler)
		reader->has_old_sampler |= px_text_is(name, "enabled") && px_text_is(value, "true");
}

/* Not the JVM's arguments, which often hold secrets. */
static void
read_jvm_information(event_reader *reader, jfr_value event)
{
	px_builder *builder = reader->builder;

	px_builder_metadata(builder, PX_TEXT("jvm_name"), member_text(reader, event, "jvmName", 0));
	px_builder_metadata(builder, PX_TEXT("jvm_version"),
						member_text(reader, event, "jvmVersion", 0));
}

/* What the JVM says of its own work. */
static void
read_vital_sign(event_reader *reader, jfr_role role, jfr_value event)
{
	const jfr_chunk *chunk = reader->chunk;
	jfr_sampling *sampling = &reader->sampling;
	int64_t time_us =
		px_microseconds(jfr_time_ns(&chunk->clock, member_number(reader, event, "startTime")));

	if (role == JFR_PAUSE)
		px_jfr_note_pause(&sampling->run->pauses, chunk, event, time_us);
	else if (role == JFR_COLLECTION)
		px_jfr_note_collection(&sampling->run->pauses, chunk, event, time_us, reader->builder);
	else if (role == JFR_CPU_LOAD)
		px_jfr_note_cpu_load(&sampling->cpu_loads, event, time_us);
	else if (role == JFR_CPU_INFORMATION)
		sampling->run->cpu_count = (uint32_t) member_number(reader, event, "hwThreads");
	else
		jfr_hold(&sampling->exceptions.statistics, time_us,
				 &(jfr_held){{0}, member_number(reader, event, "throwables"), event.offset});
}

/* The events that describe the recording are few, and are read by name. */
static void
read_description(event_reader *reader, const jfr_plan *plan, px_cursor record)
{
	const jfr_chunk *chunk = reader->chunk;
	px_host *host = chunk->arena->host;
	jfr_value event = {plan->layout.type, NULL, jfr_offset_of(chunk, &record)};
	jfr_first_samples *firsts = &reader->sampling.run->first_samples;
	jfr_role role = plan->meaning->role;
	int64_t *lost = &reader->builder->summary.lost;

	px_spend(host, 1, PX_PRICE_ROW);
	px_jfr_skip_value(chunk, &record, event.type); /* checks that it fits its record */
	if (role == JFR_SETTING)
		read_setting(reader, event);
	else if (role == JFR_JVM_INFORMATION)
		read_jvm_information(reader, event);
	else if (role == JFR_RECORDING)
		px_jfr_note_recording(firsts, chunk, event);
	else if (role == JFR_THREAD_START)
		px_jfr_note_thread_start(firsts, chunk, event);
	else if (role == JFR_THREAD_ALLOCATION)
		px_jfr_note_allocated(firsts, chunk, event);
	else if (role >= JFR_PAUSE && role <= JFR_EXCEPTION_STATISTICS)
		read_vital_sign(reader, role, event);
	else if (event.offset < chunk->counted_bytes)
		return;
	else if (role == JFR_LOST_SAMPLES)
		*lost = px_add(host, *lost, (uint32_t) member_number(reader, event, "lostSamples"));
	else
		reader->lost_bytes =
			px_add(host, reader->lost_bytes, (uint32_t) member_number(reader, event, "amount"));
}

static int64_t
read_records(event_reader *reader)
{
	px_host *host = reader->chunk->arena->host;
	px_cursor records = jfr_cursor_at(reader->chunk, JFR_HEADER_SIZE);
	int64_t count = 0;

	while (px_left(&records) > 0)
	{
		uint64_t type_id;
		px_cursor record = jfr_read_record(&records, &type_id);
		jfr_plan *plan = plan_for(reader, type_id);

		px_poll(host);
		px_prefetch(records.at, PX_PREFETCH_BYTES);
		count += type_id > JFR_CHECKPOINT_RECORD;
		if (plan && plan->meaning->role <= JFR_FREE)
			jfr_queue_sample(&reader->sampling, plan, record);
		else if (plan)
			read_description(reader, plan, record);
	}
	return count;
}

/* jdk.DataLoss tells only bytes.  They are taken to hold as many samples as those that were kept.
 */
static void
count_lost_samples(const event_reader *reader)
{
	px_host *host = reader->chunk->arena->host;
	px_cursor records = jfr_cursor_at(reader->chunk, JFR_HEADER_SIZE);
	px_summary *summary = &reader->builder->summary;
	uint64_t event_bytes = 1;
	__uint128_t samples = 0;

	while (px_left(&records) > 0)
	{
		size_t left = px_left(&records);
		uint64_t type_id;
		const jfr_plan *plan;

		px_poll(host);
		jfr_read_record(&records, &type_id);
		plan = plan_for(reader, type_id);
		event_bytes += type_id > JFR_CHECKPOINT_RECORD ? left - px_left(&records) : 0;
		samples += plan && plan->meaning->role < JFR_FREE;
	}
	summary->lost =
		px_add(host, summary->lost, (int64_t) (samples * reader->lost_bytes / event_bytes) + 1);
}

static void
add_old_objects(const jfr_held_list *objects, px_builder *builder)
{
	jfr_outlet outlet = px_jfr_outlet(builder, "OLD_OBJECT", "count");

	for (uint32_t i = 0; i < objects->count; i++)
	{
		px_poll(builder->arena->host);
		if (objects->events[i].sample.samples > 0)
			px_jfr_add_estimated(&outlet, &objects->events[i].sample, 1);
	}
}

static void
end_run(jfr_run *run, px_builder *builder)
{
	if (run->arena.host == NULL)
		return;
	px_jfr_add_traces(&run->traces, builder);
	px_jfr_add_pauses(&run->pauses, builder);
	add_old_objects(&run->old_objects, builder);
	px_arena_reset(&run->arena);
}

static jfr_run *
join_run(jfr_recording *recording, const jfr_chunk *chunk, bool is_from_profiler)
{
	jfr_run *run = is_from_profiler ? &recording->profiler_run : &recording->jdk_run;
	__int128_t gap_ns = (__int128_t) chunk->clock.start_ns - run->ended_ns;
	int64_t max_gap_ns = is_from_profiler ? MAX_CHUNK_GAP_NS : MAX_JDK_CHUNK_GAP_NS;

	if (run->arena.host == NULL || gap_ns < -max_gap_ns || gap_ns > max_gap_ns)
	{
		end_run(run, recording->builder);
		*run =
			(jfr_run){{chunk->arena->host}, .traces = {&run->arena}, .old_objects = {&run->arena}};
		px_jfr_pauses_init(&run->pauses, &run->arena, px_microseconds(chunk->clock.start_ns));
		px_jfr_first_samples_init(&run->first_samples, &run->arena);
	}
	run->ended_ns = px_jfr_end_ns(chunk);
	return run;
}

/* To find no object alive is a reading too, and counts in a mean. */
static void
start_live_objects(px_builder *builder)
{
	jfr_outlet outlet = px_jfr_outlet(builder, "PROFILER_LIVE_OBJECT", "bytes");

	px_jfr_outlet_series(&outlet, PX_FOR_NAME_AND_KIND);
}

/* Exceptions come last, since the Errors tell which of them are repeats. */
static void
read_queues(event_reader *reader)
{
	for (int is_last = false; is_last <= true; is_last++)
		for (uint32_t i = 0; i < reader->chunk->type_count; i++)
			if (reader->plans[i] && (reader->plans[i]->meaning->role == JFR_EXCEPTION) == is_last)
				px_jfr_read_queue(&reader->sampling, reader->plans[i]);
}

/* The samples that waited for the chunk's settings and counts, and what those have beyond them. */
static void
finish_samples(event_reader *reader)
{
	jfr_sampling *sampling = &reader->sampling;
	jfr_run *run = sampling->run;

	px_jfr_settle_periods(&sampling->periods, &run->legacy);
	px_jfr_settle_statistics(&sampling->exceptions, &run->exception_count);
	px_jfr_add_process_cpu(&sampling->cpu_loads, reader->builder, run->cpu_count,
						   !run->has_cpu_loads);
	run->has_cpu_loads |= sampling->cpu_loads.count > 0;
	read_queues(reader);
	px_jfr_add_unsampled_exceptions(&sampling->exceptions, reader->builder, &run->exception_count);
	if (reader->has_old_sampler && run->legacy.periods_ns[JFR_EXECUTION_SAMPLER] > 0)
		px_jfr_add_unsampled_cpu(&sampling->cpu_loads, reader->builder);
}

int64_t
px_jfr_read_events(jfr_recording *recording, const jfr_chunk *chunk)
{
	bool is_from_profiler = px_jfr_is_from_profiler(chunk);
	jfr_run *run = join_run(recording, chunk, is_from_profiler);
	event_reader reader = {chunk, recording->builder, .scratch = {{chunk->arena}, {chunk->arena}}};
	int64_t count;

	px_jfr_start_sampling(&reader.sampling, recording, run, chunk, is_from_profiler);
	if (px_jfr_type_named(chunk, "jdk.ObjectAllocationSample"))
		px_jfr_find_old_threads(&run->first_samples, chunk);
	make_plans(&reader);
	count = read_records(&reader);
	finish_samples(&reader);
	px_jfr_add_allocation_samples(&run->first_samples, chunk, recording->builder);
	px_jfr_replay_heap_calls(&recording->leaks,
							 px_jfr_interval(&run->intervals, JFR_MALLOC_COUNTER));
	if (run->intervals.tracks_live_objects)
		start_live_objects(recording->builder);
	if (reader.lost_bytes > 0)
		count_lost_samples(&reader);
	return count;
}

void
px_jfr_finish_events(jfr_recording *recording)
{
	end_run(&recording->jdk_run, recording->builder);
	end_run(&recording->profiler_run, recording->builder);
	px_jfr_add_leaks(&recording->leaks, recording->builder);
}
