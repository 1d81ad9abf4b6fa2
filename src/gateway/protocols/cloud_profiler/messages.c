/* Protobuf's mapping to JSON, for the few messages that there are. */
#include "gateway/protocols/cloud_profiler/messages.h"

#include <sys/random.h>

#include "gateway/caller.h"
#include "gateway/clock.h"

static const char *const profile_types[] = {
	"PROFILE_TYPE_UNSPECIFIED",
	"CPU",
	"WALL",
	"HEAP",
	"THREADS",
	"CONTENTION",
	"PEAK_HEAP",
	"HEAP_ALLOC",
};

static void
rename_member(json_t *object, const char *from, const char *to)
{
	json_t *value = json_object_get(object, from);

	if (value == NULL)
		return;
	json_object_set(object, to, value);
	json_object_del(object, from);
}

/* Content-Type is not looked at, since the Node agent calls its JSON text/plain. */
json_t *
px_read_cloud_message(px_request *request)
{
	json_t *message = px_parse_json_object(&request->job, request->body, "the body");

	rename_member(message, "profile_type", "profileType");
	rename_member(message, "profile_bytes", "profileBytes");
	rename_member(json_object_get(message, "deployment"), "project_id", "projectId");
	return message;
}

px_deployment
px_read_deployment(px_request *request, const json_t *message)
{
	px_job *job = &request->job;
	px_text project = request->wildcards[0];
	json_t *deployment = px_json_member(job, message, "deployment", JSON_OBJECT);
	const json_t *stated = px_json_member(job, deployment, "projectId", JSON_STRING);

	if (deployment == NULL)
		px_refuse(job, PX_BAD_REQUEST, "\"deployment\" is missing");
	if (json_string_length(stated) > 0 && !px_text_is(project, json_string_value(stated)))
		px_refuse(job, PX_BAD_REQUEST, "the deployment's project is not the one in the path");
	json_object_set_new(deployment, "projectId", json_stringn(project.data, project.size));
	return (px_deployment){
		.project = px_text_parameter(project),
		.target = px_permit_service(job, (px_parameter){json_string_value(px_json_member(
											 job, deployment, "target", JSON_STRING))}),
		.labels = px_read_cloud_labels(job, deployment),
		.json = deployment,
	};
}

px_parameter
px_read_cloud_labels(px_job *job, const json_t *message)
{
	const json_t *labels = px_json_member(job, message, "labels", JSON_OBJECT);

	return (px_parameter){labels ? px_json_text(job, labels).data : NULL};
}

const char *
px_read_profile_type(px_job *job, const json_t *value)
{
	uint64_t number = json_integer_value(value);

	if (json_is_string(value))
		return json_string_value(value);
	if (!json_is_integer(value) || number >= px_lengthof(profile_types))
		px_refuse(job, PX_BAD_REQUEST, "\"profileType\" needs the name or number of a type");
	return profile_types[number];
}

static json_t *
retry_info(int64_t delay_us)
{
	return json_pack("{s:s, s:o}", "@type", "type.googleapis.com/google.rpc.RetryInfo",
					 "retryDelay",
					 json_sprintf("%" PRId64 ".%03" PRId64 "s", delay_us / PX_SECOND,
								  delay_us % PX_SECOND / PX_MILLISECOND));
}

void
px_respond_cloud_error(px_request *request, px_status status, const char *message, int64_t retry_us)
{
	json_t *error = json_pack("{s:i, s:s, s:s}", "code", (int) status, "status",
							  px_rpc_code_of(status).name, "message", message);

	if (retry_us > 0)
		json_object_set_new(error, "details", json_pack("[o]", retry_info(retry_us)));
	px_respond_json(request, status, json_pack("{s:o}", "error", error));
}

int64_t
px_spread_us(int64_t us)
{
	uint64_t bits;

	if (getrandom(&bits, sizeof(bits), GRND_NONBLOCK) != sizeof(bits))
		return us;
	return us - (int64_t) (bits % (us / 2 + 1));
}
