/* In order of their starts, the calls that a thread has not yet left form a stack. */
#include "formats/jfr/traces.h"

#include "formats/jfr/outlet.h"

typedef struct open_call
{
	uint32_t caller;
	int64_t inner_ns;
} open_call;

static int64_t
end_of(const jfr_held *call)
{
	return (int64_t) call->subject;
}

/* Of two calls that start at one tick, the outer ends later, or at least is written later. */
static int
compare_outer_first(uint32_t a, uint32_t b, const void *argument)
{
	const jfr_held *calls = argument;
	int order = px_compare(end_of(&calls[b]), end_of(&calls[a]));

	return order ? order : px_compare(b, a);
}

static open_call *
nest(px_arena *arena, const jfr_held_list *calls)
{
	open_call *nested = px_alloc_zeroed(arena, calls->count, sizeof(open_call));
	uint32_t *innermost = px_alloc(arena, calls->count, sizeof(uint32_t));
	px_map threads;

	px_map_init(&threads, arena);
	for (uint32_t i = 0; i < calls->count; i++)
	{
		uint32_t id = calls->order[i].id;
		const jfr_held *call = &calls->events[id];
		uint32_t fresh = threads.count;
		uint32_t thread = px_map_add(&threads, call->sample.context, 0, fresh);
		uint32_t caller = thread == fresh ? PX_NONE : innermost[thread];

		px_poll(arena->host);
		while (caller != PX_NONE && end_of(&calls->events[caller]) < end_of(call))
			caller = nested[caller].caller;
		if (caller != PX_NONE)
			nested[caller].inner_ns =
				px_add(arena->host, nested[caller].inner_ns, call->sample.weight);
		nested[id].caller = caller;
		innermost[thread] = id;
	}
	return nested;
}

void
px_jfr_add_traces(jfr_held_list *calls, px_builder *builder)
{
	px_arena scratch = {calls->arena->host};
	jfr_outlet outlet;
	const open_call *nested;
	px_sample batch[PX_SAMPLE_BATCH];
	uint32_t count = 0;

	if (calls->count == 0)
		return;
	outlet = px_jfr_outlet(builder, "METHOD_TRACE", "nanoseconds");
	px_sort(&scratch, calls->order, calls->count, compare_outer_first, calls->events);
	nested = nest(&scratch, calls);
	for (uint32_t id = 0; id < calls->count; id++)
	{
		px_sample *sample = &calls->events[id].sample;
		int64_t inner_ns = nested[id].inner_ns;

		px_poll(scratch.host);
		if (inner_ns > 0)
			sample->weight = sample->weight > inner_ns ? sample->weight - inner_ns : 0;
		if (sample->samples > 0)
			batch[count++] = *sample;
		if (count == PX_SAMPLE_BATCH || id + 1 == calls->count)
		{
			px_jfr_add_sampled(&outlet, batch, count, 0);
			count = 0;
		}
	}
	calls->count = 0;
	px_arena_reset(&scratch);
}
