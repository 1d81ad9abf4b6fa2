/*
 * The calls that the tables answer.  Each query gives the reply as rows of a field's name and a
 * value, with a row for each item of a list, so that only one item at a time is a tree of JSON.
 */
#include "gateway/protocols/android/device.h"
#include "gateway/protocols/android/methods.h"

/* libpq holds all the rows at once, so the server leaves out those past $5 bytes. */
#define BOUNDED(rows) \
	"SELECT field, CASE WHEN sum(octet_length(value::text)) OVER (ROWS UNBOUNDED PRECEDING) <= $5" \
	" THEN value END AS value FROM (" rows ") AS reply(field, value)"

#define LISTS_OF(function) \
	BOUNDED("SELECT key, json_build_array(json_array_elements(value))" \
			" FROM json_each(profilex." function \
			"($1, $2, $3, $4)) WHERE json_typeof(value) = 'array'")

#define BATCHES_OF(field, call) \
	BOUNDED("SELECT '" field "', json_build_array(batch) FROM profilex." call " AS batch")

static void
reply_with_rows(px_rpc *rpc, const PGresult *rows, const ProtobufCMessageDescriptor *type)
{
	px_buffer *reply = px_begin_reply(rpc);
	int count = PQntuples(rows);

	if (count > 0 && px_get_text(rows, count - 1, "value") == NULL)
		px_refuse(
			&rpc->job, PX_TOO_LARGE,
			"the reply is too large: ask for a shorter range, or raise the gateway's --max-memory");
	for (int row = 0; row < count; row++)
		px_put_json_field(&rpc->job, reply, type, px_get_text(rows, row, "field"),
						  px_get_bytes(rows, row, "value"));
}

static void
read_range(px_rpc *rpc, const char *sql, const ProtobufCMessageDescriptor *reply_type)
{
	px_job *job = &rpc->job;
	const Android__RangeRequest *range = px_read_message(rpc, &android__range_request__descriptor);
	const Android__Session *session = px_session_or_default(range->session);
	px_query query = {sql,
					  {{px_service_of_stream(session->stream_id)},
					   px_integer_parameter(job, session->session_id),
					   px_integer_parameter(job, range->start_time),
					   px_integer_parameter(job, range->end_time),
					   px_integer_parameter(job, px_options.max_memory_bytes / 2),
					   {range->live_objects_only ? "true" : "false"}}};

	reply_with_rows(rpc, px_execute(job, &query), reply_type);
}

void
px_get_memory_data(px_rpc *rpc)
{
	read_range(rpc, LISTS_OF("android_data"), &android__memory_data__descriptor);
}

void
px_get_jvmti_data(px_rpc *rpc)
{
	read_range(rpc, LISTS_OF("android_jvmti_data"), &android__memory_data__descriptor);
}

void
px_list_heap_dumps(px_rpc *rpc)
{
	read_range(rpc, LISTS_OF("android_heap_dump_infos"),
			   &android__list_heap_dump_infos_response__descriptor);
}

void
px_get_allocation_events(px_rpc *rpc)
{
	read_range(rpc, BATCHES_OF("events", "android_event_batches($1, $2, $3, $4, $6)"),
			   &android__allocation_events_response__descriptor);
}

void
px_get_allocation_contexts(px_rpc *rpc)
{
	read_range(rpc, BATCHES_OF("contexts", "android_context_batches($1, $2, $3, $4)"),
			   &android__allocation_contexts_response__descriptor);
}

void
px_get_jni_events(px_rpc *rpc)
{
	read_range(rpc, BATCHES_OF("events", "android_jni_batches($1, $2, $3, $4)"),
			   &android__jni_events_response__descriptor);
}

void
px_get_stack_frame(px_rpc *rpc)
{
	px_job *job = &rpc->job;
	const Android__StackFrameInfoRequest *request =
		px_read_message(rpc, &android__stack_frame_info_request__descriptor);
	const Android__Session *session = px_session_or_default(request->session);
	px_query query = {
		"SELECT key AS field, value FROM json_each(profilex.android_stack_frame($1, $2, $3))",
		{{px_service_of_stream(session->stream_id)},
		 px_integer_parameter(job, session->session_id),
		 px_integer_parameter(job, request->method_id)}};

	reply_with_rows(rpc, px_execute(job, &query), &android__stack_frame_info_response__descriptor);
}
