/* Joining pauses to their collections. */
#include "formats/jfr/pauses.h"

#include "formats/jfr/meter.h"
#include "formats/jfr/outlet.h"

void
px_jfr_pauses_init(jfr_pauses *all, px_arena *arena, int64_t since_us)
{
	*all = (jfr_pauses){since_us, {arena}, {arena}};
	px_map_init(&all->node_of_collection, arena);
}

/* One that has been counted is held without samples. */
static jfr_held
read_pause(const jfr_chunk *chunk, jfr_value event, const char *length, int64_t time_us)
{
	int64_t ticks = (int64_t) px_jfr_number(chunk, px_jfr_member(chunk, event, length));

	return (jfr_held){
		{time_us, event.offset >= chunk->counted_bytes, px_jfr_duration_ns(chunk, ticks)},
		(uint32_t) px_jfr_number(chunk, px_jfr_member(chunk, event, "gcId"))};
}

void
px_jfr_note_pause(jfr_pauses *all, const jfr_chunk *chunk, jfr_value event, int64_t time_us)
{
	jfr_held pause = read_pause(chunk, event, "duration", time_us);

	jfr_hold(&all->pauses, time_us, &pause);
}

static uint32_t
child_named(px_builder *builder, uint32_t parent, px_text name)
{
	uint32_t frame = px_builder_named_frame(builder, name.size > 0 ? name : PX_TEXT("[unknown]"),
											PX_EMPTY_TEXT, PX_FRAME_UNKNOWN);

	return px_tree_child(&builder->tree, parent, frame, 0);
}

void
px_jfr_note_collection(jfr_pauses *all, const jfr_chunk *chunk, jfr_value event, int64_t time_us,
					   px_builder *builder)
{
	jfr_held sum = read_pause(chunk, event, "sumOfPauses", time_us);
	px_buffer scratch = {chunk->arena};
	uint32_t collector = child_named(
		builder, PX_ROOT, px_jfr_text(chunk, px_jfr_member(chunk, event, "name"), &scratch));
	uint32_t cause = child_named(
		builder, collector, px_jfr_text(chunk, px_jfr_member(chunk, event, "cause"), &scratch));

	px_buffer_free(&scratch);
	px_map_add(&all->node_of_collection, sum.subject, 0, cause);

	/* The pauses of one that began earlier may be in another recording. */
	if (time_us >= all->since_us)
		jfr_hold(&all->collections, time_us, &sum);
}

/* With jdk.GCPhasePause off, a collection's pauses are known only as their sum. */
void
px_jfr_add_pauses(const jfr_pauses *all, px_builder *builder)
{
	const jfr_held_list *list = all->pauses.count > 0 ? &all->pauses : &all->collections;
	jfr_outlet outlet = px_jfr_outlet(builder, "GC_PAUSE", "nanoseconds");

	for (uint32_t i = 0; i < list->count; i++)
	{
		px_sample pause = list->events[i].sample;

		px_poll(builder->arena->host);
		if (pause.samples == 0)
			continue;
		pause.stack = px_map_get(&all->node_of_collection, list->events[i].subject, 0);
		if (pause.stack == PX_NONE)
			pause.stack = child_named(builder, PX_ROOT, PX_EMPTY_TEXT);
		pause.context = px_jfr_no_thread(builder);
		px_jfr_add_estimated(&outlet, &pause, pause.weight);
	}
}
