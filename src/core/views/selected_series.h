/* The series that answer a query, which selection.h chooses and measure.h brings to one unit. */
#ifndef PX_SELECTED_SERIES_H
#define PX_SELECTED_SERIES_H

#include "core/occurrences.h"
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
	bool is_count;		/* of a kind's occurrences, which are samples under any measure */
	px_nature nature;	/* of a level, views give the mean; see selected_stacks.h */
	int64_t recordings; /* that measured the event, each once */
	int64_t duration_us;
	bool leaves_out_time;  /* it would have unsampled time too, if it were measured as time */
	bool hides_truncation; /* trees lack the root [truncated], as SkyWalking's do */
} px_selection;

PX_INLINE const px_series *
px_selected_series(const px_selection *selection, uint32_t item)
{
	return &selection->profile->summary.series[selection->items[item].series];
}

/* Whether a selected series has its recordings under its kind, and not under its name. */
PX_INLINE bool
px_is_selected_by_kind(const px_selection *selection, const px_series *series)
{
	return selection->is_by_kind && !(selection->is_count && px_is_count_event(series));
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
