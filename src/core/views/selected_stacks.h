/*
 * The stacks of a selection as every view sees them: in its measure, divided if it is a level, and
 * by site without the runtime's frames below a call that waits.  They come in their stored order,
 * one series after another, so all views round alike.
 */
#ifndef PX_SELECTED_STACKS_H
#define PX_SELECTED_STACKS_H

#include "core/mean.h"
#include "core/views/selection.h"
#include "core/views/signature.h"
#include "core/views/site.h"

typedef struct px_amounts
{
	int64_t samples;
	int64_t value; /* in the selection's measure */
} px_amounts;

/* Turns a selection's stored figures into its amounts, one stack or series after another. */
typedef struct px_measurer
{
	const px_selection *selection;
	px_carry samples;
	px_carry value;
} px_measurer;

typedef struct px_selected_stacks
{
	/* As in a px_stack_reader. */
	px_step *path;
	uint32_t depth;
	uint32_t shared;
	px_amounts amounts;

	px_measurer measurer;
	px_granularity granularity;
	const px_selected *item; /* NULL before the first stack */
	px_stack_reader stored;
	bool ends_at_site;
	px_site_finder sites;
} px_selected_stacks;

extern void px_selected_stacks_open(px_selected_stacks *stacks, const px_selection *selection,
									px_granularity granularity);
extern bool px_next_selected_stack(px_selected_stacks *stacks);

PX_INLINE px_amounts
px_measure_next(px_measurer *measurer, const px_selected *item, int64_t samples, int64_t weight)
{
	const px_selection *selection = measurer->selection;
	px_host *host = selection->profile->arena->host;
	int64_t value = px_measured(selection, item, samples, weight);
	int64_t divisor = px_selection_divisor(selection);

	return (px_amounts){px_add_to_mean(host, &measurer->samples, samples, divisor),
						px_add_to_mean(host, &measurer->value, value, divisor)};
}

#endif
