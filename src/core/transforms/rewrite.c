/* One pass over each tree and one over its samples, after one more if the samples are filtered. */
#include "core/transforms/rewrite.h"

px_importer
px_rewrite_start_bare(px_profile *profile, bool keeps_samples)
{
	const px_summary *source = &profile->summary;
	px_builder *builder = px_builder_create(profile->arena, keeps_samples && source->has_samples);
	px_summary *summary = &builder->summary;

	px_builder_describe_as(builder, source);
	summary->started_us = source->started_us;
	summary->ended_us = source->ended_us;
	summary->lost = source->lost;
	summary->complete = source->complete;
	summary->has_times &= source->has_times;
	summary->has_threads &= source->has_threads;
	return px_import_start(builder, profile);
}

px_importer
px_rewrite_start_event(px_profile *profile, bool keeps_samples, const px_text *event)
{
	const px_summary *source = &profile->summary;
	px_importer importer = px_rewrite_start_bare(profile, keeps_samples);
	px_builder *builder = importer.builder;

	if (event)
		builder->summary.default_event = PX_EMPTY_TEXT;
	for (uint32_t i = 0; i < source->series_count; i++)
	{
		uint32_t id;

		if (!px_series_belongs_to(&source->series[i], event))
			continue;
		id = px_builder_series(builder, &source->series[i]);
		px_series_add_recordings(profile->arena->host, &builder->states[id].series,
								 &source->series[i]);
	}
	return importer;
}

px_importer
px_rewrite_start(px_profile *profile, bool keeps_samples)
{
	return px_rewrite_start_event(profile, keeps_samples, NULL);
}

uint32_t
px_copy_from(px_rewriter *rewriter, px_stack_reader *stack, uint32_t first)
{
	uint32_t depth = rewriter->built < first ? first - 1 : rewriter->built;
	uint32_t node = rewriter->built < first ? PX_ROOT : stack->path[depth].node;

	while (++depth <= stack->depth)
		stack->path[depth].node = node =
			px_import_step(&rewriter->importer, node, &stack->path[depth]);
	rewriter->built = stack->depth;
	return node;
}

uint32_t
px_copy_stack(px_rewriter *rewriter, px_stack_reader *stack)
{
	return px_copy_from(rewriter, stack, 1);
}

/* For each stack of the series, whether one of its samples passes the filter. */
static bool *
find_wanted_stacks(const px_rewriter *rewriter, uint32_t series)
{
	px_profile *profile = rewriter->importer.profile;
	bool *is_wanted =
		px_alloc_zeroed(profile->arena, profile->summary.series[series].stack_count, sizeof(bool));
	px_sample_reader rows;
	px_sample sample;

	px_profile_samples(profile, series, &rows);
	while (px_next_sample(&rows, &sample))
		if (rewriter->filter(rewriter, &sample))
			is_wanted[sample.stack] = true;
	return is_wanted;
}

/* "nodes" has what each stack became. */
static void
carry_samples(px_rewriter *rewriter, uint32_t from, uint32_t to, const uint32_t *nodes)
{
	px_profile *profile = rewriter->importer.profile;
	px_builder *builder = rewriter->importer.builder;
	const px_context *contexts = px_profile_contexts(profile)->items;
	px_sample_reader rows;
	px_sample batch[PX_SAMPLE_BATCH];
	uint32_t count = 0;

	px_profile_samples(profile, from, &rows);
	while (px_next_sample(&rows, &batch[count]))
	{
		px_sample *sample = &batch[count];
		uint32_t *context = &rewriter->context_ids[sample->context];

		if (nodes[sample->stack] == PX_NONE ||
			(rewriter->filter && !rewriter->filter(rewriter, sample)))
			continue;
		if (*context == PX_NONE)
			*context = px_builder_context(builder, &contexts[sample->context]);
		sample->context = *context;
		sample->stack = nodes[sample->stack];
		if (++count == PX_SAMPLE_BATCH)
		{
			px_builder_add_samples(builder, to, batch, count);
			count = 0;
		}
	}
	px_builder_add_samples(builder, to, batch, count);
}

void
px_rewrite_series(px_rewriter *rewriter, uint32_t from, uint32_t to)
{
	px_profile *profile = rewriter->importer.profile;
	px_builder *builder = rewriter->importer.builder;
	uint32_t *nodes = px_alloc_unset(profile->arena, profile->summary.series[from].stack_count);
	bool *is_wanted = rewriter->filter ? find_wanted_stacks(rewriter, from) : NULL;
	px_stack_reader stack;

	rewriter->series = &profile->summary.series[from];
	px_profile_stacks(profile, from, &stack);
	for (uint32_t i = 0; px_next_stack(&stack); i++)
	{
		if (rewriter->built > stack.shared)
			rewriter->built = stack.shared;
		if (is_wanted == NULL || is_wanted[i])
			nodes[i] = rewriter->place(rewriter, &stack);
		if (nodes[i] != PX_NONE && !builder->summary.has_samples)
			px_builder_add_stack(builder, to, nodes[i], stack.samples, stack.weight);
	}
	if (builder->summary.has_samples)
		carry_samples(rewriter, from, to, nodes);
	px_free(profile->arena, is_wanted);
	px_free(profile->arena, nodes);
}

px_builder *
px_rewrite(px_rewriter *rewriter)
{
	px_profile *profile = rewriter->importer.profile;
	px_builder *builder = rewriter->importer.builder;

	if (builder->summary.has_samples)
		rewriter->context_ids = px_alloc_unset(profile->arena, px_profile_contexts(profile)->count);
	for (uint32_t series = 0; series < profile->summary.series_count; series++)
		if (px_series_belongs_to(&profile->summary.series[series], rewriter->event))
			px_rewrite_series(rewriter, series,
							  px_builder_series(builder, &profile->summary.series[series]));
	return builder;
}
