/* The table of protocols, and the part of a call that needs no libgrpc. */
#include "gateway/grpc/method.h"

#include <stdio.h>

#include "gateway/caller.h"

typedef struct admission
{
	px_rpc *rpc;
	const px_call_headers *headers;
} admission;

static const px_rpc_protocol *const protocols[] = {
	&px_skywalking_agent_protocol,
	&px_android_memory_protocol,
	&px_grpc_health_protocol,
	&px_unary_grpc_protocol,
};

static const px_method *
method_at(const px_rpc_protocol *protocol, size_t index)
{
	if (protocol->method_at)
		return protocol->method_at(index);
	return index < protocol->method_count ? &protocol->methods[index] : NULL;
}

static bool
find_method(px_rpc *rpc, px_text path)
{
	const px_method *method;

	for (size_t i = 0; i < px_lengthof(protocols); i++)
	{
		for (size_t m = 0; (method = method_at(protocols[i], m)) != NULL; m++)
		{
			if (!px_text_is(path, method->path))
				continue;
			rpc->protocol = protocols[i];
			rpc->method = method;
			return true;
		}
	}
	return false;
}

bool
px_serves(px_text service)
{
	const px_method *method;

	for (size_t i = 0; i < px_lengthof(protocols); i++)
		for (size_t m = 0; (method = method_at(protocols[i], m)) != NULL; m++)
			if (px_text_equal(service, px_text_before(px_text_of(method->path + 1), '/')))
				return true;
	return false;
}

static px_rights
rights_of(const px_call_headers *headers)
{
	px_text given = headers->authorization;
	char header[4 * PX_MAX_TOKEN_SIZE];

	if (headers->authentication.data || given.data == NULL)
		return px_rights_of_token(headers->authentication);
	snprintf(header, sizeof(header), "%.*s", (int) given.size, given.data);
	return px_rights_of_authorization(header);
}

/* A missing token is PERMISSION_DENIED too, as from SkyWalking's own server. */
static void
admit(void *subject)
{
	const admission *asked = subject;
	const px_call_headers *headers = asked->headers;
	px_rpc *rpc = asked->rpc;
	px_rights rights = rights_of(headers);
	px_role needed;

	if (!find_method(rpc, headers->path))
		px_refuse(&rpc->job, PX_WRONG_METHOD, "the gateway has no such gRPC method");
	if (headers->origin.data)
		px_refuse(&rpc->job, PX_FORBIDDEN, "a web page may not call gRPC methods");
	if (rpc->method->needs_no_token)
		return;
	needed = rpc->method->role > PX_AGENT ? rpc->method->role : PX_AGENT;
	if (rights.role < needed)
		px_refuse(&rpc->job, PX_FORBIDDEN, "%s", px_explain_denial(rights.role, needed));
	px_limit_job(&rpc->job, rights, needed, headers->tenant);
	if (rpc->job.limit && !rpc->protocol->heeds_limits)
		px_refuse(&rpc->job, PX_FORBIDDEN, PX_CANNOT_HEED_LIMIT, rpc->job.limit);
}

bool
px_admit_call(px_rpc *rpc, const px_call_headers *headers)
{
	return px_job_try_on(&rpc->job, admit, &(admission){rpc, headers});
}

void *
px_read_message(px_rpc *rpc, const ProtobufCMessageDescriptor *descriptor)
{
	return px_unpack_message(&rpc->job.arena, descriptor, px_cursor_of(&rpc->message));
}

px_buffer *
px_begin_reply(px_rpc *rpc)
{
	rpc->reply.size = 0;
	rpc->has_reply = true;
	return &rpc->reply;
}

void
px_reply(px_rpc *rpc, const ProtobufCMessage *message)
{
	px_begin_reply(rpc);
	if (message)
		rpc->reply.size = protobuf_c_message_pack(
			message, px_buffer_room(&rpc->reply, protobuf_c_message_get_packed_size(message)));
}
