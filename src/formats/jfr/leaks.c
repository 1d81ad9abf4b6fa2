/* Matching mallocs with frees, by address and in time order. */
#include "formats/jfr/leaks.h"

#include "formats/jfr/intervals.h"
#include "formats/jfr/outlet.h"

typedef struct jfr_holder
{
	px_sample sample;
	int64_t estimate;
} jfr_holder;

void
px_jfr_leaks_init(jfr_leaks *leaks, px_arena *arena)
{
	*leaks = (jfr_leaks){{arena}};
	px_map_init(&leaks->holder_of_address, arena);
}

static int
compare_offsets(uint32_t a, uint32_t b, const void *argument)
{
	const jfr_held *calls = argument;

	return px_compare(calls[a].offset, calls[b].offset);
}

void
px_jfr_replay_heap_calls(jfr_leaks *leaks, int64_t interval)
{
	jfr_held_list *calls = &leaks->calls;
	px_map *addresses = &leaks->holder_of_address;

	px_sort(calls->arena, calls->order, calls->count, compare_offsets, calls->events);
	for (uint32_t i = 0; i < calls->count; i++)
	{
		const jfr_held *call = &calls->events[calls->order[i].id];
		uint32_t holder = call->sample.weight == 0
							  ? px_map_get(addresses, call->subject, 0)
							  : px_map_add(addresses, call->subject, 0, addresses->count);

		px_poll(calls->arena->host);
		if (holder == PX_NONE)
			continue;
		leaks->holders = px_reserve(calls->arena, leaks->holders, holder + 1, sizeof(jfr_holder));
		leaks->holders[holder] =
			(jfr_holder){call->sample, jfr_estimate(call->sample.weight, interval)};
	}
	calls->count = 0;
}

void
px_jfr_add_leaks(const jfr_leaks *leaks, px_builder *builder)
{
	jfr_outlet outlet = px_jfr_outlet(builder, "MALLOC_LEAK", "bytes");

	/* That all was freed is a reading too, and counts in a mean. */
	if (leaks->holder_of_address.count > 0)
		px_jfr_outlet_series(&outlet, PX_FOR_NAME_AND_KIND);
	for (size_t i = 0; i < leaks->holder_of_address.count; i++)
	{
		const jfr_holder *holder = &leaks->holders[i];

		px_poll(builder->arena->host);
		if (holder->sample.weight != 0)
			px_jfr_add_estimated(&outlet, &holder->sample, holder->estimate);
	}
}
