/*
 * The call that a blocked thread is blocked in.  Its stack ends in the runtime's way of parking,
 * which is the same for every lock and every channel and so tells none from another.
 */
#ifndef PX_SITE_H
#define PX_SITE_H

#include "core/profile.h"

typedef struct px_site_finder
{
	px_profile *profile;
	uint32_t *owners; /* by frame, once it has been met */
	uint32_t *sites;  /* by depth: the site of a stack that ends there */
} px_site_finder;

/* Whether the series' stacks are those of threads that wait. */
extern bool px_series_is_of_waiting(const px_series *series);

extern px_site_finder px_site_finder_of(px_profile *profile);

/*
 * The depth of the program's own innermost frame; if it has none, of the standard library's.  It
 * looks only at the frames that are new, so it must be given every stack of a series.
 */
extern uint32_t px_site_depth(px_site_finder *finder, const px_stack_reader *stack);

#endif
