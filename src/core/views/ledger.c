/* From a run's top functions to sums, and from sums to means and variances. */
#include "core/views/ledger.h"

#include <math.h>

/* Leaves room for 2^32 squares of PX_MAX_TERM. */
#define EXACT_ONE 0x1p74

struct px_sums
{
	px_exact_sum values[PX_SIDES];
	px_exact_sum squares[PX_SIDES];
	px_exact_sum magnitudes; /* of both sides */
};

static px_exact_sum
exact(double value)
{
	return (px_exact_sum) (value * EXACT_ONE);
}

static double
value_of(px_exact_sum sum)
{
	return (double) sum / EXACT_ONE;
}

static void
put_share(px_shares *shares, uint32_t item, double weight)
{
	/* A total can pass the whole where weights of both signs cancel in a function's self. */
	shares->items[shares->count++] = (px_share){item, fmax(-1, fmin(1, weight / shares->whole))};
}

static void
put_shares(px_arena *arena, px_top top, px_dict *signatures, px_shares *shares)
{
	__uint128_t whole = 0;
	__int128_t net = 0;

	for (uint32_t i = 0; i < top.count; i++)
	{
		whole += px_magnitude(top.rows[i].self);
		net += top.rows[i].self;
	}
	if (whole == 0)
		return;
	shares->whole = (double) whole;
	shares->items = px_reserve(arena, shares->items, px_item(top.count, PX_SELF), sizeof(px_share));
	put_share(shares, PX_WHOLE, (double) net);
	for (const px_top_row *row = top.rows; row < top.rows + top.count; row++)
	{
		uint32_t signature = px_dict_add(signatures, row->signature);

		px_poll(arena->host);
		put_share(shares, px_item(signature, PX_SELF), (double) row->self);
		put_share(shares, px_item(signature, PX_TOTAL), (double) row->total);
	}
}

void
px_read_shares(px_arena *arena, const px_run *run, px_granularity granularity, px_dict *signatures,
			   px_shares *shares)
{
	px_arena scratch = {arena->host};
	px_selection reopened = run->selection;

	/* A profile keeps what it decodes, so the work is done on one that can be dropped. */
	reopened.profile = px_profile_open(&scratch, &px_profile_whole(run->selection.profile)->source);
	*shares = (px_shares){shares->items};
	put_shares(arena, px_top_functions(&reopened, granularity, NULL), signatures, shares);
	px_arena_reset(&scratch);
}

static px_sums *
sums_to_add_to(px_arena *arena, px_ledger *ledger, uint32_t item)
{
	if (item >= ledger->item_count)
	{
		ledger->sums = px_reserve(arena, ledger->sums, item + 1, sizeof(px_sums));
		memset(&ledger->sums[ledger->item_count], 0,
			   (item + 1 - ledger->item_count) * sizeof(px_sums));
		ledger->item_count = item + 1;
	}
	return &ledger->sums[item];
}

void
px_ledger_add(px_arena *arena, px_ledger *ledger, const px_run *run, const px_shares *shares,
			  double whole)
{
	ledger->runs[run->side]++;
	if (shares->count == 0)
		return;
	ledger->runs_with_weight[run->side]++;
	ledger->sample_sizes[run->side] += exact(whole / run->samples);
	for (const px_share *part = shares->items; part < shares->items + shares->count; part++)
	{
		px_sums *sums = sums_to_add_to(arena, ledger, part->item);
		double value = part->share * whole;

		px_poll(arena->host);
		sums->values[run->side] += exact(value);
		sums->squares[run->side] += exact(value * value);
		sums->magnitudes += exact(fabs(value));
	}
}

static const px_sums *
sums_of(const px_ledger *ledger, uint32_t item)
{
	static const px_sums none;

	return item < ledger->item_count ? &ledger->sums[item] : &none;
}

double
px_ledger_mean(const px_ledger *ledger, uint32_t item, int side)
{
	return ledger->runs[side] ? value_of(sums_of(ledger, item)->values[side]) / ledger->runs[side]
							  : 0;
}

double
px_ledger_magnitude(const px_ledger *ledger, uint32_t item)
{
	return value_of(sums_of(ledger, item)->magnitudes);
}

double
px_ledger_sample_size(const px_ledger *ledger, int side)
{
	if (ledger->runs_with_weight[side] == 0)
		side = side == PX_BASE ? PX_TARGET : PX_BASE;
	return value_of(ledger->sample_sizes[side]) / ledger->runs_with_weight[side];
}

/*
 * Poisson's for a cost, and the binomial for a share.  The latter is kept above 0 for a share that
 * is all of every run, since with negative weights even that can rise.
 */
double
px_sampling_variance(const px_ledger *ledger, int side, double size)
{
	double sample_size = px_ledger_sample_size(ledger, side);
	double variance = size * (sample_size + size * ledger->scale_variance);

	if (ledger->is_of_shares)
		variance = sample_size * (size < 1 ? size * (1 - size) : sample_size);

	/* The sums cannot tell a smaller variance from none. */
	return fmax(variance, 1 / EXACT_ONE);
}

px_spread
px_ledger_spread(const px_ledger *ledger, uint32_t item, int side)
{
	double size =
		px_ledger_magnitude(ledger, item) / (ledger->runs[PX_BASE] + ledger->runs[PX_TARGET]);
	double count = ledger->runs[side];
	double mean = px_ledger_mean(ledger, item, side);
	double variance =
		(value_of(sums_of(ledger, item)->squares[side]) - count * mean * mean) / (count - 1);

	return (px_spread){count, mean, fmax(variance, px_sampling_variance(ledger, side, size))};
}
