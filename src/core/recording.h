/* What a builder needs beyond its stacks when it holds one recording. */
#ifndef PX_RECORDING_H
#define PX_RECORDING_H

#include "core/builder.h"
#include "core/profile.h"

/*
 * What an event's name says of its series.  A reader that knows better changes the kind, the role
 * or the nature, and gives the result to px_builder_series.  Whether a series stands for its kind
 * is settled at the end, unless the reader has said that it does.
 */
extern px_series px_describe_event(px_text event, px_text unit, int64_t period_ns,
								   bool is_only_event);

/* The series that px_describe_event describes. */
extern uint32_t px_recording_series(px_builder *builder, px_text event, px_text unit,
									int64_t period_ns, bool is_only_event);

/*
 * What a JDK's process spent on the CPU beyond its samples.  It is part of the kind cpu only where
 * that is measured as time, and it has no say in whether it is.
 */
extern bool px_is_unsampled_time(const px_series *series);

/* Widens the recording's range so that it holds this time. */
PX_INLINE void
px_recording_cover(px_summary *summary, int64_t time_us)
{
	if (summary->started_us == PX_NO_TIME || time_us < summary->started_us)
		summary->started_us = time_us;
	if (time_us > summary->ended_us)
		summary->ended_us = time_us;
}

/* For a recording that knows no time, and whose caller has said how long it took. */
extern void px_recording_set_duration(px_builder *builder, int64_t duration_us);

/* The names and kinds in which one recording has been counted. */
typedef struct px_recording_count
{
	const px_series *last_named;
	bool has_kind[PX_KIND_COUNT];
} px_recording_count;

/* Counts it in this series if that is the first of its name, or kind.  They come in stored order.
 */
extern void px_count_recording(px_recording_count *count, px_series *series, int64_t duration_us);

/*
 * Settles which events stand for their kinds, and counts the recording once in each of both.  A
 * reader that has added up several readings of a level has put their number in its "recordings".
 */
extern void px_recording_finish(px_builder *builder, int64_t duration_us);

/* Moves the recording, samples included, so that it starts at this time in the years 1 to 9999. */
extern void px_recording_move(px_host *host, px_summary *summary, int64_t started_us);

/* The same for a stored value.  Only its summary is written anew. */
extern px_bytes px_write_moved(px_profile *profile, int64_t started_us);

#endif
