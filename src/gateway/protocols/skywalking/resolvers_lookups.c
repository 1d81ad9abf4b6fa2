/* What a client asks before it gets to tasks: the server, its services and their instances. */
#include "gateway/health.h"
#include "gateway/caller.h"
#include "gateway/protocols/skywalking/resolvers.h"

/* Clients choose their queries by the numbers that the version starts with. */
#define VERSION "10.4.0-profilex-" PX_VERSION

/* swctl gets zones wrong that are not whole hours from UTC. */
#define TIME_ZONE "+0000"

#define LAYER "GENERAL"
#define GROUP_MARK "::"

/* A property may be any JSON, and an attribute is text. */
#define SELECT_INSTANCES \
	"SELECT service, instance, (SELECT coalesce(json_object_agg(key, coalesce(value, '')), '{}')" \
	" FROM jsonb_each_text(properties)) AS properties"

gql_value
px_resolve_version(gql_call *call)
{
	return gql_scalar(VERSION);
}

gql_value
px_resolve_time(gql_call *call)
{
	const PGresult *rows =
		px_execute(call->context,
				   &(px_query){"SELECT profilex.epoch_ms(now()) AS now", .shows_no_data = true});

	return gql_object(call->job, px_scalar_member("timezone", TIME_ZONE),
					  px_scalar_member("currentTimestamp", px_get_text(rows, 0, "now")));
}

gql_value
px_resolve_health(gql_call *call)
{
	px_check_health(call->context);
	return gql_object(call->job, px_scalar_member("score", "0"), px_scalar_member("details", ""));
}

gql_value
px_resolve_layers(gql_call *call)
{
	gql_value layers = gql_new(call->job, GQL_LIST, 1);

	layers.items[0] = gql_scalar(LAYER);
	return layers;
}

static gql_value
read_service(gql_call *call, const PGresult *rows, int row)
{
	const char *name = px_get_text(rows, row, "service");
	const char *mark = strstr(name, GROUP_MARK);
	px_text group = {name, mark ? mark - name : 0};

	return gql_object(call->job, px_scalar_member("id", px_service_id(call->arena, name)),
					  px_scalar_member("name", name),
					  px_scalar_member("group", px_text_copy(call->arena, group).data),
					  px_scalar_member("shortName", group.size ? mark + strlen(GROUP_MARK) : name),
					  gql_named("layers", px_resolve_layers(call)),
					  px_scalar_member("normal", "true"));
}

/* listServices may have a layer, and getAllServices a group. */
gql_value
px_resolve_services(gql_call *call)
{
	const char *layer = gql_member_text(call->arguments, "layer");
	px_query query = {
		"SELECT service FROM profilex.list_services()"
		" WHERE (coalesce($1, '') = '' OR starts_with(service, $1 || '" GROUP_MARK
		"')) AND profilex.selector_matches($2, service)",
		{{gql_member_text(call->arguments, "group")}, px_service_limit(call->context)}};

	if (layer && *layer && strcmp(layer, LAYER) != 0)
		return gql_new(call->job, GQL_LIST, 0);
	return px_read_rows(call, px_execute(call->context, &query), read_service);
}

/* findService has a name, and getService an id. */
gql_value
px_resolve_service(gql_call *call)
{
	const char *id = gql_member_text(call->arguments, "serviceId");
	const char *name =
		id ? px_read_service_id(call->arena, id) : gql_member_text(call->arguments, "serviceName");
	px_query query = {"SELECT service FROM profilex.list_services() WHERE service = $1"
					  " AND profilex.selector_matches($2, service)",
					  {{name}, px_service_limit(call->context)}};
	const PGresult *rows = px_execute(call->context, &query);

	return PQntuples(rows) > 0 ? read_service(call, rows, 0) : gql_scalar(NULL);
}

static const char *
language_of(const json_t *properties)
{
	static const char *const languages[] = {"JAVA", "DOTNET", "NODEJS", "PYTHON",
											"RUBY", "GO",	  "LUA",	"PHP"};
	const char *given = json_string_value(json_object_get(properties, "language"));

	for (size_t i = 0; given && i < px_lengthof(languages); i++)
	{
		if (px_text_equal_any_case(px_text_of(given), px_text_of(languages[i])))
			return languages[i];
	}
	return "UNKNOWN";
}

static gql_value
read_attributes(gql_call *call, json_t *properties)
{
	gql_value list = gql_new(call->job, GQL_LIST, json_object_size(properties));

	list.count = 0;
	for (void *i = json_object_iter(properties); i; i = json_object_iter_next(properties, i))
	{
		const char *name = json_object_iter_key(i);
		const char *text = json_string_value(json_object_iter_value(i));

		if (strcmp(name, "language") != 0)
			list.items[list.count++] = gql_object(call->job, px_scalar_member("name", name),
												  px_scalar_member("value", text));
	}
	return list;
}

static gql_value
read_instance(gql_call *call, const PGresult *rows, int row)
{
	const char *name = px_get_text(rows, row, "instance");
	const char *id = px_instance_id(call->arena, px_get_text(rows, row, "service"), name);
	json_t *properties = json_loads(px_get_text(rows, row, "properties"), 0, NULL);

	return gql_object(call->job, px_scalar_member("id", id), px_scalar_member("name", name),
					  gql_named("attributes", read_attributes(call, properties)),
					  px_scalar_member("language", language_of(properties)),
					  px_scalar_member("instanceUUID", id));
}

gql_value
px_resolve_instances(gql_call *call)
{
	px_query query = {
		SELECT_INSTANCES " FROM profilex.list_instances($1, $2)",
		{px_permit_service(call->context,
						   (px_parameter){px_read_service_id(
							   call->arena, gql_member_text(call->arguments, "serviceId"))}),
		 px_duration_parameter(call->context, gql_member(call->arguments, "duration"))}};

	return px_read_rows(call, px_execute(call->context, &query), read_instance);
}

gql_value
px_resolve_instance(gql_call *call)
{
	px_instance_name name =
		px_read_instance_id(call->arena, gql_member_text(call->arguments, "instanceId"));
	px_query query = {
		SELECT_INSTANCES " FROM profilex.list_instances($1) WHERE instance = $2",
		{px_permit_service(call->context, (px_parameter){name.service}), {name.instance}}};
	const PGresult *rows = px_execute(call->context, &query);

	return PQntuples(rows) > 0 ? read_instance(call, rows, 0) : gql_scalar(NULL);
}
