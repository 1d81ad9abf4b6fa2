/*
 * Two versions of a service, each added up in two ways: by period of time, and by instance.
 * Neighbouring recordings are alike, and so are those of one instance, so no recording is an
 * observation by itself.
 */
#ifndef PX_OBSERVATIONS_H
#define PX_OBSERVATIONS_H

#include "core/views/ledger.h"

#define PX_MAX_OBSERVATIONS 32

/* A recording or a rollup. */
typedef struct px_part
{
	px_profile *profile;
	int side;
	int64_t time_us;   /* PX_NO_TIME if another part stands for it in its period */
	uint32_t instance; /* numbered from 0 on each side; PX_NONE if it has several */
} px_part;

typedef struct px_observation
{
	double *weights; /* by item */
	uint32_t item_count;
	double whole;
	double samples;
	double length;	  /* recorded seconds; or recordings, if any part has no duration */
	uint32_t hours;	  /* a bit for each hour of the day in which a part starts */
	double clock[2];  /* the cosine and sine of the parts' time of day, times their samples */
	double yardstick; /* what the whole would be, going by the functions that did not change */
} px_observation;

typedef struct px_observation_list
{
	px_observation items[PX_MAX_OBSERVATIONS];
	uint32_t count;
} px_observation_list;

typedef struct px_observations
{
	px_dict signatures;
	px_text unit;
	px_observation totals[PX_SIDES];
	px_observation_list periods[PX_SIDES]; /* in order of time, with about equal samples */
	px_observation_list instances[PX_SIDES];
} px_observations;

/*
 * The parts of a side come in order of time.  NULL if a side has fewer than PX_MIN_RUNS periods.
 * Fails if the parts cannot be brought to one unit.
 */
extern px_observations *px_observe(px_arena *arena, const px_part *parts, uint32_t count,
								   px_text event);

PX_INLINE double
px_observed_weight(const px_observation *observation, uint32_t item)
{
	return item < observation->item_count ? observation->weights[item] : 0;
}

#endif
