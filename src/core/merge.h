/*
 * Adding profiles together.  The result is the same for any order and grouping of the inputs, and
 * has trees and totals but no single samples, so its memory follows the merged tree.
 */
#ifndef PX_MERGE_H
#define PX_MERGE_H

#include "core/builder.h"
#include "core/profile.h"

/* A builder in "arena" that holds the first input.  Writing it at once compacts that input. */
extern px_builder *px_merge_start(px_arena *arena, px_profile *first);

/* Keeps no pointer into "profile". */
extern void px_merge_add(px_builder *merged, px_profile *profile);

/* The same two for the series that belong to one event.  The result then has no default event. */
extern px_builder *px_merge_start_event(px_arena *arena, px_profile *first, const px_text *event);
extern void px_merge_add_event(px_builder *merged, px_profile *profile, const px_text *event);

#endif
