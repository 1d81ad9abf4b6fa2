/* How a cost differs between two versions, at like load, and how well that is known. */
#ifndef PX_SHIFT_H
#define PX_SHIFT_H

#include "core/views/observations.h"

/* What is measured of a function. */
typedef enum px_cost_part
{
	PX_OWN_COST,
	PX_CALLEES_COST,
} px_cost_part;

typedef struct px_shift
{
	double before; /* these two are parts of the yardstick */
	double change;

	/* By logarithms. */
	double ratio;
	double
		least_ratio; /* lower, if it has not lasted, or the base had it at that time of day too */
	double error;
	double freedom;
} px_shift;

extern px_shift px_measure_shift(const px_observations *seen, uint32_t signature,
								 px_cost_part part);

#endif
