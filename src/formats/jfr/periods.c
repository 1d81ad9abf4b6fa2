/*
 * The JDK states a "period" with a unit, in every chunk and again whenever it changes.
 * async-profiler and Datadog state an "interval" in nanoseconds, in their first chunk.
 */
#include "formats/jfr/periods.h"

#define DEFAULT_CPU_INTERVAL_NS 10000000
#define DEFAULT_WALL_INTERVAL_NS 50000000

/* A number of nanoseconds, or a number and a unit; -1 for anything else, such as "everyChunk". */
static int64_t
parse_time(px_text text)
{
	size_t digits = 0;
	px_text unit;
	uint64_t number;
	int64_t unit_ns;
	int64_t ns;

	while (digits < text.size && px_is_digit(text.data[digits]))
		digits++;
	unit = px_text_after_last(px_text_from(text, digits), ' ');
	unit_ns = unit.size == 0		  ? 1
			  : px_text_is(unit, "m") ? INT64_C(60000000000)
									  : px_unit_nanoseconds(unit);
	if (unit_ns == 0 || !px_text_to_number((px_text){text.data, digits}, &number) ||
		__builtin_mul_overflow(number, unit_ns, &ns))
		return -1;
	return ns;
}

static void
add_change(jfr_periods *periods, jfr_sampler sampler, int64_t ticks, int64_t period_ns)
{
	px_arena *arena = periods->chunk->arena;
	jfr_timeline *timeline = &periods->timelines[sampler];
	uint32_t id = timeline->count++;

	timeline->changes = px_reserve(arena, timeline->changes, id + 1, sizeof(px_sort_item));
	timeline->periods_ns = px_reserve(arena, timeline->periods_ns, id + 1, sizeof(int64_t));
	timeline->changes[id] = (px_sort_item){px_signed_key(ticks), id};
	timeline->periods_ns[id] = period_ns;
}

static jfr_engine
engine_of(px_text event)
{
	if (px_text_is(event, "wall"))
		return JFR_WALL_ENGINE;
	if (px_text_is(event, "cpu") || px_text_is(event, "itimer") || px_text_is(event, "ctimer") ||
		px_event_is_perf_clock(event))
		return JFR_TIMER_ENGINE;
	return px_event_is_perf_cycles(event) ? JFR_CYCLES_ENGINE : JFR_COUNTER_ENGINE;
}

static void
note_execution_setting(jfr_periods *periods, int64_t ticks, px_text name, int64_t ns)
{
	if (px_text_is(name, "period") && ns > 0)
		add_change(periods, JFR_EXECUTION_SAMPLER, ticks, ns);
	else if (px_text_is(name, "interval"))
	{
		periods->has_interval = true;
		periods->interval_ns = ns;
	}
	else if (px_text_is(name, "wall"))
	{
		periods->has_wall = true;
		periods->wall_ns = ns;
	}
}

void
px_jfr_note_setting(jfr_periods *periods, int64_t ticks, const jfr_type *type, px_text name,
					px_text value)
{
	int64_t ns = parse_time(value);

	if (px_jfr_type_is(type, "jdk.ActiveRecording") && px_text_is(name, "event"))
		periods->engine = engine_of(value);
	else if (px_jfr_type_is(type, "jdk.ExecutionSample") && ns >= 0)
		note_execution_setting(periods, ticks, name, ns);
	else if (px_jfr_type_is(type, "jdk.NativeMethodSample") && px_text_is(name, "period") && ns > 0)
		add_change(periods, JFR_NATIVE_METHOD_SAMPLER, ticks, ns);
	else if (px_jfr_type_is(type, "datadog.ExecutionSample") && px_text_is(name, "interval") &&
			 ns >= 0)
		add_change(periods, JFR_DATADOG_SAMPLER, ticks, ns ? ns : DEFAULT_CPU_INTERVAL_NS);
}

static void
settle_async_profiler(jfr_periods *periods)
{
	int64_t wall_ns = periods->has_wall ? periods->wall_ns : periods->interval_ns;
	int64_t execution_ns = periods->interval_ns ? periods->interval_ns : DEFAULT_CPU_INTERVAL_NS;

	if (wall_ns == 0)
		wall_ns = DEFAULT_WALL_INTERVAL_NS;
	if (!periods->has_wall && periods->engine != JFR_WALL_ENGINE)
		wall_ns = 0;

	/* Version 2 has no way to mark wall samples, so they arrive as execution samples. */
	if (periods->engine != JFR_TIMER_ENGINE)
		execution_ns = periods->engine == JFR_WALL_ENGINE ? wall_ns : 0;
	add_change(periods, JFR_EXECUTION_SAMPLER, INT64_MIN, execution_ns);
	add_change(periods, JFR_WALL_SAMPLER, INT64_MIN, wall_ns);
}

void
px_jfr_settle_periods(jfr_periods *periods, jfr_legacy *legacy)
{
	if (periods->has_interval || periods->has_wall)
		settle_async_profiler(periods);
	else if (periods->engine == JFR_TIMER_ENGINE)
		periods->engine = legacy->engine;
	legacy->engine = periods->engine;
	for (jfr_sampler sampler = 0; sampler < JFR_SAMPLER_COUNT; sampler++)
	{
		jfr_timeline *timeline = &periods->timelines[sampler];

		if (timeline->count == 0)
			add_change(periods, sampler, INT64_MIN, legacy->periods_ns[sampler]);
		px_sort(periods->chunk->arena, timeline->changes, timeline->count, NULL, NULL);
		legacy->periods_ns[sampler] = px_jfr_period_ns(periods, sampler, INT64_MAX);
	}
}

px_kind
px_jfr_execution_kind(const jfr_periods *periods)
{
	if (periods->engine == JFR_WALL_ENGINE)
		return PX_KIND_WALL;
	return periods->engine == JFR_COUNTER_ENGINE ? PX_KIND_OTHER : PX_KIND_CPU;
}

/* The last change at or before the time, or else the first. */
int64_t
px_jfr_period_ns(const jfr_periods *periods, jfr_sampler sampler, int64_t ticks)
{
	const jfr_timeline *timeline = &periods->timelines[sampler];
	uint32_t low = 0;
	uint32_t high = timeline->count;

	while (high - low > 1)
	{
		uint32_t middle = low + (high - low) / 2;

		if (timeline->changes[middle].key <= px_signed_key(ticks))
			low = middle;
		else
			high = middle;
	}
	return timeline->periods_ns[timeline->changes[low].id];
}
