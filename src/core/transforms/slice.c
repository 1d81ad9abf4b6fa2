/* Threads and labels are tested once for each context, which leaves a sample two comparisons. */
#include "core/transforms/slice.h"

#include "core/transforms/rewrite.h"
#include "core/views/match.h"
#include "core/views/samples.h"

typedef struct slicer
{
	px_rewriter base;
	px_time_range during;
	const bool *context_passes;
} slicer;

static bool
has_labels(px_host *host, const px_context *context, const px_sample_filter *filter)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < context->label_count && found < filter->label_count; i++)
	{
		px_poll(host);
		found += px_text_equal(context->labels[i].key, filter->labels[found].key) &&
				 px_text_equal(context->labels[i].value, filter->labels[found].value);
	}
	return found == filter->label_count;
}

static bool *
test_contexts(px_profile *profile, const px_sample_filter *filter)
{
	const px_contexts *contexts = px_profile_contexts(profile);
	px_matcher *threads =
		filter->thread ? px_matcher_create(profile, filter->thread, PX_BY_FUNCTION) : NULL;
	bool *passes = px_alloc(profile->arena, contexts->count, sizeof(bool));

	for (uint32_t i = 0; i < contexts->count; i++)
	{
		const px_context *context = &contexts->items[i];

		px_poll(profile->arena->host);
		passes[i] = (filter->contexts == NULL || filter->contexts[i]) &&
					has_labels(profile->arena->host, context, filter) &&
					(threads == NULL || px_name_matches(threads, context->thread_name));
	}
	return passes;
}

static bool
sample_passes(const px_rewriter *rewriter, const px_sample *sample)
{
	const slicer *slice = (const slicer *) rewriter;

	return slice->context_passes[sample->context] &&
		   px_range_contains(&slice->during, sample->time_us);
}

/* How much of a duration had passed by then, if it was spread evenly over the profile's time. */
static int64_t
duration_until(const px_summary *whole, int64_t duration_us, int64_t time_us)
{
	return (int64_t) ((__int128_t) duration_us * (time_us - whole->started_us) /
					  (whole->ended_us - whole->started_us));
}

/* Durations are differences of one function of time, so those of adjacent slices add up. */
static int64_t
duration_between(const px_summary *whole, int64_t duration_us, int64_t from_us, int64_t until_us)
{
	if (from_us > until_us || whole->started_us == PX_NO_TIME)
		return 0;
	return duration_until(whole, duration_us, until_us) -
		   duration_until(whole, duration_us, from_us);
}

static void
narrow_summary(px_builder *builder, const px_summary *whole, const px_time_range *during)
{
	int64_t from_us = during->lower_us > whole->started_us ? during->lower_us : whole->started_us;
	int64_t until_us = during->upper_us < whole->ended_us ? during->upper_us : whole->ended_us;
	bool is_outside = from_us > until_us || whole->started_us == PX_NO_TIME;

	if (from_us == whole->started_us && until_us == whole->ended_us)
		return;
	builder->summary.started_us = is_outside ? PX_NO_TIME : from_us;
	builder->summary.ended_us = is_outside ? PX_NO_TIME : until_us;
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[i].series;

		series->duration_us = duration_between(whole, series->duration_us, from_us, until_us);
		series->kind_duration_us =
			duration_between(whole, series->kind_duration_us, from_us, until_us);
	}
}

px_builder *
px_slice(px_profile *profile, const px_sample_filter *filter)
{
	slicer slice = {
		{px_rewrite_start_event(profile, true, filter->event), px_copy_stack,
		 .event = filter->event},
		{INT64_MIN, INT64_MAX},
	};

	if (filter->during)
	{
		px_expect_times(profile);
		slice.during = *filter->during;
		narrow_summary(slice.base.importer.builder, &profile->summary, filter->during);
	}
	if (filter->thread)
		px_expect_threads(profile);
	if (filter->during || filter->thread || filter->label_count > 0 || filter->contexts)
	{
		slice.base.filter = sample_passes;
		slice.context_passes = test_contexts(profile, filter);
	}
	return px_rewrite(&slice.base);
}
