/* The two imports, and GetBytes. */
#include "gateway/protocols/android/collector.h"
#include "gateway/protocols/android/files.h"
#include "gateway/protocols/android/methods.h"
#include "gateway/clock.h"
#include "gateway/pool.h"

#define RECHECK_US (100 * PX_MILLISECOND)

#define SESSION_FIELD 1

/* The two requests have their other fields in opposite orders. */
#define DUMP_DATA_FIELD 2
#define DUMP_INFO_FIELD 3
#define ALLOCATIONS_INFO_FIELD 2
#define ALLOCATIONS_DATA_FIELD 3

static void *
read_field(px_rpc *rpc, uint64_t number, const ProtobufCMessageDescriptor *type)
{
	return px_unpack_message(&rpc->job.arena, type,
							 px_find_field(px_cursor_of(&rpc->message), number));
}

/* "file" has its kind and its time.  One that does not parse is imported all the same. */
static void
import(px_rpc *rpc, px_android_file file, const void *info, uint64_t data_field)
{
	px_job *job = &rpc->job;
	const Android__Session *session = read_field(rpc, SESSION_FIELD, &android__session__descriptor);
	px_cursor data = px_find_field(px_cursor_of(&rpc->message), data_field);
	Android__StatusResponse reply = ANDROID__STATUS_RESPONSE__INIT;

	file.service = px_service_of_stream(session->stream_id);
	file.session_id = session->session_id;
	px_execute(job, &(px_query){"SELECT profilex.import_android_file($1, $2, $3, $4, $5)",
								{{file.service},
								 px_message_parameter(&job->arena, session),
								 {file.kind},
								 px_message_parameter(&job->arena, info),
								 {.bytes = px_read_bytes(&data, px_left(&data))}},
								.is_upload = true});
	px_parse_android_file(job, &file);
	reply.has_status = true;
	reply.status = PX_ANDROID_SUCCESS;
	px_reply(rpc, &reply.base);
}

void
px_import_heap_dump(px_rpc *rpc)
{
	const Android__HeapDumpInfo *info =
		read_field(rpc, DUMP_INFO_FIELD, &android__heap_dump_info__descriptor);

	import(rpc, (px_android_file){.kind = "heap_dump", .start_time = info->start_time}, info,
		   DUMP_DATA_FIELD);
}

void
px_import_allocations(px_rpc *rpc)
{
	const Android__AllocationsInfo *info =
		read_field(rpc, ALLOCATIONS_INFO_FIELD, &android__allocations_info__descriptor);

	import(rpc, (px_android_file){.kind = "allocations", .start_time = info->start_time}, info,
		   ALLOCATIONS_DATA_FIELD);
}

/* A file's id is its start_time in decimal.  Any other id is unknown, and no error. */
static bool
read_id(ProtobufCBinaryData field, int64_t *start_time)
{
	px_text id = {(const char *) field.data, field.len};
	bool is_negative = px_text_starts_with(id, PX_TEXT("-"));
	uint64_t magnitude;

	if (id.size == 0 || !px_text_to_number(px_text_from(id, is_negative), &magnitude) ||
		magnitude > (uint64_t) INT64_MAX + is_negative)
		return false;
	*start_time = is_negative ? -magnitude : magnitude;
	return true;
}

/*
 * A client asks for a file as soon as its info says that it is finished, and takes an empty reply
 * for an empty file.  So the call waits while the fetcher is getting on with it.
 */
static void
await_fetcher(px_rpc *rpc, const px_device *device)
{
	unsigned *setbacks = rpc->state;

	if (setbacks == NULL)
	{
		setbacks = rpc->state = px_alloc(&rpc->job.kept, 1, sizeof(unsigned));
		*setbacks = px_fetcher_setbacks(device);
	}
	if (*setbacks == px_fetcher_setbacks(device) && !px_run_again(&rpc->job, RECHECK_US))
		px_refuse(&rpc->job, PX_UNAVAILABLE, "the gateway is stopping");
}

void
px_get_file_bytes(px_rpc *rpc)
{
	px_job *job = &rpc->job;
	const Android__BytesRequest *request =
		px_read_message(rpc, &android__bytes_request__descriptor);
	const px_device *device = px_find_device(request->stream_id);
	px_buffer *reply = px_begin_reply(rpc);
	px_query query = {
		"SELECT length(data)::text AS size, CASE WHEN length(data) <= $4 THEN data END"
		" AS data, (data IS NULL AND $3 IN (SELECT start_time FROM"
		" profilex.pending_android_files($1, $2)))::int::text AS is_pending"
		" FROM profilex.android_bytes($1, $2, $3) AS data",
		{{px_service_of_stream(request->stream_id)},
		 px_integer_parameter(job, request->stream_id),
		 [3] = px_integer_parameter(job, px_options.max_dump_bytes + PX_ENVELOPE_BYTES)},
		.wants_binary = true};
	const PGresult *rows;
	int64_t start_time;
	int64_t size;

	if (!read_id(request->id, &start_time))
		return;
	query.parameters[2] = px_integer_parameter(job, start_time);
	rows = px_execute(job, &query);
	if (device && px_get_integer(rows, 0, "is_pending"))
		await_fetcher(rpc, device);
	if ((size = px_get_integer(rows, 0, "size")) == 0)
		return;
	if (px_get_bytes(rows, 0, "data").data == NULL)
		px_refuse(job, PX_TOO_LARGE, "the file has %" PRId64 " bytes: " PX_DUMP_LIMIT_HINT, size);
	px_put_varint(reply, PX_TAG(PX_CONTENTS_FIELD, LENGTH_PREFIXED));
	px_put_sized(reply, px_as_text(px_get_bytes(rows, 0, "data")));
}
