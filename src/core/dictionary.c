/* A dictionary's table as a tree, and carrying its stacks into a builder one by one. */
#include "core/dictionary.h"

static void
read_tree(px_dictionary *dictionary)
{
	px_arena *arena = dictionary->profile->arena;
	px_table_reader table;

	px_profile_table(dictionary->profile, 0, &table);
	px_check_ceiling(arena->host, "number of nodes in a dictionary", table.unread.nodes,
					 PX_MAX_DICTIONARY_NODES);
	dictionary->nodes = px_alloc(arena, table.unread.nodes + 1, sizeof(px_node));
	dictionary->stacks = px_alloc(arena, table.unread.stacks, sizeof(uint32_t));
	dictionary->nodes[dictionary->node_count++] = (px_node){.parent = PX_NONE};
	while (px_next_path(&table))
	{
		for (px_step *step = &table.path[table.shared + 1]; step <= &table.path[table.depth];
			 step++)
		{
			step->node = dictionary->node_count++;
			dictionary->nodes[step->node] = (px_node){step[-1].node, step->frame, step->line};
		}
		dictionary->stacks[dictionary->stack_count++] = table.path[table.depth].node;
	}
}

px_dictionary *
px_dictionary_open(px_arena *arena, uint64_t id, px_bytes bytes)
{
	px_dictionary *dictionary = px_alloc(arena, 1, sizeof(px_dictionary));
	px_source source = px_source_of(bytes);

	source.was_validated = true;
	*dictionary = (px_dictionary){.id = id, .profile = px_profile_open(arena, &source)};
	if (dictionary->profile->summary.series_count != 1)
		px_fail(arena->host, PX_DAMAGED, "stored profile is damaged", NULL,
				"Its dictionary does not have exactly one series.");
	read_tree(dictionary);
	return dictionary;
}

static void
unset(px_arena *arena, uint32_t **ids, uint32_t count)
{
	px_free(arena, *ids);
	*ids = px_alloc_unset(arena, count);
}

px_dictionary_import *
px_dictionary_import_start(px_builder *builder, const px_dictionary *dictionary)
{
	px_arena *arena = builder->arena;
	px_dictionary_import *import = builder->imported;

	if (import == NULL)
		import = builder->imported = px_alloc_zeroed(arena, 1, sizeof(px_dictionary_import));
	import->importer.builder = builder;
	import->importer.profile = dictionary->profile;
	if (import->node_ids && import->id == dictionary->id)
		return import;
	import->id = dictionary->id;
	unset(arena, &import->importer.name_ids, px_profile_names(dictionary->profile)->count);
	unset(arena, &import->importer.frame_ids, px_profile_frames(dictionary->profile)->count);
	unset(arena, &import->node_ids, dictionary->node_count);
	import->node_ids[PX_ROOT] = PX_ROOT;
	return import;
}

uint32_t
px_dictionary_import_stack(px_dictionary_import *import, const px_dictionary *dictionary,
						   uint32_t place)
{
	const px_node *nodes = dictionary->nodes;
	uint32_t node = dictionary->stacks[place];
	uint32_t count = 0;

	for (; import->node_ids[node] == PX_NONE; node = nodes[node].parent)
	{
		import->trail =
			px_reserve(import->importer.builder->arena, import->trail, count + 1, sizeof(uint32_t));
		import->trail[count++] = node;
	}
	while (count-- > 0)
	{
		node = import->trail[count];
		import->node_ids[node] =
			px_import_step(&import->importer, import->node_ids[nodes[node].parent],
						   &(px_step){nodes[node].frame, nodes[node].line});
	}
	return import->node_ids[node];
}
