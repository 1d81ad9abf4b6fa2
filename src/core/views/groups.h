/* A recording's samples in groups, by their threads and labels. */
#ifndef PX_GROUPS_H
#define PX_GROUPS_H

#include "core/views/match.h"

#define PX_THREAD_KEY PX_TEXT("thread_name")

typedef struct px_grouping
{
	const uint32_t *of_context; /* a group, or PX_NONE; if it is NULL, all is one group */
	uint32_t count;
} px_grouping;

/* For one profile. */
typedef struct px_stack_filter
{
	const px_pattern *pattern; /* NULL lets every stack pass */
	px_granularity granularity;
	px_matcher *matcher; /* starts as NULL */
} px_stack_filter;

typedef struct px_group_total
{
	bool has_samples; /* whether or not they match the pattern */
	int64_t samples;
	int64_t weight;
} px_group_total;

/*
 * The value of a label, or for PX_THREAD_KEY the thread's name.  Empty if there is none.  The keys
 * span_id and trace_id give these ids in hex, however the recorder wrote them.
 */
extern px_text px_context_value(px_arena *arena, const px_context *context, px_text key);

/* One series' totals for each group, of the stacks that pass. */
extern px_group_total *px_weigh_groups(px_profile *profile, uint32_t series,
									   px_stack_filter *filter, px_grouping groups);

/*
 * Each key and value that a sample has, once.  Ids are of no use in a menu and have no end, so a
 * key that holds them is given with an empty value in their place.
 */
extern px_pair *px_list_sample_labels(px_profile *profile, uint32_t *count);

#endif
