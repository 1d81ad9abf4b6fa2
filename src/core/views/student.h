/* Student's t distribution, and the test of two means that stands on it. */
#ifndef PX_STUDENT_H
#define PX_STUDENT_H

#include "core/base/arena.h"

/* At least two observations, whose variance is above 0. */
typedef struct px_spread
{
	double count;
	double mean;
	double variance;
} px_spread;

/* The chance of a value above "t".  The degrees of freedom are positive, and need not be whole. */
extern double px_student_tail(double t, double freedom);

/* The chance that the mean would rise by so much, had nothing changed. */
extern double px_chance_of_rise(px_spread before, px_spread after);

/*
 * Yuen's: it leaves out the outermost values, up to a quarter at each end, so that a test is not
 * blinded by a few wild ones.  The order of the values changes nothing.
 */
extern px_spread px_trimmed_spread(px_arena *arena, const double *values, uint32_t count,
								   double least_variance);

/* The variance of the difference between the two means. */
extern double px_variance_of_change(px_spread before, px_spread after);

#endif
