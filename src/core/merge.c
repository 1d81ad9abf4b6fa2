/* Carries names, frames and nodes over once each: nothing is done for each sample or each path. */
#include "core/merge.h"

#include "core/import.h"
#include "core/thin.h"

/* "tables" has what px_import_table gave for each, or NULL so far. */
static void
add_series(px_importer *importer, uint32_t from, uint32_t **tables)
{
	px_builder *merged = importer->builder;
	px_profile *profile = importer->profile;
	px_host *host = merged->arena->host;
	const px_series *source = &profile->summary.series[from];
	uint32_t to = px_builder_series(merged, source);
	px_series *target = &merged->states[to].series;
	px_weight_reader stacks;

	px_series_add_recordings(host, target, source);
	px_profile_weights(profile, from, &stacks);
	if (tables[stacks.table] == NULL)
		tables[stacks.table] = px_import_table(importer, stacks.table);
	while (px_next_weight(&stacks))
		px_builder_add_stack(merged, to, tables[stacks.table][stacks.place], stacks.samples,
							 stacks.weight);
}

static void
keep_shared_metadata(px_summary *merged, const px_summary *other)
{
	uint32_t kept = 0;
	uint32_t at = 0;

	for (uint32_t i = 0; i < merged->metadata_count; i++)
	{
		const px_pair *pair = &merged->metadata[i];

		while (at < other->metadata_count &&
			   px_text_compare(other->metadata[at].key, pair->key) < 0)
			at++;
		if (at < other->metadata_count && px_text_equal(other->metadata[at].key, pair->key) &&
			px_text_equal(other->metadata[at].value, pair->value))
			merged->metadata[kept++] = *pair;
	}
	merged->metadata_count = kept;
}

static void
add_summary(px_host *host, px_summary *merged, const px_summary *other)
{
	if (!px_text_equal(merged->format, other->format))
		merged->format = PX_EMPTY_TEXT;
	if (!px_text_equal(merged->default_event, other->default_event))
		merged->default_event = PX_EMPTY_TEXT;
	keep_shared_metadata(merged, other);

	if (merged->started_us == PX_NO_TIME ||
		(other->started_us != PX_NO_TIME && other->started_us < merged->started_us))
		merged->started_us = other->started_us;
	if (other->ended_us > merged->ended_us)
		merged->ended_us = other->ended_us;
	merged->lost = px_add(host, merged->lost, other->lost);
	merged->complete &= other->complete;
}

/* A merge takes any number of values, so it has no limit on work, and each pays its own way. */
static void
pay_for_merging(px_profile *profile)
{
	px_host *host = profile->arena->host;
	const px_strings *names = px_profile_names(profile);

	px_spend(host, names->bytes.size, PX_PRICE_SCANNED_BYTE);
	px_spend(host, (uint64_t) names->count + px_profile_frames(profile)->count, PX_PRICE_ROW);
	for (uint32_t i = 0; i < profile->summary.series_count; i++)
		px_spend(host, profile->summary.series[i].stack_count, PX_PRICE_ROW);
}

static void
add_whole(px_builder *merged, px_profile *profile, const px_text *event)
{
	px_importer importer = px_import_start(merged, profile);
	uint32_t **tables =
		px_alloc_zeroed(profile->arena, profile->summary.series_count, sizeof(uint32_t *));

	pay_for_merging(profile);
	for (uint32_t series = 0; series < profile->summary.series_count; series++)
		if (px_series_belongs_to(&profile->summary.series[series], event))
			add_series(&importer, series, tables);
}

void
px_merge_add_event(px_builder *merged, px_profile *profile, const px_text *event)
{
	add_summary(merged->arena->host, &merged->summary, &profile->summary);
	if (px_is_thin(profile))
		px_add_thin_series(merged, profile, event);
	else
		add_whole(merged, profile, event);
}

px_builder *
px_merge_start_event(px_arena *arena, px_profile *first, const px_text *event)
{
	px_builder *merged = px_builder_create(arena, false);

	px_builder_describe_as(merged, &first->summary);
	if (event)
		merged->summary.default_event = PX_EMPTY_TEXT;
	px_merge_add_event(merged, first, event);
	return merged;
}

void
px_merge_add(px_builder *merged, px_profile *profile)
{
	px_merge_add_event(merged, profile, NULL);
}

px_builder *
px_merge_start(px_arena *arena, px_profile *first)
{
	return px_merge_start_event(arena, first, NULL);
}
