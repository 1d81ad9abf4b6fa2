/*
 * OBJECT_ALLOCATION_SAMPLE.  The JDK weighs a sample by what its thread has allocated since the one
 * before, so the first of a thread that is older than the recording holds its whole earlier life
 * (JDK-8307488).  For the kind, such a sample keeps what jdk.ThreadAllocationStatistics shows to be
 * recent, and without those events nothing.
 */
#ifndef PX_JFR_FIRST_SAMPLES_H
#define PX_JFR_FIRST_SAMPLES_H

#include "core/builder.h"
#include "formats/jfr/held.h"
#include "formats/jfr/value.h"

/* For one run of chunks. */
typedef struct jfr_first_samples
{
	jfr_held_list samples; /* of the current chunk */
	bool has_begun;		   /* a chunk has been read, or the recording is older than the first */
	struct jfr_old_thread *threads;
	px_map thread_of_id;
} jfr_first_samples;

extern void px_jfr_first_samples_init(jfr_first_samples *firsts, px_arena *arena);

/* Before a chunk's events are read. */
extern void px_jfr_find_old_threads(jfr_first_samples *firsts, const jfr_chunk *chunk);

/* Each takes one event: jdk.ActiveRecording, jdk.ThreadStart, jdk.ThreadAllocationStatistics. */
extern void px_jfr_note_recording(jfr_first_samples *firsts, const jfr_chunk *chunk,
								  jfr_value event);
extern void px_jfr_note_thread_start(jfr_first_samples *firsts, const jfr_chunk *chunk,
									 jfr_value event);
extern void px_jfr_note_allocated(jfr_first_samples *firsts, const jfr_chunk *chunk,
								  jfr_value event);

/* After a chunk's events.  A held sample that counts no samples is left out. */
extern void px_jfr_add_allocation_samples(jfr_first_samples *firsts, const jfr_chunk *chunk,
										  px_builder *builder);

#endif
