/*
 * A call is one batch, and a thread of its own waits for the batches to end.  The call is freed by
 * whichever is last to let go of it: that thread, or the job.
 */
#include "gateway/grpc/client.h"

#include <grpc/grpc_security.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gateway/clock.h"
#include "gateway/grpc/library.h"
#include "gateway/log.h"
#include "gateway/pool.h"

#define RECONNECT_MS 200
#define KEEPALIVE_MS (60 * 1000)
#define MAX_DETAILS_BYTES 256

struct px_outcall
{
	px_job *job; /* NULL once it has let go */
	atomic_bool has_ended;
	grpc_call *handle;
	grpc_byte_buffer *request;
	grpc_byte_buffer *reply;
	grpc_metadata_array headers;
	grpc_metadata_array trailers;
	grpc_status_code code;
	grpc_slice details;
};

/* Covers each call's "job" and "has_ended" together.  It is taken before the pool's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static grpc_completion_queue *queue;
static grpc_resource_quota *quota;
static pthread_t event_thread;

static void
free_call(px_outcall *call)
{
	grpc_byte_buffer_destroy(call->request);
	grpc_byte_buffer_destroy(call->reply);
	grpc_metadata_array_destroy(&call->headers);
	grpc_metadata_array_destroy(&call->trailers);
	grpc_slice_unref(call->details);
	grpc_call_unref(call->handle);
	free(call);
}

static void
let_go(void *owned)
{
	px_outcall *call = owned;
	bool is_last;

	grpc_call_cancel(call->handle, NULL);
	pthread_mutex_lock(&lock);
	call->job = NULL;
	is_last = call->has_ended;
	pthread_mutex_unlock(&lock);
	if (is_last)
		free_call(call);
}

static void
after_batch(px_outcall *call)
{
	bool is_last;

	pthread_mutex_lock(&lock);
	call->has_ended = true;
	is_last = call->job == NULL;
	if (!is_last)
		px_wake(call->job);
	pthread_mutex_unlock(&lock);
	if (is_last)
		free_call(call);
}

static void *
run_events(void *unused)
{
	gpr_timespec never = gpr_inf_future(GPR_CLOCK_MONOTONIC);
	grpc_event event;

	while ((event = grpc_completion_queue_next(queue, never, NULL)).type == GRPC_OP_COMPLETE)
		after_batch(event.tag);
	return NULL;
}

void
px_start_client(void)
{
	px_start_libgrpc();
	queue = grpc_completion_queue_create_for_next(NULL);
	quota = px_create_quota();
	if (pthread_create(&event_thread, NULL, run_events, NULL) != 0)
		px_die("could not start a thread");
}

void
px_stop_client(void)
{
	grpc_completion_queue_shutdown(queue);
	pthread_join(event_thread, NULL);
	grpc_completion_queue_destroy(queue);
	grpc_resource_quota_unref(quota);
	grpc_shutdown_blocking();
}

/* Nothing but the address decides where a call goes: no proxy, and no configuration from DNS. */
px_channel *
px_open_channel(const px_address *address, size_t max_reply_bytes)
{
	grpc_arg settings[] = {
		PX_MEMORY_SETTINGS(quota, GRPC_COMPRESS_NONE),
		px_grpc_setting(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, max_reply_bytes),
		px_grpc_setting(GRPC_ARG_ENABLE_HTTP_PROXY, false),
		px_grpc_setting(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, true),
		px_grpc_setting(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, RECONNECT_MS),
		px_grpc_setting(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, RECONNECT_MS),
		px_grpc_setting(GRPC_ARG_KEEPALIVE_TIME_MS, KEEPALIVE_MS),
	};
	grpc_channel_credentials *credentials = grpc_insecure_credentials_create();
	char target[sizeof(address->host) + 32];
	px_channel *channel;

	snprintf(target, sizeof(target), strchr(address->host, ':') ? "dns:///[%s]:%d" : "dns:///%s:%d",
			 address->host, address->port);
	channel = grpc_channel_create(target, credentials,
								  &(grpc_channel_args){px_lengthof(settings), settings});
	grpc_channel_credentials_release(credentials);
	return channel;
}

void
px_close_channel(px_channel *channel)
{
	grpc_channel_destroy(channel);
}

px_outcall **
px_outcall_slot(px_job *job)
{
	return (px_outcall **) px_job_keep(job, let_go);
}

static void
start_batch(px_outcall *call)
{
	grpc_op ops[] = {
		{GRPC_OP_SEND_INITIAL_METADATA},
		{GRPC_OP_SEND_MESSAGE, .data.send_message = {call->request}},
		{GRPC_OP_SEND_CLOSE_FROM_CLIENT},
		{GRPC_OP_RECV_INITIAL_METADATA, .data.recv_initial_metadata = {&call->headers}},
		{GRPC_OP_RECV_MESSAGE, .data.recv_message = {&call->reply}},
		{GRPC_OP_RECV_STATUS_ON_CLIENT,
		 .data.recv_status_on_client = {&call->trailers, &call->code, &call->details}},
	};

	px_start_batch(call->handle, ops, px_lengthof(ops), call);
}

void
px_begin_outcall(px_job *job, px_outcall **slot, px_channel *channel, const char *path,
				 px_bytes request, int64_t timeout_us)
{
	gpr_timespec deadline =
		gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_micros(timeout_us, GPR_TIMESPAN));
	px_outcall *call = calloc(1, sizeof(px_outcall));

	if (call == NULL)
		px_refuse(job, PX_UNAVAILABLE, "the gateway has no memory to spare");
	call->job = job;
	call->request = px_byte_buffer_of(request);
	call->handle =
		grpc_channel_create_call(channel, NULL, GRPC_PROPAGATE_DEFAULTS, queue,
								 grpc_slice_from_static_string(path), NULL, deadline, NULL);
	*slot = call;
	start_batch(call);
}

bool
px_outcall_has_ended(const px_outcall *call)
{
	return call->has_ended;
}

static PX_NORETURN void
fail_as(px_job *job, const px_outcall *call, const char *peer)
{
	px_buffer scratch = {&job->arena};
	px_text details = px_repair(&scratch, px_text_of_slice(&call->details));
	int size = details.size < MAX_DETAILS_BYTES ? details.size : MAX_DETAILS_BYTES;
	px_status status = PX_PEER_FAILED;

	if (call->code == GRPC_STATUS_UNAVAILABLE)
		px_refuse(job, PX_UNREACHABLE, "%s cannot be reached", peer);
	if (call->code == GRPC_STATUS_DEADLINE_EXCEEDED)
		px_refuse(job, PX_TIMED_OUT, "%s did not answer in time", peer);
	if (call->code == GRPC_STATUS_RESOURCE_EXHAUSTED)
		px_refuse(job, PX_TOO_LARGE, "the answer of %s is too large: %.*s", peer, size,
				  details.data);
	if (call->code == GRPC_STATUS_NOT_FOUND)
		status = PX_NOT_FOUND;
	else if (call->code == GRPC_STATUS_UNIMPLEMENTED)
		status = PX_WRONG_METHOD;
	px_refuse(job, status, "%s answered with gRPC status %d: %.*s", peer, call->code, size,
			  details.data);
}

px_bytes
px_end_outcall(px_job *job, px_outcall **slot, const char *peer)
{
	void **owned = px_job_own(job, let_go);
	px_outcall *call = *slot;
	px_buffer reply = {&job->arena};

	*owned = call;
	*slot = NULL;
	if (call->code != GRPC_STATUS_OK)
		fail_as(job, call, peer);
	if (call->reply == NULL || !px_read_byte_buffer(&reply, call->reply))
		px_refuse(job, PX_PEER_FAILED, "%s answered without a message", peer);
	*owned = NULL;
	let_go(call);
	return px_buffer_bytes(&reply);
}
