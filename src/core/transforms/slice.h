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
