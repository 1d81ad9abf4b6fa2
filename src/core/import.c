/* Each name and each frame is looked up in the builder once. */
#include "core/import.h"

px_importer
px_import_start(px_builder *builder, px_profile *profile)
{
	px_importer importer = {builder, profile};

	importer.name_ids = px_alloc_unset(profile->arena, px_profile_names(profile)->count);
	importer.frame_ids = px_alloc_unset(profile->arena, px_profile_frames(profile)->count);
	return importer;
}

static uint32_t
import_name(px_importer *importer, uint32_t name)
{
	if (importer->name_ids[name] == PX_NONE)
		importer->name_ids[name] = px_builder_name(
			importer->builder, px_string(px_profile_names(importer->profile), name));
	return importer->name_ids[name];
}

static bool
is_own_name(const px_importer *importer, const px_frame *frame, uint32_t name)
{
	return px_text_equal(px_string(px_profile_names(importer->profile), frame->name),
						 px_dict_get(&importer->builder->names, name));
}

/* In a merge most frames are known, and most names have one frame, which spares the hashing. */
static uint32_t
add_frame(px_builder *builder, const px_frame *frame)
{
	uint32_t *last;

	while (builder->last_frame_count <= frame->name)
	{
		builder->last_frames = px_reserve(builder->arena, builder->last_frames,
										  builder->last_frame_count + 1, sizeof(uint32_t));
		builder->last_frames[builder->last_frame_count++] = PX_NONE;
	}
	last = &builder->last_frames[frame->name];
	if (*last == PX_NONE ||
		memcmp(px_builder_get_frame(builder, *last), frame, sizeof(px_frame)) != 0)
		*last = px_builder_frame(builder, frame);
	return *last;
}

void
px_import_frame(px_importer *importer, uint32_t frame, uint32_t name)
{
	px_frame content = px_profile_frames(importer->profile)->items[frame];

	if (content.build_id != 0 && name != PX_NONE && !is_own_name(importer, &content, name))
		content.offset = content.build_id = 0;
	if (content.build_id != 0)
		content.build_id = import_name(importer, content.build_id);
	content.name = name != PX_NONE ? name : import_name(importer, content.name);
	content.module = import_name(importer, content.module);
	content.file = import_name(importer, content.file);
	importer->frame_ids[frame] = add_frame(importer->builder, &content);
}

uint32_t *
px_import_table(px_importer *importer, uint32_t number)
{
	px_table_reader table;
	uint32_t *nodes;

	px_profile_table(importer->profile, number, &table);
	px_spend(importer->profile->arena->host, table.unread.nodes, PX_PRICE_LOOKUP);
	px_spend(importer->profile->arena->host, table.unread.stacks, PX_PRICE_ROW);
	nodes = px_alloc(importer->profile->arena, table.unread.stacks, sizeof(uint32_t));
	for (uint32_t place = 0; px_next_path(&table); place++)
	{
		uint32_t node = table.path[table.shared].node;
		px_step *last = &table.path[table.depth];

		for (px_step *step = &table.path[table.shared + 1]; step <= last; step++)
			step->node = node = px_import_step(importer, node, step);
		nodes[place] = node;
	}
	return nodes;
}
