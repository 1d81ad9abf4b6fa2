/* A sample weighs its period, as in "perf report".  If that was not printed, it weighs 1. */
#include "formats/perf/events.h"

#include "core/base/times.h"
#include "core/recording.h"

void
px_perf_events_init(perf_events *events, px_arena *arena, px_builder *builder)
{
	*events = (perf_events){builder, .repaired = {arena}};
	px_dict_init(&events->names, arena);
	px_map_init(&events->series_of_event, arena);
}

/* What follows the key, up to a comma and a space.  A name such as "cpu/a=1,b=2/" has commas. */
static px_text
find_value(px_text line, px_text key)
{
	for (px_text rest = line; rest.size > 0; rest = px_text_from(rest, 1))
		if (px_text_starts_with(rest, key))
		{
			px_text value = px_text_before(px_text_from(rest, key.size), ' ');

			value.size -= px_text_ends_with(value, PX_TEXT(","));
			return value;
		}
	return PX_EMPTY_TEXT;
}

void
px_perf_read_comment(perf_events *events, px_text line)
{
	px_arena *arena = events->repaired.arena;
	uint32_t fresh = events->described_count;
	uint64_t period = 0;
	px_text name;

	if (!px_text_starts_with(line, PX_TEXT("# event : name = ")) ||
		events->names.strings.count != fresh)
		return;
	px_spend(arena->host, line.size, PX_PRICE_SCANNED_BYTE);
	name = find_value(line, PX_TEXT(" name = "));
	if (px_text_starts_with(name, PX_TEXT("dummy")) || px_dict_add(&events->names, name) != fresh)
		return;
	if (!px_event_is_perf_clock(name) ||
		!px_text_to_number(find_value(line, PX_TEXT("sample_freq } = ")), &period) ||
		period > INT64_MAX)
		period = 0;
	if (period > 0 && px_text_is(find_value(line, PX_TEXT(" freq = ")), "1"))
		period = PX_NS_PER_SECOND / period;
	events->periods_ns = px_reserve(arena, events->periods_ns, fresh + 1, sizeof(int64_t));
	events->periods_ns[events->described_count++] = (int64_t) period;
}

static px_series
describe(perf_events *events, uint32_t event, bool has_period)
{
	px_text name = px_repair(&events->repaired, px_dict_get(&events->names, event));
	px_series series;

	if (name.size == 0)
		name = has_period ? PX_TEXT("events") : PX_TEXT("samples");
	series = px_describe_event(name, PX_TEXT("count"), 0, true);
	if (px_dict_get(&events->names, event).size == 0)
		series.kind = PX_KIND_CPU;
	else if (has_period && (px_event_is_perf_clock(name) || series.kind == PX_KIND_WAIT))
		series.unit = PX_TEXT("nanoseconds");
	else if (!has_period && series.kind != PX_KIND_OTHER)
	{
		series.unit = PX_TEXT("samples");
		series.period_ns = event < events->described_count ? events->periods_ns[event] : 0;
	}
	return series;
}

uint32_t
px_perf_series(perf_events *events, const perf_heading *heading, bool is_idle)
{
	bool has_period = heading->period >= 0;
	uint32_t event = heading->event.size == 0 && events->described_count == 1
						 ? 0
						 : px_dict_add(&events->names, heading->event);
	uint32_t variant = 2 * has_period + is_idle;
	uint32_t known = px_map_get(&events->series_of_event, event, variant);
	px_series series;

	if (known != PX_NONE)
		return known;
	series = describe(events, event, has_period);
	known = px_builder_series(events->builder, &series);
	if (is_idle && series.kind == PX_KIND_CPU)
	{
		series.role = PX_FOR_NAME_ONLY;
		known = px_builder_series(events->builder, &series);
	}
	return px_map_add(&events->series_of_event, event, variant, known);
}
