/* Cloud Profiler's REST API, version 2.  The long poll is in poll.c. */
#include "gateway/caller.h"
#include "gateway/clock.h"
#include "gateway/protocols/cloud_profiler/messages.h"
#include "gateway/protocols/cloud_profiler/poll.h"
#include "gateway/http/route.h"
#include "gateway/options.h"

#define PROFILES "/v2/projects/*/profiles"
#define MAX_POLL_BYTES (16 * PX_KIB)
#define UNAVAILABLE_RETRY_US (5 * PX_SECOND)

static px_parameter
read_profile_bytes(px_job *job, const json_t *profile)
{
	return (px_parameter){.bytes = px_json_bytes_member(job, profile, "profileBytes")};
}

/* Only known fields are echoed, since the agent takes any "error" in an answer for a failure. */
static void
acknowledge(px_request *request, const json_t *profile, const char *name)
{
	static const char *const echoed[] = {"profileType", "deployment", "duration", "labels"};
	json_t *answer = json_pack("{s:s}", "name", name);

	for (size_t i = 0; i < px_lengthof(echoed); i++)
		json_object_set(answer, echoed[i], json_object_get(profile, echoed[i]));
	px_respond_json(request, PX_OK, answer);
}

/* The name settles the deployment and the type.  So updateMask has nothing to choose from. */
static void
update_profile(px_request *request)
{
	px_job *job = &request->job;
	const json_t *profile = px_read_cloud_message(request);
	const px_text *part = request->wildcards;
	const char *name =
		json_string_value(json_sprintf("projects/%.*s/profiles/%.*s", (int) part[0].size,
									   part[0].data, (int) part[1].size, part[1].data));

	/* The name ends in SERVICE.KEY. */
	size_t key_size = px_text_after_last(part[1], '.').size;
	px_text service = {part[1].data, part[1].size - key_size - (key_size < part[1].size)};

	px_execute(job, &(px_query){"SELECT profilex.finish_cloud_profile($1, $2, $3), $4::text",
								{{name},
								 read_profile_bytes(job, profile),
								 px_read_cloud_labels(job, profile),
								 px_permit_service(job, px_text_parameter(service))},
								.is_upload = true});
	acknowledge(request, profile, name);
}

static void
create_offline_profile(px_request *request)
{
	px_job *job = &request->job;
	const json_t *profile = px_read_cloud_message(request);
	px_deployment deployment = px_read_deployment(request, profile);
	px_parameter type = {px_read_profile_type(job, json_object_get(profile, "profileType"))};
	px_query query = {"SELECT profilex.ingest_cloud_profile($1, $2, $3, $4, $5, $6) AS name",
					  {deployment.project, deployment.target, type,
					   read_profile_bytes(job, profile), deployment.labels,
					   px_read_cloud_labels(job, profile)},
					  .is_upload = true};

	acknowledge(request, profile, px_get_text(px_execute(job, &query), 0, "name"));
}

static json_t *
listed_profile(px_request *request, const PGresult *rows, int row)
{
	px_text project = request->wildcards[0];
	json_t *labels =
		px_parse_json_object(&request->job, px_get_bytes(rows, row, "labels"), "a row's labels");
	const char *instance = px_get_text(rows, row, "instance");

	/* clang-format off */
	return json_pack("{s:s, s:s, s:{s:s%, s:s, s:o}, s:s*, s:s, s:{s:s*}, s:s}",
					 "name", px_get_text(rows, row, "name"),
					 "profileType", px_get_text(rows, row, "profile_type"),
					 "deployment",
						"projectId", project.data, project.size,
						"target", px_get_text(rows, row, "service"),
						"labels", labels,
					 "duration", px_get_text(rows, row, "duration"),
					 "profileBytes", px_get_text(rows, row, "base64"),
					 "labels", "instance", *instance ? instance : NULL,
					 "startTime", px_get_text(rows, row, "start_time"));
	/* clang-format on */
}

static void
list_profiles(px_request *request)
{
	px_query query = {
		"SELECT name, profile_type, service, labels, instance, next_page_token,"
		" trim_scale(nullif(extract(epoch FROM ended_at - started_at), 0)) || 's' AS duration,"
		" to_char(started_at AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')"
		" AS start_time,"
		" replace(encode(data, 'base64'), chr(10), '') AS base64,"
		" profilex.selector_matches($4, service)::int AS is_within_limit"
		" FROM profilex.list_cloud_profiles($1, $2, $3)",
		{px_text_parameter(request->wildcards[0]),
		 {px_argument(request, "pageSize")},
		 {px_argument(request, "pageToken")},
		 px_service_limit(&request->job)}};
	const PGresult *rows = px_execute(&request->job, &query);
	json_t *profiles = json_array();
	const char *next_token = NULL;

	for (int row = 0; row < PQntuples(rows); row++)
	{
		if (px_get_integer(rows, row, "is_within_limit") &&
			json_array_append_new(profiles, listed_profile(request, rows, row)) != 0)
			px_refuse(&request->job, PX_INTERNAL, "a profile could not be written as JSON");
		next_token = px_get_text(rows, row, "next_page_token");
	}
	px_respond_json(request, PX_OK,
					json_pack("{s:o, s:s*, s:i}", "profiles", profiles, "nextPageToken", next_token,
							  "skippedProfiles", 0));
}

/*
 * Left to itself, an agent backs off for up to an hour, so a passing failure names a delay.  A
 * lasting one does not, since the agent would then keep the message out of its log.
 */
static void
respond_to_failure(px_request *request)
{
	const px_failure *failure = &request->job.failure;
	bool will_pass = failure->status == PX_UNAVAILABLE || failure->status == PX_TIMED_OUT;

	px_respond_cloud_error(request,
						   failure->status == PX_UNREADABLE ? PX_BAD_REQUEST : failure->status,
						   failure->message, will_pass ? px_spread_us(UNAVAILABLE_RETRY_US) : 0);
}

static const px_route routes[] = {
	{"POST", PROFILES, PX_AGENT, px_hold_cloud_poll, MAX_POLL_BYTES},
	{"PATCH", PROFILES "/*", PX_AGENT, update_profile, PX_UPLOAD_LIMIT},
	{"POST", PROFILES ":createOffline", PX_AGENT, create_offline_profile, PX_UPLOAD_LIMIT},
	{"GET", PROFILES, PX_USER, list_profiles},
};

/* The agent can send a token only in its address, and reports a 401 as missing credentials. */
const px_protocol px_cloud_profiler_protocol = {
	.routes = routes,
	.route_count = px_lengthof(routes),
	.respond_to_failure = respond_to_failure,
	.takes_token_in_path = true,
	.never_says_401 = true,
};
