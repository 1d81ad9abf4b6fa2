/*
 * A request is admitted on its headers, its body is gathered, and its connection is suspended while
 * the pool has it.  Nothing here blocks, except in the steps that a worker runs.
 *
 * libmicrohttpd can answer before a body or after it, but not in the middle.  And a client that is
 * still sending when the connection closes may never read the answer.  So the rest of a refused
 * body is read and dropped: after the answer if the headers showed it to be long, or else before.
 */
#include "gateway/http/exchange.h"

#include <stdio.h>
#include <stdlib.h>

#include "wire/inflate.h"
#include "gateway/http/clients.h"
#include "gateway/http/route.h"
#include "gateway/metrics.h"
#include "gateway/options.h"
#include "gateway/pool.h"

#define MAX_SHORT_BODY (4 * PX_MIB)

typedef struct exchange
{
	px_request request;
	px_client *client;
	const char *method;
	const char *path;
	uint64_t declared_size; /* 0 for a body in chunks */
	px_buffer body;
	px_bytes arrived; /* the latest piece of the body */
	uint64_t run_count;
	bool is_gzipped;
	bool was_dispatched;
} exchange;

static const px_metric received_metric = {"http_received_bytes_total", "counter",
										  "Bytes in the bodies of requests that were handled."};

static atomic_int open_count;

int
px_open_exchanges(void)
{
	return open_count;
}

static bool
has_failed(const exchange *self)
{
	return self->request.job.failure.status != PX_OK;
}

static size_t
body_limit(const exchange *self)
{
	size_t limit = self->request.route->max_body;

	return limit == PX_UPLOAD_LIMIT ? px_options.max_upload_bytes : limit;
}

static void
check_body_size(exchange *self, uint64_t size)
{
	if (size > body_limit(self))
		px_refuse(&self->request.job, PX_TOO_LARGE,
				  "the body is larger than the limit of %zu bytes", body_limit(self));
}

static void
admit(px_job *job)
{
	exchange *self = (exchange *) job;
	const char *length = px_header(&self->request, "Content-Length");
	const char *encoding = px_header(&self->request, "Content-Encoding");

	if (length && !px_text_to_number(px_text_of(length), &self->declared_size))
		px_refuse(job, PX_BAD_REQUEST, "Content-Length is not a number");
	px_route_request(&self->request, self->method, self->path);
	if (px_is_stopping())
		px_refuse(job, PX_UNAVAILABLE, "the gateway is stopping");
	check_body_size(self, self->declared_size);
	px_check_memory_for(job, 2 * self->declared_size);

	if (encoding == NULL || px_text_equal_any_case(px_text_of(encoding), PX_TEXT("identity")))
		return;
	if (!px_text_equal_any_case(px_text_of(encoding), PX_TEXT("gzip")))
		px_refuse(job, PX_WRONG_MEDIA_TYPE, "the only Content-Encoding is gzip");
	self->is_gzipped = true;
}

/* Memory follows what has arrived, so that a mere promise of a large body holds none. */
static void
gather(px_job *job)
{
	exchange *self = (exchange *) job;
	size_t size = self->body.size + self->arrived.size;

	check_body_size(self, size);
	px_set_aside(job, size);
	if (4 * self->body.size < self->declared_size && self->declared_size <= 4 * size &&
		size <= self->declared_size)
		self->body.data = px_resize(self->body.arena, self->body.data, self->declared_size, 1);
	px_put(&self->body, self->arrived.data, self->arrived.size);
}

static void
inflate_body(exchange *self)
{
	px_job *job = &self->request.job;
	px_input input = {&job->host, "malformed gzip body", PX_MALFORMED, self->request.body};
	px_buffer inflated;

	job->host.limits.max_input_size = body_limit(self);
	inflated = px_gunzip(&job->kept, &input);
	check_body_size(self, inflated.size);
	px_buffer_free(&self->body);
	self->request.body = px_buffer_bytes(&inflated);
	self->is_gzipped = false;
}

static void
handle(px_job *job)
{
	exchange *self = (exchange *) job;

	if (self->is_gzipped)
		inflate_body(self);
	/* The sweep may be a second behind, and a poll must not give work to a client that has left. */
	if (self->run_count++ > 0 && px_has_hung_up(self->client))
		job->is_abandoned = true;
	self->request.route->handle(&self->request);
}

static void
resume(px_job *job)
{
	MHD_resume_connection(((px_request *) job)->connection);
}

static enum MHD_Result
answer(exchange *self)
{
	px_request *request = &self->request;

	if (!has_failed(self) && request->status == 0)
		px_set_failure(&request->job, PX_INTERNAL, "the route gave no answer");
	if (has_failed(self))
		px_respond_to_failure(request);
	if (px_is_stopping())
		px_set_header(request, "Connection", "close");
	px_await_client(self->client);
	px_allow_for_bytes(self->client, request->response_size);
	return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result
dispatch(exchange *self)
{
	px_request *request = &self->request;

	self->was_dispatched = true;
	request->body = px_buffer_bytes(&self->body);
	px_metric_add(&received_metric, "", request->body.size);
	if (request->route->is_immediate)
	{
		px_job_try(&request->job, handle);
		return answer(self);
	}
	request->job.is_query =
		request->route->role > PX_AGENT && request->route->max_body != PX_UPLOAD_LIMIT;
	request->job.takes_turns = request->route->takes_turns;
	px_serve_client(self->client, &request->job);
	MHD_suspend_connection(request->connection);
	px_submit(&request->job, handle, resume);
	return MHD_YES;
}

static enum MHD_Result
receive(exchange *self, px_bytes arrived)
{
	if (has_failed(self))
		return px_drop_bytes(self->client, arrived.size) ? MHD_YES : MHD_NO;
	self->arrived = arrived;
	px_allow_for_bytes(self->client, arrived.size);
	if (!px_job_try(&self->request.job, gather))
	{
		px_buffer_free(&self->body);
		px_set_aside(&self->request.job, 0);
	}
	return MHD_YES;
}

static enum MHD_Result
begin(struct MHD_Connection *connection, const char *method, const char *path, void **state)
{
	px_client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
	exchange *self = client ? malloc(sizeof(exchange)) : NULL;

	if (self == NULL)
		return MHD_NO;
	*self = (exchange){
		{.connection = connection}, client, method, path, .body = {&self->request.job.kept}};
	*state = self;
	open_count++;
	px_job_init(&self->request.job);
	px_await_client(client);
	if (px_job_try(&self->request.job, admit))
		return MHD_YES;
	if (self->declared_size <= MAX_SHORT_BODY && !px_header(&self->request, "Expect"))
		return MHD_YES;
	px_expect_unread_body(client);
	return answer(self);
}

enum MHD_Result
px_continue_exchange(void *unused, struct MHD_Connection *connection, const char *path,
					 const char *method, const char *version, const char *data, size_t *size,
					 void **state)
{
	exchange *self = *state;
	px_bytes arrived = {(const uint8_t *) data, *size};

	if (self == NULL)
		return begin(connection, method, path, state);
	*size = 0;
	if (arrived.size > 0)
		return receive(self, arrived);
	return self->was_dispatched || has_failed(self) ? answer(self) : dispatch(self);
}

static void
record(const exchange *self)
{
	const px_request *request = &self->request;
	const px_failure *failure = &request->job.failure;
	char route[128] = "unknown";

	if (request->route)
		snprintf(route, sizeof(route), "%s %s", request->route->method, request->route->path);
	if (has_failed(self))
		px_record_request(route, request->status > PX_OK ? request->status : (int) failure->status,
						  request->job.started_us, failure->message);
	else if (request->status == 0)
		px_record_request(route, PX_CUT_OFF, request->job.started_us,
						  "the body was malformed, cut short or too slow");
	else
		px_record_request(route, request->status, request->job.started_us, NULL);
}

void
px_end_exchange(void *unused, struct MHD_Connection *connection, void **state,
				enum MHD_RequestTerminationCode reason)
{
	exchange *self = *state;

	if (self == NULL)
		return;
	px_await_client(self->client);
	record(self);
	if (self->request.response)
		MHD_destroy_response(self->request.response);
	px_job_free(&self->request.job);
	free(self);
	*state = NULL;
	open_count--;
}
