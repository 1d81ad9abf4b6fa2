/*
 * Flows are subtracted as they are, and levels as means.  The difference of two readings of a
 * running total is a flow.
 */
#include "core/transforms/arithmetic.h"

#include <stdlib.h>

#include "core/mean.h"
#include "core/recording.h"
#include "core/transforms/rewrite.h"
#include "core/write.h"

/* The mean of a level over the recordings that have its name, or its kind. */
typedef struct mean
{
	int64_t recordings;
	int64_t duration_us;
	px_carry samples;
	px_carry weight;
} mean;

/* One of the two profiles. */
typedef struct operand
{
	px_rewriter base;
	const px_summary *other;
	bool is_taken_away;
	mean of_name;
	mean of_kinds[PX_KIND_COUNT];
	mean *dividing; /* the series that is being added; NULL unless it is a level */
} operand;

static uint32_t
place_term(px_rewriter *rewriter, px_stack_reader *stack)
{
	const operand *term = (const operand *) rewriter;
	px_host *host = rewriter->importer.profile->arena->host;
	mean *by = term->dividing;

	if (by)
	{
		stack->samples = px_add_to_mean(host, &by->samples, stack->samples, by->recordings);
		stack->weight = px_add_to_mean(host, &by->weight, stack->weight, by->recordings);
	}
	if (term->is_taken_away)
	{
		stack->samples = px_subtract(host, 0, stack->samples);
		stack->weight = px_subtract(host, 0, stack->weight);
	}
	return px_copy_stack(rewriter, stack);
}

/* The series of the result that "key" names, with the stacks of the operand's series added. */
static px_series *
add_stacks(operand *term, uint32_t from, const px_series *key, mean *dividing)
{
	px_builder *builder = term->base.importer.builder;
	uint32_t to = px_builder_series(builder, key);

	term->dividing = dividing;
	px_rewrite_series(&term->base, from, to);
	return &builder->states[to].series;
}

static void
count_in(px_host *host, mean *sum, int64_t recordings, int64_t duration_us)
{
	sum->recordings = px_add(host, sum->recordings, recordings);
	sum->duration_us = px_add(host, sum->duration_us, duration_us);
}

static mean
mean_of_name(px_host *host, const px_summary *summary, const px_series *first)
{
	const px_series *end = summary->series + summary->series_count;
	mean sum = {0};

	for (const px_series *series = first; series < end && px_series_same_event(first, series);
		 series++)
		if (series->nature == PX_LEVEL)
			count_in(host, &sum, series->recordings, series->duration_us);
	return sum;
}

/* Each series keeps one recording's time, until count_levels_once has chosen among them. */
static void
add_mean(operand *term, uint32_t from, px_role role, mean *dividing)
{
	px_series key = term->base.importer.profile->summary.series[from];
	px_series *result;

	key.role = role;
	result = add_stacks(term, from, &key, dividing);
	if (!term->is_taken_away && dividing->recordings > 0)
		result->duration_us = dividing->duration_us / dividing->recordings;
}

/* Where several events make up a kind, its mean and theirs have unlike divisors. */
static void
add_level(operand *term, uint32_t from)
{
	const px_series *series = &term->base.importer.profile->summary.series[from];
	mean *of_kind = &term->of_kinds[series->kind];

	if (!px_counts_under_name(series))
		add_mean(term, from, series->role, of_kind);
	else if (!px_counts_under_kind(series) || of_kind->recordings == term->of_name.recordings)
		add_mean(term, from, series->role, &term->of_name);
	else
	{
		add_mean(term, from, PX_FOR_NAME_ONLY, &term->of_name);
		add_mean(term, from, PX_FOR_KIND_ONLY, of_kind);
	}
}

static int64_t
readings_in(const px_series *series)
{
	return series->recordings > series->kind_recordings ? series->recordings
														: series->kind_recordings;
}

static int
compare_series(const void *a, const void *b)
{
	return px_series_compare(a, b);
}

/* If either side merged several readings, the result is as ambiguous as that merge. */
static void
add_running_total(operand *term, uint32_t from)
{
	px_host *host = term->base.importer.profile->arena->host;
	px_series key = term->base.importer.profile->summary.series[from];
	const px_series *twin = bsearch(&key, term->other->series, term->other->series_count,
									sizeof(px_series), compare_series);
	px_series *result;

	if (readings_in(&key) <= 1 && (twin ? readings_in(twin) <= 1 : term->is_taken_away))
		key.nature = PX_FLOW;
	result = add_stacks(term, from, &key, NULL);
	if (!term->is_taken_away || (key.nature != PX_FLOW && readings_in(result) <= 1))
		px_series_add_recordings(host, result, &key);
}

static void
add_operand(operand *term)
{
	px_host *host = term->base.importer.profile->arena->host;
	const px_summary *summary = &term->base.importer.profile->summary;

	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		const px_series *series = &summary->series[i];

		if (series->nature == PX_LEVEL)
			count_in(host, &term->of_kinds[series->kind], series->kind_recordings,
					 series->kind_duration_us);
	}
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		const px_series *series = &summary->series[i];

		if (i == 0 || !px_series_same_event(series - 1, series))
			term->of_name = mean_of_name(host, summary, series);
		if (series->nature == PX_LEVEL)
			add_level(term, i);
		else if (series->nature == PX_RUNNING_TOTAL)
			add_running_total(term, i);
		else if (term->is_taken_away)
			add_stacks(term, i, series, NULL);
		else
			px_series_add_recordings(host, add_stacks(term, i, series, NULL), series);
	}
}

static void
count_levels_once(px_builder *builder)
{
	uint32_t *order = px_builder_series_order(builder->arena, builder);
	px_recording_count count = {0};

	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[order[i]].series;

		if (series->nature == PX_LEVEL)
			px_count_recording(&count, series, series->duration_us);
	}
}

/* Go dates a cumulative profile by the moment at which it was read, and gives it no duration. */
static void
cover_time_since(px_builder *builder, const px_summary *earlier)
{
	px_summary *summary = &builder->summary;

	if (summary->started_us != summary->ended_us || earlier->ended_us == PX_NO_TIME ||
		earlier->ended_us >= summary->ended_us)
		return;
	summary->started_us = earlier->ended_us;
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[i].series;

		series->duration_us = px_multiply(builder->arena->host, series->recordings,
										  summary->ended_us - summary->started_us);
		series->kind_duration_us = px_multiply(builder->arena->host, series->kind_recordings,
											   summary->ended_us - summary->started_us);
	}
}

/* Stacks that cancelled are left out when a builder is written, and their frames when it is read.
 */
static px_builder *
without_unused_frames(const px_builder *builder)
{
	px_source source = px_source_of(px_write_profile(builder->arena, builder));

	return px_rewrite(&(px_rewriter){
		px_rewrite_start(px_profile_open(builder->arena, &source), false), px_copy_stack});
}

px_builder *
px_subtract_profiles(px_profile *a, px_profile *b)
{
	px_importer first = px_rewrite_start_bare(a, false);
	px_builder *builder = first.builder;

	add_operand(&(operand){{first, place_term}, &b->summary});
	add_operand(&(operand){{px_import_start(builder, b), place_term}, &a->summary, true});
	count_levels_once(builder);
	builder->summary.complete &= b->summary.complete;
	cover_time_since(builder, &b->summary);
	return without_unused_frames(builder);
}
