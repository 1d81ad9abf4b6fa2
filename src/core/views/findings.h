/* The functions that a release made dearer, told from recordings of a service at work. */
#ifndef PX_FINDINGS_H
#define PX_FINDINGS_H

#include "core/views/observations.h"

typedef struct px_finding
{
	px_text signature;
	double share[PX_SIDES];
	double cost[PX_SIDES]; /* for a unit of length, both at the base's load */
	double q_value;
} px_finding;

typedef struct px_findings
{
	px_finding *rows;
	uint32_t count;
	bool has_power; /* to have found a glaring one, so that no rows is a pass */
	px_text unit;
} px_findings;

/*
 * See px_observe for the parts.  The rate of false alarms allows for asking again as data arrive.
 * "divisor" lowers it, for an event that shares it with others.
 */
extern px_findings px_compare_release(px_arena *arena, const px_part *parts, uint32_t count,
									  px_text event, int divisor);

#endif
