/* Where a poller's cursor goes after an answer. */
#ifndef PX_ANDROID_CURSOR_H
#define PX_ANDROID_CURSOR_H

#include "gateway/protocols/android/messages.h"

/* Starts as {arena}. */
typedef struct px_times
{
	px_arena *arena;
	int64_t *items;
	size_t count;
} px_times;

extern void px_add_time(px_times *times, int64_t time);

/* Adds one time for each item: the one that the daemon counts for its end_timestamp. */
extern void px_gather_times(px_times *times, const Android__MemoryData *data);

/* "end", unless no clock can be there; then the latest of "times" that is credible, or "cursor". */
extern int64_t px_next_cursor(px_times *times, int64_t cursor, int64_t end);

#endif
