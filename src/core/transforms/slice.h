/* Choosing single samples by their time, thread and labels. */
#ifndef PX_SLICE_H
#define PX_SLICE_H

#include "core/builder.h"
#include "core/views/signature.h"

typedef struct px_time_range
{
	int64_t lower_us;
	int64_t upper_us;
	bool includes_lower;
	bool includes_upper;
} px_time_range;

/* The time must not be at either end of int64_t. */
PX_INLINE bool
px_range_contains(const px_time_range *range, int64_t time_us)
{
	return time_us - !range->includes_lower >= range->lower_us &&
		   time_us + !range->includes_upper <= range->upper_us;
}

/* A sample must pass each part that is given. */
typedef struct px_sample_filter
{
	const px_time_range *during;
	const px_pattern *thread;
	const px_pair *labels; /* in byte order of key, each key once */
	uint32_t label_count;
	const bool *contexts; /* a verdict on each of the profile's */
	const px_text *event;
} px_sample_filter;

/*
 * The result is a builder in the profile's arena.  A time range also narrows the time that it
 * covers, and its durations in proportion.  Fails if the profile lacks what the filter needs.
 */
extern px_builder *px_slice(px_profile *profile, const px_sample_filter *filter);

#endif
