/* MALLOC_LEAK: the native allocations that are still held when the recording ends. */
#ifndef PX_JFR_LEAKS_H
#define PX_JFR_LEAKS_H

#include "core/builder.h"
#include "formats/jfr/held.h"

typedef struct jfr_leaks
{
	jfr_held_list calls; /* of the current chunk; a weight of 0 frees the address */

	/* The latest call for each address that was ever allocated. */
	struct jfr_holder *holders;
	px_map holder_of_address;
} jfr_leaks;

extern void px_jfr_leaks_init(jfr_leaks *leaks, px_arena *arena);

/* After each chunk, since each has its own ticks.  "interval" is that of its mallocs. */
extern void px_jfr_replay_heap_calls(jfr_leaks *leaks, int64_t interval);
extern void px_jfr_add_leaks(const jfr_leaks *leaks, px_builder *builder);

#endif
