/*
 * A period's level is the logarithm of the cost over the yardstick.  Load that scales every
 * function leaves it alone, but a timer costs the same at any load, and traffic has another mix at
 * night.  So the model is
 *
 *		level = the side's mean + slopes * (load, cosine and sine of the time of day) + noise
 *
 * The slopes are fitted within the sides, each drawn towards 0 by a prior.  The error of the shift
 * between the means has three terms:
 *
 *		periods		their noise, over as many of them as are in effect independent
 *		slopes		where the data leave one open, all that it might explain
 *		instances	their spread, since a release replaces them and no period shows that
 */
#include "core/views/shift.h"

#include <math.h>

/* A part of the yardstick that is added to every cost, so that a rare one has a logarithm. */
#define COST_FLOOR 0.002

/* Deviations of the priors.  A timer's slope is -1, and few costs grow much faster than load. */
#define SLOPE_AT_LESS_LOAD 0.33
#define SLOPE_AT_MORE_LOAD 0.15
#define DAILY_SWING 0.3

/* What the prior of the load is worth against the slope that is seen; see adapt_prior. */
#define PRIOR_WEIGHT 0.1
#define FITTING_ROUNDS 6

/* The time of day counts once a side has this many of its hours.  choose_sides in SQL has the
 * first. */
#define HOURS_OF_A_DAY 18
#define HOURS_OF_A_LONG_TARGET 10

/* What instances are taken to differ by, and how many observations that belief is worth. */
#define USUAL_INSTANCE_DEVIATION 0.05
#define USUAL_INSTANCE_WEIGHT 1

/* Every variance has a floor, which is worth some degrees of freedom. */
#define FREEDOM_OF_FLOOR 4

/* A part of the periods is noisier than all, so it may fall this far short for nothing. */
#define SUBSET_SLACK 0.1

/* See overlap. */
#define UNSHARED_PART 0.3

#define COVARIATES 3

typedef struct side_fit
{
	uint32_t count;
	double mean;
	double covariate_means[COVARIATES];
	double levels[PX_MAX_OBSERVATIONS]; /* these two are less their means */
	double covariates[PX_MAX_OBSERVATIONS][COVARIATES];
	double residuals[PX_MAX_OBSERVATIONS];
	double least_variance; /* of a period, from sampling */
	double variance;	   /* of the mean */
} side_fit;

typedef struct model
{
	const px_observations *seen;
	uint32_t signature;
	px_cost_part part;
	side_fit sides[PX_SIDES];
	int covariate_count;
	double priors[COVARIATES];
	double precision[COVARIATES][COVARIATES]; /* of the slopes */
	double slopes[COVARIATES];
} model;

/* Satterthwaite's sum of variances. */
typedef struct variance_sum
{
	double variance;
	double instability;
} variance_sum;

static void
add_variance(variance_sum *sum, double variance, double freedom)
{
	sum->variance += variance;
	sum->instability += variance * variance / (freedom + FREEDOM_OF_FLOOR);
}

/* Periods and instances both show the noise of each instance over time, which must count once. */
static variance_sum
overlap(variance_sum a, variance_sum b)
{
	variance_sum greater = a.variance > b.variance ? a : b;
	variance_sum lesser = a.variance > b.variance ? b : a;

	return (variance_sum){greater.variance + UNSHARED_PART * lesser.variance,
						  greater.instability + pow(UNSHARED_PART, 2) * lesser.instability};
}

static double
cost_in(const model *fit, const px_observation *observation)
{
	double own = px_observed_weight(observation, px_item(fit->signature, PX_SELF));
	double total = px_observed_weight(observation, px_item(fit->signature, PX_TOTAL));

	return (fit->part == PX_OWN_COST ? own : fmax(0, total - own)) / observation->yardstick;
}

static double
level_in(const model *fit, const px_observation *observation)
{
	return log(cost_in(fit, observation) + COST_FLOOR);
}

static void
enter_side(model *fit, int side)
{
	const px_observation_list *periods = &fit->seen->periods[side];
	const px_observation *total = &fit->seen->totals[side];
	side_fit *one = &fit->sides[side];

	one->count = periods->count;
	for (uint32_t i = 0; i < one->count; i++)
	{
		const px_observation *period = &periods->items[i];

		one->levels[i] = level_in(fit, period);
		one->covariates[i][0] = log(period->yardstick / period->length);
		one->covariates[i][1] = period->clock[0] / period->samples;
		one->covariates[i][2] = period->clock[1] / period->samples;
		one->mean += one->levels[i] / one->count;
		for (int k = 0; k < COVARIATES; k++)
			one->covariate_means[k] += one->covariates[i][k] / one->count;
	}
	for (uint32_t i = 0; i < one->count; i++)
	{
		one->levels[i] -= one->mean;
		for (int k = 0; k < COVARIATES; k++)
			one->covariates[i][k] -= one->covariate_means[k];
	}
	one->least_variance = one->count / total->samples / (cost_in(fit, total) + COST_FLOOR);
	one->variance = one->least_variance / one->count;
}

static double
dot(const model *fit, const double *a, const double *b)
{
	double sum = 0;

	for (int k = 0; k < fit->covariate_count; k++)
		sum += a[k] * b[k];
	return sum;
}

/* Divides a vector by the precision.  That is positive definite, so no pivot is needed. */
static void
solve(const model *fit, double *vector)
{
	double matrix[COVARIATES][COVARIATES];

	memcpy(matrix, fit->precision, sizeof(matrix));
	for (int pivot = 0; pivot < fit->covariate_count; pivot++)
		for (int row = 0; row < fit->covariate_count; row++)
		{
			double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];

			for (int k = 0; k < fit->covariate_count; k++)
				matrix[row][k] -= factor * matrix[pivot][k];
			vector[row] -= factor * vector[pivot];
		}
	for (int k = 0; k < fit->covariate_count; k++)
		vector[k] /= matrix[k][k];
}

static void
fit_slopes(model *fit)
{
	for (int row = 0; row < fit->covariate_count; row++)
	{
		memset(fit->precision[row], 0, sizeof(fit->precision[row]));
		fit->precision[row][row] = 1 / (fit->priors[row] * fit->priors[row]);
		fit->slopes[row] = 0;
		for (const side_fit *one = fit->sides; one < fit->sides + PX_SIDES; one++)
			for (uint32_t i = 0; i < one->count; i++)
			{
				double weight = one->covariates[i][row] / (one->variance * one->count);

				fit->slopes[row] += weight * one->levels[i];
				for (int k = 0; k < fit->covariate_count; k++)
					fit->precision[row][k] += weight * one->covariates[i][k];
			}
	}
	solve(fit, fit->slopes);
}

/*
 * Most costs follow the load and a few are far from it, so one prior is too wide for the first and
 * too narrow for the rest.  It takes the size that the data show, and stays where they show
 * nothing.
 */
static void
adapt_prior(model *fit, double usual)
{
	double uncertainty[COVARIATES] = {1};

	solve(fit, uncertainty);
	fit->priors[0] = sqrt((PRIOR_WEIGHT * usual * usual + pow(fit->slopes[0], 2) + uncertainty[0]) /
						  (PRIOR_WEIGHT + 1));
}

/* A short series hides much of its neighbours' likeness, so the estimate of that is raised. */
static void
fit_noise(const model *fit, side_fit *one)
{
	double count = one->count;
	double squares = 0;
	double products = 0;
	double likeness, independent;

	for (uint32_t i = 0; i < one->count; i++)
	{
		one->residuals[i] = one->levels[i] - dot(fit, fit->slopes, one->covariates[i]);
		squares += one->residuals[i] * one->residuals[i];
		products += i > 0 ? one->residuals[i] * one->residuals[i - 1] : 0;
	}
	likeness = fmax(0, products / (squares + one->least_variance) + 1.5 / sqrt(count));
	independent = fmax(1, count * (1 - likeness) / (1 + likeness));
	one->variance = fmax(squares / fmax(1, count - 1 - fit->covariate_count) / independent,
						 one->least_variance / count);
}

/* The sides pool their spread, so that a lone canary has that of the others. */
static variance_sum
instance_variance(const model *fit)
{
	double squares = 0, freedom = 0, concentrations = 0;
	double variance;
	variance_sum sum = {0};

	for (int side = 0; side < PX_SIDES; side++)
	{
		const px_observation_list *instances = &fit->seen->instances[side];
		double samples = 0, concentration = 0, mean = 0, mean_square = 0;

		for (uint32_t i = 0; i < instances->count; i++)
			samples += instances->items[i].samples;
		for (uint32_t i = 0; i < instances->count; i++)
		{
			const px_observation *instance = &instances->items[i];
			double part, level;

			if (instance->samples == 0)
				continue;
			part = instance->samples / samples;
			level = level_in(fit, instance);
			concentration += part * part;
			mean += part * level;
			mean_square += part * level * level;
		}

		/* Rollups do not tell how many instances there were. */
		concentration = samples > 0 ? concentration : 1;
		squares += fmax(0, mean_square - mean * mean) / concentration;
		freedom += 1 / concentration - 1;
		concentrations += concentration;
	}

	/* The belief can only raise the spread, and the floor is no evidence beside many instances. */
	variance = fmax(squares / fmax(1, freedom),
					(squares + USUAL_INSTANCE_WEIGHT * pow(USUAL_INSTANCE_DEVIATION, 2)) /
						(freedom + USUAL_INSTANCE_WEIGHT));
	add_variance(&sum, variance * concentrations,
				 fmax(USUAL_INSTANCE_WEIGHT, freedom + USUAL_INSTANCE_WEIGHT - FREEDOM_OF_FLOOR));
	return sum;
}

/* How much the base stood out at these hours of the day, as it would if a job ran each night. */
static double
base_excess(const model *fit, uint32_t hours)
{
	double excess = -INFINITY;

	for (uint32_t i = 0; i < fit->sides[PX_BASE].count; i++)
		if (fit->seen->periods[PX_BASE].items[i].hours & hours)
			excess = fmax(excess, fit->sides[PX_BASE].residuals[i]);
	return isfinite(excess) ? excess : 0;
}

/* What such a job may have added to the shift, or else a warming up that is over. */
static double
passing_part(const model *fit, bool has_day)
{
	const side_fit *target = &fit->sides[PX_TARGET];
	uint32_t last_third = target->count * 2 / 3;
	double daily = 0;
	double faded = 0;

	for (uint32_t i = 0; has_day && i < target->count; i++)
		daily += base_excess(fit, fit->seen->periods[PX_TARGET].items[i].hours) / target->count;
	for (uint32_t i = last_third; i < target->count; i++)
		faded -= target->residuals[i] / (target->count - last_third);
	return fmax(0, fmax(daily, faded) - SUBSET_SLACK);
}

px_shift
px_measure_shift(const px_observations *seen, uint32_t signature, px_cost_part part)
{
	bool has_day = __builtin_popcount(seen->totals[PX_BASE].hours) >= HOURS_OF_A_DAY;
	bool is_long = __builtin_popcount(seen->totals[PX_TARGET].hours) >= HOURS_OF_A_LONG_TARGET;
	model fit = {seen, signature, part, .covariate_count = has_day || is_long ? COVARIATES : 1,
				 .priors = {0, DAILY_SWING, DAILY_SWING}};
	const side_fit *base = &fit.sides[PX_BASE];
	const side_fit *target = &fit.sides[PX_TARGET];
	double gaps[COVARIATES], leverage[COVARIATES];
	double usual_slope;
	variance_sum error = {0};
	px_shift shift = {cost_in(&fit, &seen->totals[PX_BASE])};

	for (int side = 0; side < PX_SIDES; side++)
		enter_side(&fit, side);
	for (int k = 0; k < COVARIATES; k++)
		gaps[k] = leverage[k] = target->covariate_means[k] - base->covariate_means[k];
	fit.priors[0] = usual_slope = gaps[0] < 0 ? SLOPE_AT_LESS_LOAD : SLOPE_AT_MORE_LOAD;

	/* The first round knows of no noise but sampling. */
	for (int round = 0; round < FITTING_ROUNDS; round++)
	{
		if (round > 0)
			adapt_prior(&fit, usual_slope);
		fit_slopes(&fit);
		for (int side = 0; side < PX_SIDES; side++)
			fit_noise(&fit, &fit.sides[side]);
	}
	solve(&fit, leverage);
	add_variance(&error, base->variance, base->count - 1);
	add_variance(&error, target->variance, target->count - 1);
	error = overlap(error, instance_variance(&fit));
	add_variance(&error, dot(&fit, gaps, leverage), base->count + target->count - 2);

	shift.ratio = target->mean - base->mean - dot(&fit, fit.slopes, gaps);
	shift.least_ratio = shift.ratio - passing_part(&fit, has_day);
	shift.change = fmax(-shift.before, expm1(shift.ratio) * (shift.before + COST_FLOOR));
	shift.error = sqrt(error.variance);
	shift.freedom = error.variance * error.variance / error.instability;
	return shift;
}
