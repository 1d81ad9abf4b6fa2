/* Nothing that the digest covers is changed here. */
#include "core/stored/form1_meanings.h"

static const px_series *
find_event(px_host *host, const px_summary *summary, const char *event, px_kind kind)
{
	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		const px_series *series = &summary->series[i];

		px_poll(host);
		if (series->kind == kind && series->stands_for_kind && px_text_is(series->event, event))
			return series;
	}
	return NULL;
}

/* Of Go's heap files, only the difference that ?seconds= asks for has a duration. */
static bool
holds_heap_changes(px_host *host, const px_summary *summary)
{
	const px_series *in_use = find_event(host, summary, "inuse_space", PX_KIND_HEAP);
	const px_series *allocated = find_event(host, summary, "alloc_space", PX_KIND_ALLOC);

	return px_text_is(summary->format, "pprof") && in_use && allocated && in_use->duration_us > 0 &&
		   in_use->duration_us == allocated->duration_us;
}

/* The two TLAB events stand together, so the kind's recordings are those of the commoner one. */
static const px_series *
rarer_tlab_event(px_host *host, const px_summary *summary)
{
	const px_series *inside =
		find_event(host, summary, "OBJECT_ALLOCATION_IN_NEW_TLAB", PX_KIND_ALLOC);
	const px_series *outside =
		find_event(host, summary, "OBJECT_ALLOCATION_OUTSIDE_TLAB", PX_KIND_ALLOC);

	if (inside == NULL || outside == NULL)
		return NULL;
	return outside->recordings <= inside->recordings ? outside : inside;
}

void
px_infer_meanings(px_host *host, px_summary *summary)
{
	bool has_changes = holds_heap_changes(host, summary);
	const px_series *uncounted = rarer_tlab_event(host, summary);

	for (uint32_t i = 0; i < summary->series_count; i++)
	{
		px_series *series = &summary->series[i];

		px_poll(host);
		if (!(has_changes && px_text_starts_with(series->event, PX_TEXT("inuse_"))))
			series->nature = px_event_nature(series->event);
		if (px_counts_under_kind(series) && series != uncounted)
		{
			series->kind_recordings = series->recordings;
			series->kind_duration_us = series->duration_us;
		}
	}
}
