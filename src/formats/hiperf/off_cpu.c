/* Pairs each return to the CPU with the thread's departure before it. */
#include "formats/hiperf/off_cpu.h"

#include "core/recording.h"

typedef struct hiperf_switch
{
	uint32_t tid;
	uint32_t stack; /* PX_NONE in a return */
	uint32_t context;
} hiperf_switch;

static void
add_switch(hiperf_switches *to, uint64_t time_ns, hiperf_switch added)
{
	uint32_t id = to->count++;

	to->switches = px_reserve(to->arena, to->switches, id + 1, sizeof(hiperf_switch));
	to->order = px_reserve(to->arena, to->order, id + 1, sizeof(px_sort_item));
	to->switches[id] = added;
	to->order[id] = (px_sort_item){time_ns, id};
}

void
px_hiperf_read_switch(hiperf_switches *switches, px_cursor message)
{
	bool is_return = false;
	uint64_t time_ns = 0;
	uint32_t tid = 0;

	while (px_left(&message) > 0)
	{
		uint64_t tag = px_read_tag(&message);

		px_poll(switches->arena->host);
		if (tag == PX_TAG(1, VARINT))
			is_return = px_read_varint(&message);
		else if (tag == PX_TAG(2, VARINT))
			time_ns = px_read_varint(&message);
		else if (tag == PX_TAG(3, VARINT))
			tid = px_read_varint(&message);
		else
			message.at = px_skip_field(message, tag, 3);
	}
	if (is_return)
		add_switch(switches, time_ns, (hiperf_switch){tid, PX_NONE});
}

void
px_hiperf_note_departure(hiperf_switches *switches, uint64_t time_ns, uint32_t tid,
						 const px_sample *sample)
{
	if (switches->count > 0)
		add_switch(switches, time_ns, (hiperf_switch){tid, sample->stack, sample->context});
}

static int
compare_ids(uint32_t a, uint32_t b, const void *argument)
{
	return px_compare(a, b);
}

static uint32_t
wait_series(px_builder *builder)
{
	px_series key = px_describe_event(HIPERF_SWITCH_EVENT, PX_TEXT("nanoseconds"), 0, false);

	key.kind = PX_KIND_WAIT;
	key.role = PX_FOR_KIND_ONLY;
	return px_builder_series(builder, &key);
}

void
px_hiperf_add_waits(const hiperf_switches *switches, px_builder *builder)
{
	px_arena *arena = switches->arena;
	uint32_t *latest = px_alloc_unset(arena, switches->count); /* a place in the order, by thread */
	uint32_t series = PX_NONE;
	px_map threads;

	px_map_init(&threads, arena);
	px_sort(arena, switches->order, switches->count, compare_ids, NULL);
	for (uint32_t i = 0; i < switches->count; i++)
	{
		const hiperf_switch *now = &switches->switches[switches->order[i].id];
		uint32_t *departure = &latest[px_map_add(&threads, now->tid, 0, threads.count)];

		px_poll(arena->host);
		if (now->stack == PX_NONE && *departure != PX_NONE)
		{
			const px_sort_item *left = &switches->order[*departure];
			const hiperf_switch *then = &switches->switches[left->id];
			uint64_t wait_ns = switches->order[i].key - left->key;

			if (wait_ns > INT64_MAX)
				px_fail_overflow(arena->host);
			if (series == PX_NONE)
				series = wait_series(builder);
			px_builder_add_sample(builder, series,
								  &(px_sample){(int64_t) (left->key / 1000), 1, (int64_t) wait_ns,
											   then->stack, then->context});
		}
		*departure = now->stack == PX_NONE ? PX_NONE : i;
	}
}
