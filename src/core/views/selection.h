/* From a query's event and measure to the series that answer it. */
#ifndef PX_SELECTION_H
#define PX_SELECTION_H

#include "core/profile.h"

typedef enum px_measure
{
	PX_MEASURE_WEIGHT,
	PX_MEASURE_SAMPLES,
	PX_MEASURE_NANOSECONDS,
	PX_MEASURE_AS_STORED, /* each series' own weights, for a caller that does not add them */

	/* A selection turns these into one of the above. */
	PX_MEASURE_DEFAULT, /* weight, or time if units or periods differ */
	PX_MEASURE_SUM,		/* the same, with levels and running totals simply added */
} px_measure;

/* The sides of a comparison of two. */
enum
{
	PX_BASE,
	PX_TARGET,
	PX_SIDES
};

typedef struct px_selected
{
	uint32_t series;
	int64_t factor; /* turns the series' weights into the selection's unit */
} px_selected;

typedef struct px_selection
{
	px_profile *profile;
	px_selected *items;
	uint32_t count;
	px_measure measure;
	bool is_default_measure;
	px_text choice; /* the kind or the name that was given, or that no event stood for */
	bool is_by_kind;
	px_nature nature;	/* of a level, views give the mean; see selected_stacks.h */
	int64_t recordings; /* that measured the event, each once */
	int64_t duration_us;
	bool leaves_out_time;  /* it would have unsampled time too, if it were measured as time */
	bool hides_truncation; /* trees lack the root [truncated], as SkyWalking's do */
} px_selection;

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

/* Brings those sides to one unit, or fails.  Shares can be compared without this. */
extern void px_align_units(px_selection *sides, uint32_t count);

/* The unit of a selection's weights, or of aligned sides'.  Empty if nothing gives one. */
extern px_text px_selection_unit(const px_selection *sides, uint32_t count);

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

PX_INLINE const px_series *
px_selected_series(const px_selection *selection, uint32_t item)
{
	return &selection->profile->summary.series[selection->items[item].series];
}

/* What the selection's sums are divided by. */
PX_INLINE int64_t
px_selection_divisor(const px_selection *selection)
{
	return selection->nature == PX_LEVEL ? selection->recordings : 1;
}

/* Before any such division. */
PX_INLINE int64_t
px_measured(const px_selection *selection, const px_selected *item, int64_t samples, int64_t weight)
{
	if (selection->measure == PX_MEASURE_SAMPLES)
		return samples;
	return px_multiply(selection->profile->arena->host, weight, item->factor);
}

#endif
