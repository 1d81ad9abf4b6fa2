/*
 * A call is admitted on its metadata, its messages are read, the pool runs its handler, and its
 * status is sent.  Each of these steps ends in the completion queue, and only one is under way at a
 * time.  So the event thread owns every call without a lock, and lends only the job to the pool.
 */
#include "gateway/grpc/call.h"

#include <stdlib.h>

#include "wire/inflate.h"
#include "gateway/clock.h"
#include "gateway/metrics.h"
#include "gateway/options.h"
#include "gateway/pool.h"

typedef enum call_turn
{
	CLIENTS_TURN, /* to send, or to read */
	POOLS_TURN,
	AWAITS_DATABASE,
	NOBODYS_TURN, /* it has been cancelled, or has sent its status */
} call_turn;

typedef struct call
{
	px_rpc rpc;
	LIST_ENTRY(call) link;
	grpc_call *handle;
	px_completion step;
	px_completion closing; /* comes when the status has been sent, or the client has gone */
	int holders;		   /* how many of those two have yet to end */
	call_turn turn;
	int64_t due_us; /* the end of the client's turn, or of the wait for the database */
	grpc_byte_buffer *incoming;
	grpc_byte_buffer *outgoing;
	px_buffer received;
	bool is_gzipped; /* "received" has yet to be inflated */
	int was_cancelled;
	bool was_admitted;
	bool was_too_slow;
	bool has_sent_headers;
} call;

static const px_metric calls_metric = {"grpc_calls", "gauge", "Open gRPC calls."};
static const px_metric received_metric = {"grpc_received_bytes_total", "counter",
										  "Bytes in the gRPC messages that were read."};

static LIST_HEAD(, call) calls;
static atomic_int open_count;

static void await_message(call *self);

int
px_open_calls(void)
{
	return open_count;
}

static void
record(const call *self)
{
	const px_job *job = &self->rpc.job;
	const char *route = self->rpc.method ? self->rpc.method->path : "unknown";

	if (job->failure.status != PX_OK)
		px_record_request(route, self->was_too_slow ? PX_CUT_OFF : job->failure.status,
						  job->started_us, job->failure.message);
	else if (self->was_cancelled)
		px_record_request(route, PX_CUT_OFF, job->started_us, "the client left before the answer");
	else
		px_record_request(route, PX_OK, job->started_us, NULL);
}

static void
let_go(call *self)
{
	if (--self->holders > 0)
		return;
	record(self);
	LIST_REMOVE(self, link);
	grpc_byte_buffer_destroy(self->outgoing);
	grpc_call_unref(self->handle);
	px_job_free(&self->rpc.job);
	free(self);
	px_metric_set(&calls_metric, "", --open_count);
}

/* Does "last", after whatever has to be sent before it, and then calls "next". */
static void
start_step(call *self, grpc_op last, void (*next)(void *owner, bool has_succeeded))
{
	px_rpc *rpc = &self->rpc;
	bool sends_reply = rpc->has_reply && rpc->job.failure.status == PX_OK;
	grpc_op ops[3];
	size_t count = 0;

	if (!self->has_sent_headers && (sends_reply || last.op == GRPC_OP_SEND_STATUS_FROM_SERVER))
	{
		ops[count++] = (grpc_op){GRPC_OP_SEND_INITIAL_METADATA};
		self->has_sent_headers = true;
	}
	if (sends_reply)
	{
		grpc_byte_buffer_destroy(self->outgoing);
		self->outgoing = px_byte_buffer_of(px_buffer_bytes(&rpc->reply));
		ops[count++] = (grpc_op){GRPC_OP_SEND_MESSAGE, .data.send_message = {self->outgoing}};
	}
	rpc->has_reply = false;
	ops[count++] = last;
	self->turn = CLIENTS_TURN;
	self->step.run = next;
	px_start_batch(self->handle, ops, count, &self->step);
}

static void
after_status(void *owner, bool has_succeeded)
{
	call *self = owner;

	self->turn = NOBODYS_TURN;
	let_go(self);
}

static void
finish(call *self)
{
	px_rpc *rpc = &self->rpc;
	px_failure *failure = &rpc->job.failure;
	grpc_op op = {GRPC_OP_SEND_STATUS_FROM_SERVER};
	grpc_slice details;
	px_status status;

	if (failure->status == PX_OK)
		*failure = rpc->interruption;
	status = failure->status;
	if (self->was_admitted && rpc->protocol->disguise)
		status = rpc->protocol->disguise(status);
	details = grpc_slice_from_copied_string(failure->message);
	op.data.send_status_from_server.status = px_rpc_code_of(status).number;
	op.data.send_status_from_server.status_details = status == PX_OK ? NULL : &details;
	self->due_us = px_now_us() + px_options.client_timeout_us +
				   rpc->reply.size * PX_SECOND / PX_MIN_BYTES_PER_SECOND;
	start_step(self, op, after_status);
	grpc_slice_unref(details);
}

static size_t
max_message_of(const px_method *method)
{
	if (method->max_message)
		return method->max_message;
	return (method->takes_dump ? px_options.max_dump_bytes : px_options.max_upload_bytes) +
		   PX_ENVELOPE_BYTES;
}

static void
check_message_size(call *self, size_t size)
{
	const px_method *method = self->rpc.method;

	if (size > max_message_of(method))
		px_refuse(&self->rpc.job, PX_TOO_LARGE,
				  "the message is larger than the limit of %zu bytes%s", max_message_of(method),
				  method->takes_dump ? ": " PX_DUMP_LIMIT_HINT : "");
}

static void
inflate_message(call *self)
{
	px_job *job = &self->rpc.job;
	px_input input = {&job->host, "malformed gzip message", PX_MALFORMED, self->rpc.message.bytes};
	px_buffer inflated;

	job->host.limits.max_input_size = max_message_of(self->rpc.method);
	inflated = px_gunzip(self->received.arena, &input);
	check_message_size(self, inflated.size);
	px_buffer_free(&self->received);
	self->received = inflated;
	self->rpc.message.bytes = px_buffer_bytes(&inflated);
	self->is_gzipped = false;
}

/* A poll that waited in the queue must not give work to a client that has left. */
static void
run_handler(px_job *job)
{
	px_rpc *rpc = (px_rpc *) job;

	if (job->is_abandoned)
		return;
	if (((call *) job)->is_gzipped)
		inflate_message((call *) job);
	rpc->method->handle(rpc);
}

static void
after_handling(void *owner, bool has_succeeded)
{
	call *self = owner;

	if (self->rpc.method->is_irreplaceable && self->rpc.job.failure.status == PX_UNAVAILABLE)
		self->turn = AWAITS_DATABASE;
	else
		finish(self);
}

/* On a worker.  An empty batch completes at once, which wakes the event thread. */
static void
hand_back(px_job *job)
{
	call *self = (call *) job;

	px_start_batch(self->handle, NULL, 0, &self->step);
}

static void
dispatch(call *self)
{
	const px_method *method = self->rpc.method;

	px_job_end_run(&self->rpc.job);
	if (method->is_immediate)
	{
		px_job_try(&self->rpc.job, run_handler);
		finish(self);
		return;
	}
	self->rpc.job.is_query =
		method->role > PX_AGENT && !method->takes_dump && !method->is_irreplaceable;
	self->rpc.job.takes_turns = method->takes_turns;
	self->turn = POOLS_TURN;
	self->step.run = after_handling;
	px_submit(&self->rpc.job, run_handler, hand_back);
}

/* The client has sent all that will be read.  The job's failure, if it has one, says why. */
static void
end_input(call *self)
{
	px_rpc *rpc = &self->rpc;

	if (rpc->method->receive)
	{
		rpc->interruption = rpc->job.failure;
		rpc->job.failure = (px_failure){PX_OK};
		rpc->has_reply = false;
		rpc->message.bytes = (px_bytes){0};
		px_buffer_free(&self->received);
	}
	self->due_us = px_now_us() + px_options.statement_timeout_us;
	if (rpc->job.failure.status == PX_OK)
		dispatch(self);
	else
		finish(self);
}

static void
take_message(px_job *job)
{
	call *self = (call *) job;
	const px_method *method = self->rpc.method;
	size_t size = grpc_byte_buffer_length(self->incoming);
	bool is_gzipped = self->incoming->data.raw.compression != GRPC_COMPRESS_NONE;

	check_message_size(self, size);

	/* Those are read on the event thread, which inflating would hold up. */
	if (is_gzipped && (method->receive || method->is_immediate))
		px_refuse(job, PX_UNIMPLEMENTED, "a message of this method may not be compressed");
	self->is_gzipped = is_gzipped;
	if (!px_read_byte_buffer(&self->received, self->incoming))
		px_refuse(job, PX_BAD_REQUEST, "the message cannot be read");
	px_metric_add(&received_metric, "", size);
	self->rpc.message.bytes = px_buffer_bytes(&self->received);
	if (method->receive)
		method->receive(&self->rpc);
}

/* Bytes lengthen the client's turn, but silence never lasts more than --client-timeout. */
static void
allow_for_bytes(call *self, size_t size)
{
	int64_t latest_us = px_now_us() + px_options.client_timeout_us;

	self->due_us += size * PX_SECOND / PX_MIN_BYTES_PER_SECOND;
	if (self->due_us > latest_us)
		self->due_us = latest_us;
}

static void
after_message(void *owner, bool has_succeeded)
{
	call *self = owner;
	px_job *job = &self->rpc.job;
	bool is_stream = self->rpc.method->receive != NULL;
	bool was_taken = false;

	if (self->was_too_slow)
		px_set_failure(job, PX_TIMED_OUT, "the client was too slow");
	else if (self->incoming)
		was_taken = px_job_try(job, take_message);
	else if (!is_stream)
		px_set_failure(job, PX_BAD_REQUEST, "the call ended without a whole message");
	grpc_byte_buffer_destroy(self->incoming);
	self->incoming = NULL;
	if (!was_taken || !is_stream)
	{
		end_input(self);
		return;
	}
	px_job_end_run(job);
	allow_for_bytes(self, self->received.size);
	px_buffer_free(&self->received);
	await_message(self);
}

static void
await_message(call *self)
{
	start_step(self, (grpc_op){GRPC_OP_RECV_MESSAGE, .data.recv_message = {&self->incoming}},
			   after_message);
}

static void
after_closing(void *owner, bool has_succeeded)
{
	call *self = owner;

	if (self->was_cancelled && self->was_admitted && !self->rpc.method->is_irreplaceable)
		px_abandon(&self->rpc.job);
	let_go(self);
}

void
px_begin_call(grpc_call *handle, const px_call_headers *headers)
{
	grpc_op close = {GRPC_OP_RECV_CLOSE_ON_SERVER};
	call *self = malloc(sizeof(call));
	px_job *job;

	if (self == NULL)
	{
		grpc_call_unref(handle);
		return;
	}
	job = &self->rpc.job;
	*self = (call){
		.rpc = {.message = {&job->host, "malformed message", PX_MALFORMED},
				.interruption = {PX_OK},
				.reply = {&job->kept}},
		.handle = handle,
		.step = {NULL, self},
		.closing = {after_closing, self},
		.holders = 2,
		.due_us = px_now_us() + px_options.client_timeout_us,
		.received = {&job->kept},
	};
	px_job_init(job);
	LIST_INSERT_HEAD(&calls, self, link);
	px_metric_set(&calls_metric, "", ++open_count);
	close.data.recv_close_on_server.cancelled = &self->was_cancelled;
	px_start_batch(self->handle, &close, 1, &self->closing);
	self->was_admitted = px_admit_call(&self->rpc, headers);
	if (self->was_admitted && open_count > px_options.max_clients)
		px_set_failure(job, PX_UNAVAILABLE, "too many calls are open");
	if (job->failure.status == PX_OK)
		await_message(self);
	else
		finish(self);
}

void
px_sweep_calls(bool gives_up)
{
	int64_t now_us = px_now_us();

	for (call *self = LIST_FIRST(&calls); self; self = LIST_NEXT(self, link))
	{
		bool is_overdue = self->due_us <= now_us;

		if (self->turn == AWAITS_DATABASE && (is_overdue || gives_up))
			finish(self);
		else if (self->turn == AWAITS_DATABASE)
			dispatch(self);
		else if (self->turn == CLIENTS_TURN && is_overdue)
		{
			self->turn = NOBODYS_TURN;
			self->was_too_slow = true;
			grpc_call_cancel_with_status(self->handle, GRPC_STATUS_DEADLINE_EXCEEDED,
										 "the client was too slow", NULL);
		}
	}
}
