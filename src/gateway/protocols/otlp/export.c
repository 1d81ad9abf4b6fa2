/*
 * OpenTelemetry's export of profiles.  The extension reads the request; this only carries it.
 *
 * A sender repeats a request that failed for a passing reason, but never one that succeeded in
 * part.  So only profiles that could never be stored are rejected singly.
 */
#include "gateway/caller.h"
#include "gateway/database.h"
#include "gateway/protocols/otlp/from_json.h"
#include "gateway/rpc/message.h"
#include "gateway/rpc/unary.h"
#include "proto/gateway/otlp.pb-c.h"

#define PROTOBUF_TYPE "application/x-protobuf"
#define JSON_TYPE "application/json"

static const PGresult *
store(px_job *job, px_bytes request)
{
	json_t *labels = job->tenant ? json_pack("{s:s}", PX_TENANT_LABEL, job->tenant) : json_object();
	px_query query = {
		"SELECT count(r.profile_id) AS stored,"
		" sum(r.profiles) FILTER (WHERE r.refusal IS NOT NULL) AS rejected,"
		" max(r.refusal_code) AS code,"
		" (array_agg(r.refusal ORDER BY r.refusal_code DESC NULLS LAST))[1] AS refusal"
		" FROM profilex.ingest_all($1, 'unknown_service', labels => $2, format => 'otlp',"
		" selector => $3, skip_refused => true) r",
		{{.bytes = request}, {px_json_text(job, labels).data}, px_limited_selector(job, NULL)},
		.is_upload = true,
	};

	return px_execute(job, &query);
}

static const void *
export_profiles(px_call *call)
{
	px_job *job = call->job;
	const PGresult *outcome = call->bytes.size > 0 ? store(job, call->bytes) : NULL;
	const char *refusal = outcome ? px_get_text(outcome, 0, "refusal") : NULL;
	Otlp__Response *response;

	if (refusal == NULL)
		return NULL;
	if (px_get_integer(outcome, 0, "stored") == 0)
		px_refuse(job, px_status_of_sqlstate(px_get_text(outcome, 0, "code")), "%s", refusal);
	response = px_new_message(job, &otlp__response__descriptor);
	response->partial_success = px_new_message(job, &otlp__partial_success__descriptor);
	response->partial_success->rejected_profiles = px_get_integer(outcome, 0, "rejected");
	response->partial_success->error_message = (char *) refusal;
	return response;
}

static void
respond(px_request *request, int status, const ProtobufCMessage *message)
{
	bool is_json = px_has_media_type(request, JSON_TYPE);
	px_buffer body = {&request->job.arena};

	(is_json ? px_put_as_json : px_put_as_protobuf)(&body, message);
	px_respond(request, status, is_json ? JSON_TYPE : PROTOBUF_TYPE, px_buffer_text(&body));
}

static void
export_over_http(px_request *request)
{
	px_call call = {&request->job, request->body};

	if (px_has_media_type(request, JSON_TYPE))
		call.bytes = px_otlp_of_json(call.job, request->body);
	else if (!px_has_media_type(request, PROTOBUF_TYPE))
		px_refuse(call.job, PX_WRONG_MEDIA_TYPE,
				  "Content-Type must be " PROTOBUF_TYPE " or " JSON_TYPE);
	respond(request, PX_OK, export_profiles(&call));
}

/* Bad data is 400 in OTLP.  A conflict may pass, and a sender does not repeat after 409. */
static void
respond_to_failure(px_request *request)
{
	px_failure *failure = &request->job.failure;
	Otlp__Status body = OTLP__STATUS__INIT;
	px_status status = failure->status;

	body.code = px_rpc_code_of(status).number;
	body.message = failure->message;
	if (status == PX_UNREADABLE || status == PX_CONFLICT)
		status = status == PX_CONFLICT ? PX_UNAVAILABLE : PX_BAD_REQUEST;
	respond(request, status, &body.base);
}

static const px_route routes[] = {
	{"POST", "/v1development/profiles", PX_AGENT, export_over_http, PX_UPLOAD_LIMIT},
};

static const px_unary methods[] = {
	{PX_UNARY("/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export",
			  PX_AGENT, PX_UPLOAD_LIMIT),
	 &otlp__request__descriptor, export_profiles, .takes_bytes = true},
};

const px_protocol px_otlp_protocol = {routes, px_lengthof(routes), respond_to_failure};
const px_service px_otlp_service = {methods, px_lengthof(methods)};
