/* Single recordings: listing, uploading, downloading and deleting them. */
#include "gateway/protocols/web/api.h"

#define COLUMNS \
	"service, profile_id::text AS id, instance, started_at, ended_at, labels, format, events, " \
	"file_name, original IS NOT NULL AS has_original"

#define WITH_ID "profilex.selector_and($1, profilex.selector('profile_id', $2))"

/* The newest "max_rows", each with the number of all. */
void
px_api_recordings(px_request *request)
{
	const char *sql =
		PX_ROWS_OF("SELECT * FROM (SELECT " COLUMNS ", count(*) OVER () AS of "
				   "FROM profilex.select_recordings($1, $2, true) LIMIT coalesce($3, 100)) newest");

	px_api_send_rows(request,
					 px_api_query(request, sql, PX_ARGUMENTS("select", "during", "max_rows")));
}

/* A file cannot be cut, so all its samples must be within the caller's limit. */
void
px_api_original(px_request *request)
{
	const char *sql =
		"SELECT original AS file FROM profilex.select_recordings(" WITH_ID ", NULL, true) "
		"WHERE profilex.selector_matches($3, service, instance, labels, profile)";
	px_query query = px_api_query(request, sql, PX_ARGUMENTS("select", "id"));

	query.parameters[2] = px_limited_selector(&request->job, NULL);
	px_api_send_file(request, query);
}

void
px_api_delete(px_request *request)
{
	const char *sql = "SELECT to_json(profilex.delete_recordings(" WITH_ID ")) AS json";

	if (px_argument(request, "id") == NULL)
		px_refuse(&request->job, PX_BAD_REQUEST, "the recording's id is missing");
	px_api_send_value(request, px_api_query(request, sql, PX_ARGUMENTS("select", "id")));
}

/* A name is typed, and the spaces around it cannot be seen. */
static const char *
read_service(px_request *request)
{
	const char *given = px_argument(request, "service");

	return px_text_copy(&request->job.arena, px_trim(px_text_of(given ? given : ""))).data;
}

/*
 * Two statements, since the first one's snapshot does not have the row that it adds.  A repeat of a
 * recording that has expired has no row, and so only "is_new".  JSON's form of a time reads back
 * the same, whatever the server's DateStyle.
 */
void
px_api_upload(px_request *request)
{
	px_job *job = &request->job;
	px_parameter labels = {
		px_json_text(job, json_pack("{s:s*}", PX_TENANT_LABEL, job->tenant)).data};
	px_parameter service =
		px_permit_upload(job, (px_parameter){read_service(request)}, (px_parameter){0}, labels);
	px_query ingest = {"SELECT to_json(now()) #>> '{}' AS sent_at, profilex.ingest($1, $2, "
					   "labels => $3, file_name => $4, keep_original => $5, selector => $6) AS id",
					   {{.bytes = request->body},
						service,
						labels,
						{px_argument(request, "file_name")},
						{px_argument(request, "keep_original")},
						px_limited_selector(job, NULL)},
					   .is_upload = true};
	const PGresult *stored = px_execute(job, &ingest);
	px_query find = {
		"SELECT to_json(r) AS json FROM (SELECT $2 AS id, started_at AS first_start, "
		"started_at AS last_start, coalesce(received_at >= $3, false) AS is_new, "
		"EXISTS (SELECT FROM profilex.events(profile) WHERE samples <> 0 OR weight <> 0) "
		"AS has_samples FROM (SELECT) one LEFT JOIN profilex.select_recordings("
		"profilex.selector_and(profilex.selector('service_name', $1), "
		"profilex.selector('profile_id', $2)), NULL, true) ON true) r",
		{service, {px_get_text(stored, 0, "id")}, {px_get_text(stored, 0, "sent_at")}}};

	px_api_send_value(request, find);
}
