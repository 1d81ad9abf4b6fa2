/*
 * A breadth-first search from all roots at once, in the order of the file.
 *
 * Chains are folded so that the objects of one structure share theirs.  An array's element and the
 * fields of a collection's nodes have no frame.  Of steps in a row that lead from a class to that
 * same class, as in a linked list or a tree, only the first has one.
 */
#include "formats/hprof/chains.h"

/* Past so many nodes, as past the most frames, a chain's further steps become one marker. */
#define MAX_CHAIN_NODES (1 << 20)

/* How many places ahead in the queue to ask for the memory that they will need. */
#define AHEAD 16

/* An object that has been reached, by this step from the end of this chain. */
typedef struct visit
{
	uint32_t vertex;
	uint32_t chain : 31;
	uint32_t is_in_list : 1; /* the chain ends in a step from a class to that same class */
	uint32_t step;
} visit;

typedef struct chain_search
{
	hprof_tally *tally;
	hprof_steps *steps;
	uint64_t *reached; /* a bit for each vertex */
	visit *queue;
	uint32_t queue_size;
	uint32_t cut_frame;
} chain_search;

static const char *
root_name(hprof_tag tag)
{
	switch (tag)
	{
		case HPROF_ROOT_JNI_GLOBAL:
			return "[JNI global]";
		case HPROF_ROOT_JNI_LOCAL:
			return "[JNI local]";
		case HPROF_ROOT_JAVA_FRAME:
			return "[Java frame]";
		case HPROF_ROOT_NATIVE_STACK:
			return "[native stack]";
		case HPROF_ROOT_STICKY_CLASS:
			return "[system class]";
		case HPROF_ROOT_THREAD_BLOCK:
		case HPROF_ROOT_THREAD:
			return "[thread]";
		case HPROF_ROOT_MONITOR:
		case HPROF_ROOT_JNI_MONITOR:
			return "[monitor]";
		case HPROF_ROOT_INTERNED_STRING:
			return "[interned string]";
		case HPROF_ROOT_FINALIZING:
			return "[finalizing]";
		case HPROF_ROOT_DEBUGGER:
			return "[debugger]";
		case HPROF_ROOT_REFERENCE_CLEANUP:
			return "[reference cleanup]";
		case HPROF_ROOT_VM_INTERNAL:
			return "[VM internal]";
		default:
			return "[unknown root]";
	}
}

static uint32_t
marker(const chain_search *search, const char *name)
{
	return px_builder_named_frame(search->tally->builder, px_text_of(name), PX_TEXT(""),
								  PX_FRAME_MARKER);
}

PX_INLINE bool
is_reached(const chain_search *search, uint32_t vertex)
{
	return search->reached[vertex / 64] >> vertex % 64 & 1;
}

PX_INLINE void
reach(chain_search *search, visit next)
{
	search->reached[next.vertex / 64] |= UINT64_C(1) << next.vertex % 64;
	search->queue[search->queue_size++] = next;
}

PX_INLINE uint32_t
extend(chain_search *search, uint32_t chain, uint32_t frame)
{
	hprof_tally *tally = search->tally;

	if (tally->builder->tree.nodes[chain].frame == search->cut_frame)
		return chain;
	if (tally->paths[chain].depth + 2 >= HPROF_MAX_FRAMES || tally->count >= MAX_CHAIN_NODES)
		frame = search->cut_frame;
	return hprof_descend(tally, chain, frame);
}

/* Makes the visit's chain that of its own object. */
PX_INLINE void
take_step(chain_search *search, visit *next, hprof_object object)
{
	hprof_step *step;
	bool is_in_list;

	if (next->step == HPROF_NO_STEP)
		return;
	step = &search->steps->steps[next->step];
	is_in_list = step->owner_frame == object.frame;
	if (is_in_list && next->is_in_list)
		return;
	if (px_unlikely(step->frame == PX_NONE))
		px_hprof_name_step(search->steps, step);
	next->chain = extend(search, next->chain, step->frame);
	next->is_in_list = is_in_list;
}

PX_INLINE void
look_ahead(const chain_search *search, const hprof_heap *heap, uint32_t place)
{
	if (place + 2 * AHEAD < search->queue_size)
	{
		uint32_t first_edge = heap->graph.first_edges[search->queue[place + AHEAD].vertex];

		__builtin_prefetch(&heap->objects[search->queue[place + 2 * AHEAD].vertex]);
		__builtin_prefetch(&heap->graph.first_edges[search->queue[place + 2 * AHEAD].vertex]);
		__builtin_prefetch(&heap->graph.edges[first_edge]);
		__builtin_prefetch(&heap->steps[first_edge]);
	}
}

void
px_hprof_tally_chains(hprof_tally *tally, hprof_steps *steps, const hprof_heap *heap)
{
	const px_graph *graph = &heap->graph;
	px_arena *arena = tally->arena;
	chain_search search = {tally, steps};

	search.reached = px_alloc_zeroed(arena, graph->vertex_count / 64 + 1, sizeof(uint64_t));
	search.queue = px_alloc(arena, graph->vertex_count, sizeof(visit));
	search.cut_frame = marker(&search, "[more steps]");
	px_spend(arena->host, graph->vertex_count, PX_PRICE_LOOKUP);
	for (uint32_t i = 0; i < graph->root_count; i++)
	{
		px_poll(arena->host);
		if (!is_reached(&search, graph->roots[i]))
		{
			uint32_t kind = marker(&search, root_name(heap->root_tags[i]));

			reach(&search, (visit){graph->roots[i], hprof_descend(tally, PX_ROOT, kind), false,
								   HPROF_NO_STEP});
		}
	}
	for (uint32_t place = 0; place < search.queue_size; place++)
	{
		visit next = search.queue[place];
		hprof_object object = heap->objects[next.vertex];
		uint32_t leaf;

		px_poll(arena->host);
		look_ahead(&search, heap, place);
		take_step(&search, &next, object);
		leaf = hprof_descend(tally, next.chain, object.frame);
		hprof_add_object(arena->host, &tally->paths[leaf].total, object.size);
		for (uint32_t edge = graph->first_edges[next.vertex]; graph->edges[edge] != PX_NONE; edge++)
		{
			px_poll(arena->host);
			if (!is_reached(&search, graph->edges[edge]))
				reach(&search,
					  (visit){graph->edges[edge], next.chain, next.is_in_list, heap->steps[edge]});
		}
	}
	px_free(arena, search.queue);
	px_free(arena, search.reached);
}
