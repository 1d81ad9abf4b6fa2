/* An event keeps its own name wherever that is unambiguous, since other tools go by names. */
#include "formats/pprof/events.h"

#include "core/occurrences.h"
#include "core/views/measure.h"

static void
name_event(const px_selection *selection, px_series *result)
{
	result->event = px_selected_series(selection, 0)->event;
	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		if (!px_text_equal(series->event, px_selected_series(selection, 0)->event))
			result->event = px_text_of(px_kind_name(series->kind));
		if (selection->items[i].factor == 1)
			result->unit = series->unit;
	}
	if (selection->measure == PX_MEASURE_NANOSECONDS)
		result->unit = PX_TEXT("nanoseconds");
	else if (selection->measure == PX_MEASURE_SAMPLES ||
			 (px_text_equal(px_selection_unit(selection, 1), PX_TEXT("samples")) &&
			  !px_event_counts_samples(result->event, result->unit)))
		result->unit = PX_TEXT("samples");
}

static bool
keeps_period(const px_selection *selection, const px_series *series)
{
	return selection->measure == PX_MEASURE_SAMPLES
			   ? px_event_counts_samples(series->event, series->unit)
			   : selection->measure != PX_MEASURE_NANOSECONDS;
}

pprof_event
px_pprof_event_of(px_selection selection)
{
	px_series result = {PX_TEXT("samples"), PX_TEXT("count"), PX_KIND_CPU, true};
	const px_series *first;

	if (selection.count == 0)
		return (pprof_event){selection, result};
	first = px_selected_series(&selection, 0);
	name_event(&selection, &result);
	result.kind = first->kind;
	result.nature = first->nature;
	result.period_ns = first->period_ns;
	for (uint32_t i = 0; i < selection.count; i++)
	{
		const px_series *series = px_selected_series(&selection, i);

		if (series->kind != first->kind || series->role == PX_FOR_NAME_ONLY)
			result.stands_for_kind = false;
		if (series->nature != first->nature ||
			(series->nature == PX_RUNNING_TOTAL && selection.recordings > 1))
			result.nature = PX_FLOW;
		if (series->period_ns != first->period_ns || !keeps_period(&selection, series))
			result.period_ns = 0;
	}
	return (pprof_event){selection, result};
}

static bool
has_part_in_kind(const px_series *series)
{
	return px_counts_under_kind(series) && series->kind != PX_KIND_OTHER;
}

/* Where the series of the same event as this one end. */
static uint32_t
end_of_event(const px_summary *summary, const uint32_t *list, uint32_t start, uint32_t count)
{
	uint32_t end = start + 1;

	while (end < count &&
		   px_series_same_event(&summary->series[list[start]], &summary->series[list[end]]))
		end++;
	return end;
}

static pprof_event *
add_event(pprof_events *all, px_selection selection)
{
	px_apply_measure((px_side_list){&selection, &selection + 1},
					 px_can_add(&selection) ? PX_MEASURE_DEFAULT : PX_MEASURE_AS_STORED);
	all->items[all->count] = px_pprof_event_of(selection);
	return &all->items[all->count++];
}

/* Cycles and time cannot be added.  They stay apart, and are both of the kind when read back. */
static void
add_kind(pprof_events *all, px_profile *profile, px_kind kind, uint32_t *list)
{
	const px_summary *summary = &profile->summary;
	uint32_t count = 0;
	px_selection whole;

	for (uint32_t i = 0; i < summary->series_count; i++)
		if (has_part_in_kind(&summary->series[i]) && summary->series[i].kind == kind)
			list[count++] = i;
	if (count == 0)
		return;
	whole = px_select_listed(profile, list, count, true);
	if (px_can_add(&whole))
	{
		add_event(all, whole);
		return;
	}
	for (uint32_t start = 0, end; start < count; start = end)
	{
		end = end_of_event(summary, list, start, count);
		add_event(all, px_select_listed(profile, list + start, end - start, true));
	}
}

/* Go's "delay" is both contention and waiting, and then the kinds name them. */
static void
rename_namesakes(pprof_events *all)
{
	px_kind owners[PX_KIND_COUNT];
	px_text names[PX_KIND_COUNT];
	uint32_t count = 0;

	for (uint32_t i = 0; i < all->count; i++)
		if (i == 0 || all->items[i].series.kind != all->items[i - 1].series.kind)
		{
			owners[count] = all->items[i].series.kind;
			names[count++] = all->items[i].series.event;
		}
	for (pprof_event *event = all->items; event < all->items + all->count; event++)
		for (uint32_t i = 0; i < count; i++)
			if (owners[i] != event->series.kind && px_text_equal(names[i], event->series.event))
				event->series.event = px_text_of(px_kind_name(event->series.kind));
}

/* The counts of a baseline are left out where its weights are, and a level's changes beside it. */
static int
preference(const px_series *series)
{
	if (!px_counts_under_name(series))
		return 0;
	return series->nature == PX_LEVEL ? 3 : series->role == PX_FOR_NAME_ONLY ? 1 : 2;
}

/* "list" has all the series of one event, and is overwritten. */
static void
add_unless_in_kind(pprof_events *all, px_profile *profile, uint32_t *list, uint32_t count)
{
	const px_series *series = profile->summary.series;
	uint32_t kept = 0;
	int best = 1;
	pprof_event *event;

	for (uint32_t i = 0; i < count; i++)
	{
		if (has_part_in_kind(&series[list[i]]))
			return;
		if (preference(&series[list[i]]) > best)
			best = preference(&series[list[i]]);
	}
	for (uint32_t i = 0; i < count; i++)
		if (preference(&series[list[i]]) == best)
			list[kept++] = list[i];
	if (kept == 0)
		return;
	event = add_event(all, px_select_listed(profile, list, kept, false));

	/* A count and a change of the heap stand for no kind anyway.  Any other has been outranked. */
	if (event->series.kind != PX_KIND_OTHER && !series[list[0]].stands_for_kind &&
		!px_is_count_event(&event->series))
		event->series.stands_for_kind = false;
}

static uint32_t
find_chief(const pprof_events *all, px_profile *profile)
{
	px_selection chosen = px_select(profile, NULL, PX_MEASURE_AS_STORED);
	uint32_t chief = 0;

	for (uint32_t i = 0; chosen.count > 0 && i < all->count; i++)
		for (uint32_t j = 0; j < all->items[i].selection.count; j++)
		{
			const px_series *series = px_selected_series(&all->items[i].selection, j);

			if (series == px_selected_series(&chosen, 0))
				return i;
			if (px_series_same_event(series, px_selected_series(&chosen, 0)))
				chief = i;
		}
	return chief;
}

pprof_events
px_pprof_all_events(px_profile *profile)
{
	uint32_t count = profile->summary.series_count;
	pprof_events all = {px_alloc(profile->arena, count + 1, sizeof(pprof_event))};
	uint32_t *list = px_alloc(profile->arena, count, sizeof(uint32_t));

	for (size_t i = 0; i < PX_KIND_COUNT; i++)
		add_kind(&all, profile, px_kinds_in_order[i], list);
	rename_namesakes(&all);
	for (uint32_t i = 0; i < count; i++)
		list[i] = i;
	for (uint32_t start = 0, end; start < count; start = end)
	{
		end = end_of_event(&profile->summary, list, start, count);
		add_unless_in_kind(&all, profile, list + start, end - start);
	}
	if (all.count == 0)
		all.items[all.count++] = px_pprof_event_of((px_selection){profile});
	all.chief = find_chief(&all, profile);
	return all;
}
