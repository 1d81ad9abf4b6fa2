/*
 * Dividing a total that comes in parts.  Each part's remainder is carried on to the next, so the
 * results add up to the total's own quotient, rounded half away from zero, and none is off by more
 * than 1.
 */
#ifndef PX_MEAN_H
#define PX_MEAN_H

#include "core/base/host.h"

typedef struct px_carry
{
	int64_t exact;	 /* the sum of the parts so far */
	int64_t rounded; /* and of their results */
} px_carry;

/* What "part" adds to the mean of so many recordings.  Fewer than two leave it as it is. */
PX_INLINE int64_t
px_add_to_mean(px_host *host, px_carry *carry, int64_t part, int64_t recordings)
{
	int64_t before = carry->rounded;
	int64_t rest;

	if (recordings < 2)
		return part;
	carry->exact = px_add(host, carry->exact, part);
	rest = carry->exact % recordings;
	carry->rounded = carry->exact / recordings + (rest >= recordings - recordings / 2) -
					 (-rest >= recordings - recordings / 2);
	return px_subtract(host, carry->rounded, before);
}

#endif
