/* Each node is placed once: a walk goes up to the nearest placed caller, and down again. */
#include "formats/json/outline.h"

void
px_outline_start(px_outline *outline, uint32_t node_count)
{
	px_arena *arena = outline->walk.arena;

	outline->count = node_count;
	outline->places = px_alloc_unset(arena, node_count);
	outline->depths = px_alloc(arena, node_count, sizeof(uint32_t));
	outline->path = px_alloc(arena, node_count, sizeof(uint32_t));
}

uint32_t
px_outline_stack(px_outline *outline, uint32_t node)
{
	px_host *host = outline->walk.arena->host;
	uint32_t length = 0;
	uint32_t caller;
	uint32_t depth;

	px_poll(host);
	for (; node != PX_NONE && outline->places[node] == PX_NONE;
		 node = outline->parent_of(outline, node))
	{
		px_poll(host);
		if (length == outline->count)
			px_json_fail(&outline->walk, "A node is among its own callers.");
		outline->path[length++] = node;
	}
	caller = node == PX_NONE ? PX_ROOT : outline->places[node];
	depth = node == PX_NONE ? 0 : outline->depths[node];
	while (length > 0)
	{
		px_poll(host);
		px_spend(host, 1, PX_PRICE_ENTRY);
		node = outline->path[--length];
		outline->places[node] = outline->place(outline, node, caller);
		depth += outline->places[node] != caller;
		px_check_stack_depth(host, depth);
		outline->depths[node] = depth;
		caller = outline->places[node];
	}
	return caller == PX_ROOT ? px_builder_no_stack(outline->builder) : caller;
}
