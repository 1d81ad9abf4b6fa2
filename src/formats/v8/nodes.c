/* Frames are named as in the pprof files of Node's agents, so that the two merge. */
#include "formats/v8/nodes.h"

/* A URL may hold a whole script, and is repeated in the names of anonymous functions. */
#define MAX_URL_SIZE 1024

static uint32_t
parent_of(const px_outline *outline, uint32_t node)
{
	return ((const v8_tree *) outline)->nodes[node].parent;
}

/* The npm package, "node" for Node's own code, or else the file's base name. */
static px_text
module_of(px_text path)
{
	const px_text folder = PX_TEXT("node_modules/");

	if (px_text_starts_with(path, PX_TEXT("node:")))
		return PX_TEXT("node");
	for (size_t at = path.size; at-- > 0;)
		if (px_text_starts_with(px_text_from(path, at), folder))
		{
			px_text rest = px_text_from(path, at + folder.size);
			px_text package = px_text_before(rest, '/');

			if (package.size < rest.size && rest.data[0] == '@')
				package.size += 1 + px_text_before(px_text_from(rest, package.size + 1), '/').size;
			return package;
		}
	return px_text_after_last(px_text_before(path, '?'), '/');
}

static px_text
name_of(v8_tree *tree, const v8_node *node, px_text path)
{
	px_text name = px_dict_get(&tree->texts, node->name);

	if (name.size > 0 && !px_text_is(name, "(anonymous)"))
		return name;
	tree->name.size = 0;
	px_put_format(&tree->name, "(anonymous)%s", path.size > 0 ? " " : "");
	px_put_text(&tree->name, path);
	if (path.size > 0 && node->line != 0)
		px_put_format(&tree->name, ":%u", node->line);
	return px_buffer_text(&tree->name);
}

/* The states of the engine are as in "(program)" and "(garbage collector)". */
static uint32_t
place_node(px_outline *outline, uint32_t place, uint32_t caller)
{
	v8_tree *tree = (v8_tree *) outline;
	px_builder *builder = outline->builder;
	const v8_node *node = &tree->nodes[place];
	px_text path = px_dict_get(&tree->texts, node->url);
	px_frame frame = {.start_line = node->line, .type = PX_FRAME_MANAGED};
	px_text name;

	px_take_prefix(&path, "file://");
	name = name_of(tree, node, path);
	if (node->parent == PX_NONE && px_text_is(name, "(root)"))
		return caller;
	if (path.size == 0 && name.data[0] == '(' && !px_text_is(name, "(anonymous)"))
		frame.type = PX_FRAME_MARKER;
	px_spend(builder->arena->host, path.size, PX_PRICE_SCANNED_BYTE);
	frame.name = px_builder_name(builder, name);
	frame.file = px_builder_name(builder, path);
	frame.module = px_builder_name(builder, module_of(path));
	return px_tree_child(&builder->tree, caller, px_builder_frame(builder, &frame), node->line);
}

void
px_v8_tree_init(v8_tree *tree, px_builder *builder, px_json_walk walk)
{
	*tree =
		(v8_tree){{walk, builder, parent_of, place_node}, .current = PX_NONE, .name = {walk.arena}};
	px_map_init(&tree->node_of_id, walk.arena);
	px_dict_init(&tree->texts, walk.arena);
	px_dict_add(&tree->texts, PX_EMPTY_TEXT);
}

void
px_v8_add_node(v8_tree *tree, uint32_t parent)
{
	px_arena *arena = tree->outline.walk.arena;

	px_check_ceiling(arena->host, "number of tree nodes", tree->count + 1, PX_MAX_NODES);
	tree->nodes = px_reserve(arena, tree->nodes, tree->count + 1, sizeof(v8_node));
	tree->current = tree->count++;
	tree->nodes[tree->current] = (v8_node){parent};
}

void
px_v8_take(v8_tree *tree, const px_json_value *value)
{
	switch (value->place)
	{
		case V8_ID:
			if (px_map_add(&tree->node_of_id, value->index, 0, tree->current) != tree->current)
				px_json_fail(&tree->outline.walk, "Two nodes have the id %u.", value->index);
			break;
		case V8_NAME:
			tree->nodes[tree->current].name = px_dict_add(&tree->texts, value->text);
			break;
		case V8_URL:
			tree->nodes[tree->current].url =
				px_dict_add(&tree->texts, px_utf8_cut(value->text, MAX_URL_SIZE));
			break;
		case V8_LINE:
			if (value->number >= 0 && value->number < INT32_MAX)
				tree->nodes[tree->current].line = (uint32_t) value->number + 1;
			break;
		default:
			break;
	}
}

uint32_t
px_v8_find_node(const v8_tree *tree, uint32_t id)
{
	uint32_t node = px_map_get(&tree->node_of_id, id, 0);

	if (node == PX_NONE)
		px_json_fail(&tree->outline.walk, "No node has the id %u.", id);
	return node;
}
