/*
 * Choosing among the series of many recordings, of which SQL has only added up the totals.  Each
 * series travels as a key, and the keys are then chosen from as the series of their merge would be.
 */
#ifndef PX_SERIES_KEY_H
#define PX_SERIES_KEY_H

#include "core/views/selection.h"

typedef struct px_keyed_series
{
	const px_text *keys;
	const int64_t *weights; /* it matters only which are 0 */
	const int64_t *recordings;
	uint32_t count;
} px_keyed_series;

/* In "unit", the series comes to samples * per_sample + weight * per_weight. */
typedef struct px_series_choice
{
	uint32_t key;
	px_text unit;
	int64_t per_sample;
	int64_t per_weight;
	bool is_by_kind;
	bool is_level;
} px_series_choice;

/* Keys are never stored. */
extern px_bytes px_series_key(px_arena *arena, const px_summary *summary, uint32_t place);

/*
 * Series that cannot be added are an error, unless "units_may_differ".  Then those that have a time
 * are given in nanoseconds, and the others each in its own unit.
 */
extern px_series_choice *px_choose_series(px_arena *arena, px_keyed_series all,
										  const px_text *event, px_measure measure,
										  bool units_may_differ, uint32_t *count);

#endif
