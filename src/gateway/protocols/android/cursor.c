/*
 * A cursor never goes back, so one wild timestamp would hide all that follows it.  A time is
 * therefore believed only if the cursor, or another time of the answer, lies shortly before it.
 * Doubting a true time loses nothing: its item is stored, comes again, and is dropped as a
 * duplicate, until the next item vouches for it.
 */
#include "gateway/protocols/android/cursor.h"

#include <stdlib.h>

#define MAX_LEAP_NS (INT64_C(3600) * 1000 * 1000 * 1000)

/* 146 years, from the device's start or from 1970. */
#define MAX_CLOCK_NS (INT64_C(1) << 62)

#define UNFINISHED INT64_MAX

void
px_add_time(px_times *times, int64_t time)
{
	times->items = px_reserve(times->arena, times->items, times->count + 1, sizeof(int64_t));
	times->items[times->count++] = time;
}

static void
add_span(px_times *times, int64_t start, int64_t end)
{
	px_add_time(times, end == UNFINISHED || end < start ? start : end);
}

#define ADD_POINTS(list) \
	for (size_t i = 0; i < data->n_##list; i++) \
	px_add_time(times, data->list[i]->timestamp)

#define ADD_SPANS(list) \
	for (size_t i = 0; i < data->n_##list; i++) \
	add_span(times, data->list[i]->start_time, data->list[i]->end_time)

void
px_gather_times(px_times *times, const Android__MemoryData *data)
{
	ADD_POINTS(mem_samples);
	ADD_POINTS(alloc_stats_samples);
	ADD_POINTS(batch_allocation_contexts);
	ADD_POINTS(batch_allocation_events);
	ADD_POINTS(jni_reference_event_batches);
	ADD_POINTS(alloc_sampling_rate_events);
	ADD_SPANS(gc_stats_samples);
	ADD_SPANS(heap_dump_infos);
	ADD_SPANS(allocations_info);
}

static int
compare_times(const void *a, const void *b)
{
	int64_t first = *(const int64_t *) a;
	int64_t second = *(const int64_t *) b;

	return (first > second) - (first < second);
}

int64_t
px_next_cursor(px_times *times, int64_t cursor, int64_t end)
{
	int64_t before = cursor;

	px_add_time(times, end);
	qsort(times->items, times->count, sizeof(int64_t), compare_times);
	for (size_t i = 0; i < times->count; i++)
	{
		int64_t time = times->items[i];

		if (time <= before || time > end || time >= MAX_CLOCK_NS)
			continue;

		/* No clock is negative, so the first time that is not has nothing to be compared with. */
		if (before < 0 || time - before <= MAX_LEAP_NS)
			cursor = time;
		before = time;
	}
	return cursor;
}
