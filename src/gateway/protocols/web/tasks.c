/* Starting profiling tasks, and following them.  Their results are selected like any others. */
#include "gateway/protocols/web/api.h"

/* Only one that was seen lately could answer a task. */
void
px_api_instances(px_request *request)
{
	const char *sql = PX_ROWS_OF("SELECT instance, last_seen FROM profilex.list_instances($1, "
								 "tstzrange(now() - interval '10 minutes', NULL))");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("service")));
}

void
px_api_tasks(px_request *request)
{
	const char *sql = PX_ROWS_OF("SELECT task_id, created_at, duration, events, "
								 "cardinality(instances) AS instances "
								 "FROM profilex.list_tasks($1, max_tasks => 20)");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("service")));
}

/* An instance records from when it was told.  The clock is the database's: a browser's may be off.
 */
void
px_api_task_status(px_request *request)
{
	const char *sql =
		PX_ROWS_OF("SELECT service, instance, status, detail, CASE status WHEN 'NOTIFIED' THEN "
				   "ceil(extract(epoch FROM updated_at - now())) + (SELECT t.duration "
				   "FROM profilex.list_tasks(profilex.task_service($1)) t WHERE t.task_id = $1) "
				   "END AS seconds_left FROM profilex.task_status($1)");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("task")));
}

void
px_api_create_task(px_request *request)
{
	px_job *job = &request->job;
	px_query query = {"SELECT to_json(profilex.create_task($2, instances, duration, events, "
					  "exec_args)) AS json FROM json_to_record($1) AS body ("
					  "instances text[], duration int, events text[], exec_args text)",
					  {{.bytes = request->body}}};
	const json_t *body;

	if (!px_has_media_type(request, "application/json"))
		px_refuse(job, PX_WRONG_MEDIA_TYPE, "the body must be application/json");
	body = px_parse_json_object(job, request->body, "the body");
	query.parameters[1] = px_permit_service(
		job, (px_parameter){json_string_value(px_json_member(job, body, "service", JSON_STRING))});
	px_api_send_value(request, query);
}
