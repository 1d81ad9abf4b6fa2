/*
 * HPROF heap dumps, from a JDK or from Android, as three events.
 *
 * HEAP_SHALLOW has every object under the name of its class.  HEAP_RETAINED has the reachable ones
 * at their place in the dominator tree, with objects of one class merged, so that a node's total is
 * what would be freed with its objects.  HEAP_PATHS has those under the fields that lead to them.
 */
#include "core/base/times.h"
#include "formats/format.h"
#include "formats/hprof/chains.h"

#define PREFETCH_PLACES 48

static bool
detect_hprof(px_bytes bytes)
{
	px_text text = px_as_text(bytes);

	/* Collapsed stacks would hardly have the version's dot there, or end before it. */
	return px_text_starts_with(text, HPROF_MAGIC) &&
		   (text.size <= HPROF_MAGIC.size + 1 || text.data[HPROF_MAGIC.size + 1] == '.');
}

/* Uses up the heap's graph.  What lies deeper than the most frames counts for the last. */
static void
tally_retained(hprof_tally *tally, const hprof_heap *heap)
{
	px_host *host = tally->arena->host;
	px_dominator_tree dominance = px_find_dominators(tally->arena, heap->graph);

	/* An object's node takes the place of its dominator, which is needed no longer. */
	uint32_t *nodes = dominance.dominators;

	nodes[0] = PX_ROOT;
	for (uint32_t place = 1; place < dominance.count; place++)
	{
		hprof_object object = heap->objects[dominance.vertices[place]];
		uint32_t node = nodes[dominance.dominators[place]];

		px_poll(host);
		if (place + PREFETCH_PLACES < dominance.count)
			__builtin_prefetch(&heap->objects[dominance.vertices[place + PREFETCH_PLACES]]);
		if (tally->builder->tree.nodes[node].frame != object.frame &&
			tally->paths[node].depth < HPROF_MAX_FRAMES)
			node = hprof_descend(tally, node, object.frame);
		nodes[place] = node;
		hprof_add_object(host, &tally->paths[node].total, object.size);
	}
}

static void
tally_shallow(hprof_tally *tally, const hprof_heap *heap)
{
	for (uint32_t frame = 0; frame < heap->total_count; frame++)
	{
		px_poll(tally->arena->host);
		if (heap->totals[frame].objects > 0)
		{
			uint32_t node = hprof_descend(tally, PX_ROOT, frame);

			tally->paths[node].total = heap->totals[frame];
		}
	}
}

static void
report_unreachable(px_builder *builder, px_arena *arena, int64_t size, int64_t whole_size)
{
	px_buffer text = {arena};

	px_put_format(&text, "%" PRId64, size);
	px_builder_metadata(builder, PX_TEXT("unreachable_bytes"), px_buffer_text(&text));
	if (size > whole_size / 4)
		px_warn(
			arena->host, "no GC root reaches much of the heap dump",
			"These objects are garbage, weakly held, or held in a way that the dump leaves out, "
			"as by a ClassValue. HEAP_SHALLOW has them.",
			"No root reaches %" PRId64 " of its %" PRId64 " bytes.", size, whole_size);
}

static int64_t
read_hprof(px_builder *builder, px_arena *arena, px_bytes bytes, const px_parse_options *options)
{
	px_input input = {arena->host, "malformed HPROF heap dump", PX_MALFORMED, bytes};
	hprof_dump *dump = px_hprof_scan(arena, &input);
	hprof_classes *classes = px_hprof_resolve_classes(dump, builder);
	hprof_heap heap = px_hprof_read_heap(classes);
	hprof_tally tally = px_hprof_start_tally(builder, arena);
	px_summary *summary = &builder->summary;
	hprof_total reachable;
	hprof_total all;

	px_hprof_ids_free(&dump->ids);
	summary->has_samples = summary->has_times = summary->has_threads = false;
	if (dump->time_ms > 0 && dump->time_ms < PX_YEAR_10000_MS)
		summary->started_us = summary->ended_us = (int64_t) dump->time_ms * 1000;

	px_hprof_tally_chains(&tally, &classes->steps, &heap);
	px_hprof_end_event(&tally, PX_TEXT("HEAP_PATHS"));
	px_free(arena, heap.steps);
	tally_retained(&tally, &heap);
	reachable = px_hprof_end_event(&tally, PX_TEXT("HEAP_RETAINED"));
	tally_shallow(&tally, &heap);
	all = px_hprof_end_event(&tally, PX_TEXT("HEAP_SHALLOW"));
	report_unreachable(builder, arena, all.size - reachable.size, all.size);
	return 0;
}

const px_format px_hprof_format = {"hprof", detect_hprof, read_hprof};
