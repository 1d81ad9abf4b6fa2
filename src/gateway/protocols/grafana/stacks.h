/* The methods that merge stacks.  Each is a case of SelectMergeStacktraces. */
#ifndef PX_GATEWAY_GRAFANA_STACKS_H
#define PX_GATEWAY_GRAFANA_STACKS_H

#include "gateway/protocols/grafana/question.h"

extern Querier__Stacks *px_merge_stacks(px_job *job, const Querier__StacksRequest *request);
extern Querier__Stacks *px_compare_stacks(px_job *job, const Querier__StacksRequest *left,
										  const Querier__StacksRequest *right);

extern const void *px_answer_stacks(px_call *call);
extern const void *px_answer_spans(px_call *call);
extern const void *px_answer_profile(px_call *call);
extern const void *px_answer_diff(px_call *call);

#endif
