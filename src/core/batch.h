/*
 * Packing: from a batch of values to one dictionary, and a thin value for each.  Every value is
 * added, then the dictionary is written, and then each value is given again.
 */
#ifndef PX_BATCH_H
#define PX_BATCH_H

#include "core/thin.h"

typedef struct px_batch
{
	px_builder *builder;
	uint64_t id;
	uint32_t *places; /* by node of the builder, once the dictionary is written */
} px_batch;

extern px_batch px_batch_start(px_arena *arena, uint64_t id);

/* Until it is, any value fits. */
extern bool px_batch_is_full(const px_batch *batch);

/*
 * Returns the node of each stack, series after series.  NULL for a value that must stay whole: one
 * that is too large, or that would not come back as it is.
 */
extern const uint32_t *px_batch_add(px_batch *batch, px_profile *profile);

extern px_bytes px_batch_write_dictionary(px_batch *batch);

/* The result is in the profile's arena. */
extern px_bytes px_batch_write_thin(const px_batch *batch, px_profile *profile,
									const uint32_t *nodes);

#endif
