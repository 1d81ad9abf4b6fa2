/* How the samples of one event type are read from a chunk.  See samples.h. */
#ifndef PX_JFR_PLAN_H
#define PX_JFR_PLAN_H

#include "formats/jfr/contexts.h"
#include "formats/jfr/cpu_load.h"
#include "formats/jfr/event_types.h"
#include "formats/jfr/outlet.h"
#include "formats/jfr/recording.h"
#include "formats/jfr/repeats.h"

/* What the plans of one chunk share. */
typedef struct jfr_sampling
{
	jfr_recording *recording;
	jfr_run *run;
	const jfr_chunk *chunk;
	bool is_from_profiler;
	jfr_stacks *stacks;
	jfr_periods periods;
	jfr_cpu_loads cpu_loads;
	jfr_exceptions exceptions;
	bool marks_wall_by_state;
	px_map is_wall_state;
	uint64_t *batch_fields;
} jfr_sampling;

/* A record's body, as offsets in the chunk. */
typedef struct jfr_span
{
	uint32_t start;
	uint32_t end;
} jfr_span;

typedef struct jfr_plan
{
	const jfr_event_type *meaning;
	jfr_layout layout;

	/* The rest is for samples and frees only. */
	jfr_span *queue;
	size_t queued;
	size_t queue_limit;

	jfr_slot time;
	jfr_slot weights[2];
	jfr_slot address;
	jfr_site site;
	jfr_contexts contexts;
	jfr_outlet outlet;
	size_t read_count;
	jfr_repeat *repeats; /* NULL until there are samples enough to pay for it */
	bool has_estimates;	 /* which the cache of repeats cannot hold */

	/* For parks. */
	jfr_outlet waits;
	px_map is_lock; /* by raw class */

	/* For timed samples. */
	jfr_slot state;
	jfr_slot own_period;
	jfr_slot span;
	int64_t samples_per_row;
	px_map series; /* by period and sampler */
} jfr_plan;

PX_INLINE px_cursor
jfr_cursor_over(const jfr_chunk *chunk, jfr_span span)
{
	px_cursor record = chunk->bytes;

	record.end = record.at + span.end;
	record.at += span.start;
	return record;
}

#endif
