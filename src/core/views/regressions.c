/*
 * Samples of one run are not independent of each other, but runs are.  So each recording gives one
 * observation of the whole's cost and of each function's self and total cost, and:
 *
 * 1. A cost is a hypothesis unless it is so rare that no division of the recordings into two sides
 *    could show a rise of min_change.  That does not look at the sides, so it biases nothing.
 * 2. It is tested as measured, which finds what slows most of a program, and steadied for each
 *    run's speed, which finds one function's rise on a busy machine.  The better p-value counts,
 *    doubled.
 * 3. A rise below min_change has a p-value of 1.  Dropping it later instead would lift the rate of
 *    false discoveries among the rest.  So has a function that only changed its name.
 * 4. Benjamini and Hochberg's procedure turns the functions' p-values into q-values.  The whole has
 *    a part of the rate to itself, so that the number of functions does not hide it.
 *
 * docs/reference/regressions.md has the assumptions.
 */
#include "core/views/regressions.h"

#include <math.h>

#include "core/recording.h"
#include "core/base/sort.h"

/* An empty result is an error unless a new function as dear as all the rest would have been found.
 */
#define GLARING_SHARE 0.5

/* The whole's part of the false discovery rate. */
#define RATE_FOR_WHOLE 0.2

/* Slight changes hide in the yardstick, so a steadied cost is not trusted to less than this. */
#define STEADYING_TOLERANCE 0.02

/* See is_own_rise. */
#define FUNCTIONS_FOR_EVEN_ODDS 3
#define RISE_FOR_EVEN_ODDS 0.2
#define MAX_ODDS 3

static const char *const side_names[PX_SIDES] = {"base", "target"};

typedef struct search
{
	px_arena *arena;
	const px_regression_query *query;
	const px_costs *costs;
	bool *is_renamed; /* by item */

	px_regression *rows; /* what rose by min_change; "q_value" starts as the p-value */
	uint32_t count;
	uint32_t hypotheses;
} search;

static bool
is_steadied(const px_costs *costs)
{
	return costs->steadied.runs[PX_BASE] > 0;
}

static double
least_rise(const search *hunt, const px_ledger *ledger)
{
	double whole = ledger->is_of_shares ? 1 : fabs(px_ledger_mean(ledger, PX_WHOLE, PX_BASE));

	return hunt->query->min_change * whole;
}

static bool
could_rise(const search *hunt, uint32_t item)
{
	const px_ledger *ledger = &hunt->costs->measured;
	double magnitude = px_ledger_magnitude(ledger, item);

	/* The greatest change comes of having all of it on the smaller side. */
	return magnitude > 0 && magnitude / fmin(ledger->runs[PX_BASE], ledger->runs[PX_TARGET]) >=
								least_rise(hunt, ledger);
}

static bool
has_risen(const search *hunt, const px_ledger *ledger, uint32_t item)
{
	double rise = px_ledger_mean(ledger, item, PX_TARGET) - px_ledger_mean(ledger, item, PX_BASE);

	return rise > 0 && rise >= least_rise(hunt, ledger);
}

/*
 * A function also gains on the yardstick when the yardstick's own code gets faster.  Then the
 * target's runs seem quick, and their spread says how likely that is to be chance.  The odds
 * against such a speed-up grow with its size, and with the number of functions that share in it.
 */
static bool
is_own_rise(const px_costs *costs, double before, double after)
{
	double slowing = costs->slowness[PX_TARGET].mean - costs->slowness[PX_BASE].mean;
	double variance = px_variance_of_change(costs->slowness[PX_BASE], costs->slowness[PX_TARGET]);
	double rise = before > 0 ? log(after / before) : INFINITY;
	double unexplained = fmax(0, slowing + rise);
	double odds = fmin(MAX_ODDS, fmin(rise / RISE_FOR_EVEN_ODDS,
									  (double) costs->unchanged_count / FUNCTIONS_FOR_EVEN_ODDS));

	return (unexplained * unexplained - slowing * slowing) / (2 * variance) + log(odds) > 0;
}

static double
steadied_p_value(const px_costs *costs, uint32_t item)
{
	px_spread before = px_ledger_spread(&costs->steadied, item, PX_BASE);
	px_spread after = px_ledger_spread(&costs->steadied, item, PX_TARGET);

	if (!is_own_rise(costs, before.mean, after.mean))
		return 1;
	before.mean += STEADYING_TOLERANCE * fabs(before.mean);
	return px_chance_of_rise(before, after);
}

static double
measured_p_value(const px_costs *costs, uint32_t item)
{
	if (item == PX_WHOLE)
		return px_chance_of_rise(costs->whole[PX_BASE], costs->whole[PX_TARGET]);
	return px_chance_of_rise(px_ledger_spread(&costs->measured, item, PX_BASE),
							 px_ledger_spread(&costs->measured, item, PX_TARGET));
}

static int
count_tests(const px_costs *costs)
{
	return is_steadied(costs) ? 2 : 1;
}

/* Adds a row if the item rose. */
static void
test_item(search *hunt, uint32_t item)
{
	const px_costs *costs = hunt->costs;
	bool rose_measured = has_risen(hunt, &costs->measured, item);
	bool rose_steadied = is_steadied(costs) && has_risen(hunt, &costs->steadied, item);
	px_regression row = {px_item_name(&costs->signatures, item), px_item_basis(item)};
	double measured_p, steadied_p;

	if (!rose_measured && !rose_steadied)
		return;
	measured_p = measured_p_value(costs, item);
	steadied_p = rose_steadied ? steadied_p_value(costs, item) : 1;

	/* A rise that is clear as measured is held to min_change as measured. */
	if (!rose_measured && (measured_p < PX_CLEAR_P_VALUE || steadied_p == 1))
		return;
	row.q_value = fmin(1, fmin(rose_measured ? measured_p : 1, steadied_p) * count_tests(costs));
	for (int side = 0; side < PX_SIDES; side++)
	{
		row.share[side] = px_ledger_mean(&costs->shares, item, side);
		row.cost[side] = rose_measured
							 ? px_ledger_mean(&costs->measured, item, side) * costs->measured_unit
							 : px_ledger_mean(&costs->steadied, item, side) * costs->steadied_unit;
	}
	hunt->rows = px_reserve(hunt->arena, hunt->rows, hunt->count + 1, sizeof(px_regression));
	hunt->rows[hunt->count++] = row;
}

static int
compare_item_names(uint32_t a, uint32_t b, const void *signatures)
{
	return px_text_compare(px_item_name(signatures, a), px_item_name(signatures, b));
}

/* The items of a basis that only this side has, dearest first.  The list ends with PX_NONE. */
static px_sort_item *
list_one_sided(const search *hunt, const px_ledger *ledger, px_basis basis, int side)
{
	px_sort_item *items = px_alloc(hunt->arena, ledger->item_count, sizeof(px_sort_item));
	uint32_t count = 0;

	for (uint32_t item = px_item(0, basis); item < ledger->item_count; item += PX_BASES)
	{
		double cost = px_ledger_mean(ledger, item, side);

		px_poll(hunt->arena->host);
		if (cost > 0 && px_ledger_mean(ledger, item, side == PX_BASE ? PX_TARGET : PX_BASE) == 0)
			items[count++] = (px_sort_item){~px_size_key(cost), item};
	}
	px_sort(hunt->arena, items, count, compare_item_names, &hunt->costs->signatures);
	items[count].id = PX_NONE;
	return items;
}

static px_spread
spread_where_present(const px_ledger *ledger, uint32_t item, int side)
{
	px_spread spread = px_ledger_spread(ledger, item, side);

	spread.variance = fmax(spread.variance, px_sampling_variance(ledger, side, spread.mean));
	return spread;
}

/* Pairs each new function with one that vanished, if there is one of the same cost. */
static void
find_renamed(search *hunt, px_basis basis)
{
	const px_costs *costs = hunt->costs;
	const px_ledger *ledger = is_steadied(costs) ? &costs->steadied : &costs->measured;
	const px_sort_item *gone = list_one_sided(hunt, ledger, basis, PX_BASE);
	const px_sort_item *new = list_one_sided(hunt, ledger, basis, PX_TARGET);

	while (gone->id != PX_NONE && new->id != PX_NONE)
	{
		px_spread old_cost = spread_where_present(ledger, gone->id, PX_BASE);
		px_spread new_cost = spread_where_present(ledger, new->id, PX_TARGET);
		bool is_dearer = px_chance_of_rise(old_cost, new_cost) < PX_CLEAR_P_VALUE;
		bool is_cheaper = px_chance_of_rise(new_cost, old_cost) < PX_CLEAR_P_VALUE;

		px_poll(hunt->arena->host);
		hunt->is_renamed[new->id] = !is_dearer && !is_cheaper;
		gone += !is_dearer;
		new += !is_cheaper;
	}
}

static double
rate_for_functions(const search *hunt)
{
	return hunt->query->per == PX_PER_SHARE ? 1 : 1 - RATE_FOR_WHOLE;
}

/* Equal p-values get equal q-values, whichever of them is ranked first. */
static void
adjust_for_false_discoveries(search *hunt)
{
	px_sort_item *order = px_alloc(hunt->arena, hunt->count, sizeof(px_sort_item));
	double least = 1;

	for (uint32_t i = 0; i < hunt->count; i++)
		order[i] = (px_sort_item){px_size_key(hunt->rows[i].q_value), i};
	px_sort(hunt->arena, order, hunt->count, NULL, NULL);
	for (uint32_t rank = hunt->count; rank > 0; rank--)
	{
		px_regression *row = &hunt->rows[order[rank - 1].id];

		px_poll(hunt->arena->host);
		least = fmin(least, row->q_value * hunt->hypotheses / rank / rate_for_functions(hunt));
		row->q_value = least;
	}
	px_free(hunt->arena, order);
}

static void
test_functions(search *hunt)
{
	uint32_t item_count = hunt->costs->measured.item_count;

	hunt->is_renamed = px_alloc_zeroed(hunt->arena, item_count, sizeof(bool));
	for (px_basis basis = 0; basis < PX_BASES && hunt->query->per != PX_PER_SHARE; basis++)
		find_renamed(hunt, basis);
	for (uint32_t item = px_item(0, PX_SELF); item < item_count; item++)
	{
		px_poll(hunt->arena->host);
		if (!could_rise(hunt, item))
			continue;
		hunt->hypotheses++;
		if (!hunt->is_renamed[item])
			test_item(hunt, item);
	}
	adjust_for_false_discoveries(hunt);
}

static void
test_whole(search *hunt)
{
	uint32_t place = hunt->count;

	test_item(hunt, PX_WHOLE);
	if (hunt->count > place)
		hunt->rows[place].q_value = fmin(1, hunt->rows[place].q_value / RATE_FOR_WHOLE);
}

static int
compare_signatures(uint32_t a, uint32_t b, const void *argument)
{
	const px_regression *rows = argument;

	return px_text_compare(rows[a].signature, rows[b].signature);
}

static px_regressions
rank_discoveries(const search *hunt)
{
	px_sort_item *order = px_alloc(hunt->arena, hunt->count, sizeof(px_sort_item));
	px_regressions ranked = {px_alloc(hunt->arena, hunt->count, sizeof(px_regression))};

	for (px_basis basis = 0; basis < PX_BASES; basis++)
	{
		uint32_t count = 0;

		for (uint32_t i = 0; i < hunt->count; i++)
		{
			const px_regression *row = &hunt->rows[i];

			px_poll(hunt->arena->host);
			if (row->basis == basis && row->q_value <= hunt->query->fdr)
				order[count++] =
					(px_sort_item){~px_size_key(row->cost[PX_TARGET] - row->cost[PX_BASE]), i};
		}
		px_sort(hunt->arena, order, count, compare_signatures, hunt->rows);
		for (uint32_t i = 0; i < count; i++)
			ranked.rows[ranked.count++] = hunt->rows[order[i].id];
	}
	return ranked;
}

static void
require_recordings(px_host *host, const uint32_t *counts)
{
	if (counts[PX_BASE] < PX_MIN_RUNS || counts[PX_TARGET] < PX_MIN_RUNS)
		px_fail(host, PX_TOO_LITTLE_DATA, "too few recordings to look for regressions",
				"Give each run as a recording of its own, not merged; ten a side is a good start.",
				"The base has %u and the target %u; each needs at least %d.", counts[PX_BASE],
				counts[PX_TARGET], PX_MIN_RUNS);
}

static void
require_samples(px_host *host, const px_costs *costs, const uint32_t *given)
{
	const uint32_t *sampled = costs->shares.runs;

	for (int side = 0; side < PX_SIDES; side++)
		if (sampled[side] < PX_MIN_RUNS)
			px_fail(host, PX_TOO_LITTLE_DATA, "too few recordings have samples of the event",
					"Name an event that both sides recorded.",
					"Of the %s's %u recordings, %u have any; at least %d must.", side_names[side],
					given[side], sampled[side], PX_MIN_RUNS);
}

/* A recording that measured the event and saw none of it has a cost, of 0, but has no shares. */
static void
require_event(px_host *host, const px_costs *costs, const uint32_t *given)
{
	const uint32_t *used = costs->measured.runs;

	if (used[PX_BASE] < PX_MIN_RUNS || used[PX_TARGET] < PX_MIN_RUNS)
		require_samples(host, costs, given);
	for (int side = 0; side < PX_SIDES; side++)
		if (used[side] < given[side])
			px_warn(host, "recordings without samples of the event are left out", NULL,
					"Of the %s's %u recordings, %u have any.", side_names[side], given[side],
					costs->shares.runs[side]);
}

/* At the default rate, so that this judges the recordings and not the caller's caution. */
static void
require_power(const search *hunt)
{
	const px_ledger *shares = &hunt->costs->shares;
	double pooled =
		GLARING_SHARE * shares->runs[PX_TARGET] / (shares->runs[PX_BASE] + shares->runs[PX_TARGET]);
	px_spread before = {shares->runs[PX_BASE], 0, px_sampling_variance(shares, PX_BASE, pooled)};
	px_spread after = {shares->runs[PX_TARGET], GLARING_SHARE,
					   px_sampling_variance(shares, PX_TARGET, pooled)};

	if (px_chance_of_rise(before, after) * count_tests(hunt->costs) * (hunt->hypotheses + 1) >
		PX_DEFAULT_FDR * rate_for_functions(hunt))
		px_fail(hunt->arena->host, PX_TOO_LITTLE_DATA, "too few samples to look for regressions",
				"Record for longer, at a higher rate, or more often.",
				"Even a new function with %.0f%% of the target would not stand out from chance.",
				100 * GLARING_SHARE);
}

static px_run
describe_run(int side, const px_selection *selection)
{
	px_run run = {side, *selection, .seconds = (double) selection->duration_us / 1e6};
	double sampled_ns = 0;
	double unsampled_ns = 0;

	for (uint32_t i = 0; i < selection->count; i++)
	{
		const px_series *series = px_selected_series(selection, i);

		/* The samples of a difference may cancel, but each of its stacks stands for at least one.
		 */
		run.samples += fmax((double) px_magnitude(series->samples), series->stack_count);
		*(px_is_unsampled_time(series) ? &unsampled_ns : &sampled_ns) +=
			(double) series->weight * (double) selection->items[i].factor;
	}

	/* Time that was not sampled must not make each sample seem to stand for more. */
	if (unsampled_ns > 0 && sampled_ns > 0)
		run.samples *= 1 + unsampled_ns / sampled_ns;
	return run;
}

/* Where every recording knows its whole time on the CPU, that is its cost. */
static px_selection *
select_runs(px_arena *arena, const px_regression_query *query, uint32_t count)
{
	px_selection *selections =
		px_select_sides(arena, query->recordings, count, query->event, query->measure);

	for (uint32_t i = 0; i < count; i++)
		if (!selections[i].is_default_measure || !selections[i].leaves_out_time)
			return selections;
	return px_select_sides(arena, query->recordings, count, query->event, PX_MEASURE_NANOSECONDS);
}

static px_costs *
measure_costs(px_arena *arena, const px_regression_query *query)
{
	uint32_t count = query->counts[PX_BASE] + query->counts[PX_TARGET];
	px_selection *selections = select_runs(arena, query, count);
	px_run *runs = px_alloc(arena, count, sizeof(px_run));
	uint32_t run_count = 0;
	px_per per = query->per;

	if (query->per != PX_PER_SHARE)
		px_align_units(selections, count);
	for (uint32_t i = 0; i < count; i++)
	{
		px_poll(arena->host);

		/* A level does not grow with the time for which it is watched. */
		if (selections[i].nature == PX_LEVEL && per != PX_PER_SHARE)
			per = PX_PER_RECORDING;
		if (selections[i].count > 0)
			runs[run_count++] =
				describe_run(i < query->counts[PX_BASE] ? PX_BASE : PX_TARGET, &selections[i]);
	}
	return px_measure_costs(arena, runs, run_count, query->granularity, per);
}

px_regressions
px_find_regressions(px_arena *arena, const px_regression_query *query)
{
	search hunt = {arena, query};
	px_regressions ranked;

	require_recordings(arena->host, query->counts);
	hunt.costs = measure_costs(arena, query);
	require_event(arena->host, hunt.costs, query->counts);

	test_functions(&hunt);
	if (query->per != PX_PER_SHARE)
		test_whole(&hunt);
	ranked = rank_discoveries(&hunt);
	if (ranked.count == 0)
	{
		require_samples(arena->host, hunt.costs, query->counts);
		require_power(&hunt);
	}
	return ranked;
}
