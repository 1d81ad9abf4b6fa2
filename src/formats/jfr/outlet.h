/*
 * Where the samples of one event go.  Its name must give what the recorder wrote, and its kind the
 * best estimate.  A sample for which the two agree is stored once, and any other once for each.
 */
#ifndef PX_JFR_OUTLET_H
#define PX_JFR_OUTLET_H

#include "core/builder.h"

typedef struct jfr_outlet
{
	px_builder *builder;
	px_series event;
	uint32_t series[PX_FOR_KIND_ONLY + 1]; /* by role; PX_NONE until it is needed */
} jfr_outlet;

extern jfr_outlet px_jfr_outlet(px_builder *builder, const char *event, const char *unit);
extern uint32_t px_jfr_outlet_series(jfr_outlet *outlet, px_role role);

/* An estimate of 0 leaves the sample out of the kind. */
extern void px_jfr_add_estimated(jfr_outlet *outlet, const px_sample *sample, int64_t estimate);

/* Up to PX_SAMPLE_BATCH samples that were taken at an interval; see intervals.h.  Overwrites them.
 */
extern void px_jfr_add_sampled(jfr_outlet *outlet, px_sample *samples, uint32_t count,
							   int64_t interval);

#endif
