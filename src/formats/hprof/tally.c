/* From a tally to an event. */
#include "formats/hprof/tally.h"

#include "core/recording.h"

hprof_tally
px_hprof_start_tally(px_builder *builder, px_arena *arena)
{
	return (hprof_tally){builder, arena, px_alloc_zeroed(arena, 1, sizeof(hprof_path)), 1};
}

hprof_total
px_hprof_end_event(hprof_tally *tally, px_text event)
{
	uint32_t series = px_recording_series(tally->builder, event, PX_TEXT("bytes"), 0, false);
	hprof_total sum = {0};

	for (uint32_t node = 1; node < tally->count; node++)
	{
		hprof_total *total = &tally->paths[node].total;

		px_poll(tally->arena->host);
		if (total->objects == 0)
			continue;
		px_builder_add_stack(tally->builder, series, node, total->objects, total->size);
		sum.objects += total->objects;
		sum.size = px_add(tally->arena->host, sum.size, total->size);
		*total = (hprof_total){0};
	}
	return sum;
}
