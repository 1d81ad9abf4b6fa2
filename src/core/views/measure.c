/* Units, periods, and the default measure. */
#include "core/views/measure.h"

#include "core/recording.h"

/* What the selected series of some sides have in common. */
typedef struct likeness
{
	const px_series *untimed; /* the first that cannot be had as time; NULL if all can */
	bool has_unsampled_time;
	const px_series *first;
	const px_series *unlike_unit;	/* to the first; NULL if there is none */
	const px_series *first_period;	/* the first count of samples that states one */
	const px_series *unlike_period; /* to that */
} likeness;

/* Cycles share the unit "count" with everything else that is counted. */
static bool
units_are_alike(const px_series *a, const px_series *b)
{
	if (px_unit_nanoseconds(a->unit) && px_unit_nanoseconds(b->unit))
		return true;
	if (px_event_counts_samples(a->event, px_whole_unit(a->unit)) &&
		px_event_counts_samples(b->event, px_whole_unit(b->unit)))
		return true;
	return px_text_equal(px_whole_unit(a->unit), px_whole_unit(b->unit)) &&
		   px_event_is_perf_cycles(a->event) == px_event_is_perf_cycles(b->event);
}

static void
note_series(likeness *all, const px_series *series)
{
	if (px_is_unsampled_time(series))
	{
		all->has_unsampled_time = true;
		return;
	}
	if (all->untimed == NULL && px_series_ns_per_weight(series) == 0)
		all->untimed = series;
	if (all->first == NULL)
		all->first = series;
	if (all->unlike_unit == NULL && !units_are_alike(all->first, series))
		all->unlike_unit = series;
	if (series->period_ns == 0 || !px_event_counts_samples(series->event, series->unit))
		return;
	if (all->first_period == NULL)
		all->first_period = series;
	if (all->unlike_period == NULL && all->first_period->period_ns != series->period_ns)
		all->unlike_period = series;
}

static likeness
likeness_of(px_side_list sides)
{
	likeness all = {0};

	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
		{
			px_poll(side->profile->arena->host);
			note_series(&all, px_selected_series(side, i));
		}
	return all;
}

static bool
only_time_adds_up(px_side_list sides)
{
	likeness all = likeness_of(sides);

	return all.untimed == NULL && (all.unlike_unit || all.unlike_period);
}

static void
leave_out_unsampled_time(px_selection *selection)
{
	likeness all = likeness_of((px_side_list){selection, selection + 1});
	uint32_t kept = 0;

	for (uint32_t i = 0; i < selection->count; i++)
		if (!px_is_unsampled_time(px_selected_series(selection, i)))
			selection->items[kept++] = selection->items[i];
	selection->count = kept;
	selection->leaves_out_time = all.has_unsampled_time && all.untimed == NULL;
}

bool
px_can_add(px_selection *selection)
{
	likeness all = likeness_of((px_side_list){selection, selection + 1});

	return all.untimed == NULL || !(all.unlike_unit || all.unlike_period);
}

static void
convert_to_nanoseconds(px_selection *selection)
{
	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		selection->items[i].factor = px_series_ns_per_weight(series);
		if (selection->items[i].factor == 0)
			px_fail(selection->profile->arena->host, PX_BAD_ARGUMENT,
					"event cannot be measured in nanoseconds",
					"Use the measure 'weight' or 'samples'.",
					"\"%.*s\" has the unit \"%.*s\" and no known sampling period.",
					PX_QUOTED(series->event), PX_QUOTED(series->unit));
	}
}

static px_host *
host_of(px_side_list sides)
{
	while (sides.first->profile == NULL)
		sides.first++;
	return sides.first->profile->arena->host;
}

/* Samples of unlike periods are added only for a caller who has named the measure. */
static void
expect_alike(px_side_list sides, const char *complaint)
{
	likeness all = likeness_of(sides);
	const char *hint = all.untimed
						   ? "Use the measure 'samples', or name one event."
						   : "Use the measure 'nanoseconds' or 'samples', or name one event.";

	/* Two that differ may both have a time, and then are not the cause. */
	if (all.unlike_unit && all.untimed)
	{
		const px_series *other =
			units_are_alike(all.untimed, all.first) ? all.unlike_unit : all.first;

		px_fail(
			host_of(sides), PX_BAD_ARGUMENT, complaint, hint,
			"\"%.*s\" has the unit \"%.*s\" and no known sampling period, and \"%.*s\" has \"%.*s\".",
			PX_QUOTED(all.untimed->event), PX_QUOTED(all.untimed->unit), PX_QUOTED(other->event),
			PX_QUOTED(other->unit));
	}
	if (all.unlike_unit)
		px_fail(host_of(sides), PX_BAD_ARGUMENT, complaint, hint,
				"\"%.*s\" has the unit \"%.*s\", and \"%.*s\" has \"%.*s\".",
				PX_QUOTED(all.first->event), PX_QUOTED(all.first->unit),
				PX_QUOTED(all.unlike_unit->event), PX_QUOTED(all.unlike_unit->unit));
	if (all.unlike_period && sides.first->is_default_measure)
		px_fail(host_of(sides), PX_BAD_ARGUMENT, complaint, hint,
				"Some samples stand for %" PRId64 " ns, some for %" PRId64
				" ns, and some state no period.",
				all.first_period->period_ns, all.unlike_period->period_ns);
}

/* It can be compared with that of an alike unit only. */
static int64_t
size_of_unit(px_text unit)
{
	int64_t nanoseconds = px_unit_nanoseconds(unit);

	return nanoseconds ? nanoseconds : PX_MAX_UNIT_PARTS / px_unit_parts(unit);
}

static void
convert_to_finest_unit(px_side_list sides, const char *complaint)
{
	int64_t finest = INT64_MAX;

	expect_alike(sides, complaint);
	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
			if (size_of_unit(px_selected_series(side, i)->unit) < finest)
				finest = size_of_unit(px_selected_series(side, i)->unit);
	for (px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
			side->items[i].factor = size_of_unit(px_selected_series(side, i)->unit) / finest;
}

void
px_add_in_finest_unit(px_selection *selection)
{
	convert_to_finest_unit((px_side_list){selection, selection + 1},
						   "cannot add weights of unlike units");
}

static void
warn_of_unlike_periods(px_side_list sides)
{
	likeness all = likeness_of(sides);

	if (all.unlike_period)
		px_warn(host_of(sides), "adding samples of unlike periods",
				"Use the measure 'nanoseconds'.",
				"Some samples stand for %" PRId64 " ns and others for %" PRId64 " ns.",
				all.first_period->period_ns, all.unlike_period->period_ns);
}

bool
px_can_measure(px_selection *selection, px_measure measure)
{
	likeness all = likeness_of((px_side_list){selection, selection + 1});

	if (measure == PX_MEASURE_NANOSECONDS)
		return all.untimed == NULL;
	if (measure == PX_MEASURE_WEIGHT)
		return all.unlike_unit == NULL;
	if (measure == PX_MEASURE_DEFAULT || measure == PX_MEASURE_SUM)
		return all.untimed == NULL || (all.unlike_unit == NULL && all.unlike_period == NULL);
	return true;
}

/* Sides that cannot be brought to one unit still have one each, which is enough for shares. */
void
px_apply_measure(px_side_list sides, px_measure measure)
{
	bool is_default = measure == PX_MEASURE_DEFAULT || measure == PX_MEASURE_SUM;
	bool all_take_time = is_default && only_time_adds_up(sides);

	for (px_selection *side = sides.first; side < sides.end; side++)
	{
		px_side_list alone = {side, side + 1};

		side->is_default_measure = is_default;
		side->measure = measure;
		if (side->is_count)
			side->measure = PX_MEASURE_SAMPLES;
		else if (is_default)
			side->measure = all_take_time || only_time_adds_up(alone) ? PX_MEASURE_NANOSECONDS
																	  : PX_MEASURE_WEIGHT;
		if (side->measure == PX_MEASURE_NANOSECONDS)
			convert_to_nanoseconds(side);
		else
			leave_out_unsampled_time(side);
		if (side->measure == PX_MEASURE_WEIGHT)
			px_add_in_finest_unit(side);
		if (side->measure == PX_MEASURE_WEIGHT || side->measure == PX_MEASURE_SAMPLES)
			warn_of_unlike_periods(alone);
	}
}

void
px_align_units(px_selection *sides, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (sides[i].measure == PX_MEASURE_WEIGHT && sides[i].count > 0)
		{
			convert_to_finest_unit((px_side_list){sides, sides + count},
								   "cannot compare weights of unlike units");
			return;
		}
}

px_text
px_selection_unit(const px_selection *sides, uint32_t count)
{
	if (sides->measure == PX_MEASURE_SAMPLES)
		return PX_TEXT("samples");
	if (sides->measure == PX_MEASURE_NANOSECONDS)
		return PX_TEXT("nanoseconds");
	for (const px_selection *side = sides; side < sides + count; side++)
		for (uint32_t i = 0; i < side->count; i++)
			if (side->items[i].factor == 1) /* or else it was converted to the unit of another */
				return px_series_unit_name(px_selected_series(side, i));
	return PX_EMPTY_TEXT;
}
