/*
 * Metrics for Prometheus, from any thread.  A label's value must come from the program and never
 * from a request: that keeps tokens out, and the number of series small.
 */
#ifndef PX_GATEWAY_METRICS_H
#define PX_GATEWAY_METRICS_H

#include "core/base/buffer.h"
#include "gateway/status.h"

/* A static constant where it is used.  It is listed from its first use on. */
typedef struct px_metric
{
	const char *name; /* without "profilex_gateway_" */
	const char *type; /* "counter" or "gauge" */
	const char *help;
} px_metric;

/* "labels" is as in braces, such as kind="cpu", or empty. */
extern void px_metric_add(const px_metric *metric, const char *labels, double amount);
extern void px_metric_set(const px_metric *metric, const char *labels, double value);

/* Counts and times a finished request or RPC, and logs it if it has a "problem". */
extern void px_record_request(const char *route, int status, int64_t started_us,
							  const char *problem);

extern void px_put_metrics(px_buffer *out);

#endif
