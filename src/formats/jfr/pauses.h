/*
 * GC_PAUSE: each time that the garbage collector stopped the program.  A jdk.GCPhasePause has the
 * time, and the jdk.GarbageCollection of the same id has the collector and the cause.  A concurrent
 * collection has several pauses, and may end in a later chunk, so both are held for a whole run.
 */
#ifndef PX_JFR_PAUSES_H
#define PX_JFR_PAUSES_H

#include "core/builder.h"
#include "formats/jfr/held.h"
#include "formats/jfr/value.h"

typedef struct jfr_pauses
{
	int64_t since_us;
	jfr_held_list pauses; /* with the collection's id as the subject */
	jfr_held_list collections;
	px_map node_of_collection;
} jfr_pauses;

/* "since_us" is when the run starts. */
extern void px_jfr_pauses_init(jfr_pauses *all, px_arena *arena, int64_t since_us);
extern void px_jfr_note_pause(jfr_pauses *all, const jfr_chunk *chunk, jfr_value event,
							  int64_t time_us);
extern void px_jfr_note_collection(jfr_pauses *all, const jfr_chunk *chunk, jfr_value event,
								   int64_t time_us, px_builder *builder);
extern void px_jfr_add_pauses(const jfr_pauses *all, px_builder *builder);

#endif
