/*
 * V8's .heapprofile: nested nodes, each with the bytes that it allocated and that are still alive.
 * V8 has scaled those up from its samples, which are listed apart and are only counted here.
 */
#include "formats/format.h"

#include "core/recording.h"
#include "formats/v8/nodes.h"

enum
{
	SELF_SIZE = V8_FIRST_OWN_PLACE,
	CHILDREN,
	SAMPLES,
	SAMPLE,
	NODE_ID,
};

static const px_json_rule rules[] = {
	V8_NODE_RULES,
	{V8_DOCUMENT, "head", PX_JSON_OBJECT, V8_NODE},
	{V8_NODE, "selfSize", PX_JSON_NUMBER, SELF_SIZE},
	{V8_NODE, "children", PX_JSON_ARRAY, CHILDREN},
	{CHILDREN, NULL, PX_JSON_OBJECT, V8_NODE},
	{V8_DOCUMENT, "samples", PX_JSON_ARRAY, SAMPLES},
	{SAMPLES, NULL, PX_JSON_OBJECT, SAMPLE},
	{SAMPLE, "nodeId", PX_JSON_INDEX, NODE_ID},
};

typedef struct reader
{
	v8_tree tree;
	uint32_t *sampled_ids;
	size_t sample_count;
} reader;

static void
take(px_json_walk *walk, const px_json_value *value)
{
	reader *from = (reader *) walk;

	switch (value->place)
	{
		case V8_NODE:
			px_v8_add_node(&from->tree, from->tree.current);
			break;
		case SELF_SIZE:
			if (value->number < 0)
				px_json_fail(walk, "A \"selfSize\" is negative.");
			from->tree.nodes[from->tree.current].size_bytes = px_json_round(walk, value->number);
			break;
		case NODE_ID:
			from->sampled_ids = px_reserve(walk->arena, from->sampled_ids, from->sample_count + 1,
										   sizeof(uint32_t));
			from->sampled_ids[from->sample_count++] = value->index;
			break;
		default:
			px_v8_take(&from->tree, value);
	}
}

static void
finish(px_json_walk *walk, int place)
{
	v8_tree *tree = (v8_tree *) walk;

	if (place == V8_NODE)
		tree->current = tree->nodes[tree->current].parent;
}

/* V8 also lists what it sampled while it was making the tree, under nodes that are not in it. */
static void
count_samples(reader *from)
{
	for (size_t i = 0; i < from->sample_count; i++)
	{
		uint32_t node = px_map_get(&from->tree.node_of_id, from->sampled_ids[i], 0);

		px_poll(from->tree.outline.walk.arena->host);
		if (node != PX_NONE)
			from->tree.nodes[node].samples++;
	}
}

static int64_t
read_heapprofile(px_builder *builder, px_arena *arena, px_bytes bytes,
				 const px_parse_options *options)
{
	uint32_t series =
		px_recording_series(builder, PX_TEXT("inuse_space"), PX_TEXT("bytes"), 0, true);
	reader from = {0};
	v8_tree *tree = &from.tree;

	builder->summary.has_samples = false;
	builder->summary.has_times = builder->summary.has_threads = false;
	px_v8_tree_init(tree, builder,
					(px_json_walk){arena, "malformed V8 heap profile", rules, px_lengthof(rules),
								   take, finish});
	px_walk_json(&tree->outline.walk, bytes);
	if (tree->count == 0)
		px_json_fail(&tree->outline.walk, "It has no \"head\".");
	count_samples(&from);
	px_outline_start(&tree->outline, tree->count);
	for (uint32_t i = 0; i < tree->count; i++)
	{
		const v8_node *node = &tree->nodes[i];

		px_poll(arena->host);
		if (node->size_bytes > 0)
			px_builder_add_stack(builder, series, px_outline_stack(&tree->outline, i),
								 node->samples > 0 ? node->samples : 1, node->size_bytes);
	}
	return 0;
}

const px_format px_heapprofile_format = {"heapprofile", NULL, read_heapprofile};
