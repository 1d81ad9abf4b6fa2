/* The functions whose cost rose by more than the spread between recordings explains. */
#ifndef PX_REGRESSIONS_H
#define PX_REGRESSIONS_H

#include "core/views/costs.h"

#define PX_DEFAULT_MIN_CHANGE 0.001
#define PX_DEFAULT_FDR 0.05

typedef struct px_regression_query
{
	px_profile *const *recordings; /* the base's, then the target's; none is NULL */
	uint32_t counts[PX_SIDES];
	const px_text *event;
	px_measure measure;
	px_granularity granularity;
	double min_change;
	double fdr;
	px_per per;
} px_regression_query;

typedef struct px_regression
{
	px_text signature;
	px_basis basis;
	double share[PX_SIDES]; /* these two are means over the side's recordings */
	double cost[PX_SIDES];
	double q_value;
} px_regression;

typedef struct px_regressions
{
	px_regression *rows;
	uint32_t count;
} px_regressions;

/*
 * Self rows first, greatest rise first.  Fails with PX_TOO_LITTLE_DATA where an empty result would
 * mean nothing, and warns of recordings that are left out for lacking the event.
 */
extern px_regressions px_find_regressions(px_arena *arena, const px_regression_query *query);

#endif
