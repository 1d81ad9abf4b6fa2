/* A series for each role, made when it gets its first sample. */
#include "formats/jfr/outlet.h"

#include "core/recording.h"
#include "formats/jfr/intervals.h"

jfr_outlet
px_jfr_outlet(px_builder *builder, const char *event, const char *unit)
{
	return (jfr_outlet){builder,
						px_describe_event(px_text_of(event), px_text_of(unit), 0, false),
						{PX_NONE, PX_NONE, PX_NONE}};
}

uint32_t
px_jfr_outlet_series(jfr_outlet *outlet, px_role role)
{
	if (outlet->series[role] == PX_NONE)
	{
		outlet->event.role = role;
		outlet->series[role] = px_builder_series(outlet->builder, &outlet->event);
	}
	return outlet->series[role];
}

static void
add(jfr_outlet *outlet, px_role role, const px_sample *samples, uint32_t count)
{
	if (count > 0)
		px_builder_add_samples(outlet->builder, px_jfr_outlet_series(outlet, role), samples, count);
}

void
px_jfr_add_estimated(jfr_outlet *outlet, const px_sample *sample, int64_t estimate)
{
	px_sample estimated = *sample;

	estimated.weight = estimate;
	add(outlet, estimate == sample->weight ? PX_FOR_NAME_AND_KIND : PX_FOR_NAME_ONLY, sample, 1);
	if (estimate != sample->weight && estimate != 0)
		add(outlet, PX_FOR_KIND_ONLY, &estimated, 1);
}

void
px_jfr_add_sampled(jfr_outlet *outlet, px_sample *samples, uint32_t count, int64_t interval)
{
	px_sample small[PX_SAMPLE_BATCH];
	uint32_t exact_count = 0;
	uint32_t small_count = 0;

	if (interval == 0)
	{
		add(outlet, PX_FOR_NAME_AND_KIND, samples, count);
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		if (jfr_estimate(samples[i].weight, interval) == samples[i].weight)
			samples[exact_count++] = samples[i];
		else
			small[small_count++] = samples[i];
	add(outlet, PX_FOR_NAME_AND_KIND, samples, exact_count);
	if (small_count == 0)
		return;
	add(outlet, PX_FOR_NAME_ONLY, small, small_count);
	for (uint32_t i = 0; i < small_count; i++)
		small[i].weight = interval;
	add(outlet, PX_FOR_KIND_ONLY, small, small_count);
}
