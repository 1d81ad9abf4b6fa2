/* What makes two series the same one. */
#include "core/model.h"

#include "core/base/sort.h"
#include "core/occurrences.h"

bool
px_series_splits_by_period(const px_series *series)
{
	return (series->kind == PX_KIND_CPU || series->kind == PX_KIND_WALL) &&
		   px_event_counts_samples(series->event, series->unit);
}

int64_t
px_series_ns_per_weight(const px_series *series)
{
	int64_t unit_ns = px_unit_nanoseconds(series->unit);

	return unit_ns ? unit_ns : series->period_ns;
}

px_text
px_series_unit_name(const px_series *series)
{
	if (px_event_counts_samples(series->event, series->unit))
		return PX_TEXT("samples");
	return px_event_is_perf_cycles(series->event) ? PX_TEXT("cycles") : series->unit;
}

static int
compare_events(const px_series *a, const px_series *b)
{
	int order = px_text_compare(a->event, b->event);

	return order ? order : px_text_compare(a->unit, b->unit);
}

int
px_series_compare(const px_series *a, const px_series *b)
{
	int order = compare_events(a, b);

	if (order == 0)
		order = px_compare(a->kind, b->kind);
	if (order == 0)
		order = px_compare(a->stands_for_kind, b->stands_for_kind);
	if (order == 0)
		order = px_compare(a->role, b->role);
	if (order == 0)
		order = px_compare(a->nature, b->nature);
	if (order == 0 && px_series_splits_by_period(a))
		order = px_compare(a->period_ns, b->period_ns);
	return order;
}

bool
px_series_same_event(const px_series *a, const px_series *b)
{
	return compare_events(a, b) == 0;
}

void
px_series_add_recordings(px_host *host, px_series *series, const px_series *other)
{
	series->recordings = px_add(host, series->recordings, other->recordings);
	series->duration_us = px_add(host, series->duration_us, other->duration_us);
	series->kind_recordings = px_add(host, series->kind_recordings, other->kind_recordings);
	series->kind_duration_us = px_add(host, series->kind_duration_us, other->kind_duration_us);
}

/* With a kind goes what its recorder wrote.  Form 1 may have events named like the later kinds. */
bool
px_series_belongs_to(const px_series *series, const px_text *event)
{
	if (event == NULL)
		return true;
	if (px_kind_to_count(*event) != PX_KIND_OTHER)
		return px_counts_occurrences(series, px_kind_to_count(*event));
	if (px_is_count_event(series) && series->kind != PX_KIND_OTHER)
		return px_text_equal_any_case(*event, series->event);
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		if (px_text_is(*event, px_kind_name(kind)))
			return (series->kind == kind &&
					(series->stands_for_kind || series->role == PX_FOR_NAME_ONLY)) ||
				   (kind >= PX_KIND_WAIT && px_text_equal(*event, series->event));
	return px_text_equal_any_case(*event, series->event);
}
