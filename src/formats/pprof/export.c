/*
 * Lays events out as pprof's sample types, so that reading the export gives the same weights and
 * samples.  A reader takes an event's samples from the count type just before it.  That is an event
 * of the profile where one has those very values, as alloc_objects has for alloc_space, and is
 * otherwise added.
 */
#include "formats/export.h"

#include "formats/pprof/events.h"
#include "formats/pprof/notes.h"
#include "formats/pprof/export_rows.h"
#include "formats/pprof/type_names.h"
#include "formats/pprof/writer.h"

#define COUNT_UNIT PX_TEXT("count")

/* Every event tries these as its count, which over all of thousands would be quadratic. */
#define MAX_COUNTERS_TRIED 256

typedef struct event
{
	px_selection selection;
	px_series series;
	px_amounts *rows;
	bool is_placed;
} event;

typedef struct column
{
	px_series series;
	const event *source;
	bool is_samples;
	bool is_counted; /* by the column before it */
} column;

typedef struct layout
{
	px_arena *arena;
	px_profile *profile;
	event *events;
	uint32_t event_count;
	const event *default_event;
	pprof_rows rows;
	column *columns;
	uint32_t column_count;
	pprof_type_names names;
} layout;

static bool
is_count(px_text unit)
{
	return px_text_equal(unit, COUNT_UNIT);
}

/* Whether the weights of one event are the samples of another, or its own. */
static bool
counts(const layout *plan, const event *counter, const event *counted)
{
	px_poll(plan->arena->host);
	if (!is_count(counter->series.unit))
		return false;
	px_spend(plan->arena->host, plan->rows.numbers.count, PX_PRICE_BYTE);
	for (size_t row = 0; row < plan->rows.numbers.count; row++)
		if (counter->rows[row].value != counted->rows[row].samples)
			return false;
	return true;
}

static bool
counts_samples(const event *source)
{
	return px_pprof_counts_samples(source->series.event, source->series.unit);
}

static void
place_event(layout *plan, event *source, bool is_counted)
{
	source->is_placed = true;
	plan->columns[plan->column_count++] = (column){source->series, source, false, is_counted};
}

/* Go's compiler looks for the type "samples". */
static void
place_samples_of(layout *plan, const event *source)
{
	px_buffer name = {plan->arena};
	px_series series = source->series;

	if (plan->event_count > 1)
		px_put_format(&name, "%.*s_", (int) series.event.size, series.event.data);
	px_put_text(&name, PX_TEXT("samples"));
	series.event = px_pprof_distinct_name(&plan->names, px_buffer_text(&name));
	series.unit = COUNT_UNIT;
	series.kind = PX_KIND_OTHER;
	series.period_ns = 0;
	plan->columns[plan->column_count++] = (column){series, source, true};
}

static void
place_counter_of(layout *plan, const event *counted)
{
	for (uint32_t i = 0; i < plan->event_count && i < MAX_COUNTERS_TRIED; i++)
	{
		event *counter = &plan->events[i];

		if (!counter->is_placed && counts(plan, counter, counted) && counts(plan, counter, counter))
		{
			place_event(plan, counter, false);
			return;
		}
	}
	place_samples_of(plan, counted);
}

/* Counts go last, where they cannot be taken for the samples of a pair. */
static void
place_columns(layout *plan)
{
	event *end = plan->events + plan->event_count;

	plan->columns = px_alloc(plan->arena, 2 * (size_t) plan->event_count, sizeof(column));
	px_pprof_type_names_init(&plan->names, plan->arena);
	for (event *source = plan->events; source < end; source++)
		source->series.event = px_pprof_distinct_name(&plan->names, source->series.event);
	for (event *source = plan->events; source < end; source++)
	{
		if (is_count(source->series.unit))
			continue;
		if (!counts_samples(source))
			place_counter_of(plan, source);
		place_event(plan, source, !counts_samples(source));
	}
	for (event *source = plan->events; source < end; source++)
	{
		bool needs_counter;

		if (source->is_placed)
			continue;
		needs_counter = !counts_samples(source) && !counts(plan, source, source);
		if (needs_counter)
			place_samples_of(plan, source);
		place_event(plan, source, needs_counter);
	}
}

/* A pprof has one period, so it is written only if all the events that count samples agree. */
static int64_t
shared_period_ns(const layout *plan)
{
	int64_t period_ns = -1;

	for (const event *source = plan->events; source < plan->events + plan->event_count; source++)
	{
		if (!counts_samples(source))
			continue;
		if (period_ns >= 0 && period_ns != source->series.period_ns)
			return 0;
		period_ns = source->series.period_ns;
	}
	return period_ns > 0 ? period_ns : 0;
}

/* 0, which is "not given", for a time that is outside the years that pprof can hold. */
static int64_t
nanoseconds(int64_t microseconds)
{
	int64_t product;

	return __builtin_mul_overflow(microseconds, 1000, &product) ? 0 : product;
}

/* A snapshot of the heap has none, but the allocation beside it may. */
static int64_t
recorded_us(const layout *plan)
{
	const px_selection *chief = &plan->default_event->selection;
	int64_t longest_us = 0;

	if (chief->nature != PX_LEVEL && chief->duration_us > 0)
		return chief->duration_us;
	for (const event *source = plan->events; source < plan->events + plan->event_count; source++)
	{
		int64_t divisor = px_selection_divisor(&source->selection);
		int64_t duration_us = source->selection.duration_us / (divisor > 0 ? divisor : 1);

		if (duration_us > longest_us)
			longest_us = duration_us;
	}
	return longest_us;
}

/* As in Go's own files, since pprof compares only profiles that have the same one. */
static px_pair
period_type(const px_series *chief, bool has_period)
{
	px_text prefix = px_text_before(chief->event, '_');

	if (has_period || (chief->kind == PX_KIND_CPU && px_unit_nanoseconds(chief->unit)))
		return (px_pair){px_text_of(chief->kind == PX_KIND_WALL ? "wall" : "cpu"),
						 has_period ? PX_TEXT("nanoseconds") : chief->unit};
	if (chief->kind == PX_KIND_ALLOC || chief->kind == PX_KIND_HEAP ||
		px_text_is(prefix, "alloc") || px_text_is(prefix, "inuse") || px_text_is(prefix, "objects"))
		return (px_pair){PX_TEXT("space"), PX_TEXT("bytes")};
	if (chief->kind == PX_KIND_LOCK || chief->kind == PX_KIND_WAIT)
		return (px_pair){PX_TEXT("contentions"), COUNT_UNIT};
	return (px_pair){chief->event, chief->unit};
}

static void
put_description(const layout *plan, pprof_writer *writer)
{
	const px_series *chief = &plan->default_event->series;
	int64_t period_ns = shared_period_ns(plan);
	px_pair period = period_type(chief, period_ns > 0);
	px_buffer note = {plan->arena};

	for (const column *type = plan->columns; type < plan->columns + plan->column_count; type++)
	{
		px_pprof_put_type(writer, PPROF_SAMPLE_TYPES, type->series.event, type->series.unit);
		note.size = 0;
		px_pprof_put_note(&note, &type->series, type->is_counted);
		px_pprof_put_text(writer, PPROF_COMMENTS, px_buffer_text(&note));
	}
	px_pprof_put_text(writer, PPROF_DEFAULT_TYPE, chief->event);
	px_pprof_put_type(writer, PPROF_PERIOD_TYPE, period.key, period.value);
	px_pprof_put_number(writer, PPROF_PERIOD, period_ns);
	px_pprof_put_number(writer, PPROF_STARTED, nanoseconds(plan->profile->summary.started_us));
	px_pprof_put_number(writer, PPROF_DURATION, nanoseconds(recorded_us(plan)));
}

static px_bytes
write_events(layout *plan)
{
	pprof_writer *writer;
	int64_t *values;

	px_pprof_rows_init(&plan->rows, plan->profile);
	for (uint32_t i = 0; i < plan->event_count; i++)
		px_pprof_add_rows(&plan->rows, &plan->events[i].selection);
	for (uint32_t i = 0; i < plan->event_count; i++)
		plan->events[i].rows = px_pprof_weigh_rows(&plan->rows, &plan->events[i].selection);
	place_columns(plan);
	writer = px_pprof_writer_create(plan->profile, &plan->rows.tree);
	put_description(plan, writer);
	values = px_alloc(plan->arena, plan->column_count, sizeof(int64_t));
	for (size_t row = 0; row < plan->rows.numbers.count; row++)
	{
		px_spend(plan->arena->host, plan->column_count, PX_PRICE_ITEM);
		for (uint32_t i = 0; i < plan->column_count; i++)
		{
			const px_amounts *stack = &plan->columns[i].source->rows[row];

			values[i] = plan->columns[i].is_samples ? stack->samples : stack->value;
		}
		px_pprof_put_sample(writer, plan->rows.items[row].node, plan->rows.items[row].context,
							values, plan->column_count);
	}
	return px_pprof_writer_finish(writer);
}

static px_bytes
export_events(px_profile *profile, pprof_events chosen)
{
	event *events = px_alloc(profile->arena, chosen.count, sizeof(event));

	for (uint32_t i = 0; i < chosen.count; i++)
		events[i] = (event){chosen.items[i].selection, chosen.items[i].series};
	return write_events(
		&(layout){profile->arena, profile, events, chosen.count, &events[chosen.chief]});
}

px_bytes
px_export_pprof(const px_selection *selection)
{
	pprof_event only = px_pprof_event_of(*selection);

	return export_events(selection->profile, (pprof_events){&only, 1});
}

px_bytes
px_export_whole_pprof(px_profile *profile)
{
	return export_events(profile, px_pprof_all_events(profile));
}
