/*
 * The tail is half of the regularized incomplete beta function I_x(freedom / 2, 1 / 2), at
 * x = freedom / (freedom + t^2).  That is summed as a continued fraction, so a small tail keeps its
 * relative precision.
 */
#include "core/views/student.h"

#include <float.h>
#include <math.h>

#include "core/base/sort.h"

/* With one parameter at 1/2, the fraction settles long before this. */
#define MAX_TERMS 1000

/* The numerator of this number, from 1, in 1 + d1 / (1 + d2 / (1 + ...)). */
static double
numerator(int number, double a, double b, double x)
{
	int m = number / 2;
	double factor = number % 2 ? -(a + m) * (a + b + m) : m * (b - m);

	return factor * x / ((a + number - 1) * (a + number));
}

static double
not_zero(double value)
{
	return value == 0 ? DBL_EPSILON * DBL_EPSILON : value;
}

/* By Lentz's method.  "rest" is 1 - x, which the caller knows more precisely. */
static double
incomplete_beta(double a, double b, double x, double rest)
{
	double fraction = 1;
	double upper = 1;
	double lower = 0;

	for (int number = 1; number <= MAX_TERMS; number++)
	{
		double term = numerator(number, a, b, x);

		upper = not_zero(1 + term / upper);
		lower = 1 / not_zero(1 + term * lower);
		fraction *= upper * lower;
		if (fabs(upper * lower - 1) < 4 * DBL_EPSILON)
			break;
	}
	return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(rest)) / (a * fraction);
}

double
px_student_tail(double t, double freedom)
{
	double a = freedom / 2;
	double b = 0.5;
	double x = freedom / (freedom + t * t);
	double rest = t * t / (freedom + t * t);
	double both_tails;

	/* The fraction converges quickly only on one side of the distribution's mean. */
	if (x < (a + 1) / (a + b + 2))
		both_tails = incomplete_beta(a, b, x, rest);
	else
		both_tails = 1 - incomplete_beta(b, a, rest, x);
	return t < 0 ? 1 - both_tails / 2 : both_tails / 2;
}

double
px_variance_of_change(px_spread before, px_spread after)
{
	return before.variance / before.count + after.variance / after.count;
}

/*
 * The greater of Welch's p-value and Student's.  The first errs when a small side happens to agree
 * closely, and the second when a small side truly varies more.
 */
double
px_chance_of_rise(px_spread before, px_spread after)
{
	double rise = after.mean - before.mean;
	double variance = px_variance_of_change(before, after);
	double part = before.variance / before.count / variance;
	double welch_freedom =
		1 / (part * part / (before.count - 1) + (1 - part) * (1 - part) / (after.count - 1));
	double freedom = before.count + after.count - 2;
	double pooled =
		(before.variance * (before.count - 1) + after.variance * (after.count - 1)) / freedom;

	return fmax(
		px_student_tail(rise / sqrt(variance), welch_freedom),
		px_student_tail(rise / sqrt(pooled / before.count + pooled / after.count), freedom));
}

static int
compare_values(uint32_t a, uint32_t b, const void *argument)
{
	const double *values = argument;

	return px_compare_reals(values[a], values[b]);
}

px_spread
px_trimmed_spread(px_arena *arena, const double *values, uint32_t count, double least_variance)
{
	px_sort_item *order = px_alloc(arena, count, sizeof(px_sort_item));
	uint32_t cut = (count - 2) / 4;
	uint32_t kept = count - 2 * cut;
	double least, most, center;
	double sum = 0;
	double squares = 0;

	for (uint32_t i = 0; i < count; i++)
		order[i] = (px_sort_item){0, i};
	px_sort(arena, order, count, compare_values, values);
	least = values[order[cut].id];
	most = values[order[count - cut - 1].id];
	for (uint32_t i = cut; i < count - cut; i++)
		sum += values[order[i].id];

	/* For the variance, a value that was cut counts as the nearest that was kept. */
	center = (sum + cut * (least + most)) / count;
	for (uint32_t i = 0; i < count; i++)
		squares += pow(fmax(least, fmin(most, values[order[i].id])) - center, 2);
	px_free(arena, order);
	return (px_spread){kept, sum / kept, fmax(squares / (kept - 1), least_variance)};
}
