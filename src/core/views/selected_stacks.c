/* Reading the series of a selection one after another. */
#include "core/views/selected_stacks.h"

void
px_selected_stacks_open(px_selected_stacks *stacks, const px_selection *selection,
						px_granularity granularity)
{
	*stacks = (px_selected_stacks){.measurer = {selection}, .granularity = granularity};
}

static bool
open_next_series(px_selected_stacks *stacks)
{
	const px_selection *selection = stacks->measurer.selection;
	uint32_t next = stacks->item ? stacks->item - selection->items + 1 : 0;

	if (next == selection->count)
		return false;
	stacks->item = &selection->items[next];
	stacks->ends_at_site = stacks->granularity == PX_BY_SITE &&
						   px_series_is_of_waiting(px_selected_series(selection, next));
	if (stacks->ends_at_site && stacks->sites.profile == NULL)
		stacks->sites = px_site_finder_of(selection->profile);
	px_profile_stacks(selection->profile, stacks->item->series, &stacks->stored);
	return true;
}

bool
px_next_selected_stack(px_selected_stacks *stacks)
{
	px_stack_reader *stored = &stacks->stored;

	while (stacks->item == NULL || !px_next_stack(stored))
		if (!open_next_series(stacks))
			return false;

	/* The caller has not seen what was below the last stack's site. */
	stacks->shared = stored->shared < stacks->depth ? stored->shared : stacks->depth;
	stacks->depth = stacks->ends_at_site ? px_site_depth(&stacks->sites, stored) : stored->depth;
	if (stacks->shared > stacks->depth)
		stacks->shared = stacks->depth;
	stacks->path = stored->path;
	stacks->amounts =
		px_measure_next(&stacks->measurer, stacks->item, stored->samples, stored->weight);
	return true;
}
