/* The table of services, and their methods as gRPC's. */
#include "gateway/rpc/unary.h"

#include "gateway/rpc/message.h"

static const px_service *const services[] = {
	&px_otlp_service,
	&px_pyroscope_push_service,
	&px_pyroscope_query_service,
};

const px_unary *
px_unary_at(size_t index)
{
	for (size_t i = 0; i < px_lengthof(services); index -= services[i++]->method_count)
		if (index < services[i]->method_count)
			return &services[i]->methods[index];
	return NULL;
}

const ProtobufCMessage *
px_answer_call(const px_unary *unary, px_call *call)
{
	if (!unary->takes_bytes)
		call->request = px_unpack_request(call->job, unary->request, call->bytes);
	return unary->answer(call);
}

void
px_answer_over_grpc(px_rpc *rpc)
{
	const px_unary *unary =
		(const void *) ((const char *) rpc->method - offsetof(px_unary, method));
	px_call call = {&rpc->job, rpc->message.bytes, .accept = PX_EMPTY_TEXT};

	px_reply(rpc, px_answer_call(unary, &call));
}

static const px_method *
method_at(size_t index)
{
	const px_unary *unary = px_unary_at(index);

	return unary ? &unary->method : NULL;
}

const px_rpc_protocol px_unary_grpc_protocol = {.heeds_limits = true, .method_at = method_at};
