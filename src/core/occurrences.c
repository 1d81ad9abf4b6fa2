/* Which series count the objects or the waits of a kind. */
#include "core/occurrences.h"

px_kind
px_kind_to_count(px_text choice)
{
	if (px_text_is(choice, "count(alloc)"))
		return PX_KIND_ALLOC;
	if (px_text_is(choice, "count(lock)"))
		return PX_KIND_LOCK;
	return px_text_is(choice, "count(wait)") ? PX_KIND_WAIT : PX_KIND_OTHER;
}

/* PX_KIND_OTHER if it is no event that counts. */
static px_kind
kind_counted_by(const px_series *series)
{
	if (px_text_is(series->event, "contentions"))
		return series->kind == PX_KIND_WAIT ? PX_KIND_WAIT : PX_KIND_LOCK;
	return px_text_is(series->event, "alloc_objects") ? PX_KIND_ALLOC : PX_KIND_OTHER;
}

bool
px_is_count_event(const px_series *series)
{
	return kind_counted_by(series) != PX_KIND_OTHER;
}

/* A baseline is left out, as it is of the kind. */
bool
px_counts_occurrences(const px_series *series, px_kind kind)
{
	if (px_is_count_event(series))
		return kind_counted_by(series) == kind && series->role != PX_FOR_NAME_ONLY;
	return series->kind == kind && px_counts_under_kind(series) &&
		   !px_text_is(series->event, "alloc_space") && !px_text_is(series->event, "delay");
}
