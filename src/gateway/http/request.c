/* A worker may read the connection's values because the connection is suspended meanwhile. */
#include "gateway/http/request.h"

#include <microhttpd.h>

static const char *const default_headers[][2] = {
	{"Cache-Control", "no-store"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
	{"X-Content-Type-Options", "nosniff"},
	{"X-Frame-Options", "SAMEORIGIN"},
};

const char *
px_header(px_request *request, const char *name)
{
	return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *
px_argument(px_request *request, const char *name)
{
	px_text value = {0};

	MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name),
								  &value.data, &value.size);
	if (value.size == 0)
		return NULL;
	if (!px_utf8_is_valid(value))
		px_refuse(&request->job, PX_BAD_REQUEST, "the argument \"%s\" is not valid UTF-8", name);
	return value.data;
}

bool
px_has_media_type(px_request *request, const char *media_type)
{
	const char *header = px_header(request, "Content-Type");

	return header && px_text_equal_any_case((px_text){header, strcspn(header, "; \t")},
											px_text_of(media_type));
}

/* If memory runs out there is no response, and the server closes the connection. */
void
px_respond(px_request *request, int status, const char *content_type, px_text body)
{
	if (request->response)
		MHD_destroy_response(request->response);
	request->status = status;
	request->response_size = body.size;
	request->response =
		MHD_create_response_from_buffer(body.size, (void *) body.data, MHD_RESPMEM_PERSISTENT);
	for (size_t i = 0; i < px_lengthof(default_headers); i++)
		px_set_header(request, default_headers[i][0], default_headers[i][1]);
	if (content_type)
		px_set_header(request, "Content-Type", content_type);
}

void
px_respond_json(px_request *request, int status, const json_t *body)
{
	px_respond(request, status, "application/json", px_json_text(&request->job, body));
}

void
px_set_header(px_request *request, const char *name, const char *value)
{
	const char *old_value;

	if (request->response == NULL)
		return;
	if ((old_value = MHD_get_response_header(request->response, name)) != NULL)
		MHD_del_response_header(request->response, name, old_value);
	MHD_add_response_header(request->response, name, value);
}

static void
respond_as_protocol(px_job *job)
{
	px_request *request = (px_request *) job;

	request->protocol->respond_to_failure(request);
}

static void
respond_in_plain_text(px_job *job)
{
	px_buffer line = {&job->arena};

	px_put_format(&line, "%s\n", job->failure.message);
	px_respond((px_request *) job, job->failure.status, PX_PLAIN_TEXT, px_buffer_text(&line));
}

void
px_respond_to_failure(px_request *request)
{
	px_job *job = &request->job;
	bool has_own_way = request->protocol && request->protocol->respond_to_failure;

	/* The failure may have been for want of memory, which this frees. */
	px_respond(request, job->failure.status, NULL, PX_EMPTY_TEXT);
	px_job_free(job);
	request->body.size = 0;
	request->state = NULL;
	px_job_try(job, has_own_way ? respond_as_protocol : respond_in_plain_text);

	/* Not Basic, for which a browser would ask for a password and then send it unasked. */
	if (request->status == PX_UNAUTHENTICATED)
		px_set_header(request, "WWW-Authenticate", "Bearer realm=\"profilex\"");
	else if (request->status == PX_WRONG_METHOD)
		px_set_header(request, "Allow", request->route->method);
	else if (request->status == PX_UNAVAILABLE)
		px_set_header(request, "Retry-After", "1");
}
