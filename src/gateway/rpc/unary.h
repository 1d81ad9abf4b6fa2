/*
 * A unary method, written once and served as gRPC, and over HTTP as Connect and gRPC-Web, in
 * protobuf or JSON.  To add a service, define a px_service and list it in unary.c.
 */
#ifndef PX_GATEWAY_UNARY_H
#define PX_GATEWAY_UNARY_H

#include "gateway/grpc/method.h"
#include "gateway/http/route.h"

typedef struct px_call
{
	px_job *job;
	px_bytes bytes;		 /* the request in protobuf, however it came */
	const void *request; /* the same, unpacked; its strings are valid UTF-8 */
	px_text accept;		 /* HTTP's header; with a NUL after it; empty in gRPC */
} px_call;

/* Starts as {PX_UNARY(...), &descriptor, answer}. */
typedef struct px_unary
{
	px_route route;
	px_method method;
	const ProtobufCMessageDescriptor *request;

	/* Runs on a worker.  Returns a message in the job's arena, or NULL for an empty one. */
	const void *(*answer)(px_call *call);

	bool takes_bytes; /* the request is not unpacked, so its schema may be recursive */
} px_unary;

/* "limit" is on the request's size, as px_route.max_body is. */
#define PX_UNARY(rpc_path, least_role, limit) PX_ANY_UNARY(rpc_path, least_role, limit, false)

/* The same, for a query that takes turns. */
#define PX_UNARY_IN_TURNS(rpc_path, limit) PX_ANY_UNARY(rpc_path, PX_USER, limit, true)

#define PX_ANY_UNARY(rpc_path, least_role, limit, in_turns) \
	{.method = "POST", \
	 .path = (rpc_path), \
	 .role = (least_role), \
	 .handle = px_answer_over_http, \
	 .max_body = (limit), \
	 .takes_turns = (in_turns)}, \
	{ \
		.path = (rpc_path), .handle = px_answer_over_grpc, .role = (least_role), \
		.max_message = (limit) == PX_UPLOAD_LIMIT ? 0 : (limit), .takes_turns = (in_turns) \
	}

typedef struct px_service
{
	const px_unary *methods;
	size_t method_count;
} px_service;

extern const px_service px_otlp_service;
extern const px_service px_pyroscope_push_service;
extern const px_service px_pyroscope_query_service;

/* The methods of all services in turn, and then NULL. */
extern const px_unary *px_unary_at(size_t index);

/* For the transports: answers call->bytes. */
extern const ProtobufCMessage *px_answer_call(const px_unary *unary, px_call *call);

extern void px_answer_over_http(px_request *request);
extern void px_answer_over_grpc(px_rpc *rpc);

#endif
