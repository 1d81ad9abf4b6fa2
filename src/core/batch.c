/* Places are taken from the dictionary as it is read back, so what is stored is what was matched.
 */
#include "core/batch.h"

#include "core/stored/summary_section.h"
#include "core/write.h"

/* A query on one recording opens the whole of its dictionary. */
#define FULL_NODES (PX_MAX_DICTIONARY_NODES / 2)
#define FULL_NAME_BYTES ((size_t) 8 << 20)

px_batch
px_batch_start(px_arena *arena, uint64_t id)
{
	px_batch batch = {px_builder_create(arena, false), id};

	batch.builder->packer.is_tight = true;
	px_builder_series(batch.builder, &(px_series){PX_TEXT("stacks"), PX_TEXT("samples")});
	return batch;
}

bool
px_batch_is_full(const px_batch *batch)
{
	return batch->builder->tree.count >= FULL_NODES ||
		   batch->builder->names.strings.bytes.size >= FULL_NAME_BYTES;
}

/* A later release's section might refer to the names. */
static bool
has_only_known_sections(const px_container *container)
{
	for (uint32_t i = 0; i < container->section_count; i++)
		if (container->sections[i].type < PX_SECTION_SUMMARY ||
			container->sections[i].type > PX_SECTION_WEIGHTS)
			return false;
	return true;
}

static bool
has_series_that_stay_apart(px_profile *profile)
{
	px_builder *builder = px_builder_create(profile->arena, false);

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
		px_builder_series(builder, &profile->summary.series[i]);
	return builder->state_count == profile->summary.series_count;
}

static bool
can_be_thin(px_profile *profile)
{
	uint64_t node_count = 0;

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
		node_count += profile->summary.series[i].node_count;
	return node_count <= PX_MAX_DICTIONARY_NODES - FULL_NODES &&
		   has_only_known_sections(px_profile_whole(profile)) &&
		   px_profile_names(profile)->bytes.size <= FULL_NAME_BYTES &&
		   has_series_that_stay_apart(profile);
}

const uint32_t *
px_batch_add(px_batch *batch, px_profile *profile)
{
	const px_summary *summary = &profile->summary;
	uint32_t **tables = px_alloc_zeroed(profile->arena, summary->series_count, sizeof(uint32_t *));
	px_importer importer;
	uint32_t *nodes;
	size_t count = 0;

	if (!can_be_thin(profile))
		return NULL;
	for (uint32_t i = 0; i < summary->series_count; i++)
		count += summary->series[i].stack_count;
	nodes = px_alloc(batch->builder->arena, count, sizeof(uint32_t));
	importer = px_import_start(batch->builder, profile);
	count = 0;
	for (uint32_t series = 0; series < summary->series_count; series++)
	{
		px_weight_reader stacks;

		px_profile_weights(profile, series, &stacks);
		if (tables[stacks.table] == NULL)
			tables[stacks.table] = px_import_table(&importer, stacks.table);
		while (px_next_weight(&stacks))
		{
			/* The writer would drop such a stack. */
			if (stacks.samples == 0 && stacks.weight == 0 && !summary->has_samples)
				return NULL;
			nodes[count] = tables[stacks.table][stacks.place];
			px_builder_add_stack(batch->builder, 0, nodes[count++], 0, 0);
		}
	}
	return nodes;
}

px_bytes
px_batch_write_dictionary(px_batch *batch)
{
	px_builder *builder = batch->builder;
	px_series_state *all = &builder->states[0];
	const px_dictionary *dictionary;
	px_dictionary_import *import;
	px_bytes bytes;

	for (uint32_t i = 0; i < all->series.stack_count; i++)
		all->stacks[i].samples = all->stacks[i].weight = 1;
	bytes = px_write_profile(builder->arena, builder);

	dictionary = px_dictionary_open(builder->arena, batch->id, bytes);
	import = px_dictionary_import_start(builder, dictionary);
	batch->places = px_alloc_unset(builder->arena, builder->tree.count + dictionary->node_count);
	for (uint32_t place = 0; place < dictionary->stack_count; place++)
		batch->places[px_dictionary_import_stack(import, dictionary, place)] = place;
	return bytes;
}

/* Returns the nodes of the next series. */
static const uint32_t *
write_weights(const px_batch *batch, px_profile *profile, uint32_t series, const uint32_t *nodes,
			  px_packer *packer, px_buffer *out)
{
	px_weight_reader from;
	px_weight_writer to;
	uint64_t factor = 0;

	px_profile_weights(profile, series, &from);
	while (px_next_weight(&from))
		factor = px_common_factor(factor, from.weight);
	px_weight_writer_start(&to, packer, factor);
	px_profile_weights(profile, series, &from);
	while (px_next_weight(&from))
	{
		uint32_t place = batch->places[*nodes++];

		if (place == PX_NONE || place < to.next_place)
			px_fail(profile->arena->host, PX_DAMAGED, "stored profile is damaged", NULL,
					"Its stacks are not in the order of their dictionary.");
		px_put_weight(&to, place, from.samples, from.weight);
	}
	px_weight_writer_finish(&to, out, 0);
	return nodes;
}

static void
write_single_samples(px_profile *profile, px_packer *packer, px_container_writer *thin)
{
	px_cursor section = px_container_section(px_profile_whole(profile), PX_SECTION_CONTEXTS, 0);

	px_put(&thin->body, section.at, px_left(&section));
	px_container_end_section(thin, PX_SECTION_CONTEXTS, 0);
	for (uint32_t series = 0; series < profile->summary.series_count; series++)
	{
		px_sample_reader rows;

		px_profile_samples(profile, series, &rows);
		px_repack_samples(&rows, packer, &thin->body);
		px_container_end_section(thin, PX_SECTION_SAMPLES, series);
	}
}

px_bytes
px_batch_write_thin(const px_batch *batch, px_profile *profile, const uint32_t *nodes)
{
	px_container_writer thin = {{profile->arena}, {profile->arena}, .is_thin = true};
	px_packer packer = {profile->arena, .is_tight = true};

	px_write_summary(&thin.body, &profile->summary);
	px_container_end_section(&thin, PX_SECTION_SUMMARY, 0);
	if (profile->summary.has_samples)
		write_single_samples(profile, &packer, &thin);
	for (uint32_t series = 0; series < profile->summary.series_count; series++)
	{
		nodes = write_weights(batch, profile, series, nodes, &packer, &thin.body);
		px_container_end_section(&thin, PX_SECTION_WEIGHTS, series);
	}
	px_put_fixed(&thin.body, batch->id, PX_DICTIONARY_ID_SIZE);
	px_container_end_section(&thin, PX_SECTION_DICTIONARY, 0);
	return px_container_finish(&thin, PX_FORMAT_VERSION);
}
