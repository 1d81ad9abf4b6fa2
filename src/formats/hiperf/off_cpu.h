/*
 * With --trace-offcpu, simpleperf takes a sample whenever a thread leaves the CPU, and writes a
 * context switch when it is back.  The event counts those samples; the kind wait has the time.
 */
#ifndef PX_HIPERF_OFF_CPU_H
#define PX_HIPERF_OFF_CPU_H

#include "core/base/sort.h"
#include "core/builder.h"
#include "wire/protobuf.h"

#define HIPERF_SWITCH_EVENT PX_TEXT("sched:sched_switch")

/* Starts as {arena}.  The key of each item of "order" is its time, and its id finds the switch. */
typedef struct hiperf_switches
{
	px_arena *arena;
	struct hiperf_switch *switches;
	px_sort_item *order;
	uint32_t count;
} hiperf_switches;

/* All the context switches come first, and then the samples. */
extern void px_hiperf_read_switch(hiperf_switches *switches, px_cursor message);
extern void px_hiperf_note_departure(hiperf_switches *switches, uint64_t time_ns, uint32_t tid,
									 const px_sample *sample);

/* A thread that is not seen to return may have ended, and its last departure has no time. */
extern void px_hiperf_add_waits(const hiperf_switches *switches, px_builder *builder);

#endif
