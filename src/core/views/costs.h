/* What each function costs in two sets of runs: as measured, and had all run at one speed. */
#ifndef PX_COSTS_H
#define PX_COSTS_H

#include "core/views/ledger.h"

/* Fewer runs on a side say too little about their own spread. */
#define PX_MIN_RUNS 3

/* Below this, two costs are taken to differ, where no discovery hangs on it. */
#define PX_CLEAR_P_VALUE 0.005

/* What a cost is for. */
typedef enum px_per
{
	PX_PER_RECORDING,
	PX_PER_SECOND,
	PX_PER_SHARE,
	PX_PER_UNSTATED, /* a recording, unless their lengths leave that in doubt */
} px_per;

typedef struct px_costs
{
	px_dict signatures;
	px_ledger shares;

	/* Each of these two has a unit that keeps its sums in range. */
	px_ledger measured;
	double measured_unit;
	px_ledger steadied; /* each run's costs over its slowness; empty if that cannot be told */
	double steadied_unit;

	/* These are trimmed, as a busy machine gives a few runs that are far slower than the rest. */
	px_spread whole[PX_SIDES];	  /* as measured */
	px_spread slowness[PX_SIDES]; /* its logarithm */
	uint32_t unchanged_count;	  /* the functions that it was told from */
} px_costs;

/*
 * Each run must have the event.  Fails if "per" does not suit their lengths.  One run is decoded at
 * a time, and each twice.
 */
extern px_costs *px_measure_costs(px_arena *arena, px_run *runs, uint32_t count,
								  px_granularity granularity, px_per per);

#endif
