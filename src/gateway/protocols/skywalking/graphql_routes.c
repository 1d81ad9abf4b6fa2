/* /graphql: GraphQL over HTTP, with the allowances that SkyWalking's own clients need. */
#include "gateway/clock.h"
#include "gateway/http/route.h"
#include "gateway/options.h"
#include "gateway/protocols/skywalking/resolvers.h"

#define MAX_BODY (2 * PX_MIB)
#define JSON "application/json"

/* The request's state: the latest call of a resolver, on its way through px_job_try. */
typedef struct guarded_call
{
	int64_t deadline_us; /* after which none starts, or each root field could take as long again */
	gql_call *call;
	gql_resolver resolve;
	gql_value result;
} guarded_call;

static const char schema_source[] = {
#include "gateway/schema.graphql.inc"
};

static const gql_binding bindings[] = {
	{"Mutation", "createAsyncProfilerTask", px_resolve_create_task},
	{"Query", "queryAsyncProfilerTaskList", px_resolve_task_list},
	{"Query", "queryAsyncProfilerTaskProgress", px_resolve_task_progress},
	{"Query", "queryAsyncProfilerAnalyze", px_resolve_analysis},
	{"Query", "version", px_resolve_version},
	{"Query", "getTimeInfo", px_resolve_time},
	{"Query", "checkHealth", px_resolve_health},
	{"Query", "listLayers", px_resolve_layers},
	{"Query", "listServices", px_resolve_services},
	{"Query", "getAllServices", px_resolve_services},
	{"Query", "findService", px_resolve_service},
	{"Query", "getService", px_resolve_service},
	{"Query", "listInstances", px_resolve_instances},
	{"Query", "getInstance", px_resolve_instance},
	{NULL},
};

static void
run_guarded(px_job *job)
{
	guarded_call *guarded = ((px_request *) job)->state;

	guarded->result = guarded->resolve(guarded->call);
}

/* A refusal is an error in its field.  A fault of the gateway or the database ends the request. */
static gql_value
invoke(gql_call *call, gql_resolver resolve)
{
	px_request *request = call->context;
	guarded_call *guarded = request->state;

	if (px_now_us() > guarded->deadline_us)
		px_refuse(&request->job, PX_TIMED_OUT, "the query's fields together take too long");
	guarded->call = call;
	guarded->resolve = resolve;
	if (px_job_try(&request->job, run_guarded))
		return guarded->result;
	if (request->job.failure.status >= PX_CUT_OFF)
		px_job_unwind(&request->job);
	gql_fail(call, "%s", request->job.failure.message);
	request->job.failure = (px_failure){PX_OK};
	return gql_scalar(NULL);
}

/* Booster 10.3 and 10.4 send $taskId as "taskID", and a duration that was typed in as text. */
static void
repair_variables(json_t *variables)
{
	json_t *task = json_object_get(variables, "asyncProfilerTaskCreationRequest");
	const char *duration = json_string_value(json_object_get(task, "duration"));
	uint64_t seconds;

	if (json_object_get(variables, "taskID") && !json_object_get(variables, "taskId"))
		json_object_set(variables, "taskId", json_object_get(variables, "taskID"));
	if (duration && px_text_to_number(px_text_of(duration), &seconds) && seconds <= INT32_MAX)
		json_object_set_new(task, "duration", json_integer((json_int_t) seconds));
}

/* The schema is read for each request, which costs less than a call to the database. */
static void
answer(px_request *request, const char *query, gql_request graphql)
{
	px_arena *arena = &request->job.arena;
	px_text source = px_text_of(schema_source);
	guarded_call *guarded = px_alloc(arena, 1, sizeof(guarded_call));
	gql_response response;

	if (query == NULL)
		px_refuse(&request->job, PX_BAD_REQUEST, "the request has no \"query\"");
	*guarded = (guarded_call){px_now_us() + px_options.statement_timeout_us};
	request->state = guarded;
	repair_variables(graphql.variables);
	graphql.query = px_text_of(query);
	graphql.context = request;
	graphql.invoke = invoke;
	if (graphql.operation_name && *graphql.operation_name == '\0')
		graphql.operation_name = NULL;

	response = gql_run(arena, gql_load_schema(arena, source, bindings), &graphql);
	px_respond(request, response.outcome == GQL_NOT_READ_ONLY ? PX_WRONG_METHOD : PX_OK, JSON,
			   response.body);
	if (response.outcome == GQL_NOT_READ_ONLY)
		px_set_header(request, "Allow", "POST");
}

static void
handle_get(px_request *request)
{
	const char *variables = px_argument(request, "variables");
	gql_request graphql = {.operation_name = px_argument(request, "operationName"),
						   .is_read_only = true};

	if (variables && strcmp(variables, "null") != 0)
		graphql.variables = px_parse_json_object(
			&request->job, (px_bytes){(const uint8_t *) variables, strlen(variables)},
			"\"variables\"");
	answer(request, px_argument(request, "query"), graphql);
}

static void
handle_post(px_request *request)
{
	px_job *job = &request->job;
	gql_request graphql = {0};
	const json_t *body;

	if (!px_has_media_type(request, JSON))
		px_refuse(job, PX_WRONG_MEDIA_TYPE, "the Content-Type must be " JSON);
	body = px_parse_json_object(job, request->body, "the body");
	graphql.operation_name =
		json_string_value(px_json_member(job, body, "operationName", JSON_STRING));
	graphql.variables = px_json_member(job, body, "variables", JSON_OBJECT);
	answer(request, json_string_value(px_json_member(job, body, "query", JSON_STRING)), graphql);
}

static void
respond_to_failure(px_request *request)
{
	const px_failure *failure = &request->job.failure;

	px_respond_json(request, failure->status,
					json_pack("{s[{ss}]}", "errors", "message", failure->message));
}

static const px_route routes[] = {
	{"POST", "/graphql", PX_USER, handle_post, MAX_BODY},
	{"GET", "/graphql", PX_USER, handle_get},
};

const px_protocol px_graphql_protocol = {routes, px_lengthof(routes), respond_to_failure};
