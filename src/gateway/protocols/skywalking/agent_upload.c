/*
 * An agent's answer to a task.  It sends a header, waits for one reply, sends the recording in
 * pieces, and closes its side.  Or it sends a header and an error's text, and waits for nothing.
 *
 * The agent deletes its file whatever happens.  So the reply does not wait for the database, which
 * is needed only once all is here, and every way in which the stream can end is logged there.
 */
#include "gateway/options.h"
#include "gateway/protocols/skywalking/agent.h"

#define HEADER_FIELD 1
#define ERROR_FIELD 2
#define CONTENT_FIELD 3

#define MAX_HEADER_BYTES (16 * PX_KIB)
#define MAX_ERROR_BYTES (32 * PX_KIB)

#define TASK_ERROR "EXECUTION_TASK_ERROR"
#define TOO_LARGE_ERROR "JFR_UPLOAD_FILE_TOO_LARGE_ERROR"

/* The task's id names its service, and the sender must be of that one. */
#define FROM_ITS_SERVICE " WHERE profilex.task_service($1) = $3"

typedef struct upload
{
	const Skywalking__UploadHeader *header;
	px_buffer content;
	px_text error; /* its data is NULL unless the agent has reported one */
} upload;

/* The input of a field that is absent is NULL. */
typedef struct upload_message
{
	px_cursor header;
	px_cursor error;
	px_cursor content;
} upload_message;

/* By hand, which on the event thread spares a copy, and an allocation for each unknown field. */
static upload_message
read_message(px_rpc *rpc)
{
	px_cursor fields = px_cursor_of(&rpc->message);
	upload_message message = {0};

	while (px_left(&fields) > 0)
	{
		uint64_t tag = px_read_tag(&fields);

		if (tag == PX_TAG(HEADER_FIELD, LENGTH_PREFIXED))
			message.header = px_read_delimited(&fields);
		else if (tag == PX_TAG(ERROR_FIELD, LENGTH_PREFIXED))
			message.error = px_read_delimited(&fields);
		else if (tag == PX_TAG(CONTENT_FIELD, LENGTH_PREFIXED))
			message.content = px_read_delimited(&fields);
		else
			fields.at = px_skip_field(fields, tag, CONTENT_FIELD);
	}
	return message;
}

static bool
has_recording(const upload *self)
{
	return self->header->outcome == 0 && self->error.data == NULL;
}

static bool
is_too_large(const upload *self)
{
	return self->header->content_size > (int64_t) px_options.max_upload_bytes;
}

static void
begin(px_rpc *rpc, px_cursor header)
{
	px_arena *kept = &rpc->job.kept;
	Skywalking__UploadAnswer answer = SKYWALKING__UPLOAD_ANSWER__INIT;
	upload *self = px_alloc(kept, 1, sizeof(upload));

	if (header.input == NULL)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "the first message has no metadata");
	px_check_ceiling(&rpc->job.host, "size of the metadata in bytes", px_left(&header),
					 MAX_HEADER_BYTES);
	*self =
		(upload){px_unpack_message(kept, &skywalking__upload_header__descriptor, header), {kept}};
	rpc->state = self;
	if (!has_recording(self))
		return;
	if (self->header->content_size < 0)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "the announced size is negative");
	answer.has_verdict = is_too_large(self);
	answer.verdict = SKYWALKING__UPLOAD_ANSWER__VERDICT__TOO_LARGE;
	px_reply(rpc, &answer.base);
}

static void
note_error(px_rpc *rpc, upload *self, px_cursor error)
{
	px_text text =
		px_text_of(px_agent_text(rpc, (px_text){(const char *) error.at, px_left(&error)}));

	self->error = px_text_copy(&rpc->job.kept, px_utf8_cut(text, MAX_ERROR_BYTES));
}

/* Memory follows what has arrived, so that a mere promise of a large file holds none. */
static void
add_content(px_rpc *rpc, upload *self, px_cursor piece)
{
	size_t size = self->content.size + px_left(&piece);

	if (!has_recording(self) || is_too_large(self))
		px_refuse(&rpc->job, PX_BAD_REQUEST, "content came that was not asked for");
	if (size > (size_t) self->header->content_size)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "more came than was announced");
	px_set_aside(&rpc->job, size);
	self->content.data = px_resize(self->content.arena, self->content.data, size, 1);
	px_put(&self->content, piece.at, px_left(&piece));
}

void
px_receive_agent_upload(px_rpc *rpc)
{
	upload_message message = read_message(rpc);
	upload *self;

	if (rpc->state == NULL)
		begin(rpc, message.header);
	else if (message.header.input)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "metadata came twice");
	self = rpc->state;
	if (message.error.input && self->error.data == NULL)
		note_error(rpc, self, message.error);
	if (message.content.input)
		add_content(rpc, self, message.content);
}

/* "query" has its own parameters from $4 on. */
static void
answer_task(px_rpc *rpc, const upload *self, px_query query)
{
	query.parameters[0] = px_agent_name(self->header->task_id);
	query.parameters[1] = px_agent_name(self->header->instance);
	query.parameters[2] = px_permit_agent(rpc, self->header->service, self->header->instance);
	if (PQntuples(px_execute(&rpc->job, &query)) == 0)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "the service has no such task");
}

static void
fail_task(px_rpc *rpc, const upload *self, const char *operation, px_text detail)
{
	answer_task(rpc, self,
				(px_query){"SELECT profilex.fail_task($1, $2, $4, $5)" FROM_ITS_SERVICE,
						   {[3] = {operation}, px_text_parameter(detail)}});
}

static void
fail_for_size(px_rpc *rpc, const upload *self)
{
	px_buffer detail = {&rpc->job.arena};

	px_put_format(&detail, "the recording has %d bytes, and the gateway's --max-upload is %zu",
				  self->header->content_size, px_options.max_upload_bytes);
	fail_task(rpc, self, TOO_LARGE_ERROR, px_buffer_text(&detail));
}

static void
fail_as_broken(px_rpc *rpc, const upload *self)
{
	const px_failure *interruption = &rpc->interruption;
	px_buffer detail = {&rpc->job.arena};

	px_put_format(&detail, "the upload ended after %zu of %d bytes", self->content.size,
				  self->header->content_size);
	if (interruption->status != PX_OK)
		px_put_format(&detail, ": %s", interruption->message);
	fail_task(rpc, self, TASK_ERROR, px_buffer_text(&detail));
	if (interruption->status == PX_OK)
		px_refuse(&rpc->job, PX_BAD_REQUEST, "%.*s", (int) detail.size, detail.data);
}

/* A recording has the JVM's arguments and properties, and so perhaps the agent's token. */
static void
store(px_rpc *rpc, upload *self)
{
	px_blank_long_tokens(self->content.data, self->content.size);
	answer_task(rpc, self,
				(px_query){"SELECT profilex.finish_task($1, $2, $4)" FROM_ITS_SERVICE,
						   {[3] = {.bytes = px_buffer_bytes(&self->content)}},
						   .is_upload = true});
}

void
px_finish_agent_upload(px_rpc *rpc)
{
	upload *self = rpc->state;
	bool was_interrupted = rpc->interruption.status != PX_OK;

	if (self == NULL)
	{
		if (!was_interrupted)
			px_refuse(&rpc->job, PX_BAD_REQUEST, "the call ended without a whole message");
	}
	else if (!has_recording(self))
		fail_task(rpc, self, TASK_ERROR, self->error);
	else if (is_too_large(self))
		fail_for_size(rpc, self);
	else if (was_interrupted || self->content.size != (size_t) self->header->content_size)
		fail_as_broken(rpc, self);
	else
		store(rpc, self);
}
