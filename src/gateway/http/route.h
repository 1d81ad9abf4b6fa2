/* The protocols over HTTP.  To add one, define a px_protocol and list it in route.c. */
#ifndef PX_GATEWAY_ROUTE_H
#define PX_GATEWAY_ROUTE_H

#include "gateway/http/request.h"

extern const px_protocol px_cloud_profiler_protocol;
extern const px_protocol px_monitoring_protocol;
extern const px_protocol px_otlp_protocol;
extern const px_protocol px_pyroscope_ingest_protocol;
extern const px_protocol px_pyroscope_render_protocol;
extern const px_protocol px_unary_http_protocol;
extern const px_protocol px_graphql_protocol;
extern const px_protocol px_page_protocol;
extern const px_protocol px_api_protocol;

/* For the server: sets the request's protocol, route, wildcards and role, or fails. */
extern void px_route_request(px_request *request, const char *method, const char *path);

#endif
