/* Resolving event names and kinds, and what their recordings add up to. */
#include "core/views/selection.h"

#include "core/recording.h"

#define MAX_HINTED_EVENTS 32

typedef bool (*text_test)(px_text a, px_text b);

/* A name, or without one a kind. */
typedef struct choice
{
	const px_text *name;
	text_test is_same;
	px_kind kind;
	bool is_count; /* of the kind's occurrences */
} choice;

/* How much a choice finds, least first. */
typedef enum yield
{
	NO_SERIES,
	NO_WEIGHT,
	SOME_WEIGHT
} yield;

static const px_summary *
summary_of(const px_selection *selection)
{
	static const px_summary empty;

	return selection->profile ? &selection->profile->summary : &empty;
}

static choice
by_kind(px_kind kind)
{
	return (choice){.kind = kind};
}

static choice
by_name(const px_text *name)
{
	return (choice){name, px_text_equal};
}

static bool
is_chosen(const px_series *series, choice chosen)
{
	if (chosen.name)
		return px_counts_under_name(series) && chosen.is_same(*chosen.name, series->event);
	if (chosen.is_count)
		return px_counts_occurrences(series, chosen.kind);
	return px_counts_under_kind(series) && series->kind == chosen.kind;
}

/* The stacks of a difference may cancel. */
static bool
has_weight(const px_series *series)
{
	return series->weight != 0 || (series->samples == 0 && series->stack_count > 0);
}

static yield
yield_of(px_side_list sides, choice chosen)
{
	yield found = NO_SERIES;

	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < summary_of(side)->series_count; i++)
		{
			const px_series *series = &summary_of(side)->series[i];

			px_poll(side->profile->arena->host);
			if (!is_chosen(series, chosen))
				continue;
			if (has_weight(series) && !px_is_unsampled_time(series))
				return SOME_WEIGHT;
			found = NO_WEIGHT;
		}
	return found;
}

static PX_NORETURN void
fail_unknown_event(px_arena *arena, px_side_list sides, px_text name)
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

	px_put_format(&message, "profile has no event \"%.*s\"", PX_QUOTED(name));
	px_put_format(&hint, count > 0 ? "Its events are" : "It has no events");
	for (uint32_t i = 0; i < count && i < MAX_HINTED_EVENTS; i++)
		px_put_format(&hint, "%s \"%.*s\"", i > 0 ? "," : "", PX_QUOTED(px_dict_get(&events, i)));
	px_put_format(&hint, count > MAX_HINTED_EVENTS ? " and more; see profilex.events()." : ".");
	px_fail(
		arena->host, PX_BAD_ARGUMENT, px_buffer_string(&message), px_buffer_string(&hint),
		"An event is chosen by its name, or by its kind in lower case: cpu, wall, alloc, heap, lock, wait, io or other.");
}

static choice
choose_named(px_arena *arena, px_side_list sides, const px_text *name)
{
	choice in_any_case = {name, px_text_equal_any_case};
	bool is_an_event = yield_of(sides, by_name(name)) > NO_SERIES;

	if (px_kind_to_count(*name) != PX_KIND_OTHER)
		return (choice){.kind = px_kind_to_count(*name), .is_count = true};

	/* Form 1 had fewer kinds, so an event there may be named like one without being of it. */
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		if (px_text_is(*name, px_kind_name(kind)) &&
			(kind < PX_KIND_WAIT || !is_an_event || yield_of(sides, by_kind(kind)) > NO_SERIES))
			return by_kind(kind);
	if (is_an_event)
		return by_name(name);
	if (yield_of(sides, in_any_case) == NO_SERIES && !px_event_is_well_known(*name))
		fail_unknown_event(arena, sides, *name);
	return in_any_case;
}

/* NULL unless all the sides that have any event name the same default. */
static const px_text *
shared_default(px_side_list sides)
{
	const px_text *name = NULL;

	for (const px_selection *side = sides.first; side < sides.end; side++)
	{
		const px_summary *summary = summary_of(side);

		if (summary->series_count == 0)
			continue;
		if (name && !px_text_equal(*name, summary->default_event))
			return NULL;
		name = &summary->default_event;
	}
	return name && name->size > 0 ? name : NULL;
}

/* One name can have several kinds: Go's "delay" is contention in one file and waiting in another.
 */
static bool
is_kind_of_event(px_side_list sides, px_kind kind, px_text name)
{
	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < summary_of(side)->series_count; i++)
		{
			const px_series *series = &summary_of(side)->series[i];

			px_poll(side->profile->arena->host);
			if (series->kind == kind && px_text_equal(series->event, name))
				return kind != PX_KIND_OTHER;
		}
	return false;
}

/* The name of the first event that has weight; NULL if none has. */
static const px_text *
first_event_with_weight(px_side_list sides)
{
	for (const px_selection *side = sides.first; side < sides.end; side++)
		for (uint32_t i = 0; i < summary_of(side)->series_count; i++)
		{
			const px_series *series = &summary_of(side)->series[i];

			if (px_counts_under_name(series) && has_weight(series))
				return &series->event;
		}
	return NULL;
}

/* The first candidate that has weight, or else the first that is there, which still has a unit. */
static choice
choose_default(px_side_list sides)
{
	const px_text *name = shared_default(sides);
	const px_text *last_resort = first_event_with_weight(sides);
	choice candidates[2 * PX_KIND_COUNT + 2];
	size_t count = 0;

	for (size_t i = 0; name && i < PX_KIND_COUNT; i++)
		if (is_kind_of_event(sides, px_kinds_in_order[i], *name))
			candidates[count++] = by_kind(px_kinds_in_order[i]);
	if (name)
		candidates[count++] = by_name(name);
	for (size_t i = 0; i < PX_KIND_COUNT; i++)
		candidates[count++] = by_kind(px_kinds_in_order[i]);
	if (last_resort)
		candidates[count++] = by_name(last_resort);

	for (yield wanted = SOME_WEIGHT; wanted > NO_SERIES; wanted--)
		for (size_t i = 0; i < count; i++)
			if (yield_of(sides, candidates[i]) == wanted)
				return candidates[i];
	return by_kind(PX_KIND_OTHER);
}

/*
 * Callers pass the default on as an event, so it goes by a word that finds it again.  An event such
 * as a change of "heap" is named like a kind that leaves it out, and is found in another letter
 * case.
 */
static px_text
name_default(px_arena *arena, px_side_list sides)
{
	choice chosen = choose_default(sides);
	char *capitalized;

	if (chosen.name == NULL)
		return px_text_of(px_kind_name(chosen.kind));
	if (choose_named(arena, sides, chosen.name).name)
		return *chosen.name;
	capitalized = (char *) px_text_copy(arena, *chosen.name).data;
	capitalized[0] += 'A' - 'a';
	return (px_text){capitalized, chosen.name->size};
}

static bool
has_level(const px_summary *summary, choice chosen)
{
	for (uint32_t i = 0; i < summary->series_count; i++)
		if (summary->series[i].nature == PX_LEVEL && is_chosen(&summary->series[i], chosen))
			return true;
	return false;
}

static PX_NORETURN void
fail_running_total(px_host *host, const px_series *series, int64_t readings)
{
	px_fail(host, PX_BAD_ARGUMENT, "cannot add running totals",
			"Use the aggregate profilex.increase() in place of merge for readings of one process, "
			"or the measure 'sum' if each is of another.",
			"\"%.*s\" counts from the start of a process, and %" PRId64
			" readings of it were merged.",
			PX_QUOTED(series->event), readings);
}

/* Adds up the recordings of the selected series, and settles what they are. */
static void
count_selected(px_selection *side, bool is_by_kind, bool is_sum)
{
	int64_t readings = 0;
	uint32_t levels = 0;

	side->is_by_kind = is_by_kind;
	for (uint32_t i = 0; i < side->count; i++)
	{
		px_host *host = side->profile->arena->host;
		const px_series *series = px_selected_series(side, i);
		bool goes_by_kind = px_is_selected_by_kind(side, series);
		int64_t recordings = goes_by_kind ? series->kind_recordings : series->recordings;

		side->recordings = px_add(host, side->recordings, recordings);
		side->duration_us = px_add(host, side->duration_us,
								   goes_by_kind ? series->kind_duration_us : series->duration_us);
		levels += series->nature == PX_LEVEL;
		if (series->nature == PX_RUNNING_TOTAL && !is_sum && (readings += recordings) > 1)
			fail_running_total(host, series, readings);
	}
	if (readings > 0)
		side->nature = PX_RUNNING_TOTAL;
	if (!is_sum && levels > 0 && levels == side->count)
		side->nature = PX_LEVEL;
}

/* Changes of a level, such as Go's ?seconds= gives under the same name, are no part of its mean. */
static void
select_chosen(px_selection *side, choice chosen, bool is_sum)
{
	const px_summary *summary = summary_of(side);
	bool takes_only_levels = !is_sum && chosen.name && has_level(summary, chosen);

	side->is_count = chosen.is_count;
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		const px_series *series = &summary->series[i];

		px_poll(side->profile->arena->host);
		if (is_chosen(series, chosen) && (!takes_only_levels || series->nature == PX_LEVEL))
			side->items[side->count++] = (px_selected){i, 1};
	}
	count_selected(side, chosen.name == NULL, is_sum);
}

px_selection
px_select_listed(px_profile *profile, const uint32_t *series, uint32_t count, bool is_by_kind)
{
	px_selection selection = {profile, px_alloc(profile->arena, count, sizeof(px_selected)), count,
							  PX_MEASURE_AS_STORED};

	for (uint32_t i = 0; i < count; i++)
		selection.items[i] = (px_selected){series[i], 1};
	count_selected(&selection, is_by_kind, false);
	return selection;
}

static px_selection *
select_unmeasured(px_arena *arena, px_profile *const *profiles, uint32_t count,
				  const px_text *event, bool is_sum)
{
	px_selection *selections = px_alloc(arena, count, sizeof(px_selection));
	px_side_list sides = {selections, selections + count};
	px_text name;
	choice chosen;

	for (uint32_t i = 0; i < count; i++)
	{
		px_selection *side = &selections[i];

		*side = (px_selection){.profile = profiles[i]};
		side->items = px_alloc(arena, summary_of(side)->series_count, sizeof(px_selected));
	}
	name = event ? *event : name_default(arena, sides);
	chosen = choose_named(arena, sides, &name);
	for (uint32_t i = 0; i < count; i++)
	{
		selections[i].choice = name;
		select_chosen(&selections[i], chosen, is_sum);
	}
	return selections;
}

px_selection *
px_select_sides(px_arena *arena, px_profile *const *profiles, uint32_t count, const px_text *event,
				px_measure measure)
{
	px_selection *sides =
		select_unmeasured(arena, profiles, count, event, measure == PX_MEASURE_SUM);

	px_apply_measure((px_side_list){sides, sides + count}, measure);
	return sides;
}

px_selection
px_select_unmeasured(px_profile *profile, const px_text *event, bool is_sum)
{
	return *select_unmeasured(profile->arena, &profile, 1, event, is_sum);
}

px_selection
px_select(px_profile *profile, const px_text *event, px_measure measure)
{
	return *px_select_sides(profile->arena, &profile, 1, event, measure);
}

px_selection
px_select_group(px_profile *profile, const px_group_member *members)
{
	px_selection selection = {
		.profile = profile,
		.items = px_alloc(profile->arena, profile->summary.series_count, sizeof(px_selected)),
		.measure = PX_MEASURE_WEIGHT,
		.hides_truncation = true,
	};

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];

		for (const px_group_member *member = members; member->event; member++)
			if (px_text_is(series->event, member->event) && px_counts_under_name(series) &&
				(series->stands_for_kind || !member->only_for_kind))
				selection.items[selection.count++] = (px_selected){i, 1};
	}
	px_add_in_finest_unit(&selection);
	return selection;
}

/* Where a reader has given some of an event another kind, the row keeps that of the name. */
static px_kind
listed_kind(const px_series *series)
{
	px_kind named = px_event_claim(series->event, true).kind;

	if (px_is_count_event(series))
		return named;
	return series->kind == PX_KIND_OTHER || named == PX_KIND_OTHER ? series->kind : named;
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
			*event =
				(px_series){.event = series->event, .unit = series->unit, .kind = PX_KIND_OTHER};
		}
		if (event->kind == PX_KIND_OTHER)
			event->kind = listed_kind(series);
		event->samples = px_add(host, event->samples, series->samples);
		event->weight = px_add(host, event->weight, series->weight);
		px_series_add_recordings(host, event, series);
	}
	return events;
}
