/*
 * How many objects were allocated, and how many waits there were: the choices count(alloc),
 * count(lock) and count(wait).
 *
 * Most recorders give these as the samples of the kind.  Go gives them an event of their own, which
 * folded text brings in an upload of its own: there the samples of the weights are only lines.
 * Each series is judged alone, so the count of a merge is the sum of those of its parts.
 */
#ifndef PX_OCCURRENCES_H
#define PX_OCCURRENCES_H

#include "core/model.h"

/* The kind in a choice such as count(alloc); PX_KIND_OTHER if the choice is not one of these. */
extern px_kind px_kind_to_count(px_text choice);

/* Whether it is one of Go's events that count.  Those of a block profile are of the kind wait. */
extern bool px_is_count_event(const px_series *series);

/* Whether its samples are occurrences of the kind. */
extern bool px_counts_occurrences(const px_series *series, px_kind kind);

#endif
