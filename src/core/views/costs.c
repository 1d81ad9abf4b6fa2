/* A first pass over the runs finds their shares, and from those a yardstick for the second. */
#include "core/views/costs.h"

#include <math.h>

#include "core/views/yardstick.h"

/* Shares wait for the second pass in this part of the memory limit.  Other runs are read twice. */
#define KEPT_PART 128

/* A recorder that is told to stop after a set time is late by less than this part of it. */
#define LENGTH_TOLERANCE 0.02

#define PER_HINT \
	"Set per to 'second' if the load was alike and the recorder ran for longer, or to " \
	"'recording' if each recording is of the same work."

typedef struct range
{
	double least;
	double most;
} range;

/* A number for each run of either side, or for some of them. */
typedef struct readings
{
	px_arena *arena;
	double *values[PX_SIDES];
	uint32_t counts[PX_SIDES];
} readings;

static void
add_reading(readings *list, int side, double value)
{
	list->values[side] =
		px_reserve(list->arena, list->values[side], list->counts[side] + 1, sizeof(double));
	list->values[side][list->counts[side]++] = value;
}

static px_spread
spread_of(const readings *list, int side, double least_variance)
{
	return px_trimmed_spread(list->arena, list->values[side], list->counts[side], least_variance);
}

static range
lengths_of(const px_run *runs, uint32_t count, int side)
{
	range lengths = {INFINITY, 0};

	for (const px_run *run = runs; run < runs + count; run++)
		if (run->side == side)
			lengths = (range){fmin(lengths.least, run->seconds), fmax(lengths.most, run->seconds)};
	return lengths;
}

static bool
is_one_length(double a, double b)
{
	return fmin(a, b) > 0 && fmax(a, b) <= fmin(a, b) * (1 + LENGTH_TOLERANCE);
}

/* Of the whole's cost for a second, by logarithms: the target's less the base's, or 0 by chance. */
static double
change_of_rate(px_arena *arena, const px_costs *costs, const px_run *runs, uint32_t count)
{
	readings logarithms = {arena};
	px_spread rates[PX_SIDES];
	double change;

	for (const px_run *run = runs; run < runs + count; run++)
		if (run->whole > 0)
			add_reading(&logarithms, run->side, log(run->whole / run->seconds));
	for (int side = 0; side < PX_SIDES; side++)
		rates[side] = spread_of(&logarithms, side, px_ledger_sample_size(&costs->shares, side));
	change = rates[PX_TARGET].mean - rates[PX_BASE].mean;
	if (fabs(change) > LENGTH_TOLERANCE &&
		px_chance_of_rise(rates[change < 0], rates[change >= 0]) < PX_CLEAR_P_VALUE)
		return change;
	return 0;
}

/* Twice the samples in twice the time may be a slower program, or a recorder left on for longer. */
static void
refuse_ambiguous_lengths(px_arena *arena, const px_costs *costs, const px_run *runs, uint32_t count)
{
	range base = lengths_of(runs, count, PX_BASE);
	range target = lengths_of(runs, count, PX_TARGET);
	double rate;

	if (!is_one_length(base.least, base.most) || !is_one_length(target.least, target.most) ||
		is_one_length(base.least, target.least))
		return;

	/* Nor may a shorter target pass at a higher rate, unless that is the same work in less time. */
	rate = change_of_rate(arena, costs, runs, count);
	if (rate >= 0 && rate <= fmax(0, log(base.least / target.least) / 2))
		px_fail(arena->host, PX_BAD_ARGUMENT,
				"cannot tell a change of cost from a change of length", PER_HINT,
				"The base's recordings all last %.4g s and the target's %.4g s, at about the same "
				"cost for a second.",
				base.least, target.least);
}

static void
require_lengths(px_host *host, const px_run *runs, uint32_t count)
{
	for (const px_run *run = runs; run < runs + count; run++)
		if (run->seconds <= 0)
			px_fail(host, PX_BAD_ARGUMENT, "cost for a second needs each recording's duration",
					"Give a duration when parsing, or set per to 'recording' or 'share'.",
					"A recording of the %s has none.", run->side == PX_BASE ? "base" : "target");
}

static double
cost_of(const px_run *run, px_per per)
{
	return per == PX_PER_SECOND ? run->whole / run->seconds : run->whole;
}

/* Returns the runs' shares, for the next pass.  Those that there was no room for have no items. */
static const px_shares *
enter_shares(px_arena *arena, px_costs *costs, px_run *runs, uint32_t count,
			 px_granularity granularity, px_per per)
{
	px_shares *kept = px_alloc_zeroed(arena, count, sizeof(px_shares));
	size_t room = arena->host->limits.max_memory / KEPT_PART / sizeof(px_share);
	px_shares shares = {0};

	for (px_run *run = runs; run < runs + count; run++)
	{
		px_read_shares(arena, run, granularity, &costs->signatures, &shares);
		run->whole = shares.whole;
		costs->measured_unit = fmax(costs->measured_unit, cost_of(run, per));
		if (run->whole > 0)
			px_ledger_add(arena, &costs->shares, run, &shares, 1);
		if (shares.count <= room)
		{
			room -= shares.count;
			kept[run - runs] = shares;
			shares = (px_shares){0};
		}
	}
	return kept;
}

static bool
has_enough_runs(const px_ledger *ledger)
{
	return ledger->runs[PX_BASE] >= PX_MIN_RUNS && ledger->runs[PX_TARGET] >= PX_MIN_RUNS;
}

static void
describe_wholes(px_costs *costs, const readings *wholes)
{
	const px_ledger *measured = &costs->measured;
	double size = px_ledger_magnitude(measured, PX_WHOLE) /
				  (measured->runs[PX_BASE] + measured->runs[PX_TARGET]);

	for (int side = 0; side < PX_SIDES && has_enough_runs(measured); side++)
		costs->whole[side] = spread_of(wholes, side, px_sampling_variance(measured, side, size));
}

static void
describe_slowness(px_costs *costs, const readings *slowness)
{
	if (!has_enough_runs(&costs->steadied))
	{
		costs->steadied = (px_ledger){0};
		return;
	}
	for (int side = 0; side < PX_SIDES; side++)
		costs->slowness[side] = spread_of(slowness, side, costs->steadied.scale_variance);
	costs->steadied_unit = exp(costs->slowness[PX_BASE].mean);
}

static void
enter_costs(px_arena *arena, px_costs *costs, const px_run *runs, const px_shares *kept,
			uint32_t count, px_granularity granularity, px_per per)
{
	px_yardstick yardstick = {0};
	px_shares reread = {0};
	readings wholes = {arena};
	readings slowness = {arena};

	if (has_enough_runs(&costs->shares))
		yardstick = px_choose_yardstick(arena, &costs->shares, 0);
	costs->unchanged_count = yardstick.function_count;
	costs->steadied.scale_variance = yardstick.variance;
	for (const px_run *run = runs; run < runs + count; run++)
	{
		double whole = cost_of(run, per) / costs->measured_unit;
		px_shares shares = kept[run - runs];
		double reading;

		if (shares.items == NULL)
		{
			px_read_shares(arena, run, granularity, &costs->signatures, &reread);
			shares = reread;
		}
		px_ledger_add(arena, &costs->measured, run, &shares, whole);
		add_reading(&wholes, run->side, shares.count > 0 ? whole * shares.items[0].share : 0);

		/* A run with next to nothing of the yardstick has no speed that could be told. */
		reading = yardstick.function_count > 0 ? px_read_yardstick(&yardstick, &shares) : 0;
		if (reading * PX_MAX_TERM < 1)
			continue;
		px_ledger_add(arena, &costs->steadied, run, &shares, 1 / reading);
		add_reading(&slowness, run->side, log(cost_of(run, per) * reading));
	}
	describe_wholes(costs, &wholes);
	describe_slowness(costs, &slowness);
}

px_costs *
px_measure_costs(px_arena *arena, px_run *runs, uint32_t count, px_granularity granularity,
				 px_per per)
{
	px_costs *costs = px_alloc_zeroed(arena, 1, sizeof(px_costs));
	const px_shares *kept;

	px_dict_init(&costs->signatures, arena);
	costs->shares.is_of_shares = true;
	if (per == PX_PER_SECOND)
		require_lengths(arena->host, runs, count);
	kept = enter_shares(arena, costs, runs, count, granularity, per);
	if (per == PX_PER_UNSTATED && has_enough_runs(&costs->shares))
		refuse_ambiguous_lengths(arena, costs, runs, count);
	if (per == PX_PER_SHARE)
	{
		costs->measured = costs->shares;
		costs->measured_unit = 1;
	}
	else if (costs->measured_unit > 0)
		enter_costs(arena, costs, runs, kept, count, granularity, per);
	return costs;
}
