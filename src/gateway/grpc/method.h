/*
 * What a protocol over gRPC provides, and a call as its handler sees it.  See job.h for how to
 * fail.  To add a protocol, define a px_rpc_protocol and list it in method.c.
 */
#ifndef PX_GATEWAY_METHOD_H
#define PX_GATEWAY_METHOD_H

#include "wire/protobuf.h"
#include "gateway/job.h"
#include "gateway/tokens.h"

/* For the fields that surround an upload in its message. */
#define PX_ENVELOPE_BYTES (64 * PX_KIB)

typedef struct px_rpc
{
	px_job job;
	px_input message; /* a unary call's request, or the latest of a stream */
	void *state;	  /* the handler's, from one step to the next: NULL, or something in job.kept */

	/* Why the gateway stopped reading a stream.  The call ends with this, if "handle" succeeds. */
	px_failure interruption;

	/* The rest is private to this folder. */
	const struct px_rpc_protocol *protocol;
	const struct px_method *method;
	px_buffer reply;
	bool has_reply;
} px_rpc;

typedef struct px_method
{
	const char *path; /* as in /package.Service/method */

	/*
	 * Runs on a worker, with a unary call's message, or after a stream has ended in whatever way:
	 * libgrpc may report a dropped stream as a finished one.  It may call px_run_again.
	 */
	void (*handle)(px_rpc *rpc);

	/* NULL for a unary call.  Runs on the event thread for each message, so must not block. */
	void (*receive)(px_rpc *rpc);

	size_t max_message;	 /* 0 leaves room for a whole upload */
	bool takes_dump;	 /* 0 leaves room for a heap dump instead */
	px_role role;		 /* the least that may call it, and at least an agent; checked first */
	bool needs_no_token; /* in place of a role */
	bool is_immediate;	 /* "handle" too runs on the event thread */
	bool takes_turns;	 /* see px_job.takes_turns */

	/*
	 * The client will not send this again.  So "handle" runs even if the client has gone, and is
	 * repeated for --statement-timeout while the database is away or busy.
	 */
	bool is_irreplaceable;
} px_method;

typedef struct px_rpc_protocol
{
	const px_method *methods;
	size_t method_count;

	/* What to tell a caller whose token was good, in place of the true status.  May be NULL. */
	px_status (*disguise)(px_status status);

	/* Without this a limited caller is turned away at once, before a device could be called. */
	bool heeds_limits;

	/* In place of "methods": each in turn, and then NULL. */
	const px_method *(*method_at)(size_t index);
} px_rpc_protocol;

extern const px_rpc_protocol px_android_memory_protocol;
extern const px_rpc_protocol px_grpc_health_protocol;
extern const px_rpc_protocol px_skywalking_agent_protocol;
extern const px_rpc_protocol px_unary_grpc_protocol;

/* Whether it has a method of this package.Service. */
extern bool px_serves(px_text service);

/* Decodes rpc->message into job.arena. */
extern void *px_read_message(px_rpc *rpc, const ProtobufCMessageDescriptor *descriptor);

/* One message, or for NULL an empty one, which is sent if this step succeeds. */
extern void px_reply(px_rpc *rpc, const ProtobufCMessage *message);

/* The same, for a message that the caller writes into this empty buffer. */
extern px_buffer *px_begin_reply(px_rpc *rpc);

/* For the server.  The data of an absent header is NULL. */
typedef struct px_call_headers
{
	px_text path;
	px_text authentication; /* a bare token, as SkyWalking's agents send it */
	px_text authorization;
	px_text origin;
	px_text tenant;
} px_call_headers;

/* Sets the call's protocol and method.  If it may not go on, returns false and sets job.failure. */
extern bool px_admit_call(px_rpc *rpc, const px_call_headers *headers);

#endif
