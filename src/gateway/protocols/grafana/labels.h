/* The methods that fill menus.  Each answers the request of its name in pyroscope_query.proto. */
#ifndef PX_GATEWAY_GRAFANA_LABELS_H
#define PX_GATEWAY_GRAFANA_LABELS_H

#include "gateway/protocols/grafana/question.h"

extern const void *px_answer_types(px_call *call);
extern const void *px_answer_names(px_call *call);
extern const void *px_answer_values(px_call *call);
extern const void *px_answer_sets(px_call *call);
extern const void *px_answer_stats(px_call *call);

#endif
