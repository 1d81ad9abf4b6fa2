/*
 * The JDK counts some things in full, such as its time on the CPU, and writes the count about once
 * a second.  Of the same things it records only some, with their stacks.  A meter holds one chunk's
 * counts, and gives the difference as the frame [not sampled], at the time when it arose.
 */
#ifndef PX_JFR_METER_H
#define PX_JFR_METER_H

#include "core/builder.h"
#include "formats/jfr/chunk.h"

typedef struct jfr_stretch
{
	int64_t start_us;
	int64_t end_us;
	int64_t total;
	int64_t recorded;
} jfr_stretch;

/* Starts as {chunk}. */
typedef struct jfr_meter
{
	const jfr_chunk *chunk;
	jfr_stretch *stretches;
	uint32_t count;
	int64_t recorded_later; /* after the last stretch */
} jfr_meter;

/* In order of time, and all before the first sample is noted. */
extern void px_jfr_add_stretch(jfr_meter *meter, jfr_stretch stretch);
extern void px_jfr_note_recorded(jfr_meter *meter, int64_t time_us, int64_t amount);

/* What the stretches' totals have beyond what was recorded, in all. */
extern int64_t px_jfr_unsampled(const jfr_meter *meter);
extern void px_jfr_add_unsampled(const jfr_meter *meter, px_builder *builder, uint32_t series);

/* For what the JVM does as a whole. */
extern uint32_t px_jfr_no_thread(px_builder *builder);

/* Spreads the sample's weight from its time to "end_us", so that a slice gets its part. */
extern void px_jfr_add_spread(px_builder *builder, uint32_t series, px_sample sample,
							  int64_t end_us);

#endif
