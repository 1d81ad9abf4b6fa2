/* The samples of a timer: their series depends on its period, and on what it was set to measure. */
#ifndef PX_JFR_TIMED_H
#define PX_JFR_TIMED_H

#include "formats/jfr/plan.h"

extern void px_jfr_plan_timed_samples(jfr_sampling *sampling, jfr_plan *plan);

/* Chooses how finely wall-clock batches are spread.  All of the plan's records must be queued. */
extern void px_jfr_plan_spreading(const jfr_sampling *sampling, jfr_plan *plan);

extern void px_jfr_add_timed_sample(jfr_sampling *sampling, jfr_plan *plan, const jfr_layout *event,
									const px_sample *sample);

#endif
