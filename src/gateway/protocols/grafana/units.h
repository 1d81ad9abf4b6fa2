/* A profile type has one unit, though the store may hold its events in several. */
#ifndef PX_GATEWAY_GRAFANA_UNITS_H
#define PX_GATEWAY_GRAFANA_UNITS_H

#include "gateway/protocols/grafana/question.h"

/*
 * If some of what a question selects is not in the type's unit, this sets "only_unit" and
 * "left_out"; if none is, it fails the job and names the senders.
 */
extern void px_keep_to_unit(px_question *question);

#endif
