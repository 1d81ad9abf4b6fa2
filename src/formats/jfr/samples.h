/*
 * Reading the events that are samples.  Each type gets a plan, made from the chunk's metadata:
 * which leading fields to decode, and where among them each wanted one is.
 *
 * Records queue up by type and are read in batches, one step at a time for the whole batch.  The
 * branches then repeat, and the cache misses of neighbouring samples overlap.  Samples that have a
 * period, and exceptions, stay in their queue until the chunk's settings and counts are known.
 */
#ifndef PX_JFR_SAMPLES_H
#define PX_JFR_SAMPLES_H

#include "formats/jfr/plan.h"

extern void px_jfr_start_sampling(jfr_sampling *sampling, jfr_recording *recording, jfr_run *run,
								  const jfr_chunk *chunk, bool is_from_profiler);
extern void px_jfr_plan_samples(jfr_sampling *sampling, jfr_plan *plan);
extern void px_jfr_read_queue(jfr_sampling *sampling, jfr_plan *plan);

PX_INLINE void
jfr_queue_sample(jfr_sampling *sampling, jfr_plan *plan, px_cursor record)
{
	const jfr_chunk *chunk = sampling->chunk;
	uint32_t start = jfr_offset_of(chunk, &record);

	plan->queue = px_reserve(chunk->arena, plan->queue, plan->queued + 1, sizeof(jfr_span));
	plan->queue[plan->queued++] = (jfr_span){start, start + px_left(&record)};
	if (px_unlikely(plan->queued == plan->queue_limit))
		px_jfr_read_queue(sampling, plan);
}

#endif
