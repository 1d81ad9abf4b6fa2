/* The sampling periods that a recording's jdk.ActiveSetting events state. */
#ifndef PX_JFR_PERIODS_H
#define PX_JFR_PERIODS_H

#include "core/base/sort.h"
#include "core/event.h"
#include "formats/jfr/metadata.h"

/* The samplers that have a period. */
typedef enum jfr_sampler
{
	JFR_NO_SAMPLER,
	JFR_EXECUTION_SAMPLER,
	JFR_WALL_SAMPLER,
	JFR_NATIVE_METHOD_SAMPLER,
	JFR_DATADOG_SAMPLER,
	JFR_SAMPLER_COUNT
} jfr_sampler;

/* A sampler's periods in one chunk.  Each change is keyed by its tick, and its id is its period's.
 */
typedef struct jfr_timeline
{
	px_sort_item *changes;
	int64_t *periods_ns;
	uint32_t count;
} jfr_timeline;

/* What async-profiler's "interval" belongs to. */
typedef enum jfr_engine
{
	JFR_TIMER_ENGINE,
	JFR_WALL_ENGINE,
	JFR_CYCLES_ENGINE,
	JFR_COUNTER_ENGINE, /* page faults, a method's calls: neither a time nor the CPU */
} jfr_engine;

/* Starts as {chunk}. */
typedef struct jfr_periods
{
	const jfr_chunk *chunk;
	jfr_timeline timelines[JFR_SAMPLER_COUNT];

	/* async-profiler's settings, which make sense only together.  0 stands for the default. */
	jfr_engine engine;
	bool has_interval;
	bool has_wall;
	int64_t interval_ns;
	int64_t wall_ns;
} jfr_periods;

/* What one writer's latest chunk leaves to its next: async-profiler states its settings only once.
 */
typedef struct jfr_legacy
{
	jfr_engine engine;
	int64_t periods_ns[JFR_SAMPLER_COUNT];
} jfr_legacy;

/* "type" is the event type that the setting belongs to. */
extern void px_jfr_note_setting(jfr_periods *periods, int64_t ticks, const jfr_type *type,
								px_text name, px_text value);

/* Call between the last setting and the first question.  A legacy of zeros is none. */
extern void px_jfr_settle_periods(jfr_periods *periods, jfr_legacy *legacy);

/* 0 if the recording does not say. */
extern int64_t px_jfr_period_ns(const jfr_periods *periods, jfr_sampler sampler, int64_t ticks);

/* async-profiler writes jdk.ExecutionSample for whatever it was set to sample. */
extern px_kind px_jfr_execution_kind(const jfr_periods *periods);

#endif
