/*
 * The routes behind the web page.  Each binds arguments of the query string to one constant
 * statement, and passes on the JSON that the database makes.  The database also checks them.
 */
#include "gateway/caller.h"
#include "gateway/database.h"
#include "gateway/http/route.h"

#define MAX_ROWS 50000
#define MAX_TASK_SIZE (4 << 20)

/* One row more than MAX_ROWS, so that a part is never passed off as the whole. */
#define ROWS_OF(query) "SELECT to_json(r) AS json FROM (" query " LIMIT 50001) r"

#define NODES(parameter) "least(coalesce(" parameter ", 20000), 100000)"

/* The names of the arguments that are $1, $2 and so on. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static px_parameter
read_parameter(px_request *request, const char *name)
{
	px_parameter given = {px_argument(request, name)};

	if (strcmp(name, "service") == 0)
		return px_permit_service(&request->job, given);
	return strcmp(name, "task") == 0 ? px_permit_task(&request->job, given) : given;
}

static const PGresult *
run(px_request *request, const char *sql, const char *const *arguments)
{
	px_query query = {sql};

	for (int i = 0; arguments[i]; i++)
		query.parameters[i] = read_parameter(request, arguments[i]);
	return px_execute(&request->job, &query);
}

static void
send_value(px_request *request, const PGresult *rows)
{
	px_respond(request, PX_OK, "application/json", px_text_of(px_get_text(rows, 0, "json")));
}

static void
send_array(px_request *request, const PGresult *rows)
{
	px_buffer array = {&request->job.arena};

	if (PQntuples(rows) > MAX_ROWS)
		px_refuse(&request->job, PX_TOO_LARGE, "the answer has more than %d rows", MAX_ROWS);
	px_put_byte(&array, '[');
	for (int row = 0; row < PQntuples(rows); row++)
		px_put_format(&array, "%s%s", row > 0 ? "," : "", px_get_text(rows, row, "json"));
	px_put_byte(&array, ']');
	px_respond(request, PX_OK, "application/json", px_buffer_text(&array));
}

static void
list_services(px_request *request)
{
	px_query query = {
		ROWS_OF(
			"SELECT * FROM profilex.list_services() WHERE profilex.selector_matches($1, service)"),
		{px_service_limit(&request->job)}};

	send_array(request, px_execute(&request->job, &query));
}

static void
show_span(px_request *request)
{
	const char *sql = "SELECT to_json(profilex.service_span($1)) AS json";

	send_value(request, run(request, sql, ARGUMENTS("service")));
}

static void
show_timeline(px_request *request)
{
	const char *sql = ROWS_OF("SELECT * FROM profilex.service_timeline($1, $2, $3)");

	send_array(request, run(request, sql, ARGUMENTS("service", "bucket", "during")));
}

static void
show_flame(px_request *request)
{
	const char *sql = "SELECT profilex.flame_data(profilex.service_profile($1, $2), "
					  "$3, $4, " NODES("$5") ") AS json";

	send_value(request,
			   run(request, sql, ARGUMENTS("service", "during", "event", "measure", "max_nodes")));
}

static void
show_diff(px_request *request)
{
	const char *sql = "SELECT profilex.diff_flame_data(profilex.service_profile($1, $2), "
					  "profilex.service_profile($1, $3), $4, $5, " NODES("$6") ") AS json";

	send_value(
		request,
		run(request, sql, ARGUMENTS("service", "base", "during", "event", "measure", "max_nodes")));
}

/* Only one that was seen lately could answer a task. */
static void
list_instances(px_request *request)
{
	const char *sql = ROWS_OF("SELECT instance, last_seen FROM profilex.list_instances($1, "
							  "tstzrange(now() - interval '10 minutes', NULL))");

	send_array(request, run(request, sql, ARGUMENTS("service")));
}

static void
list_tasks(px_request *request)
{
	const char *sql = ROWS_OF("SELECT task_id, created_at, duration, events, "
							  "cardinality(instances) AS instances "
							  "FROM profilex.list_tasks($1, max_tasks => 20)");

	send_array(request, run(request, sql, ARGUMENTS("service")));
}

static void
show_task_status(px_request *request)
{
	const char *sql = ROWS_OF("SELECT instance, status, detail FROM profilex.task_status($1)");

	send_array(request, run(request, sql, ARGUMENTS("task")));
}

/* The events that stand for each kind, and then those that stand for none. */
static void
list_task_events(px_request *request)
{
	const char *sql =
		ROWS_OF("WITH task AS MATERIALIZED (SELECT profilex.task_profile($1) AS profile), "
				"standing AS (SELECT s.event, kind FROM task, "
				"unnest('{cpu,wall,alloc,heap,lock,wait,io}'::text[]) kind, "
				"profilex.selection(profile, kind, 'samples') s) "
				"SELECT * FROM standing UNION ALL "
				"SELECT event, 'other' FROM task, profilex.events(profile) "
				"WHERE event NOT IN (SELECT event FROM standing)");

	send_array(request, run(request, sql, ARGUMENTS("task")));
}

static void
show_task_flame(px_request *request)
{
	const char *sql =
		"SELECT profilex.flame_data(profilex.task_profile($1), $2, $3, " NODES("$4") ") AS json";

	send_value(request, run(request, sql, ARGUMENTS("task", "event", "measure", "max_nodes")));
}

static void
create_task(px_request *request)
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
	send_value(request, px_execute(job, &query));
}

/* Two statements, since the first one's snapshot does not have the row that it adds. */
static void
upload(px_request *request)
{
	px_job *job = &request->job;
	px_parameter labels = {
		px_json_text(job, json_pack("{s:s*}", PX_TENANT_LABEL, job->tenant)).data};
	px_parameter service = px_permit_upload(job, (px_parameter){px_argument(request, "service")},
											(px_parameter){0}, labels);
	px_query ingest = {
		"SELECT profilex.ingest($1, $2, labels => $3, file_name => $4) AS id",
		{{.bytes = request->body}, service, labels, {px_argument(request, "file_name")}}};
	px_query find = {"SELECT to_json(profilex.service_span($1, $2)) AS json", {service}};

	find.parameters[1].text = px_get_text(px_execute(&request->job, &ingest), 0, "id");
	send_value(request, px_execute(&request->job, &find));
}

static const px_route routes[] = {
	{"GET", "/api/services", PX_USER, list_services},
	{"GET", "/api/span", PX_USER, show_span},
	{"GET", "/api/timeline", PX_USER, show_timeline},
	{"GET", "/api/flame", PX_USER, show_flame},
	{"GET", "/api/diff", PX_USER, show_diff},
	{"GET", "/api/instances", PX_USER, list_instances},
	{"GET", "/api/tasks", PX_USER, list_tasks},
	{"GET", "/api/task/status", PX_USER, show_task_status},
	{"GET", "/api/task/events", PX_USER, list_task_events},
	{"GET", "/api/task/flame", PX_USER, show_task_flame},
	{"POST", "/api/tasks", PX_USER, create_task, MAX_TASK_SIZE},
	{"POST", "/api/upload", PX_USER, upload, PX_UPLOAD_LIMIT},
};

const px_protocol px_api_protocol = {routes, px_lengthof(routes)};
