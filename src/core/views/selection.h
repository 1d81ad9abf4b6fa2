/* From a query's event and measure to the series that answer it. */
#ifndef PX_SELECTION_H
#define PX_SELECTION_H

#include "core/views/measure.h"

/*
 * "event" is a kind, else an exact name, else a name in any letter case; NULL is the profile's
 * default.  A kind or a well-known name that the profile lacks selects nothing, and any other name
 * is an error.  Fails if the series cannot be added in this measure, or are a running total that
 * several recordings went into.
 */
extern px_selection px_select(px_profile *profile, const px_text *event, px_measure measure);

/*
 * The same for the sides of a comparison, with the event resolved once for them all: a name need
 * only be on one side, and a default counts if they share it.  A NULL profile selects nothing.
 */
extern px_selection *px_select_sides(px_arena *arena, px_profile *const *profiles, uint32_t count,
									 const px_text *event, px_measure measure);

/* For a caller that applies the measure itself.  "is_sum" is whether that is PX_MEASURE_SUM. */
extern px_selection px_select_unmeasured(px_profile *profile, const px_text *event, bool is_sum);

/* Just these series, as stored.  Their recordings are counted by kind or by name. */
extern px_selection px_select_listed(px_profile *profile, const uint32_t *series, uint32_t count,
									 bool is_by_kind);

/* An event that counts towards a sum of several. */
typedef struct px_group_member
{
	const char *event;
	bool only_for_kind; /* it counts only in the recordings where it stands for its kind */
} px_group_member;

/* The sum of those events that the profile has.  The list ends with a NULL event. */
extern px_selection px_select_group(px_profile *profile, const px_group_member *members);

/* What the recorders wrote: the summary's series, with those of one name and unit added up. */
extern px_series *px_list_events(const px_profile *profile, uint32_t *count);

#endif
