/* How far each of some profiles is from the typical one of the others. */
#ifndef PX_OUTLIERS_H
#define PX_OUTLIERS_H

#include "core/profile.h"

typedef struct px_outlier
{
	int64_t samples;
	bool is_judged;	   /* it has enough samples, and so has another */
	double distance;   /* from 0 to 1 */
	px_text signature; /* that differs most; empty if none differs by more than chance */
} px_outlier;

/* One for each profile. */
extern px_outlier *px_find_outliers(px_arena *arena, px_profile *const *profiles, uint32_t count,
									const px_text *event);

#endif
