/* What the reader keeps from one chunk to the next. */
#ifndef PX_JFR_RECORDING_H
#define PX_JFR_RECORDING_H

#include "formats/jfr/exceptions.h"
#include "formats/jfr/first_samples.h"
#include "formats/jfr/intervals.h"
#include "formats/jfr/label_file.h"
#include "formats/jfr/leaks.h"
#include "formats/jfr/pauses.h"
#include "formats/jfr/periods.h"

/* What the chunks of one writer share, for as long as each starts where the one before ended. */
typedef struct jfr_run
{
	px_arena arena; /* without a host until the writer's first chunk */
	int64_t ended_ns;
	jfr_legacy legacy;
	jfr_intervals intervals;
	jfr_first_samples first_samples;
	jfr_held_list traces;
	jfr_held_list old_objects; /* of the latest dump */
	jfr_pauses pauses;
	jfr_exception_count exception_count;
	uint32_t cpu_count;
	bool has_cpu_loads;
} jfr_run;

/* What outlives a chunk. */
typedef struct jfr_recording
{
	px_builder *builder;
	const jfr_label_file *label_file;
	jfr_leaks leaks;

	/* A jfrsync recording interleaves the chunks of two writers. */
	jfr_run jdk_run;
	jfr_run profiler_run;
} jfr_recording;

#endif
