/*
 * A slow run leaves shares as they are, and the shares of all the functions that did not change
 * differ between the sides by one ratio.  That is taken to be the median ratio, and the yardstick
 * is the functions whose ratio is within chance of it.  The median itself would be a biased
 * yardstick, since the functions that changed still pull it their way.
 */
#include "core/views/yardstick.h"

#include <math.h>

#include "core/base/sort.h"

/* For a run, on either side.  With fewer, a ratio is mostly noise. */
#define MIN_SAMPLES 10

/* How far a ratio may be from the median, in standard errors. */
#define MAX_DISTANCE 2.5

typedef struct candidate
{
	uint32_t item;
	double share;
	double samples;
	double ratio; /* the target's share over the base's */
	double error; /* of the ratio's logarithm */
} candidate;

static candidate
describe(const px_ledger *shares, uint32_t item)
{
	candidate function = {item, .samples = INFINITY};
	double variance = 0;

	for (int side = 0; side < PX_SIDES; side++)
	{
		px_spread spread = px_ledger_spread(shares, item, side);

		if (spread.mean <= 0)
			return (candidate){item};
		function.share += spread.mean / PX_SIDES;
		function.samples =
			fmin(function.samples, spread.mean / px_ledger_sample_size(shares, side));
		variance += spread.variance / spread.count / (spread.mean * spread.mean);
	}
	function.ratio =
		px_ledger_mean(shares, item, PX_TARGET) / px_ledger_mean(shares, item, PX_BASE);
	function.error = sqrt(variance);
	return function;
}

static int
compare_samples(uint32_t a, uint32_t b, const void *argument)
{
	const candidate *functions = argument;

	return px_compare_reals(functions[a].samples, functions[b].samples);
}

/* A heavy function counts for more than a light one, but a few light ones outvote it. */
static double
votes_of(const candidate *function)
{
	return log(function->samples);
}

static double
median_ratio(const candidate *functions, const px_sort_item *order, uint32_t count)
{
	double votes = 0;
	uint32_t rank = count - 1;

	for (uint32_t i = 0; i < count; i++)
		votes += votes_of(&functions[order[i].id]) / 2;
	while (rank > 0 && (votes -= votes_of(&functions[order[rank].id])) > 0)
		rank--;
	return functions[order[rank].id].ratio;
}

/*
 * A function weighs the root of its samples.  Its samples would be best against sampling noise, but
 * would leave all to one heavy function, which has noise of its own.
 */
static void
weigh_functions(px_yardstick *yardstick, const candidate *functions, const px_sort_item *order,
				uint32_t count, double tolerance)
{
	double median = median_ratio(functions, order, count);
	double weights = 0;

	for (uint32_t i = 0; i < count; i++)
	{
		const candidate *function = &functions[order[i].id];

		if (fabs(log(function->ratio / median)) > fmax(tolerance, MAX_DISTANCE * function->error))
			continue;
		yardstick->factors[function->item] = sqrt(function->samples) / function->share;
		yardstick->function_count++;
		weights += sqrt(function->samples);
	}
	for (uint32_t i = 0; i < count; i++)
		yardstick->factors[functions[i].item] /= weights;
	yardstick->variance = yardstick->function_count / (weights * weights);
}

px_yardstick
px_choose_yardstick(px_arena *arena, const px_ledger *shares, double tolerance)
{
	px_yardstick yardstick = {px_alloc_zeroed(arena, shares->item_count, sizeof(double))};
	candidate *functions = px_alloc(arena, shares->item_count / PX_BASES, sizeof(candidate));
	px_sort_item *order = px_alloc(arena, shares->item_count / PX_BASES, sizeof(px_sort_item));
	uint32_t count = 0;

	for (uint32_t item = px_item(0, PX_SELF); item < shares->item_count; item += PX_BASES)
	{
		px_poll(arena->host);
		functions[count] = describe(shares, item);
		order[count] = (px_sort_item){px_size_key(functions[count].ratio), count};
		count += functions[count].samples >= MIN_SAMPLES;
	}

	/* Sums go in this order, which is the same in whatever order the runs came. */
	px_sort(arena, order, count, compare_samples, functions);
	if (count > 0)
		weigh_functions(&yardstick, functions, order, count, tolerance);
	px_free(arena, order);
	px_free(arena, functions);
	return yardstick;
}

double
px_read_yardstick(const px_yardstick *yardstick, const px_shares *run)
{
	double reading = 0;

	for (size_t i = 0; i < run->count; i++)
		reading += yardstick->factors[run->items[i].item] * run->items[i].share;
	return reading;
}
