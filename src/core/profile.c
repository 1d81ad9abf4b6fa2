/* Sections of a stored value on demand, and the validator that asks for them all. */
#include "core/profile.h"

#include "core/stored/form1.h"
#include "core/stored/name_table.h"
#include "core/stored/summary_section.h"

typedef struct stack_sums
{
	uint64_t samples;
	uint64_t weight;
} stack_sums;

const px_container *
px_profile_whole(px_profile *profile)
{
	px_source source;
	px_summary summary;

	if (!profile->container.source.is_thin)
		return &profile->container;
	source = px_source_of(profile->write_whole(profile));
	source.was_validated = true;
	px_container_open(&profile->container, profile->arena, &source);

	/* Callers may point into the summary, of which only the tables' sizes can have changed. */
	px_read_summary(profile->arena,
					px_container_section(&profile->container, PX_SECTION_SUMMARY, 0), &summary);
	for (uint32_t i = 0; i < summary.series_count; i++)
		profile->summary.series[i].node_count = summary.series[i].node_count;
	return &profile->container;
}

static px_cursor
section(px_profile *profile, px_section_type type, uint32_t number)
{
	if (type != PX_SECTION_SUMMARY && type != PX_SECTION_CONTEXTS && type != PX_SECTION_SAMPLES)
		px_profile_whole(profile);
	if (profile->container.version == 1)
		return px_form1_section(&profile->container, &profile->summary, type, number);
	return px_container_section(&profile->container, type, number);
}

px_profile *
px_profile_open(px_arena *arena, const px_source *source)
{
	px_profile *profile = px_alloc(arena, 1, sizeof(px_profile));

	px_earn_work(arena->host, source->size, PX_STORED_RATE);
	*profile = (px_profile){.arena = arena, .unpacker = {arena}};
	px_container_open(&profile->container, arena, source);
	px_read_summary(arena, section(profile, PX_SECTION_SUMMARY, 0), &profile->summary);
	return profile;
}

const px_strings *
px_profile_names(px_profile *profile)
{
	if (profile->names.starts == NULL)
	{
		px_cursor cursor = section(profile, PX_SECTION_NAMES, 0);

		profile->names = px_read_names(&profile->unpacker, &cursor);
		px_expect_end(&cursor);
	}
	return &profile->names;
}

const px_frames *
px_profile_frames(px_profile *profile)
{
	if (profile->frames.items == NULL)
		profile->frames = px_read_frames(&profile->unpacker, section(profile, PX_SECTION_FRAMES, 0),
										 px_profile_names(profile)->count);
	return &profile->frames;
}

static px_cursor
table_section(px_profile *profile, uint32_t table)
{
	if (profile->tables == NULL)
		profile->tables =
			px_alloc_zeroed(profile->arena, profile->summary.series_count, sizeof(px_cursor));
	if (profile->tables[table].input == NULL)
		profile->tables[table] = section(profile, PX_SECTION_STACKS, table);
	return profile->tables[table];
}

void
px_profile_table(px_profile *profile, uint32_t table, px_table_reader *reader)
{
	uint32_t frame_count = px_profile_frames(profile)->count;

	px_table_reader_open(reader, &profile->unpacker, table_section(profile, table), frame_count);
}

void
px_profile_weights(px_profile *profile, uint32_t series, px_weight_reader *reader)
{
	const px_summary *summary = &profile->summary;
	px_cursor table;
	px_table_size size;

	px_weight_reader_open(reader, &profile->unpacker, section(profile, PX_SECTION_WEIGHTS, series),
						  &summary->series[series], summary->series_count);
	table = table_section(profile, reader->table);
	size = px_read_table_size(&table);
	if (size.nodes != summary->series[series].node_count)
		px_malformed(table.input, table.at, "a table of stacks differs from its series' summary");
	reader->table_stacks = size.stacks;
}

void
px_profile_stacks(px_profile *profile, uint32_t series, px_stack_reader *reader)
{
	px_profile_weights(profile, series, &reader->weights);
	px_profile_table(profile, reader->weights.table, &reader->table);
	reader->path = reader->table.path;
	reader->depth = reader->shared = 0;
}

static void
read_to_end(px_table_reader *table)
{
	while (px_next_path(table))
		continue;
}

bool
px_next_stack(px_stack_reader *reader)
{
	px_table_reader *table = &reader->table;
	px_weight_reader *weights = &reader->weights;

	if (!px_next_weight(weights))
	{
		read_to_end(table);
		return false;
	}
	reader->shared = reader->depth;
	while (weights->table_stacks - table->unread.stacks <= weights->place && px_next_path(table))
		if (table->shared < reader->shared)
			reader->shared = table->shared;
	reader->path = table->path;
	reader->depth = table->depth;
	reader->samples = weights->samples;
	reader->weight = weights->weight;
	px_assert(reader->shared < reader->depth);
	return true;
}

const px_contexts *
px_profile_contexts(px_profile *profile)
{
	if (!profile->summary.has_samples)
		px_fail(
			profile->arena->host, PX_BAD_ARGUMENT, "profile has no single samples",
			"Ask this of each recording before merge, compact, subtract or scale. Collapsed stacks and from_stacks never have single samples.",
			"The value holds trees and totals, without times, threads or labels.");
	if (profile->contexts.items == NULL)
		profile->contexts =
			px_read_contexts(&profile->unpacker, section(profile, PX_SECTION_CONTEXTS, 0));
	return &profile->contexts;
}

static void
open_samples(px_profile *profile, uint32_t series, uint32_t context_count, px_sample_reader *reader)
{
	px_sample_reader_open(reader, &profile->unpacker, section(profile, PX_SECTION_SAMPLES, series),
						  &profile->summary.series[series], context_count,
						  profile->summary.shift_us);
}

void
px_profile_samples(px_profile *profile, uint32_t series, px_sample_reader *reader)
{
	open_samples(profile, series, px_profile_contexts(profile)->count, reader);
}

static stack_sums *
sum_samples_by_stack(px_profile *profile, uint32_t series, uint32_t context_count)
{
	stack_sums *sums = px_alloc_zeroed(profile->arena, profile->summary.series[series].stack_count,
									   sizeof(stack_sums));
	px_sample_reader rows;
	px_sample sample;

	open_samples(profile, series, context_count, &rows);
	while (px_next_sample(&rows, &sample))
	{
		sums[sample.stack].samples += sample.samples;
		sums[sample.stack].weight += sample.weight;
	}
	return sums;
}

/* Each table is read once, however many series share it, so that the ceilings bound this work. */
static void
validate_tables(px_profile *profile)
{
	uint64_t stack_count = 0;

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		px_table_reader table;

		if (profile->tables[i].input == NULL)
			continue;
		px_profile_table(profile, i, &table);
		px_check_ceiling(profile->arena->host, "number of stacks",
						 stack_count += table.unread.stacks, PX_MAX_STACKS);
		read_to_end(&table);
	}
}

void
px_profile_validate(px_profile *profile)
{
	bool has_samples = profile->summary.has_samples;
	uint32_t context_count = 0;

	px_profile_frames(profile);
	if (has_samples)
		context_count =
			px_check_contexts(&profile->unpacker, section(profile, PX_SECTION_CONTEXTS, 0));
	for (uint32_t series = 0; series < profile->summary.series_count; series++)
	{
		stack_sums *sums =
			has_samples ? sum_samples_by_stack(profile, series, context_count) : NULL;
		px_weight_reader stacks;

		px_profile_weights(profile, series, &stacks);
		for (uint32_t i = 0; px_next_weight(&stacks); i++)
			if (sums && (sums[i].samples != (uint64_t) stacks.samples ||
						 sums[i].weight != (uint64_t) stacks.weight))
				px_column_fail(&stacks.weight_column,
							   "a stack's samples do not add up to its totals");
		px_free(profile->arena, sums);
	}
	validate_tables(profile);
}
