/*
 * async-profiler adds up bytes, or time spent waiting, and records the event with which the sum
 * passes an interval.  It writes only that event's own size.  One of a tenth of the interval is
 * thus recorded one time in ten, and stands for the whole interval.
 */
#ifndef PX_JFR_INTERVALS_H
#define PX_JFR_INTERVALS_H

#include "core/base/text.h"

typedef enum jfr_counter
{
	JFR_NO_COUNTER,
	JFR_LOCK_COUNTER,
	JFR_NATIVE_LOCK_COUNTER,
	JFR_MALLOC_COUNTER,
	JFR_TLAB_COUNTER,
	JFR_LIVE_COUNTER,
	JFR_COUNTER_COUNT
} jfr_counter;

/* Starts as zeros.  The settings precede the samples, in a recording's first chunk. */
typedef struct jfr_intervals
{
	int64_t stated[JFR_COUNTER_COUNT];
	uint64_t major_version;
	bool tracks_live_objects;
} jfr_intervals;

extern void px_jfr_note_interval(jfr_intervals *intervals, px_text name, px_text value);

/* 0 if every event was recorded, or if the recording does not say. */
extern int64_t px_jfr_interval(const jfr_intervals *intervals, jfr_counter counter);

PX_INLINE int64_t
jfr_estimate(int64_t weight, int64_t interval)
{
	return weight > 0 && weight < interval ? interval : weight;
}

#endif
