/*
 * Turning readings of running totals into flows, which add up.
 *
 * A reading's increase is what it has beyond the last one.  A reading with none before it, or in
 * which a stack fell, is a baseline: nobody knows when that cost arose, so it counts under its
 * events' names and not under their kinds.  One that is older than the last adds nothing.  By name,
 * the readings of one process thus add up to its last, in whatever order they come.
 */
#ifndef PX_INCREASE_H
#define PX_INCREASE_H

#include "core/builder.h"
#include "core/profile.h"

typedef struct px_increase
{
	px_builder *builder; /* in the reading's arena, with its other series as they were */
	bool is_latest;		 /* the next reading is to be compared with this one */
} px_increase;

/*
 * What the running totals are of, such as "alloc": only readings of one kind are compared.  Empty
 * if there are none, and an error if they are a merge.
 */
extern px_text px_reading_kind(px_profile *profile);

/* "last" is NULL if there is none.  The reading's summary is changed to that of the result. */
extern px_increase px_increase_since(px_profile *reading, px_profile *last, bool keeps_samples);

#endif
