/*
 * The Push route: a unary Connect call, in protobuf or JSON, with any number of pprof profiles.
 * One call stores them all, so a request that fails has stored none, on the shard where it failed.
 */
#include <ctype.h>

#include "wire/protobuf.h"
#include "gateway/database.h"
#include "gateway/protocols/pyroscope/pyroscope.h"
#include "proto/gateway/pyroscope_push.pb-c.h"

#define MAX_PROFILES 4096

/* What Pyroscope calls the service of a series that names none. */
#define DEFAULT_SERVICE PX_TEXT("unknown_service")

typedef struct batch
{
	px_buffer data; /* the profiles, end to end */
	json_t *rows;	/* for each, whose it is and where it lies */
} batch;

static void
add_profile(px_job *job, batch *into, const px_sender *sender, px_bytes pprof)
{
	px_check_ceiling(&job->host, "number of profiles in a request", json_array_size(into->rows) + 1,
					 MAX_PROFILES);
	json_array_append_new(into->rows,
						  json_pack("{s:s, s:s, s:O, s:I, s:I}", "service", sender->service,
									"instance", sender->instance, "labels", sender->labels, "start",
									(json_int_t) into->data.size, "size", (json_int_t) pprof.size));
	px_put(&into->data, pprof.data, pprof.size);
}

static px_bytes
bytes_of(ProtobufCBinaryData field)
{
	return (px_bytes){field.len > 0 ? field.data : (const uint8_t *) "", field.len};
}

static void
read_protobuf(px_request *request, batch *into)
{
	px_job *job = &request->job;
	px_input input = {&job->host, "malformed Push request", PX_MALFORMED, request->body};
	const PyroscopePush__Request *push =
		px_unpack_message(&job->arena, &pyroscope_push__request__descriptor, px_cursor_of(&input));

	for (size_t i = 0; i < push->n_series; i++)
	{
		const PyroscopePush__Series *series = push->series[i];
		json_t *labels = json_object();
		px_sender sender;

		for (size_t j = 0; j < series->n_labels; j++)
			px_add_label(job, labels, px_as_text(bytes_of(series->labels[j]->name)),
						 px_as_text(bytes_of(series->labels[j]->value)));
		sender = px_identify_sender(request, labels, DEFAULT_SERVICE);
		for (size_t j = 0; j < series->n_samples; j++)
			add_profile(job, into, &sender, bytes_of(series->samples[j]->pprof));
	}
}

static px_text
text_member(px_job *job, const json_t *object, const char *key)
{
	const json_t *member = px_json_member(job, object, key, JSON_STRING);

	return member ? px_text_of(json_string_value(member)) : PX_EMPTY_TEXT;
}

static void
read_json_series(px_request *request, const json_t *series, batch *into)
{
	px_job *job = &request->job;
	const json_t *pairs = px_json_member(job, series, "labels", JSON_ARRAY);
	const json_t *samples = px_json_member(job, series, "samples", JSON_ARRAY);
	json_t *labels = json_object();
	px_sender sender;

	for (size_t i = 0; i < json_array_size(pairs); i++)
		px_add_label(job, labels, text_member(job, json_array_get(pairs, i), "name"),
					 text_member(job, json_array_get(pairs, i), "value"));
	sender = px_identify_sender(request, labels, DEFAULT_SERVICE);
	for (size_t i = 0; i < json_array_size(samples); i++)
	{
		const json_t *sample = json_array_get(samples, i);

		/* JSON for protobuf has two spellings of each field. */
		const char *key = json_object_get(sample, "raw_profile") ? "raw_profile" : "rawProfile";

		add_profile(job, into, &sender, px_json_bytes_member(job, sample, key));
	}
}

static void
read_json(px_request *request, batch *into)
{
	const json_t *push = px_parse_json_object(&request->job, request->body, "the body");
	const json_t *series = px_json_member(&request->job, push, "series", JSON_ARRAY);

	for (size_t i = 0; i < json_array_size(series); i++)
		read_json_series(request, json_array_get(series, i), into);
}

static void
store(px_job *job, const batch *profiles)
{
	px_query query = {
		"SELECT profilex.ingest_together(array_agg((substr($1::bytea, p.start + 1, p.size),"
		" p.service, p.instance, p.labels)::profilex.upload), 'pprof')"
		" FROM jsonb_to_recordset($2) p (service text, instance text, labels jsonb, start int,"
		" size int)",
		{{.bytes = px_buffer_bytes(&profiles->data)}, {px_json_text(job, profiles->rows).data}},
	};

	px_execute(job, &query);
}

/* The answer is an empty message.  Without its Content-Type, Alloy sends the request again. */
static void
push(px_request *request)
{
	batch profiles = {{&request->job.arena}, json_array()};
	bool is_json = px_has_media_type(request, "application/json");

	if (is_json)
		read_json(request, &profiles);
	else if (px_has_media_type(request, "application/proto"))
		read_protobuf(request, &profiles);
	else
		px_refuse(&request->job, PX_WRONG_MEDIA_TYPE,
				  "Content-Type must be application/proto or application/json");
	store(&request->job, &profiles);
	if (is_json)
		px_respond_json(request, PX_OK, json_object());
	else
		px_respond(request, PX_OK, "application/proto", PX_EMPTY_TEXT);
}

/* Connect has the codes in lower case, and no status 422. */
static void
respond_to_failure(px_request *request)
{
	const px_failure *failure = &request->job.failure;
	px_buffer code = {&request->job.arena};

	for (const char *at = px_rpc_code_of(failure->status).name; *at; at++)
		px_put_byte(&code, tolower(*at));
	px_respond_json(
		request, failure->status == PX_UNREADABLE ? PX_BAD_REQUEST : failure->status,
		json_pack("{s:s%, s:s}", "code", code.data, code.size, "message", failure->message));
}

static const px_route routes[] = {
	{"POST", "/push.v1.PusherService/Push", PX_AGENT, push, PX_UPLOAD_LIMIT},
};

const px_protocol px_pyroscope_push_protocol = {routes, px_lengthof(routes), respond_to_failure};
