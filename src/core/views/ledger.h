/*
 * How the whole, and each function's self and total, vary over two sets of runs.  Only sums are
 * kept, so memory follows the number of functions.
 */
#ifndef PX_LEDGER_H
#define PX_LEDGER_H

#include "core/views/student.h"
#include "core/views/top.h"

typedef enum px_basis
{
	PX_SELF,
	PX_TOTAL,
} px_basis;

#define PX_BASES (PX_TOTAL + 1)

/* What is entered is an "item": the whole, or a function on one basis. */
#define PX_WHOLE 0

/* No term of a sum may be greater in size. */
#define PX_MAX_TERM 1000

typedef struct px_sums px_sums;

/*
 * In fixed point: unlike a double's, this sum does not depend on the order of its terms.  The
 * server aligns its blocks to 8 bytes only.
 */
typedef __int128_t px_exact_sum __attribute__((aligned(8)));

/* One element of a side. */
typedef struct px_run
{
	int side;
	px_selection selection;
	double samples;
	double seconds; /* 0 if unknown */
	double whole;	/* the sum of its absolute self weights */
} px_run;

/* An item of one run, as a part of that run's whole. */
typedef struct px_share
{
	uint32_t item;
	double share;
} px_share;

typedef struct px_shares
{
	px_share *items; /* the whole's comes first; none if the run has no weight */
	size_t count;
	double whole;
} px_shares;

/* Starts as zeros, but for these first two fields.  A run that lacks an item adds 0 to it. */
typedef struct px_ledger
{
	bool is_of_shares;	   /* every run's whole is 1 */
	double scale_variance; /* of the factors that the runs are scaled by, relative to their size */

	px_sums *sums; /* by item */
	uint32_t item_count;
	uint32_t runs[PX_SIDES];
	uint32_t runs_with_weight[PX_SIDES];
	px_exact_sum sample_sizes[PX_SIDES]; /* what one sample adds, summed over those runs */
} px_ledger;

/* Replaces "shares" by the run's.  It is decoded for the purpose, and nothing of that is kept. */
extern void px_read_shares(px_arena *arena, const px_run *run, px_granularity granularity,
						   px_dict *signatures, px_shares *shares);

/* Adds each share, multiplied by "whole". */
extern void px_ledger_add(px_arena *arena, px_ledger *ledger, const px_run *run,
						  const px_shares *shares, double whole);

extern double px_ledger_mean(const px_ledger *ledger, uint32_t item, int side);

/* The sum of the item's sizes in all the runs of both sides. */
extern double px_ledger_magnitude(const px_ledger *ledger, uint32_t item);

/* The mean of what one sample adds.  Some run must have weight. */
extern double px_ledger_sample_size(const px_ledger *ledger, int side);

/* The variance that sampling alone gives to an item of this size. */
extern double px_sampling_variance(const px_ledger *ledger, int side, double size);

/* The variance is that between the side's runs, but no less than sampling alone would give. */
extern px_spread px_ledger_spread(const px_ledger *ledger, uint32_t item, int side);

PX_INLINE uint32_t
px_item(uint32_t signature, px_basis basis)
{
	return 1 + signature * PX_BASES + basis;
}

PX_INLINE px_basis
px_item_basis(uint32_t item)
{
	return item == PX_WHOLE ? PX_TOTAL : (item - 1) % PX_BASES;
}

PX_INLINE px_text
px_item_name(const px_dict *signatures, uint32_t item)
{
	return item == PX_WHOLE ? PX_TEXT("all") : px_dict_get(signatures, (item - 1) / PX_BASES);
}

#endif
