/* What a profile's values are.  Only the name of its type tells, and names are not fixed. */
#ifndef PX_OTLP_EVENTS_H
#define PX_OTLP_EVENTS_H

#include "formats/otlp/request.h"

/* "is_alone" is false for one of the several types of a converted pprof. */
extern px_series px_otlp_describe_event(const otlp_profile *profile, bool is_alone);

/* 0 unless the period is a time. */
extern int64_t px_otlp_period_ns(const otlp_profile *profile);

/* Whether it may count from the start of the process. */
extern bool px_otlp_may_be_running_total(const otlp_profile *profile);

/* Sets is_outranked.  Events compete within a resource, as those of two processes must add up. */
extern void px_otlp_rank_events(otlp_request *request);

#endif
