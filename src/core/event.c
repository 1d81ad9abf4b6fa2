/* The table of events that have a kind, and the table of time units. */
#include "core/event.h"

typedef struct known_event
{
	const char *name;
	px_claim claim;
} known_event;

static const char *const kind_names[PX_KIND_COUNT] = {"cpu",  "wall",  "alloc", "heap",
													  "lock", "other", "wait",	"io"};

const px_kind px_kinds_in_order[PX_KIND_COUNT] = {PX_KIND_CPU,	PX_KIND_WALL, PX_KIND_ALLOC,
												  PX_KIND_HEAP, PX_KIND_LOCK, PX_KIND_WAIT,
												  PX_KIND_IO,	PX_KIND_OTHER};

#define CYCLES_RANK 6

/* Rank 0 is for an event that is named like its kind, as pprof's cpu and wall are. */
static const known_event known_events[] = {
	{"CPU_TIME_SAMPLE", {PX_KIND_CPU, 1}},
	{"EXECUTION_SAMPLE", {PX_KIND_CPU, 2}},
	{"DATADOG_EXECUTION_SAMPLE", {PX_KIND_CPU, 3}},
	{"cpu-clock", {PX_KIND_CPU, 4}},
	{"task-clock", {PX_KIND_CPU, 5}},
	{"cpu-cycles", {PX_KIND_CPU, CYCLES_RANK}},
	{"cycles", {PX_KIND_CPU, CYCLES_RANK}},
	{"samples", {PX_KIND_CPU, 7}},
	{"WALL_CLOCK_SAMPLE", {PX_KIND_WALL, 1}},
	{"OBJECT_ALLOCATION_IN_NEW_TLAB", {PX_KIND_ALLOC, 1, true}},
	{"OBJECT_ALLOCATION_OUTSIDE_TLAB", {PX_KIND_ALLOC, 1, true}},
	{"OBJECT_ALLOCATION_SAMPLE", {PX_KIND_ALLOC, 2}},
	{"DATADOG_OBJECT_SAMPLE", {PX_KIND_ALLOC, 3}},
	{"alloc_space", {PX_KIND_ALLOC, 4}},
	{"ALLOCATION", {PX_KIND_ALLOC, 5}},
	{"MALLOC", {PX_KIND_ALLOC, 6}},
	{"PROFILER_LIVE_OBJECT", {PX_KIND_HEAP, 1}},
	{"inuse_space", {PX_KIND_HEAP, 2}},
	{"space", {PX_KIND_HEAP, 3}},
	{"HEAP_RETAINED", {PX_KIND_HEAP, 4}},
	{"MALLOC_LEAK", {PX_KIND_HEAP, 5}},
	{"LIVE_ALLOCATION", {PX_KIND_HEAP, 6}},
	{"LOCK", {PX_KIND_LOCK, 1}},
	{"delay", {PX_KIND_LOCK, 2}},
	{"NATIVE_LOCK", {PX_KIND_LOCK, 3}},
	{"MONITOR_WAIT", {PX_KIND_WAIT, 1, true}},
	{"THREAD_SLEEP", {PX_KIND_WAIT, 1, true}},
	{"SOCKET_READ", {PX_KIND_IO, 1, true}},
	{"SOCKET_WRITE", {PX_KIND_IO, 1, true}},
	{"FILE_READ", {PX_KIND_IO, 1, true}},
	{"FILE_WRITE", {PX_KIND_IO, 1, true}},

	/* A JVM records these unasked, so they come after any other event without a kind. */
	{"GC_PAUSE", {PX_KIND_OTHER, 2}},
	{"VIRTUAL_THREAD_PINNED", {PX_KIND_OTHER, 3}},
	{"PROCESS_CPU", {PX_KIND_OTHER, 4}},
	{"EXCEPTION", {PX_KIND_OTHER, 5}},
	{"OLD_OBJECT", {PX_KIND_OTHER, 6}},

	/* The pprof types of Pyroscope's .NET agent, Alloy, OpenTelemetry and Datadog's agents. */
	{"cpu-time", {PX_KIND_CPU, 4}},
	{"wall-time", {PX_KIND_WALL, 2}},
	{"alloc_in_new_tlab_bytes", {PX_KIND_ALLOC, 1, true}},
	{"alloc_outside_tlab_bytes", {PX_KIND_ALLOC, 1, true}},
	{"alloc_sample_bytes", {PX_KIND_ALLOC, 2}},
	{"alloc_size", {PX_KIND_ALLOC, 4}},
	{"alloc-size", {PX_KIND_ALLOC, 4}},
	{"alloc-space", {PX_KIND_ALLOC, 4}},
	{"allocated_space", {PX_KIND_ALLOC, 4}},
	{"malloc_bytes", {PX_KIND_ALLOC, 6}},
	{"heap-space", {PX_KIND_HEAP, 3}},
	{"inuse-space", {PX_KIND_HEAP, 3}},
	{"lock_time", {PX_KIND_LOCK, 2}},
	{"lock-time", {PX_KIND_LOCK, 2}},
	{"lock-acquire-wait", {PX_KIND_LOCK, 2}},
	{"offcpu-time", {PX_KIND_WAIT, 1, true}},
	{"off_cpu", {PX_KIND_WAIT, 1, true}},
};

/* The levels besides the events of the kind heap. */
static const char *const other_levels[] = {
	"HEAP_SHALLOW", "HEAP_PATHS",	 "goroutine",	  "goroutines", "inuse_objects", "objects",
	"threadcreate", "goroutineleak", "inuse-objects", "live",		"OLD_OBJECT",
};

const char *
px_kind_name(px_kind kind)
{
	return kind_names[kind];
}

/* On a processor with two sorts of core, perf has an event for each. */
static bool
is_of_hybrid_core(px_text name)
{
	return px_text_starts_with(name, PX_TEXT("cpu_core/")) ||
		   px_text_starts_with(name, PX_TEXT("cpu_atom/"));
}

/* Other spellings of "cycles" are hiperf's "hw-cycles", "cycles:u", "cycles/freq=99/",
 * "cpu/cycles/P". */
static px_text
perf_name(px_text name)
{
	px_text prefix = px_text_before(name, '-');

	if (prefix.size < name.size &&
		(px_text_is(prefix, "sw") || px_text_is(prefix, "hw") || px_text_is(prefix, "raw")))
		name = px_text_from(name, prefix.size + 1);
	if (is_of_hybrid_core(name) || px_text_starts_with(name, PX_TEXT("cpu/")))
		name = px_text_from(name, px_text_before(name, '/').size + 1);
	return px_text_before(px_text_before(px_text_before(name, ':'), '/'), ',');
}

bool
px_event_is_perf_clock(px_text name)
{
	return px_text_is(perf_name(name), "cpu-clock") || px_text_is(perf_name(name), "task-clock");
}

bool
px_event_is_perf_cycles(px_text name)
{
	return px_text_is(perf_name(name), "cpu-cycles") || px_text_is(perf_name(name), "cycles");
}

px_claim
px_event_claim(px_text name, bool is_only_event)
{
	const px_claim other = {PX_KIND_OTHER, 1};

	if (px_text_equal_any_case(name, PX_TEXT("samples")) && !is_only_event)
		return other;
	if (is_of_hybrid_core(name) && px_event_is_perf_cycles(name))
		return (px_claim){PX_KIND_CPU, CYCLES_RANK, true};
	if (px_event_is_perf_clock(name) || px_event_is_perf_cycles(name))
		name = perf_name(name);
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		if (px_text_is(name, kind_names[kind]))
			return (px_claim){kind, 0};
	for (size_t i = 0; i < px_lengthof(known_events); i++)
		if (px_text_equal_any_case(name, px_text_of(known_events[i].name)))
			return known_events[i].claim;
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		if (px_text_equal_any_case(name, px_text_of(kind_names[kind])))
			return (px_claim){kind, 0};
	return other;
}

px_nature
px_event_nature(px_text name)
{
	for (size_t i = 0; i < px_lengthof(other_levels); i++)
		if (px_text_equal_any_case(name, px_text_of(other_levels[i])))
			return PX_LEVEL;
	return px_event_claim(name, false).kind == PX_KIND_HEAP ? PX_LEVEL : PX_FLOW;
}

bool
px_event_is_well_known(px_text name)
{
	for (size_t i = 0; i < px_lengthof(known_events); i++)
		if (px_text_equal_any_case(name, px_text_of(known_events[i].name)))
			return true;
	return px_event_is_perf_clock(name) || px_event_is_perf_cycles(name);
}

bool
px_event_counts_samples(px_text name, px_text unit)
{
	return px_text_is(unit, "samples") ||
		   (px_text_is(name, "samples") && px_text_is(unit, "count"));
}

int64_t
px_unit_nanoseconds(px_text unit)
{
	static const struct
	{
		const char *spellings[3];
		int64_t nanoseconds;
	} units[] = {
		{{"nanoseconds", "nanosecond", "ns"}, 1},
		{{"microseconds", "microsecond", "us"}, 1000},
		{{"milliseconds", "millisecond", "ms"}, 1000000},
		{{"seconds", "second", "s"}, 1000000000},
	};

	for (size_t i = 0; i < px_lengthof(units); i++)
		for (size_t j = 0; j < px_lengthof(units[i].spellings); j++)
			if (px_text_is(unit, units[i].spellings[j]))
				return units[i].nanoseconds;
	return 0;
}

int64_t
px_unit_parts(px_text unit)
{
	if (px_text_ends_with(unit, PX_TEXT("/1000")))
		return 1000;
	if (px_text_ends_with(unit, PX_TEXT("/1000000")))
		return 1000000;
	return px_text_ends_with(unit, PX_TEXT("/1000000000")) ? PX_MAX_UNIT_PARTS : 1;
}

px_text
px_whole_unit(px_text unit)
{
	if (px_unit_parts(unit) > 1)
		unit.size -= px_text_after_last(unit, '/').size + 1;
	return unit;
}
