/* Tasks: creating, listing, following and analysing them.  Arrays travel as JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "gateway/caller.h"
#include "gateway/protocols/skywalking/resolvers.h"

static px_parameter
json_parameter(gql_call *call, const json_t *json)
{
	return (px_parameter){px_json_text(call->context, json).data};
}

static gql_value
creation_result(gql_call *call, const char *code, const char *reason, const char *id)
{
	return gql_object(call->job, px_scalar_member("code", code),
					  px_scalar_member("errorReason", reason), px_scalar_member("id", id));
}

/* NULL if an id is not that of an instance of the service. */
static json_t *
instance_names(gql_call *call, const char *service, gql_value ids)
{
	json_t *names = json_array();

	for (uint32_t i = 0; i < ids.count; i++)
	{
		px_instance_name name = px_read_instance_id(call->arena, ids.items[i].text);

		if (*service && strcmp(name.service, service) != 0)
			return NULL;
		json_array_append_new(names, json_string(name.instance));
	}
	return names;
}

gql_value
px_resolve_create_task(gql_call *call)
{
	gql_value request = gql_member(call->arguments, "asyncProfilerTaskCreationRequest");
	gql_value event_list = gql_member(request, "events");
	const char *service_id = gql_member_text(request, "serviceId");
	const char *service = px_read_service_id(call->arena, service_id);
	json_t *instances = instance_names(call, service, gql_member(request, "serviceInstanceIds"));
	json_t *events = json_array();
	const PGresult *rows;

	if (*service_id && !*service)
		return creation_result(call, "ARGUMENT_ERROR", "serviceId is not the id of a service",
							   NULL);
	if (instances == NULL)
		return creation_result(call, "ARGUMENT_ERROR",
							   "serviceInstanceIds must be ids of instances of the service", NULL);
	for (uint32_t i = 0; i < event_list.count; i++)
		json_array_append_new(events, json_string(event_list.items[i].text));

	rows = px_execute(call->context,
					  &(px_query){"SELECT code, error_reason, task_id FROM profilex.create_task($1,"
								  " ARRAY(SELECT json_array_elements_text($2)), $3,"
								  " ARRAY(SELECT json_array_elements_text($4)), $5)",
								  {px_permit_service(call->context, (px_parameter){service}),
								   json_parameter(call, instances),
								   {gql_member_text(request, "duration")},
								   json_parameter(call, events),
								   {gql_member_text(request, "execArgs")}}});
	return creation_result(call, px_get_text(rows, 0, "code"), px_get_text(rows, 0, "error_reason"),
						   px_get_text(rows, 0, "task_id"));
}

static gql_value
read_strings(gql_call *call, const char *json_text)
{
	const json_t *array = json_loads(json_text, 0, NULL);
	gql_value list = gql_new(call->job, GQL_LIST, json_array_size(array));

	for (uint32_t i = 0; i < list.count; i++)
		list.items[i] = gql_scalar(json_string_value(json_array_get(array, i)));
	return list;
}

static gql_value
read_task(gql_call *call, const PGresult *rows, int row)
{
	const char *service = px_get_text(rows, row, "service");
	gql_value instances = read_strings(call, px_get_text(rows, row, "instances"));

	for (uint32_t i = 0; i < instances.count; i++)
		instances.items[i].text = px_instance_id(call->arena, service, instances.items[i].text);
	return gql_object(call->job, px_scalar_member("id", px_get_text(rows, row, "task_id")),
					  px_scalar_member("serviceId", px_service_id(call->arena, service)),
					  gql_named("serviceInstanceIds", instances),
					  px_scalar_member("createTime", px_get_text(rows, row, "created_ms")),
					  gql_named("events", read_strings(call, px_get_text(rows, row, "events"))),
					  px_scalar_member("duration", px_get_text(rows, row, "duration")),
					  px_scalar_member("execArgs", px_get_text(rows, row, "exec_args")));
}

gql_value
px_resolve_task_list(gql_call *call)
{
	gql_value request = gql_member(call->arguments, "request");
	px_query query = {
		"SELECT service, task_id, to_json(instances) AS instances,"
		" profilex.epoch_ms(created_at) AS created_ms, to_json(events) AS events,"
		" duration, exec_args FROM profilex.list_tasks($1, $2, $3)",
		{px_permit_service(call->context, (px_parameter){px_read_service_id(
											  call->arena, gql_member_text(request, "serviceId"))}),
		 px_duration_parameter(call->context, gql_member(request, "queryDuration")),
		 {gql_member_text(request, "limit")}}};
	gql_value tasks = px_read_rows(call, px_execute(call->context, &query), read_task);

	return gql_object(call->job, gql_named("tasks", tasks));
}

static gql_value
read_instance_id(gql_call *call, const PGresult *rows, int row)
{
	return gql_scalar(px_instance_id(call->arena, px_get_text(rows, row, "service"),
									 px_get_text(rows, row, "instance")));
}

static gql_value
read_log(gql_call *call, const PGresult *rows, int row)
{
	return gql_object(call->job, px_scalar_member("id", px_get_text(rows, row, "task_id")),
					  gql_named("instanceId", read_instance_id(call, rows, row)),
					  px_scalar_member("instanceName", px_get_text(rows, row, "instance")),
					  px_scalar_member("operationType", px_get_text(rows, row, "operation_type")),
					  px_scalar_member("operationTime", px_get_text(rows, row, "operation_ms")));
}

/* The ids of the instances with either status. */
static gql_value
read_outcome(gql_call *call, const PGresult *rows, const char *status, const char *other_status)
{
	gql_value ids = gql_new(call->job, GQL_LIST, PQntuples(rows));

	ids.count = 0;
	for (int row = 0; row < PQntuples(rows); row++)
	{
		const char *found = px_get_text(rows, row, "status");

		if (strcmp(found, status) == 0 || (other_status && strcmp(found, other_status) == 0))
			ids.items[ids.count++] = read_instance_id(call, rows, row);
	}
	return ids;
}

/* The log is read last, so that it accounts for every status. */
gql_value
px_resolve_task_progress(gql_call *call)
{
	px_parameter task_id =
		px_permit_task(call->context, (px_parameter){gql_member_text(call->arguments, "taskId")});
	px_query status_query = {"SELECT service, instance, status FROM profilex.task_status($1)",
							 {task_id}};
	px_query log_query = {"SELECT service, task_id, instance, operation_type,"
						  " profilex.epoch_ms(operation_time) AS operation_ms"
						  " FROM profilex.task_log($1)",
						  {task_id}};
	const PGresult *statuses = px_execute(call->context, &status_query);
	const PGresult *log = px_execute(call->context, &log_query);

	return gql_object(
		call->job, gql_named("logs", px_read_rows(call, log, read_log)),
		gql_named("errorInstanceIds", read_outcome(call, statuses, "FAILED", "TIMED_OUT")),
		gql_named("successInstanceIds", read_outcome(call, statuses, "FINISHED", NULL)));
}

/* Of the query of px_resolve_analysis, whose rows are in preorder, each at the place of its id. */
enum
{
	PARENT_COLUMN,
	SIGNATURE_COLUMN,
	TOTAL_COLUMN,
	SELF_COLUMN,
};

typedef struct row_range
{
	int start;
	int end;
} row_range;

typedef char element_id[12];

static int64_t
number_at(const PGresult *rows, int row, int column)
{
	return strtoll(PQgetvalue(rows, row, column), NULL, 10);
}

/* The rows of the root's heaviest child and all below it; of the last such child, after a tie. */
static row_range
heaviest_branch(const PGresult *rows)
{
	int end = PQntuples(rows);
	row_range best = {end, end};
	int64_t best_total = INT64_MIN;

	for (int row = end - 1; row > 0; row--)
	{
		if (number_at(rows, row, PARENT_COLUMN) != 0)
			continue;
		if (number_at(rows, row, TOTAL_COLUMN) > best_total)
		{
			best = (row_range){row, end};
			best_total = number_at(rows, row, TOTAL_COLUMN);
		}
		end = row;
	}
	return best;
}

/* Where a row goes when the branch moves to the end. */
static int
place_of(int row, row_range branch, int count)
{
	if (row < branch.start)
		return row;
	return row < branch.end ? row + (count - branch.end) : row - (branch.end - branch.start);
}

/* Horizon draws only the last child of the root, and both UIs expect a root with no name. */
static gql_value
read_elements(gql_call *call, const PGresult *rows)
{
	int count = PQntuples(rows);
	row_range branch = heaviest_branch(rows);
	element_id *ids = px_alloc(call->arena, count, sizeof(element_id));
	gql_value elements = gql_new(call->job, GQL_LIST, count);

	for (int row = 0; row < count; row++)
	{
		int place = place_of(row, branch, count);

		snprintf(ids[row], sizeof(element_id), "%d", place);
		elements.items[place] = gql_object(
			call->job, px_scalar_member("id", ids[row]),
			px_scalar_member("parentId", row ? ids[number_at(rows, row, PARENT_COLUMN)] : "-1"),
			px_scalar_member("codeSignature", row ? PQgetvalue(rows, row, SIGNATURE_COLUMN) : ""),
			px_scalar_member("total", PQgetvalue(rows, row, TOTAL_COLUMN)),
			px_scalar_member("self", PQgetvalue(rows, row, SELF_COLUMN)));
	}
	return elements;
}

/* An instance of another service becomes a NULL, which selects nothing. */
gql_value
px_resolve_analysis(gql_call *call)
{
	gql_value request = gql_member(call->arguments, "request");
	gql_value ids = gql_member(request, "instanceIds");
	const char *event_type = gql_member_text(request, "eventType");
	json_t *names = json_array();
	const PGresult *rows;
	gql_value tree;

	for (uint32_t i = 0; i < ids.count; i++)
	{
		px_instance_name name = px_read_instance_id(call->arena, ids.items[i].text);

		json_array_append_new(names, json_pack("[ss]", name.service, name.instance));
	}
	rows = px_execute(
		call->context,
		&(px_query){
			"SELECT parent_id, code_signature, total, self FROM profilex.analyze_task($1,"
			" ARRAY(SELECT CASE WHEN name->>0 = profilex.task_service($1) THEN name->>1 END"
			" FROM json_array_elements($2) name), $3)",
			{px_permit_task(call->context, (px_parameter){gql_member_text(request, "taskId")}),
			 json_parameter(call, names),
			 {event_type}}});
	tree = gql_object(call->job, px_scalar_member("type", event_type),
					  gql_named("elements", read_elements(call, rows)));
	return gql_object(call->job, gql_named("tree", tree));
}
