/*
 * The mechanism of every transform.  A transform says which node of a new tree each stored stack
 * becomes, if any, and px_rewrite carries the weights there: the single samples if the builder
 * keeps them, or else the totals.  Frames and contexts are imported as they are used, so nothing
 * that a transform drops is left in its result.
 */
#ifndef PX_REWRITE_H
#define PX_REWRITE_H

#include "core/import.h"

typedef struct px_rewriter px_rewriter;

/*
 * The node that a stack becomes, or PX_NONE to drop it.  Stacks come in their stored order.  If no
 * single samples are kept, it may also change the stack's samples and weight.
 */
typedef uint32_t (*px_placer)(px_rewriter *rewriter, px_stack_reader *stack);

/* A transform that has state of its own puts this first in a larger struct. */
struct px_rewriter
{
	px_importer importer; /* from which profile, into which builder */
	px_placer place;

	/* If there is a filter, "place" sees only the stacks of the samples that pass it. */
	bool (*filter)(const px_rewriter *rewriter, const px_sample *sample);

	const px_text *event; /* if px_rewrite_start_event was given one */

	/* Set by px_rewrite. */
	const px_series *series;
	uint32_t built; /* how deep the path is still as it was when a stack was last built */
	uint32_t *context_ids;
};

/* Into a new builder, which has the profile's summary and no series. */
extern px_importer px_rewrite_start_bare(px_profile *profile, bool keeps_samples);

/* The same, with the profile's series but not their stacks. */
extern px_importer px_rewrite_start(px_profile *profile, bool keeps_samples);

/* The same, for the series that belong to one event.  The result then has no default event. */
extern px_importer px_rewrite_start_event(px_profile *profile, bool keeps_samples,
										  const px_text *event);

/* Adds every series of the profile to the builder, and returns that. */
extern px_builder *px_rewrite(px_rewriter *rewriter);

/* Adds one series of the profile to any of the builder's, which keeps no single samples. */
extern void px_rewrite_series(px_rewriter *rewriter, uint32_t from, uint32_t to);

/* For "place": the stack from this depth down, or all of it. */
extern uint32_t px_copy_from(px_rewriter *rewriter, px_stack_reader *stack, uint32_t first);
extern uint32_t px_copy_stack(px_rewriter *rewriter, px_stack_reader *stack);

#endif
