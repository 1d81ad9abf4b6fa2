/* The functions that did not change, by whose cost in a run that run's speed is known. */
#ifndef PX_YARDSTICK_H
#define PX_YARDSTICK_H

#include "core/views/ledger.h"

typedef struct px_yardstick
{
	double *factors;		 /* by item; 0 for one that is no part of it */
	uint32_t function_count; /* 0 if no function has the samples for it */
	double variance;		 /* of a reading, from sampling alone */
} px_yardstick;

/* "shares" is a ledger of shares.  A ratio within "tolerance" of the median is no change. */
extern px_yardstick px_choose_yardstick(px_arena *arena, const px_ledger *shares, double tolerance);

/* The yardstick's share of a run that is in that ledger, where 1 is its usual share. */
extern double px_read_yardstick(const px_yardstick *yardstick, const px_shares *run);

#endif
