/* Resolving event names and kinds, and deciding which weights may be added. */
#include "core/views/selection.h"

#define MAX_HINTED_EVENTS 32
#define MAX_QUOTED_BYTES 200

/* The two arguments of "%.*s" for a name in a message. */
#define QUOTED(text) (int) px_utf8_cut(text, MAX_QUOTED_BYTES).size, (text).data

typedef bool (*text_test)(px_text a, px_text b);

/* The selections that one event is resolved for. */
typedef struct side_list
{
	px_selection *first;
	px_selection *end;
} side_list;

static const px_summary *
summary_of(const px_selection *selection)
{
	static const px_summary empty;

	return selection->profile ? &selection->profile->summary : &empty;
}

/* Selects on every side the series of this name, or without one those that stand for the kind. */
static bool
select_series(side_list sides, px_kind kind, const px_text *name, text_test is_same)
{
	bool found = false;

	for (px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < summary_of(side)->series_count; i++)
		{
			const px_series *series = &summary_of(side)->series[i];

			px_poll(side->profile->arena->host);
			if (name ? px_counts_under_name(series) && is_same(*name, series->event)
					 : px_counts_under_kind(series) && series->kind == kind)
			{
				side->items[side->count++] = (px_selected){i, 1};
				found = true;
			}
		}
	return found;
}

static bool
select_kind(side_list sides, px_kind kind)
{
	return select_series(sides, kind, NULL, NULL);
}

static bool
select_event_named(side_list sides, px_text name, text_test is_same)
{
	return select_series(sides, PX_KIND_OTHER, &name, is_same);
}

/* True if the name is a kind, even one that no side has. */
static bool
select_kind_named(side_list sides, px_text name, text_test is_same)
{
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		if (is_same(name, px_text_of(px_kind_name(kind))))
		{
			select_kind(sides, kind);
			return true;
		}
	return false;
}

static PX_NORETURN void
fail_unknown_event(px_arena *arena, side_list sides, px_text name)
{
	px_buffer message = {arena};
	px_buffer hint = {arena};
	px_dict events;
	uint32_t count;

	px_dict_init(&events, arena);
	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < summary_of(side)->series_count; i++)
			px_dict_add(&events, summary_of(side)->series[i].event);
	count = events.strings.count;

	px_put_format(&message, "profile has no event \"%.*s\"", QUOTED(name));
	px_put_format(&hint, count > 0 ? "Its events are" : "It has no events");
	for (uint32_t i = 0; i < count && i < MAX_HINTED_EVENTS; i++)
		px_put_format(&hint, "%s \"%.*s\"", i > 0 ? "," : "", QUOTED(px_dict_get(&events, i)));
	px_put_format(&hint, count > MAX_HINTED_EVENTS ? " and more; see profilex.events()." : ".");
	px_put_byte(&message, '\0');
	px_put_byte(&hint, '\0');
	px_fail(
		arena->host, PX_BAD_ARGUMENT, (const char *) message.data, (const char *) hint.data,
		"An event is chosen by its name or by its kind: cpu, wall, alloc, heap, lock or other.");
}

static void
select_named(px_arena *arena, side_list sides, px_text name)
{
	if (select_kind_named(sides, name, px_text_equal) ||
		select_event_named(sides, name, px_text_equal) ||
		select_event_named(sides, name, px_text_equal_any_case))
		return;

	/* In this order, so that LOCK is never NATIVE_LOCK, while CPU is the kind. */
	if (!px_event_is_well_known(name) && !select_kind_named(sides, name, px_text_equal_any_case))
		fail_unknown_event(arena, sides, name);
}

/* Empty unless all the sides that have any event name the same default. */
static px_text
shared_default(side_list sides)
{
	const px_text *name = NULL;

	for (const px_selection *side = sides.first; side < sides.end; side++)
	{
		const px_summary *summary = summary_of(side);

		if (summary->series_count == 0)
			continue;
		if (name && !px_text_equal(*name, summary->default_event))
			return PX_EMPTY_TEXT;
		name = &summary->default_event;
	}
	return name ? *name : PX_EMPTY_TEXT;
}

static void
select_default(side_list sides)
{
	px_text name = shared_default(sides);

	if (name.size > 0 && select_event_named(sides, name, px_text_equal))
		return;
	for (size_t i = 0; i < PX_KIND_COUNT; i++)
		if (select_kind(sides, px_kinds_in_order[i]))
			return;
}

/* The time that a weight of 1 stands for; 0 if it is unknown. */
static int64_t
nanoseconds_per_weight(const px_series *series)
{
	int64_t unit_ns = px_unit_nanoseconds(series->unit);

	return unit_ns ? unit_ns : series->period_ns;
}

static void
convert_to_nanoseconds(px_selection *selection)
{
	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		selection->items[i].factor = nanoseconds_per_weight(series);
		if (selection->items[i].factor == 0)
			px_fail(selection->profile->arena->host, PX_BAD_ARGUMENT,
					"event cannot be measured in nanoseconds",
					"Use the measure 'weight' or 'samples'.",
					"\"%.*s\" has the unit \"%.*s\" and no known sampling period.",
					QUOTED(series->event), QUOTED(series->unit));
	}
}

/* Cycles share the unit "count" with everything else that is counted. */
static bool
units_are_alike(const px_series *a, const px_series *b)
{
	if (px_unit_nanoseconds(a->unit) && px_unit_nanoseconds(b->unit))
		return true;
	return px_text_equal(a->unit, b->unit) &&
		   px_event_is_perf_cycles(a->event) == px_event_is_perf_cycles(b->event);
}

static const char *
unlike_units_hint(side_list sides)
{
	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
			if (nanoseconds_per_weight(px_selected_series(side, i)) == 0)
				return "Use the measure 'samples', or name one event.";
	return "Use the measure 'nanoseconds' or 'samples', or name one event.";
}

/* The nanoseconds in the finest unit; 0 if the units are not times. */
static int64_t
find_finest_unit(side_list sides, const char *complaint)
{
	const px_series *first = NULL;
	int64_t finest_ns = INT64_MAX;

	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
		{
			const px_series *series = px_selected_series(side, i);

			if (first == NULL)
				first = series;
			if (!units_are_alike(first, series))
				px_fail(side->profile->arena->host, PX_BAD_ARGUMENT, complaint,
						unlike_units_hint(sides),
						"\"%.*s\" has the unit \"%.*s\", and \"%.*s\" has \"%.*s\".",
						QUOTED(first->event), QUOTED(first->unit), QUOTED(series->event),
						QUOTED(series->unit));
			if (px_unit_nanoseconds(series->unit) < finest_ns)
				finest_ns = px_unit_nanoseconds(series->unit);
		}
	return finest_ns;
}

static void
convert_to_finest_unit(side_list sides, const char *complaint)
{
	int64_t finest_ns = find_finest_unit(sides, complaint);

	for (px_selection *side = sides.first; finest_ns > 0 && side < sides.end; side++)
		for (uint32_t i = 0; i < side->count; i++)
			side->items[i].factor =
				px_unit_nanoseconds(px_selected_series(side, i)->unit) / finest_ns;
}

static void
warn_of_unlike_periods(const px_selection *selection)
{
	int64_t period_ns = 0;

	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		if (!px_series_splits_by_period(series) || series->period_ns == 0)
			continue;
		if (period_ns != 0 && period_ns != series->period_ns)
		{
			px_warn(selection->profile->arena->host, "adding samples of unlike periods",
					"Use the measure 'nanoseconds'.",
					"Some samples stand for %" PRId64 " ns and others for %" PRId64 " ns.",
					period_ns, series->period_ns);
			return;
		}
		period_ns = series->period_ns;
	}
}

static void
add_in_finest_unit(px_selection *selection)
{
	convert_to_finest_unit((side_list){selection, selection + 1},
						   "cannot add weights of unlike units");
}

static void
apply_measure(px_selection *selection)
{
	if (selection->measure == PX_MEASURE_NANOSECONDS)
		convert_to_nanoseconds(selection);
	else if (selection->measure == PX_MEASURE_WEIGHT)
		add_in_finest_unit(selection);
	if (selection->measure == PX_MEASURE_WEIGHT || selection->measure == PX_MEASURE_SAMPLES)
		warn_of_unlike_periods(selection);
}

px_selection *
px_select_sides(px_arena *arena, px_profile *const *profiles, uint32_t count, const px_text *event,
				px_measure measure)
{
	px_selection *selections = px_alloc(arena, count, sizeof(px_selection));
	side_list sides = {selections, selections + count};

	for (uint32_t i = 0; i < count; i++)
	{
		px_selection *side = &selections[i];

		*side = (px_selection){.profile = profiles[i], .measure = measure};
		side->items = px_alloc(arena, summary_of(side)->series_count, sizeof(px_selected));
	}
	if (event)
		select_named(arena, sides, *event);
	else
		select_default(sides);
	for (uint32_t i = 0; i < count; i++)
		apply_measure(&selections[i]);
	return selections;
}

px_selection
px_select(px_profile *profile, const px_text *event, px_measure measure)
{
	return *px_select_sides(profile->arena, &profile, 1, event, measure);
}

void
px_align_units(px_selection *sides, uint32_t count)
{
	if (count > 0 && sides->measure == PX_MEASURE_WEIGHT)
		convert_to_finest_unit((side_list){sides, sides + count},
							   "cannot compare weights of unlike units");
}

px_selection
px_select_group(px_profile *profile, const px_group_member *members)
{
	px_selection selection = {
		.profile = profile,
		.items = px_alloc(profile->arena, profile->summary.series_count, sizeof(px_selected)),
		.measure = PX_MEASURE_WEIGHT,
	};

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];

		for (const px_group_member *member = members; member->event; member++)
			if (px_text_is(series->event, member->event) && px_counts_under_name(series) &&
				(series->stands_for_kind || !member->only_for_kind))
				selection.items[selection.count++] = (px_selected){i, 1};
	}
	add_in_finest_unit(&selection);
	return selection;
}

px_series *
px_list_events(const px_profile *profile, uint32_t *count)
{
	px_host *host = profile->arena->host;
	const px_summary *summary = &profile->summary;
	px_series *events = px_alloc(profile->arena, summary->series_count, sizeof(px_series));
	px_series *event = NULL;

	*count = 0;
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		const px_series *series = &summary->series[i];

		if (!px_counts_under_name(series))
			continue;
		if (event == NULL || !px_series_same_event(event, series))
		{
			event = &events[(*count)++];
			*event = (px_series){.event = series->event,
								 .unit = series->unit,
								 .kind = px_event_claim(series->event, false).kind};
		}
		if (event->kind == PX_KIND_OTHER)
			event->kind = series->kind;
		event->samples = px_add(host, event->samples, series->samples);
		event->weight = px_add(host, event->weight, series->weight);
		event->recordings = px_add(host, event->recordings, series->recordings);
		event->duration_us = px_add(host, event->duration_us, series->duration_us);
	}
	return events;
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
		{
			const px_series *series = px_selected_series(side, i);

			if (px_event_counts_samples(series->event, series->unit))
				return PX_TEXT("samples");
			if (px_event_is_perf_cycles(series->event))
				return PX_TEXT("cycles");

			/* The others were converted to this one's unit. */
			if (side->items[i].factor == 1)
				return series->unit;
		}
	return PX_EMPTY_TEXT;
}
