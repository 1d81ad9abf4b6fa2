/*
 * PROCESS_CPU, from jdk.CPULoad; and what the JDK's old sampler missed of it.  That sampler takes
 * at most five threads a tick, and none that runs native code, collects garbage or compiles.
 */
#ifndef PX_JFR_CPU_LOAD_H
#define PX_JFR_CPU_LOAD_H

#include "core/base/sort.h"
#include "formats/jfr/meter.h"
#include "formats/jfr/value.h"

/* For one chunk.  Starts as {{chunk}}. */
typedef struct jfr_cpu_loads
{
	jfr_meter meter;
	struct jfr_cpu_load *loads;
	px_sort_item *order; /* keyed by time, with ids that find the loads */
	uint32_t count;
} jfr_cpu_loads;

extern void px_jfr_note_cpu_load(jfr_cpu_loads *loads, jfr_value event, int64_t time_us);

/* Adds PROCESS_CPU, and readies the meter for the samples. */
extern void px_jfr_add_process_cpu(jfr_cpu_loads *loads, px_builder *builder, uint32_t cpu_count,
								   bool starts_run);

/* After the samples. */
extern void px_jfr_add_unsampled_cpu(const jfr_cpu_loads *loads, px_builder *builder);

#endif
