/* What to_pprof gives, cut down to what was asked. */
#ifndef PX_GATEWAY_GRAFANA_PPROF_H
#define PX_GATEWAY_GRAFANA_PPROF_H

#include "gateway/protocols/grafana/question.h"

/* With one sample type, named as the question's.  A file whose data is NULL has no samples. */
extern Exported__Profile *px_read_export(const px_question *question, px_bytes gzipped);

/* Applies a call site, or Go's cut for its compiler.  "selector" may be NULL. */
extern void px_select_stacks(px_job *job, Exported__Profile *profile,
							 const Querier__StackSelector *selector);

#endif
