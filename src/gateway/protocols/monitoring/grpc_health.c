/* gRPC's standard health check, which Kubernetes and "swctl health" call with no token. */
#include "gateway/grpc/method.h"
#include "gateway/health.h"
#include "proto/gateway/health.pb-c.h"

#define MAX_REQUEST_BYTES 1024

/* No name means the whole server.  Each of its services is as well as that. */
static void
check(px_rpc *rpc)
{
	const Health__Question *question = px_read_message(rpc, &health__question__descriptor);
	px_text service = {(const char *) question->service.data, question->service.len};
	Health__Answer answer = HEALTH__ANSWER__INIT;

	if (service.size > 0 && !px_serves(service))
		px_refuse(&rpc->job, PX_NOT_FOUND, "the gateway has no such gRPC service");
	answer.status = px_job_try(&rpc->job, px_check_health) ? HEALTH__STATUS__SERVING
														   : HEALTH__STATUS__NOT_SERVING;
	rpc->job.failure = (px_failure){PX_OK};
	px_reply(rpc, &answer.base);
}

static const px_method methods[] = {
	{"/grpc.health.v1.Health/Check", check, .max_message = MAX_REQUEST_BYTES,
	 .needs_no_token = true},
};

const px_rpc_protocol px_grpc_health_protocol = {methods, px_lengthof(methods)};
