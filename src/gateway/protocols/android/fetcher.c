/* A round takes each of the device's finished files that is not yet parsed, one at a time. */
#include "gateway/protocols/android/collector.h"

#include <stdio.h>

#include "gateway/protocols/android/files.h"
#include "gateway/protocols/android/messages.h"
#include "gateway/clock.h"
#include "gateway/pool.h"

#define INTERVAL_US PX_SECOND

/* A file that has its bytes is most likely being parsed by whoever stored them. */
#define LEFTOVER_INTERVAL_US (60 * PX_SECOND)

/* The largest file must have time to come over a slow cable. */
#define MIN_BYTES_PER_SECOND PX_MIB

typedef struct fetcher
{
	px_chore *chore;
	px_outcall **call;
	px_android_file file; /* the round's latest */
	bool is_in_round;
	bool takes_leftovers;
	int64_t next_leftovers_us;

	/* A file that the device did not give, and until when it is asked for.  0 if there is none. */
	px_android_file missing;
	int64_t missing_until_us;
	bool has_seen_missing; /* in this round */
} fetcher;

static void
begin_round(fetcher *self)
{
	self->file = (px_android_file){self->chore->device->service, INT64_MIN, "", INT64_MIN};
	self->is_in_round = true;
	self->has_seen_missing = false;
	self->takes_leftovers = px_now_us() >= self->next_leftovers_us;
	if (self->takes_leftovers)
		self->next_leftovers_us = px_now_us() + LEFTOVER_INTERVAL_US;
}

static void
end_round(fetcher *self)
{
	self->is_in_round = false;
	if (!self->has_seen_missing)
		self->missing_until_us = 0;
	px_end_round(self->chore);
}

static void
ask(fetcher *self)
{
	px_job *job = &self->chore->job;
	const char *id = px_integer_parameter(job, self->file.start_time).text;
	Android__BytesRequest request = ANDROID__BYTES_REQUEST__INIT;
	uint8_t packed[64];

	request.has_stream_id = request.has_id = true;
	request.stream_id = self->chore->device->stream_id;
	request.id = (ProtobufCBinaryData){strlen(id), (uint8_t *) id};
	px_begin_outcall(job, self->call, self->chore->device->channel, PX_GET_BYTES,
					 (px_bytes){packed, android__bytes_request__pack(&request, packed)},
					 px_options.device_timeout_us +
						 px_options.max_dump_bytes * PX_SECOND / MIN_BYTES_PER_SECOND);
}

static void
store(void *subject)
{
	fetcher *self = subject;
	px_job *job = &self->chore->job;
	px_cursor answer = px_read_device_answer(job, self->chore->device, self->call);
	px_cursor contents = px_find_field(answer, PX_CONTENTS_FIELD);

	if (px_left(&contents) == 0)
		px_refuse(job, PX_NOT_FOUND, "the device does not have the file");
	px_store_android_file(job, &self->file, px_read_bytes(&contents, px_left(&contents)));
}

/* A legacy recording reaches the device's cache some time after its end has been reported. */
static bool
is_missing_for_good(fetcher *self)
{
	const px_android_file *file = &self->file;

	if (self->missing_until_us == 0)
	{
		self->missing = *file;
		self->missing_until_us = px_now_us() + px_options.device_timeout_us;
	}
	if (file->session_id != self->missing.session_id ||
		file->start_time != self->missing.start_time || strcmp(file->kind, self->missing.kind) != 0)
		return false;
	self->has_seen_missing = true;
	return px_now_us() >= self->missing_until_us;
}

static void
take_answer(fetcher *self)
{
	px_job *job = &self->chore->job;
	bool was_stored = px_job_try_on(job, store, self);
	px_failure failure = job->failure;

	px_note_outcome(self->chore);
	px_job_end_run(job);
	if (was_stored)
		px_parse_android_file(job, &self->file);
	else if (failure.status == PX_TOO_LARGE)
	{
		px_set_failure(job, PX_TOO_LARGE, "%s; " PX_DUMP_LIMIT_HINT, failure.message);
		px_give_up_android_file(job, &self->file, "fetched");
	}
	else if (failure.status < PX_UNAVAILABLE && is_missing_for_good(self))
	{
		job->failure = failure;
		px_give_up_android_file(job, &self->file, "fetched");
	}
}

static void
take_next_file(fetcher *self)
{
	px_job *job = &self->chore->job;
	px_android_file *file = &self->file;
	px_query query = {
		"SELECT session_id, kind, start_time, has_bytes::int"
		" FROM profilex.pending_android_files($1, $2)"
		" WHERE (session_id, kind, start_time) > ($3, $4, $5) AND ($6 OR NOT has_bytes)"
		" ORDER BY session_id, kind, start_time LIMIT 1",
		{{file->service},
		 px_integer_parameter(job, self->chore->device->stream_id),
		 px_integer_parameter(job, file->session_id),
		 {file->kind},
		 px_integer_parameter(job, file->start_time),
		 {self->takes_leftovers ? "true" : "false"}}};
	const PGresult *rows = px_execute(job, &query);

	if (PQntuples(rows) == 0)
	{
		end_round(self);
		return;
	}
	file->session_id = px_get_integer(rows, 0, "session_id");
	file->start_time = px_get_integer(rows, 0, "start_time");
	snprintf(file->kind, sizeof(file->kind), "%s", px_get_text(rows, 0, "kind"));
	if (px_get_integer(rows, 0, "has_bytes"))
		px_parse_android_file(job, file);
	else
		ask(self);
}

void
px_run_fetcher(px_job *job)
{
	px_chore *chore = (px_chore *) job;
	fetcher *self = chore->state;

	if (px_is_stopping())
		return;
	if (self == NULL)
	{
		self = chore->state = px_alloc(&job->kept, 1, sizeof(fetcher));
		*self = (fetcher){chore, px_outcall_slot(job)};
	}
	if (!self->is_in_round)
		begin_round(self);
	if (*self->call && px_outcall_has_ended(*self->call))
		take_answer(self);
	if (*self->call == NULL)
		take_next_file(self);
	px_run_again(job, self->is_in_round && *self->call == NULL ? 0 : INTERVAL_US);
}
