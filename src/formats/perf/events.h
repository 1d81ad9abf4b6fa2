/* What the samples of perf's events weigh. */
#ifndef PX_PERF_EVENTS_H
#define PX_PERF_EVENTS_H

#include "core/builder.h"
#include "formats/perf/syntax.h"

typedef struct perf_events
{
	px_builder *builder;
	px_dict names;
	px_map series_of_event;
	int64_t *periods_ns; /* of the events that --header described, which are the first names */
	uint32_t described_count;
	px_buffer repaired;
} perf_events;

extern void px_perf_events_init(perf_events *events, px_arena *arena, px_builder *builder);

/* Learns what it can from a comment of --header. */
extern void px_perf_read_comment(perf_events *events, px_text line);

/* "is_idle" samples count under the event's name, but are no CPU time. */
extern uint32_t px_perf_series(perf_events *events, const perf_heading *heading, bool is_idle);

#endif
