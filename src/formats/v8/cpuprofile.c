/*
 * V8's .cpuprofile: a list of nodes, and for each sample its node and the microseconds since the
 * sample before.
 *
 * Intervals are uneven, and a few are negative.  As in Chrome's DevTools, samples are put in order
 * of time and each lasts until the next.  "hitCount" leaves some samples out, so it is used only in
 * a file that lists none.
 */
#include "formats/format.h"

#include "core/base/sort.h"
#include "core/recording.h"
#include "formats/v8/nodes.h"

enum
{
	NODES = V8_FIRST_OWN_PLACE,
	HIT_COUNT,
	PARENT,
	CHILDREN,
	CHILD,
	SAMPLES,
	SAMPLE,
	DELTAS,
	DELTA,
	START_TIME,
	END_TIME,
};

static const px_json_rule rules[] = {
	V8_NODE_RULES,
	{V8_DOCUMENT, "nodes", PX_JSON_ARRAY, NODES},
	{NODES, NULL, PX_JSON_OBJECT, V8_NODE},
	{V8_NODE, "hitCount", PX_JSON_INDEX, HIT_COUNT},
	{V8_NODE, "parent", PX_JSON_INDEX, PARENT},
	{V8_NODE, "children", PX_JSON_ARRAY, CHILDREN},
	{CHILDREN, NULL, PX_JSON_INDEX, CHILD},
	{V8_DOCUMENT, "samples", PX_JSON_ARRAY, SAMPLES},
	{SAMPLES, NULL, PX_JSON_INDEX, SAMPLE},
	{V8_DOCUMENT, "timeDeltas", PX_JSON_ARRAY, DELTAS},
	{DELTAS, NULL, PX_JSON_NUMBER, DELTA},
	{V8_DOCUMENT, "startTime", PX_JSON_NUMBER, START_TIME},
	{V8_DOCUMENT, "endTime", PX_JSON_NUMBER, END_TIME},
};

/* A node names its children, or in a profile from a trace its parent. */
typedef struct relative
{
	uint32_t node;
	uint32_t id;
	bool is_child;
} relative;

typedef struct reader
{
	v8_tree tree;
	relative *relatives;
	size_t relative_count;
	uint32_t *samples; /* the ids of their nodes */
	uint32_t sample_count;
	px_sort_item *times; /* of the samples, in nanoseconds from the start */
	uint32_t time_count;
	double elapsed_us;
	double start_us;
	double end_us;
	uint32_t cpu;
	uint32_t wall;
} reader;

static int64_t
to_nanoseconds(const reader *from, double microseconds)
{
	return px_json_round(&from->tree.outline.walk, 1000 * microseconds);
}

static void
take(px_json_walk *walk, const px_json_value *value)
{
	reader *from = (reader *) walk;
	px_arena *arena = walk->arena;

	switch (value->place)
	{
		case V8_NODE:
			px_v8_add_node(&from->tree, PX_NONE);
			break;
		case HIT_COUNT:
			from->tree.nodes[from->tree.current].samples = value->index;
			break;
		case PARENT:
		case CHILD:
			from->relatives =
				px_reserve(arena, from->relatives, from->relative_count + 1, sizeof(relative));
			from->relatives[from->relative_count++] =
				(relative){from->tree.current, value->index, value->place == CHILD};
			break;
		case SAMPLE:
			px_check_ceiling(arena->host, "number of samples", from->sample_count + 1, PX_MAX_ROWS);
			from->samples =
				px_reserve(arena, from->samples, from->sample_count + 1, sizeof(uint32_t));
			from->samples[from->sample_count++] = value->index;
			break;
		case DELTA:
			px_check_ceiling(arena->host, "number of samples", from->time_count + 1, PX_MAX_ROWS);
			from->elapsed_us += value->number;
			from->times =
				px_reserve(arena, from->times, from->time_count + 1, sizeof(px_sort_item));
			from->times[from->time_count] = (px_sort_item){
				px_signed_key(to_nanoseconds(from, from->elapsed_us)), from->time_count};
			from->time_count++;
			break;
		case START_TIME:
			from->start_us = value->number;
			break;
		case END_TIME:
			from->end_us = value->number;
			break;
		default:
			px_v8_take(&from->tree, value);
	}
}

static void
link_nodes(reader *from)
{
	v8_tree *tree = &from->tree;

	for (size_t i = 0; i < from->relative_count; i++)
	{
		const relative *link = &from->relatives[i];
		uint32_t other = px_v8_find_node(tree, link->id);
		v8_node *child = &tree->nodes[link->is_child ? other : link->node];
		uint32_t parent = link->is_child ? link->node : other;

		px_poll(tree->outline.walk.arena->host);
		if (child->parent != PX_NONE && child->parent != parent)
			px_json_fail(&tree->outline.walk, "At the id %u, a node gets a second parent.",
						 link->id);
		child->parent = parent;
	}
	px_outline_start(&tree->outline, tree->count);
}

/* "(program)" is the engine at work, and so is CPU time. */
static void
add_sample(reader *from, uint32_t node, px_sample sample)
{
	v8_tree *tree = &from->tree;

	px_spend(tree->outline.walk.arena->host, 1, PX_PRICE_ENTRY);
	sample.stack = px_outline_stack(&tree->outline, node);
	px_builder_add_sample(tree->outline.builder, from->wall, &sample);
	if (!px_text_is(px_dict_get(&tree->texts, tree->nodes[node].name), "(idle)"))
		px_builder_add_sample(tree->outline.builder, from->cpu, &sample);
}

static int64_t
elapsed_ns(const reader *from, uint32_t place)
{
	return px_key_value(from->times[place].key);
}

static void
add_listed_samples(reader *from, int64_t duration_ns)
{
	px_builder *builder = from->tree.outline.builder;
	px_summary *summary = &builder->summary;
	int64_t start_us = summary->started_us;
	uint32_t context = px_builder_context(builder, &(px_context){PX_NO_THREAD, PX_EMPTY_TEXT});

	px_sort(from->tree.outline.walk.arena, from->times, from->time_count, NULL, NULL);
	for (uint32_t i = 0; i < from->time_count; i++)
	{
		int64_t at_ns = elapsed_ns(from, i);
		int64_t next_ns = i + 1 < from->time_count ? elapsed_ns(from, i + 1) : duration_ns;
		int64_t time_us = start_us + px_microseconds(at_ns);

		add_sample(
			from, px_v8_find_node(&from->tree, from->samples[from->times[i].id]),
			(px_sample){time_us, 1, next_ns > at_ns ? next_ns - at_ns : 0, .context = context});
		px_recording_cover(summary, time_us);
	}
}

/* Without times, all samples are taken to be of one length. */
static void
add_counted_samples(reader *from, int64_t duration_ns)
{
	v8_tree *tree = &from->tree;
	px_summary *summary = &tree->outline.builder->summary;
	int64_t total = 0;

	summary->has_samples = summary->has_times = false;
	for (uint32_t i = 0; from->sample_count > 0 && i < tree->count; i++)
		tree->nodes[i].samples = 0;
	for (uint32_t i = 0; i < from->sample_count; i++)
	{
		px_poll(tree->outline.walk.arena->host);
		tree->nodes[px_v8_find_node(tree, from->samples[i])].samples++;
	}
	for (uint32_t i = 0; i < tree->count; i++)
		total += tree->nodes[i].samples;
	if (total > 0 && duration_ns < total)
		px_json_fail(&tree->outline.walk, "It has neither \"timeDeltas\" nor a length in time.");
	for (uint32_t i = 0; total > 0 && i < tree->count; i++)
		if (tree->nodes[i].samples > 0)
			add_sample(from, i,
					   (px_sample){.samples = tree->nodes[i].samples,
								   .weight = duration_ns / total * tree->nodes[i].samples});
}

static int64_t
read_cpuprofile(px_builder *builder, px_arena *arena, px_bytes bytes,
				const px_parse_options *options)
{
	px_summary *summary = &builder->summary;
	reader from = {0};
	px_json_walk *walk = &from.tree.outline.walk;
	int64_t duration_ns;

	px_v8_tree_init(
		&from.tree, builder,
		(px_json_walk){arena, "malformed V8 CPU profile", rules, px_lengthof(rules), take});
	px_walk_json(walk, bytes);
	if (from.tree.count == 0)
		px_json_fail(walk, "It has no \"nodes\".");
	if (from.time_count > 0 && from.time_count != from.sample_count)
		px_json_fail(walk, "It has %u \"samples\" and %u \"timeDeltas\".", from.sample_count,
					 from.time_count);
	link_nodes(&from);

	duration_ns =
		from.end_us > from.start_us ? to_nanoseconds(&from, from.end_us - from.start_us) : 0;
	summary->has_threads = false;
	summary->started_us = px_microseconds(to_nanoseconds(&from, from.start_us));
	summary->ended_us = summary->started_us + duration_ns / 1000;
	from.cpu = px_recording_series(builder, PX_TEXT("cpu"), PX_TEXT("nanoseconds"), 0, false);
	from.wall = px_recording_series(builder, PX_TEXT("wall"), PX_TEXT("nanoseconds"), 0, false);
	if (from.time_count > 0)
		add_listed_samples(&from, duration_ns);
	else
		add_counted_samples(&from, duration_ns);
	return summary->ended_us - summary->started_us;
}

const px_format px_cpuprofile_format = {"cpuprofile", NULL, read_cpuprofile};
