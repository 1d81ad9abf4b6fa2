/* The gRPC methods that SkyWalking's Java agent calls, in its releases 9.4 to 9.7. */
#include "gateway/protocols/skywalking/agent.h"

#include "gateway/caller.h"
#include "gateway/json.h"
#include "gateway/options.h"

#define TASKS "/skywalking.v10.AsyncProfilerTask/"
#define V3 "/skywalking.v3."

#define MAX_PING_BYTES (16 * PX_KIB)
#define MAX_PROPERTIES_BYTES PX_MIB

/* Each is a column of the query below, and an argument of the command. */
static const char *const command_keys[] = {"SerialNumber", "TaskId", "Duration", "ExecArgs",
										   "CreateTime"};

static px_text
text_of(ProtobufCBinaryData field)
{
	return field.len > 0 ? (px_text){(const char *) field.data, field.len} : PX_EMPTY_TEXT;
}

static ProtobufCBinaryData
field_of(const char *text)
{
	return (ProtobufCBinaryData){strlen(text), (uint8_t *) text};
}

px_parameter
px_agent_name(ProtobufCBinaryData field)
{
	return px_text_parameter(text_of(field));
}

px_parameter
px_permit_agent(px_rpc *rpc, ProtobufCBinaryData service, ProtobufCBinaryData instance)
{
	return px_permit_upload(&rpc->job, px_agent_name(service), px_agent_name(instance),
							(px_parameter){0});
}

/* The property "JVM Arguments" has the agent's token, if that was given on the command line. */
const char *
px_agent_text(px_rpc *rpc, px_text text)
{
	px_buffer copy = {&rpc->job.arena};

	px_put_repaired(&copy, text);
	px_put_byte(&copy, '\0');
	px_blank_tokens((char *) copy.data);
	return (const char *) copy.data;
}

static void
reply_with_task(px_rpc *rpc, const PGresult *task)
{
	Skywalking__Pair pairs[px_lengthof(command_keys)];
	Skywalking__Pair *arguments[px_lengthof(command_keys)];
	Skywalking__Command command = SKYWALKING__COMMAND__INIT;
	Skywalking__Commands commands = SKYWALKING__COMMANDS__INIT;

	for (size_t i = 0; i < px_lengthof(command_keys); i++)
	{
		arguments[i] = &pairs[i];
		skywalking__pair__init(&pairs[i]);
		pairs[i].has_key = pairs[i].has_value = true;
		pairs[i].key = field_of(command_keys[i]);
		pairs[i].value = field_of(PQgetvalue(task, 0, i));
	}
	command.name = "AsyncProfilerTaskQuery";
	command.n_arguments = px_lengthof(arguments);
	command.arguments = arguments;
	commands.n_commands = 1;
	commands.commands = &(Skywalking__Command *){&command};
	px_reply(rpc, &commands.base);
}

static void
poll_tasks(px_rpc *rpc)
{
	const Skywalking__TaskQuery *asked = px_read_message(rpc, &skywalking__task_query__descriptor);
	px_query query = {"SELECT gen_random_uuid(), task_id, duration, exec_args, create_time"
					  " FROM profilex.poll_tasks($1, $2, $3)",
					  {px_permit_agent(rpc, asked->service, asked->instance),
					   px_agent_name(asked->instance),
					   px_integer_parameter(&rpc->job, asked->last_command_time)}};
	const PGresult *rows = px_execute(&rpc->job, &query);

	if (PQntuples(rows) > 0)
		reply_with_task(rpc, rows);
	else
		px_reply(rpc, NULL);
}

/* The key "ipv4" comes once for each address.  SkyWalking's clients expect one list, "ipv4s". */
static json_t *
properties_of(px_rpc *rpc, const Skywalking__InstanceProperties *report)
{
	json_t *properties = json_object();
	px_buffer addresses = {&rpc->job.arena};

	for (size_t i = 0; i < report->n_properties; i++)
	{
		const char *key = px_agent_text(rpc, text_of(report->properties[i]->key));
		const char *value = px_agent_text(rpc, text_of(report->properties[i]->value));

		if (strcmp(key, "ipv4") == 0)
			px_put_format(&addresses, "%s%s", addresses.size > 0 ? "," : "", value);
		else
			json_object_set_new(properties, key, json_string(value));
	}
	if (addresses.size > 0)
		json_object_set_new(properties, "ipv4s",
							json_stringn((const char *) addresses.data, addresses.size));
	return properties;
}

static void
report_properties(px_rpc *rpc)
{
	const Skywalking__InstanceProperties *report =
		px_read_message(rpc, &skywalking__instance_properties__descriptor);
	px_query query = {"SELECT profilex.register_instance($1, $2, $3)",
					  {px_permit_agent(rpc, report->service, report->instance),
					   px_agent_name(report->instance),
					   {px_json_text(&rpc->job, properties_of(rpc, report)).data}}};

	px_execute(&rpc->job, &query);
	px_reply(rpc, NULL);
}

static void
keep_alive(px_rpc *rpc)
{
	const Skywalking__InstancePing *ping =
		px_read_message(rpc, &skywalking__instance_ping__descriptor);
	px_query query = {
		"SELECT profilex.register_instance($1, $2)",
		{px_permit_agent(rpc, ping->service, ping->instance), px_agent_name(ping->instance)}};

	px_execute(&rpc->job, &query);
	px_reply(rpc, NULL);
}

static void
discard(px_rpc *rpc)
{
}

static void
send_no_commands(px_rpc *rpc)
{
	px_reply(rpc, NULL);
}

/*
 * After UNAVAILABLE, RESOURCE_EXHAUSTED or PERMISSION_DENIED the agent takes its channel to be down
 * for up to 30 seconds, and deletes a recording that ends meanwhile.
 */
static px_status
keep_channel_up(px_status status)
{
	if (status == PX_UNAVAILABLE || status == PX_FORBIDDEN)
		return PX_INTERNAL;
	return status == PX_TOO_LARGE ? PX_BAD_REQUEST : status;
}

/* For traces, metrics and the like, UNIMPLEMENTED would fill the agent's log with errors. */
#define DRAINED(path) \
	{ \
		V3 path, send_no_commands, discard, .role = PX_AGENT, .is_immediate = true \
	}

static const px_method methods[] = {
	{TASKS "getAsyncProfilerTaskCommands", poll_tasks, .role = PX_AGENT,
	 .max_message = MAX_PING_BYTES},
	{TASKS "collect", px_finish_agent_upload, px_receive_agent_upload, .role = PX_AGENT,
	 .is_irreplaceable = true},
	{V3 "ManagementService/reportInstanceProperties", report_properties, .role = PX_AGENT,
	 .max_message = MAX_PROPERTIES_BYTES},
	{V3 "ManagementService/keepAlive", keep_alive, .role = PX_AGENT, .max_message = MAX_PING_BYTES},
	DRAINED("ConfigurationDiscoveryService/fetchConfigurations"),
	DRAINED("EventService/collect"),
	DRAINED("JVMMetricReportService/collect"),
	DRAINED("LogReportService/collect"),
	DRAINED("MeterReportService/collect"),
	DRAINED("ProfileTask/getProfileTaskCommands"),
	DRAINED("TraceSegmentReportService/collect"),
};

const px_rpc_protocol px_skywalking_agent_protocol = {methods, px_lengthof(methods),
													  keep_channel_up, .heeds_limits = true};
