/* Units have the names that select_series gives them. */
#include "core/transforms/units.h"

#include "core/transforms/rewrite.h"

static px_text
unit_of(const px_series *series)
{
	return px_series_ns_per_weight(series) != 0 ? PX_TEXT("nanoseconds")
												: px_series_unit_name(series);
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
