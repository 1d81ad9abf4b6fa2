/* A chunk opens with the list of the threads that exist; one that starts later adds itself. */
#include "formats/jfr/first_samples.h"

#include "core/base/times.h"
#include "formats/jfr/outlet.h"
#include "formats/jfr/pools.h"

/* A recording's stated start is that of its first chunk, to within this. */
#define START_TOLERANCE_MS 10

typedef struct jfr_old_thread
{
	bool is_settled; /* its next sample is sound */
	bool is_carrier;

	/* The least and the greatest reading of what it has allocated in its life. */
	bool has_readings;
	int64_t first_reading;
	int64_t last_reading;

	int64_t sampled_bytes;
} jfr_old_thread;

void
px_jfr_first_samples_init(jfr_first_samples *firsts, px_arena *arena)
{
	*firsts = (jfr_first_samples){{arena}};
	px_map_init(&firsts->thread_of_id, arena);
}

static bool
member_is(const jfr_chunk *chunk, jfr_value value, const char *member, const char *text)
{
	px_buffer scratch = {chunk->arena};
	bool is = px_text_is(px_jfr_text(chunk, px_jfr_member(chunk, value, member), &scratch), text);

	px_buffer_free(&scratch);
	return is;
}

void
px_jfr_find_old_threads(jfr_first_samples *firsts, const jfr_chunk *chunk)
{
	const jfr_type *type = px_jfr_type_named(chunk, "java.lang.Thread");
	px_cursor pool;

	if (firsts->has_begun || type == NULL || type->first_pool == 0)
		return;
	pool = jfr_cursor_at(chunk, type->first_pool);
	for (uint64_t left = jfr_read_varint(&pool); left > 0; left--)
	{
		uint32_t place = px_map_add(&firsts->thread_of_id, jfr_read_varint(&pool), 0,
									firsts->thread_of_id.count);
		jfr_value thread = {type, NULL, jfr_offset_of(chunk, &pool)};

		px_poll(chunk->arena->host);
		firsts->threads =
			px_reserve(firsts->samples.arena, firsts->threads, place + 1, sizeof(jfr_old_thread));
		firsts->threads[place] =
			(jfr_old_thread){.is_carrier = member_is(chunk, px_jfr_member(chunk, thread, "group"),
													 "name", "CarrierThreads")};
		px_jfr_skip_value(chunk, &pool, type);
	}
}

/* NULL unless the thread is old, and its first sample is yet to come. */
static jfr_old_thread *
unsettled_thread(const jfr_first_samples *firsts, uint64_t id)
{
	uint32_t place = px_map_get(&firsts->thread_of_id, id, 0);

	return place == PX_NONE || firsts->threads[place].is_settled ? NULL : &firsts->threads[place];
}

static jfr_old_thread *
subject_of(const jfr_first_samples *firsts, const jfr_chunk *chunk, jfr_value event)
{
	return unsettled_thread(firsts, px_jfr_member_id(chunk, event, "thread"));
}

/* Where the file starts in the middle of a recording, the first samples are in an earlier file. */
void
px_jfr_note_recording(jfr_first_samples *firsts, const jfr_chunk *chunk, jfr_value event)
{
	int64_t start_ms =
		(int64_t) px_jfr_number(chunk, px_jfr_member(chunk, event, "recordingStart"));

	if (firsts->has_begun || start_ms <= 0 ||
		start_ms >= chunk->clock.start_ns / PX_NS_PER_MS - START_TOLERANCE_MS)
		return;
	for (size_t i = 0; i < firsts->thread_of_id.count; i++)
		firsts->threads[i].is_settled = true;
	firsts->has_begun = true;
}

/* With -XX:StartFlightRecording the JVM reports the start of "main", which has long been running.
 */
void
px_jfr_note_thread_start(jfr_first_samples *firsts, const jfr_chunk *chunk, jfr_value event)
{
	jfr_old_thread *thread = subject_of(firsts, chunk, event);

	if (thread && !member_is(chunk, px_jfr_member(chunk, event, "thread"), "javaName", "main"))
		thread->is_settled = true;
}

void
px_jfr_note_allocated(jfr_first_samples *firsts, const jfr_chunk *chunk, jfr_value event)
{
	jfr_old_thread *thread = subject_of(firsts, chunk, event);
	int64_t bytes;

	if (thread == NULL)
		return;
	bytes = (int64_t) px_jfr_number(chunk, px_jfr_member(chunk, event, "allocated"));
	if (bytes < 0)
		return;
	if (!thread->has_readings || bytes < thread->first_reading)
		thread->first_reading = bytes;
	if (bytes > thread->last_reading)
		thread->last_reading = bytes;
	thread->has_readings = true;
}

/*
 * A weight below the first reading starts at a sample of some earlier recording.  Its part is then
 * what the readings grew by, less the thread's other samples.
 */
static int64_t
recent_part(px_host *host, const jfr_old_thread *thread, int64_t weight)
{
	int64_t unsampled;

	if (!thread->has_readings)
		return 0;
	if (weight >= thread->first_reading)
		return weight - thread->first_reading;
	unsampled = px_subtract(host, thread->last_reading - thread->first_reading,
							px_subtract(host, thread->sampled_bytes, weight));
	return unsampled < 0 ? 0 : unsampled < weight ? unsampled : weight;
}

/*
 * The sample of a virtual thread is weighed by its carrier, which it does not name.  It is taken
 * for the first of the carrier with the longest life that it could hold.
 */
static jfr_old_thread *
carrier_of(const jfr_first_samples *firsts, const jfr_chunk *chunk, const jfr_type *thread_type,
		   const jfr_held *held)
{
	jfr_value thread = px_jfr_pool_entry(chunk, thread_type, held->subject);
	jfr_old_thread *best = NULL;

	if (px_jfr_number(chunk, px_jfr_member(chunk, thread, "virtual")) == 0)
		return NULL;
	px_spend(chunk->arena->host, firsts->thread_of_id.count, PX_PRICE_BYTE);
	for (size_t i = 0; i < firsts->thread_of_id.count; i++)
	{
		jfr_old_thread *old = &firsts->threads[i];

		if (old->is_carrier && !old->is_settled && old->has_readings &&
			old->first_reading <= held->sample.weight &&
			(best == NULL || old->first_reading > best->first_reading))
			best = old;
	}
	return best;
}

static size_t
count_unsettled_carriers(const jfr_first_samples *firsts)
{
	size_t count = 0;

	px_spend(firsts->samples.arena->host, firsts->thread_of_id.count, PX_PRICE_BYTE);
	for (size_t i = 0; i < firsts->thread_of_id.count; i++)
		count += firsts->threads[i].is_carrier && !firsts->threads[i].is_settled;
	return count;
}

void
px_jfr_add_allocation_samples(jfr_first_samples *firsts, const jfr_chunk *chunk,
							  px_builder *builder)
{
	px_host *host = chunk->arena->host;
	jfr_held_list *samples = &firsts->samples;
	jfr_outlet outlet = px_jfr_outlet(builder, "OBJECT_ALLOCATION_SAMPLE", "bytes");
	const jfr_type *thread_type = px_jfr_type_named(chunk, "java.lang.Thread");
	size_t carriers = thread_type ? count_unsettled_carriers(firsts) : 0;

	for (uint32_t i = 0; i < samples->count; i++)
	{
		const jfr_held *held = &samples->events[i];
		jfr_old_thread *thread = unsettled_thread(firsts, held->subject);

		px_poll(host);
		if (thread)
			thread->sampled_bytes = px_add(host, thread->sampled_bytes, held->sample.weight);
	}
	px_sort(chunk->arena, samples->order, samples->count, NULL, NULL);
	for (uint32_t i = 0; i < samples->count; i++)
	{
		const jfr_held *held = &samples->events[samples->order[i].id];
		jfr_old_thread *thread = unsettled_thread(firsts, held->subject);
		int64_t estimate = held->sample.weight;

		px_poll(host);
		if (thread == NULL && carriers > 0)
			thread = carrier_of(firsts, chunk, thread_type, held);
		if (thread)
		{
			estimate = recent_part(host, thread, estimate);
			thread->is_settled = true;
			carriers -= thread->is_carrier;
		}
		if (held->sample.samples > 0)
			px_jfr_add_estimated(&outlet, &held->sample, estimate);
	}
	samples->count = 0;
	firsts->has_begun = true;
}
