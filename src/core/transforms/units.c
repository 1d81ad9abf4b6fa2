/* Units have the names that select_series gives them. */
#include "core/transforms/units.h"

#include "core/event.h"
#include "core/transforms/rewrite.h"

static px_text
unit_of(const px_series *series)
{
	if (px_series_ns_per_weight(series) != 0)
		return PX_TEXT("nanoseconds");
	if (px_event_counts_samples(series->event, series->unit))
		return PX_TEXT("samples");
	return px_event_is_perf_cycles(series->event) ? PX_TEXT("cycles") : series->unit;
}

px_builder *
px_only_unit(px_profile *profile, px_text unit)
{
	px_rewriter rewriter = {px_rewrite_start_bare(profile, false), px_copy_stack};
	px_builder *builder = rewriter.importer.builder;

	builder->summary.default_event = PX_EMPTY_TEXT;
	for (uint32_t from = 0; from < profile->summary.series_count; from++)
	{
		const px_series *series = &profile->summary.series[from];
		uint32_t to;

		px_poll(profile->arena->host);
		if (!px_text_equal(unit_of(series), unit))
			continue;
		to = px_builder_series(builder, series);
		px_series_add_recordings(profile->arena->host, &builder->states[to].series, series);
		px_rewrite_series(&rewriter, from, to);
	}
	return builder;
}
