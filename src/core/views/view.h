/*
 * The selected series as one tree of signatures.  Stored nodes that differ only in what the
 * granularity does not show become one node here, and so does a run of frames in one module.
 */
#ifndef PX_VIEW_H
#define PX_VIEW_H

#include "core/tree.h"
#include "core/views/selection.h"
#include "core/views/signature.h"

typedef struct px_view
{
	px_arena *arena;
	px_dict signatures;
	px_tree tree; /* a node's frame is its signature, and its line is 0 */
} px_view;

/* Where a stored stack ends in the view. */
typedef struct px_placed_stack
{
	uint32_t node;
	int64_t samples;
	int64_t value; /* in the selection's measure */
} px_placed_stack;

typedef struct px_placed_stacks
{
	px_placed_stack *items;
	size_t count;
} px_placed_stacks;

extern px_view *px_view_create(px_arena *arena);

/* Returns the stacks of the selected series in their stored order, one series after another. */
extern px_placed_stacks px_view_add(px_view *view, const px_selection *selection,
									px_granularity granularity);

/* The nodes in depth-first preorder, with siblings in byte order of signature. */
extern uint32_t *px_view_order(const px_view *view);

/* One entry for each node at which stacks with samples or weight end, in preorder. */
extern px_placed_stacks px_view_distinct_stacks(const px_view *view, px_placed_stacks stacks);

PX_INLINE px_text
px_view_signature(const px_view *view, uint32_t node)
{
	if (node == PX_ROOT)
		return PX_TEXT("all");
	return px_dict_get(&view->signatures, view->tree.nodes[node].frame);
}

#endif
