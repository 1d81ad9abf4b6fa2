/* Objects added up by node of the builder's tree, until they become the stacks of an event. */
#ifndef PX_HPROF_TALLY_H
#define PX_HPROF_TALLY_H

#include "core/builder.h"

/* No path has more frames.  A list whose classes alternate has no other end. */
#define HPROF_MAX_FRAMES 64

typedef struct hprof_total
{
	int64_t objects;
	int64_t size;
} hprof_total;

typedef struct hprof_path
{
	hprof_total total;
	uint32_t depth;
} hprof_path;

typedef struct hprof_tally
{
	px_builder *builder;
	px_arena *arena;
	hprof_path *paths; /* by node */
	uint32_t count;
} hprof_tally;

/* The builder's tree must be empty, and get its nodes from hprof_descend alone. */
extern hprof_tally px_hprof_start_tally(px_builder *builder, px_arena *arena);

/* Makes an event of what has been counted, returns its total, and starts again from nothing. */
extern hprof_total px_hprof_end_event(hprof_tally *tally, px_text event);

PX_INLINE void
hprof_add_object(px_host *host, hprof_total *total, int64_t size)
{
	total->objects++;
	total->size = px_add(host, total->size, size);
}

PX_INLINE uint32_t
hprof_descend(hprof_tally *tally, uint32_t parent, uint32_t frame)
{
	uint32_t node = px_tree_child(&tally->builder->tree, parent, frame, 0);

	if (px_unlikely(node == tally->count))
	{
		uint32_t depth = tally->paths[parent].depth + 1;

		px_check_stack_depth(tally->arena->host, depth);
		tally->paths = px_reserve(tally->arena, tally->paths, ++tally->count, sizeof(hprof_path));
		tally->paths[node] = (hprof_path){.depth = depth};
	}
	return node;
}

#endif
