/*
 * Unary methods over HTTP/1.1.  Connect sends a bare message, and an error as JSON.  gRPC-Web sends
 * each message in a frame, and its status in a last frame or, if there is no message, in headers.
 */
#include <ctype.h>

#include "gateway/rpc/message.h"
#include "gateway/rpc/unary.h"

#define FRAME_HEADER_SIZE 5
#define MESSAGE_FRAME 0
#define TRAILER_FRAME 0x80

typedef struct encoding
{
	const char *media_type;
	bool is_json;
	bool is_framed;
} encoding;

static const encoding encodings[] = {
	{"application/proto"},
	{"application/json", .is_json = true},
	{"application/grpc-web", .is_framed = true},
	{"application/grpc-web+proto", .is_framed = true},
	{"application/grpc-web+json", .is_json = true, .is_framed = true},
};

static const encoding *
find_encoding(px_request *request)
{
	for (size_t i = 0; i < px_lengthof(encodings); i++)
		if (px_has_media_type(request, encodings[i].media_type))
			return &encodings[i];
	return NULL;
}

static px_bytes
unframe(px_job *job, px_bytes body)
{
	size_t size = 0;

	for (size_t i = 1; i < FRAME_HEADER_SIZE && i < body.size; i++)
		size = size << 8 | body.data[i];
	if (body.size != FRAME_HEADER_SIZE + size)
		px_refuse(job, PX_BAD_REQUEST, "the body is not one frame of gRPC-Web");
	if (body.data[0] != MESSAGE_FRAME)
		px_refuse(job, PX_UNIMPLEMENTED, "a message of gRPC-Web may not be compressed");
	return (px_bytes){body.data + FRAME_HEADER_SIZE, size};
}

static void
put_frame(px_buffer *out, uint8_t flags, px_text content)
{
	px_put_byte(out, flags);
	for (int shift = 24; shift >= 0; shift -= 8)
		px_put_byte(out, content.size >> shift);
	px_put_text(out, content);
}

/* Even an empty answer has its Content-Type, without which Alloy sends the request again. */
void
px_answer_over_http(px_request *request)
{
	const px_unary *unary = (const px_unary *) request->route;
	const encoding *used = find_encoding(request);
	const char *accept = px_header(request, "Accept");
	px_job *job = &request->job;
	px_call call = {job, request->body, .accept = px_text_of(accept ? accept : "")};
	px_buffer message = {&job->arena};
	px_buffer frames = {&job->arena};

	if (used == NULL)
		px_refuse(job, PX_WRONG_MEDIA_TYPE,
				  "Content-Type must be application/proto or application/json");
	if (used->is_framed)
		call.bytes = unframe(job, call.bytes);
	if (used->is_json)
		call.bytes = px_protobuf_of_json(job, unary->request,
										 px_parse_json_object(job, call.bytes, "the body"), NULL);

	(used->is_json ? px_put_as_json : px_put_as_protobuf)(&message, px_answer_call(unary, &call));

	if (used->is_framed)
	{
		put_frame(&frames, MESSAGE_FRAME, px_buffer_text(&message));
		put_frame(&frames, TRAILER_FRAME, PX_TEXT("grpc-status: 0\r\n"));
	}
	px_respond(request, PX_OK, used->media_type,
			   px_buffer_text(used->is_framed ? &frames : &message));
}

static void
fail_as_grpc_web(px_request *request, const encoding *used)
{
	const px_failure *failure = &request->job.failure;
	px_buffer status = {&request->job.arena};
	px_buffer message = {&request->job.arena};

	px_put_format(&status, "%d", px_rpc_code_of(failure->status).number);
	for (const uint8_t *at = (const uint8_t *) failure->message; *at; at++)
		px_put_format(&message, *at < ' ' || *at > '~' || *at == '%' ? "%%%02X" : "%c", *at);
	px_respond(request, PX_OK, used->media_type, PX_EMPTY_TEXT);
	px_set_header(request, "Grpc-Status", px_buffer_string(&status));
	px_set_header(request, "Grpc-Message", px_buffer_string(&message));
}

/* Connect has the codes in lower case, and no status 422. */
static void
fail_as_connect(px_request *request)
{
	const px_failure *failure = &request->job.failure;
	px_buffer code = {&request->job.arena};

	for (const char *at = px_rpc_code_of(failure->status).name; *at; at++)
		px_put_byte(&code, tolower(*at));
	px_respond_json(
		request, failure->status == PX_UNREADABLE ? PX_BAD_REQUEST : failure->status,
		json_pack("{s:s%, s:s}", "code", code.data, code.size, "message", failure->message));
}

static void
respond_to_failure(px_request *request)
{
	const encoding *used = find_encoding(request);

	if (used && used->is_framed)
		fail_as_grpc_web(request, used);
	else
		fail_as_connect(request);
}

static const px_route *
route_at(size_t index)
{
	const px_unary *unary = px_unary_at(index);

	return unary ? &unary->route : NULL;
}

const px_protocol px_unary_http_protocol = {.route_at = route_at,
											.respond_to_failure = respond_to_failure};
