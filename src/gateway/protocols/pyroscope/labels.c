/* In Pyroscope everything is a label.  The store has columns for the service and the instance. */
#include "gateway/protocols/pyroscope/pyroscope.h"

#define MAX_LABELS 256

void
px_add_label(px_job *job, json_t *labels, px_text name, px_text value)
{
	if (name.size == 0)
		px_refuse(job, PX_BAD_REQUEST, "a label has no name");
	if (!px_utf8_is_valid(name) || !px_utf8_is_valid(value))
		px_refuse(job, PX_BAD_REQUEST, "a label is not valid UTF-8");
	if (value.size > 0)
		json_object_setn_new(labels, name.data, name.size, json_stringn(value.data, value.size));
	px_check_ceiling(&job->host, "number of labels", json_object_size(labels), MAX_LABELS);
}

/* The value outlives the label, as the job's arena keeps whatever is still referred to. */
static const char *
take_label(json_t *labels, const char *name, const char *otherwise)
{
	const json_t *value = json_incref(json_object_get(labels, name));

	json_object_del(labels, name);
	return value ? json_string_value(value) : otherwise;
}

px_sender
px_identify_sender(px_job *job, json_t *labels, px_text default_service)
{
	/* Go's client makes up one for each process.  As a label it would split every rollup. */
	const char *session = take_label(labels, "__session_id__", "");
	const char *service =
		take_label(labels, "service_name", px_text_copy(&job->arena, default_service).data);
	px_sender sender = {.instance = take_label(labels, "instance", session), .labels = labels};

	if (job->tenant)
		px_add_label(job, labels, PX_TEXT(PX_TENANT_LABEL), px_text_of(job->tenant));
	sender.service = px_permit_upload(job, (px_parameter){service}, (px_parameter){sender.instance},
									  (px_parameter){px_json_text(job, labels).data});
	return sender;
}
