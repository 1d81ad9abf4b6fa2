/*
 * Push: a unary call with any number of pprof profiles.
 * One call stores them all, so a request that fails has stored none, on the shard where it failed.
 */
#include "gateway/database.h"
#include "gateway/protocols/pyroscope/pyroscope.h"
#include "gateway/rpc/unary.h"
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
						  json_pack("{s:s, s:s, s:O, s:I, s:I}", "service", sender->service.text,
									"instance", sender->instance, "labels", sender->labels, "start",
									(json_int_t) into->data.size, "size", (json_int_t) pprof.size));
	px_put(&into->data, pprof.data, pprof.size);
}

static void
add_series(px_job *job, batch *into, const PyroscopePush__Series *series)
{
	json_t *labels = json_object();
	px_sender sender;

	for (size_t i = 0; i < series->n_labels; i++)
		px_add_label(job, labels, px_text_of(series->labels[i]->name),
					 px_text_of(series->labels[i]->value));
	sender = px_identify_sender(job, labels, DEFAULT_SERVICE);
	for (size_t i = 0; i < series->n_samples; i++)
	{
		ProtobufCBinaryData pprof = series->samples[i]->raw_profile;

		add_profile(job, into, &sender, (px_bytes){pprof.data, pprof.len});
	}
}

static void
store(px_job *job, const batch *profiles)
{
	px_query query = {
		"SELECT profilex.ingest_together(array_agg((substr($1::bytea, p.start + 1, p.size),"
		" p.service, p.instance, p.labels)::profilex.upload), 'pprof', $3)"
		" FROM jsonb_to_recordset($2) p (service text, instance text, labels jsonb, start int,"
		" size int)",
		{{.bytes = px_buffer_bytes(&profiles->data)},
		 {px_json_text(job, profiles->rows).data},
		 px_limited_selector(job, NULL)},
		.is_upload = true,
	};

	px_execute(job, &query);
}

static const void *
push(px_call *call)
{
	const PyroscopePush__Request *request = call->request;
	batch profiles = {{&call->job->arena}, json_array()};

	for (size_t i = 0; i < request->n_series; i++)
		add_series(call->job, &profiles, request->series[i]);
	store(call->job, &profiles);
	return NULL;
}

static const px_unary methods[] = {
	{PX_UNARY("/push.v1.PusherService/Push", PX_AGENT, PX_UPLOAD_LIMIT),
	 &pyroscope_push__request__descriptor, push},
};

const px_service px_pyroscope_push_service = {methods, px_lengthof(methods)};
