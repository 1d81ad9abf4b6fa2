/* How two profiles differ, function by function. */
#ifndef PX_COMPARE_H
#define PX_COMPARE_H

#include "core/views/top.h"

typedef struct px_change
{
	px_text signature;
	int64_t self[PX_SIDES];
	int64_t total[PX_SIDES];
	double self_change; /* the target's share less the base's */
	double total_change;
} px_change;

typedef struct px_changes
{
	px_change *rows;
	uint32_t count;

	/*
	 * A share is of the side's absolute self weights.  If a side has none, the changes are not
	 * known; the rows are then ranked as if its shares were 0.
	 */
	bool has_shares;
} px_changes;

/*
 * The functions of either side, greatest absolute change of self first: of its share for a flow,
 * whose amounts depend on how long each side was recorded, and otherwise of its amount.
 */
extern px_changes px_compare_functions(px_arena *arena, const px_selection *sides,
									   px_granularity granularity);

/* Half the sum of the absolute changes of self share: from 0 to 1. */
extern double px_distance(px_host *host, const px_changes *changes);

#endif
