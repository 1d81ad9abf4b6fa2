/* The optional arguments that the functions share.  NULL means the default. */
#ifndef PX_PG_ARGUMENTS_H
#define PX_PG_ARGUMENTS_H

#include "core/views/costs.h"
#include "core/transforms/slice.h"
#include "core/views/selection.h"
#include "core/views/signature.h"
#include "pg/host.h"
#include "wire/selector.h"

/* These three return NULL for NULL. */
extern const px_time_range *px_range_argument(FunctionCallInfo fcinfo, int position);
extern const px_text *px_text_argument(FunctionCallInfo fcinfo, int position);
extern const px_pattern *px_pattern_argument(FunctionCallInfo fcinfo, int position,
											 px_scope *scope);

/* The elements of an array of text or bytea, less those that are NULL. */
extern const px_text *px_texts_argument(FunctionCallInfo fcinfo, int position, uint32 *count);

/* A positive interval, in microseconds; 0 for NULL.  "name" is for the error. */
extern int64 px_duration_argument(FunctionCallInfo fcinfo, int position, const char *name);

/* Opens the first argument, a profile that is not NULL, and selects the second, an event. */
extern px_selection px_select_arguments(FunctionCallInfo fcinfo, px_scope *scope,
										px_measure measure);

/* The same for a comparison: two profiles, either of which may be NULL, and then the event. */
extern px_selection *px_select_side_arguments(FunctionCallInfo fcinfo, px_scope *scope,
											  px_measure measure);

/* One of SkyWalking's event types, as the events that it adds up. */
extern const px_group_member *px_event_type_argument(FunctionCallInfo fcinfo, int position);

extern px_measure px_measure_argument(FunctionCallInfo fcinfo, int position);
extern px_granularity px_granularity_argument(FunctionCallInfo fcinfo, int position);
extern px_per px_per_argument(FunctionCallInfo fcinfo, int position);
extern px_operator px_operator_argument(FunctionCallInfo fcinfo, int position);
extern uint32 px_max_nodes_argument(FunctionCallInfo fcinfo, int position);

#endif
