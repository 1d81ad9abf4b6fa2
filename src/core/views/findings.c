/*
 * Only a function's own cost is tested, so its callers are never named for it.
 *
 * The rate of false alarms is divided among the functions by their shares, up to MAX_CLAIM, and
 * among the looks that a comparison gets.  Those share most of their data and all their instances,
 * so a fixed factor stands for their number; test_finding_rates.c measures that.
 */
#include "core/views/findings.h"

#include <math.h>

#include "core/views/shift.h"

#define FALSE_ALARM_RATE 0.05
#define LOOKS_IN_EFFECT 2
#define MAX_CLAIM 0.03

/* A finding has risen by this factor, and by this part of the whole. */
#define MIN_RATIO 1.2
#define MIN_CHANGE 0.002

/* A pass needs this on each side, and errors in which most of the cost could not double unseen. */
#define SAMPLES_FOR_PASS 10000
#define ERROR_FOR_PASS 0.13

/* A function has come or gone if one side has less than this part of the other's cost. */
#define TRACE 0.1

/* A cost that moves may change by this factor. */
#define MOVING_SLACK 1.25

/* A fall is clear at so many standard errors. */
#define CLEAR_FALL 2

typedef struct function
{
	uint32_t signature;
	double share[PX_SIDES];
	px_shift own;
	px_shift callees;
	double q_value;
	double given_up; /* what may have moved from it to others, and is not yet found there */
} function;

typedef struct search
{
	px_arena *arena;
	const px_observations *seen;
	function *functions; /* those with enough cost to matter */
	uint32_t count;
} search;

static double
pooled_share(const function *one)
{
	return (one->share[PX_BASE] + one->share[PX_TARGET]) / 2;
}

static bool
is_only_in(const function *one, int side)
{
	return one->share[side == PX_BASE ? PX_TARGET : PX_BASE] < TRACE * one->share[side];
}

static bool
has_clearly_fallen(const px_shift *shift)
{
	return shift->ratio < -CLEAR_FALL * shift->error;
}

/* All of a function that is gone, or what one that is left has handed to its callees. */
static double
cost_given_up(const function *one)
{
	if (is_only_in(one, PX_BASE))
		return one->own.before;
	if (one->own.ratio < -one->own.error / 2 && one->callees.change > -one->own.change / 2)
		return -one->own.change;
	return 0;
}

static void
measure_functions(search *hunt)
{
	const px_observation *totals = hunt->seen->totals;

	for (uint32_t signature = 0; signature < hunt->seen->signatures.strings.count; signature++)
	{
		function one = {signature};

		px_poll(hunt->arena->host);
		for (int side = 0; side < PX_SIDES; side++)
			one.share[side] =
				px_observed_weight(&totals[side], px_item(signature, PX_SELF)) / totals[side].whole;
		if (pooled_share(&one) < MIN_CHANGE / 4)
			continue;
		one.own = px_measure_shift(hunt->seen, signature, PX_OWN_COST);
		one.callees = px_measure_shift(hunt->seen, signature, PX_CALLEES_COST);
		one.given_up = cost_given_up(&one);
		hunt->functions =
			px_reserve(hunt->arena, hunt->functions, hunt->count + 1, sizeof(function));
		hunt->functions[hunt->count++] = one;
	}
}

static void
test_functions(const search *hunt, int divisor)
{
	function *end = hunt->functions + hunt->count;
	double claims = 0;

	for (const function *one = hunt->functions; one < end; one++)
		claims += fmin(pooled_share(one), MAX_CLAIM);
	for (function *one = hunt->functions; one < end; one++)
		one->q_value = px_student_tail(one->own.least_ratio / one->own.error, one->own.freedom) *
					   divisor * LOOKS_IN_EFFECT * claims / fmin(pooled_share(one), MAX_CLAIM);
}

static bool
has_risen(const function *one)
{
	return one->q_value <= FALSE_ALARM_RATE && one->own.least_ratio >= log(MIN_RATIO) &&
		   one->own.change >= MIN_CHANGE && one->share[PX_TARGET] > one->share[PX_BASE];
}

static bool
is_sure_loss(const function *one)
{
	return is_only_in(one, PX_BASE) || has_clearly_fallen(&one->own);
}

/* How unlike a rise and a loss are, as a part of what chance and moving allow. */
static double
mismatch(const function *risen, const function *other)
{
	double allowed = log(MOVING_SLACK) + risen->own.error;

	if (other->given_up == 0 || (!is_only_in(risen, PX_TARGET) && !is_sure_loss(other)))
		return INFINITY;
	if (!is_only_in(other, PX_BASE))
		allowed += CLEAR_FALL * other->own.error * fmin(2, other->own.before / other->given_up - 1);
	return fabs(log(risen->own.change / other->given_up)) / allowed;
}

/* Renamed, outlined or folded into another: some function gave up about as much. */
static bool
take_like_cost(const search *hunt, const function *risen)
{
	function *best = NULL;
	double least = 1;

	px_spend(hunt->arena->host, hunt->count, PX_PRICE_ITEM);
	px_poll(hunt->arena->host);
	for (function *other = hunt->functions; other < hunt->functions + hunt->count; other++)
	{
		double unlike = mismatch(risen, other);

		if (unlike < least)
		{
			best = other;
			least = unlike;
		}
	}
	if (best == NULL)
		return false;
	best->given_up = 0;
	return true;
}

/* Its callees lost what it gained.  Where they are too dear for that to be clear, one is gone. */
static bool
has_inlined(const function *risen, double given_up)
{
	double half = risen->own.change / 2;

	if (has_clearly_fallen(&risen->callees))
		return -risen->callees.change > half;
	return given_up > half && CLEAR_FALL * risen->callees.error * risen->callees.before > half;
}

/* Leaves a q-value of 1 to those whose rise is cost that moved. */
static void
acquit_moves(const search *hunt)
{
	function *end = hunt->functions + hunt->count;
	double given_up = 0;
	double new_cost = 0;

	/* New functions first: a renamed one has the better claim to its old name's cost. */
	for (int wants_new = 1; wants_new >= 0; wants_new--)
		for (function *one = hunt->functions; one < end; one++)
			if (is_only_in(one, PX_TARGET) == wants_new && (wants_new || has_risen(one)) &&
				take_like_cost(hunt, one))
				one->q_value = 1;
	for (const function *one = hunt->functions; one < end; one++)
	{
		given_up += is_sure_loss(one) ? one->given_up : 0;
		new_cost += has_risen(one) && is_only_in(one, PX_TARGET) ? one->own.change : 0;
	}

	/* Functions that were split or joined match only in their sum. */
	for (function *one = hunt->functions; one < end; one++)
		if (is_only_in(one, PX_TARGET) ? new_cost <= given_up * MOVING_SLACK
									   : has_inlined(one, given_up))
			one->q_value = 1;
}

static bool
has_power(const search *hunt)
{
	const px_observation *totals = hunt->seen->totals;
	double sharp = 0;

	for (const function *one = hunt->functions; one < hunt->functions + hunt->count; one++)
		sharp += one->own.error <= ERROR_FOR_PASS ? pooled_share(one) : -pooled_share(one);
	return sharp >= 0 &&
		   fmin(totals[PX_BASE].samples, totals[PX_TARGET].samples) >= SAMPLES_FOR_PASS;
}

static px_finding
describe(const search *hunt, const function *risen)
{
	const px_observation *base = &hunt->seen->totals[PX_BASE];
	double scale = base->yardstick / base->length;

	return (px_finding){
		px_dict_get(&hunt->seen->signatures, risen->signature),
		{risen->share[PX_BASE], risen->share[PX_TARGET]},
		{risen->own.before * scale, (risen->own.before + risen->own.change) * scale},
		risen->q_value,
	};
}

px_findings
px_compare_release(px_arena *arena, const px_part *parts, uint32_t count, px_text event,
				   int divisor)
{
	search hunt = {arena, px_observe(arena, parts, count, event)};
	px_findings found = {0};

	if (hunt.seen == NULL)
		return found;
	measure_functions(&hunt);
	test_functions(&hunt, divisor);
	acquit_moves(&hunt);
	found = (px_findings){px_alloc(arena, hunt.count, sizeof(px_finding)), 0, has_power(&hunt),
						  hunt.seen->unit};
	for (uint32_t i = 0; i < hunt.count; i++)
		if (has_risen(&hunt.functions[i]))
			found.rows[found.count++] = describe(&hunt, &hunt.functions[i]);
	return found;
}
