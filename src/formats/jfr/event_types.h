/* The JFR event types that are read, and what each one means. */
#ifndef PX_JFR_EVENT_TYPES_H
#define PX_JFR_EVENT_TYPES_H

#include "formats/jfr/intervals.h"
#include "formats/jfr/periods.h"
#include "formats/jfr/stacks.h"

/* Those up to JFR_FREE are read in batches; see samples.h. */
typedef enum jfr_role
{
	JFR_SAMPLE,
	JFR_TIMED_SAMPLE, /* its series depends on its sampling period */
	JFR_MONITOR,	  /* contention or not, by its class; see parks.h */
	JFR_PARK,
	JFR_ALLOCATION_SAMPLE, /* see first_samples.h */
	JFR_TRACE,			   /* see traces.h */
	JFR_ERROR,			   /* see exceptions.h */
	JFR_EXCEPTION,
	JFR_OLD_OBJECT, /* written anew at each dump, of which the last counts */
	JFR_MALLOC,		/* a sample that may also be a leak */
	JFR_FREE,
	JFR_SETTING,
	JFR_JVM_INFORMATION,
	JFR_RECORDING,
	JFR_THREAD_START,
	JFR_THREAD_ALLOCATION,
	JFR_PAUSE, /* see pauses.h */
	JFR_COLLECTION,
	JFR_CPU_LOAD, /* see cpu_load.h */
	JFR_CPU_INFORMATION,
	JFR_EXCEPTION_STATISTICS,
	JFR_LOST_SAMPLES,
	JFR_LOST_BYTES,
} jfr_role;

/* How the weight follows from the two fields that an event type names for it. */
typedef enum jfr_weighing
{
	JFR_FIRST_OR_SECOND, /* the second if the first is 0 */
	JFR_ONE,
	JFR_TICKS,	 /* the first, as nanoseconds */
	JFR_BATCH,	 /* the first, which is also the number of samples */
	JFR_PRODUCT, /* the first times the second, which is a real, rounded */
} jfr_weighing;

typedef struct jfr_event_type
{
	const char *type_name;
	jfr_role role;
	const char *event;
	const char *unit;
	jfr_weighing weighing;
	const char *weight_fields[2];
	jfr_leaf leaf_kind;
	const char *leaf_field;
	jfr_sampler sampler;
	jfr_counter counter;
} jfr_event_type;

/* NULL for a type that is not read.  async-profiler samples every thread, so its load is not. */
extern const jfr_event_type *px_jfr_event_type(const jfr_type *type, bool is_from_profiler);

#endif
