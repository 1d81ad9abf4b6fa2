/* Reading a thin value, and making it whole.  batch.c writes them. */
#include "core/thin.h"

#include "core/write.h"

px_dictionary *
px_thin_dictionary(px_profile *thin)
{
	px_cursor section = px_container_section(&thin->container, PX_SECTION_DICTIONARY, 0);
	uint64_t id = px_read_little_endian(&section, PX_DICTIONARY_ID_SIZE);

	px_expect_end(&section);
	return thin->find_dictionary(id);
}

void
px_thin_weights(px_profile *thin, const px_dictionary *dictionary, uint32_t series,
				px_weight_reader *reader)
{
	px_weight_reader_open(reader, &thin->unpacker,
						  px_container_section(&thin->container, PX_SECTION_WEIGHTS, series),
						  &thin->summary.series[series], 1);
	reader->table_stacks = dictionary->stack_count;
}

void
px_add_thin_series(px_builder *builder, px_profile *thin, const px_text *event)
{
	const px_dictionary *dictionary = px_thin_dictionary(thin);
	px_dictionary_import *import = px_dictionary_import_start(builder, dictionary);

	for (uint32_t from = 0; from < thin->summary.series_count; from++)
	{
		const px_series *source = &thin->summary.series[from];
		px_weight_reader stacks;
		uint32_t to;

		if (!px_series_belongs_to(source, event))
			continue;
		to = px_builder_series(builder, source);
		px_series_add_recordings(builder->arena->host, &builder->states[to].series, source);
		px_spend(thin->arena->host, source->stack_count, PX_PRICE_ROW);
		px_thin_weights(thin, dictionary, from, &stacks);
		while (px_next_weight(&stacks))
		{
			px_poll(thin->arena->host);
			px_builder_add_stack(builder, to,
								 px_dictionary_import_stack(import, dictionary, stacks.place),
								 stacks.samples, stacks.weight);
		}
	}
}

/* Both tables are in canonical order, so the single samples find their stacks where they were. */
static px_bytes
write_whole(px_profile *thin)
{
	px_arena scratch = {thin->arena->host};
	px_builder *builder = px_builder_create(&scratch, false);
	px_bytes whole;

	builder->summary = thin->summary;
	px_add_thin_series(builder, thin, NULL);
	if (builder->state_count != thin->summary.series_count)
		px_fail(scratch.host, PX_DAMAGED, "stored profile is damaged", NULL,
				"Two of its series are one.");
	for (uint32_t i = 0; i < builder->state_count; i++)
		builder->states[i].series.row_count = thin->summary.series[i].row_count;
	whole = px_write_with_samples(thin->arena, builder, &thin->container);
	px_arena_reset(&scratch);
	return whole;
}

px_profile *
px_thin_open(px_arena *arena, px_source source, px_dictionary_finder find)
{
	px_profile *thin;

	source.is_thin = true;
	thin = px_profile_open(arena, &source);
	thin->write_whole = write_whole;
	thin->find_dictionary = find;
	return thin;
}
