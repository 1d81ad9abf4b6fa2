/*
 * The calls that are for the device.  The request goes on unchanged, and the handler runs again
 * when the answer has come.  With no device to ask, the reply is empty, as from Studio's datastore.
 */
#include "gateway/protocols/android/collector.h"
#include "gateway/protocols/android/methods.h"
#include "gateway/log.h"
#include "gateway/pool.h"

typedef struct relay
{
	px_rpc *rpc;
	const Android__Session *session;
	const px_device *device; /* NULL if the stream has none */
	px_outcall **call;
	const ProtobufCMessageDescriptor *answer_type;
	void *answer;

	/* For stopping. */
	px_pull *pull;
	size_t feeds_done;
	bool is_pulling;
	bool has_stopped;
} relay;

/* The reply is empty unless a later step says otherwise. */
static relay *
resume(px_rpc *rpc)
{
	px_arena *kept = &rpc->job.kept;

	if (rpc->state == NULL)
	{
		const Android__SessionRequest *request = px_unpack_message(
			kept, &android__session_request__descriptor, px_cursor_of(&rpc->message));
		const Android__Session *session = px_session_or_default(request->session);
		relay *self = px_alloc(kept, 1, sizeof(relay));

		*self =
			(relay){rpc, session, px_find_device(session->stream_id), px_outcall_slot(&rpc->job)};
		rpc->state = self;
	}
	px_reply(rpc, NULL);
	return rpc->state;
}

static void
wait_for_device(px_job *job)
{
	if (!px_run_when_woken(job))
		px_refuse(job, PX_UNAVAILABLE, "the gateway is stopping");
}

/* Sends the request, if it has not been sent.  If this returns false, so must the handler. */
static bool
call_has_ended(relay *self)
{
	px_rpc *rpc = self->rpc;

	if (self->device == NULL)
		return false;
	if (*self->call == NULL)
		px_begin_outcall(&rpc->job, self->call, self->device->channel, rpc->method->path,
						 rpc->message.bytes, px_options.device_timeout_us);
	if (px_outcall_has_ended(*self->call))
		return true;
	wait_for_device(&rpc->job);
	return false;
}

static void
read_answer(void *subject)
{
	relay *self = subject;
	px_job *job = &self->rpc->job;

	self->answer = px_unpack_message(&job->arena, self->answer_type,
									 px_read_device_answer(job, self->device, self->call));
}

/* Makes the device's answer the reply, and returns it.  NULL while there is none. */
static void *
pass_on(relay *self, const ProtobufCMessageDescriptor *answer_type)
{
	px_job *job = &self->rpc->job;

	self->answer_type = answer_type;
	if (!call_has_ended(self))
		return NULL;
	if (px_job_try_on(job, read_answer, self))
	{
		px_reply(self->rpc, self->answer);
		return self->answer;
	}
	if (job->failure.status == PX_BAD_REQUEST)
		job->failure.status = PX_PEER_FAILED;
	if (job->failure.status != PX_UNREACHABLE)
		px_job_unwind(job);
	px_log_sparingly(PX_WARNING, "%s: stream %" PRId64 ": %s", self->rpc->method->path,
					 self->device->stream_id, job->failure.message);
	job->failure = (px_failure){PX_OK};
	return NULL;
}

/* $1 is the service, $2 the session and $3 the message. */
static void
record(relay *self, const char *sql, const void *message)
{
	px_job *job = &self->rpc->job;

	px_execute(job, &(px_query){sql,
								{{self->device->service},
								 px_message_parameter(&job->arena, self->session),
								 px_message_parameter(&job->arena, message)}});
}

void
px_start_monitoring(px_rpc *rpc)
{
	relay *self = resume(rpc);
	const Android__StatusResponse *answer = pass_on(self, &android__status_response__descriptor);

	if (answer == NULL || answer->status != PX_ANDROID_SUCCESS)
		return;
	record(self, "SELECT profilex.start_android_session($1, $2)", NULL);
	px_wake_pollers(self->device);
}

/* Returns with is_pulling set if it has to wait. */
static void
poll_last_time(void *subject)
{
	relay *self = subject;
	int64_t id = self->session->session_id;

	if (self->pull == NULL)
		self->pull = px_create_pull(&self->rpc->job, self->device);
	for (; self->feeds_done < PX_FEED_COUNT; self->feeds_done++)
	{
		if (self->is_pulling)
			self->is_pulling = !px_continue_pull(self->pull);
		else
			self->is_pulling = px_begin_pull(self->pull, &px_feeds[self->feeds_done], id, id);
		if (self->is_pulling)
			return;
	}
}

/* The session ends whatever the device does.  Returns false if that has to wait. */
static bool
end_session(relay *self)
{
	px_job *job = &self->rpc->job;

	if (!px_job_try_on(job, poll_last_time, self))
	{
		self->is_pulling = false;
		if (job->failure.status == PX_UNAVAILABLE)
			px_job_unwind(job);
		job->failure = (px_failure){PX_OK};
	}
	if (self->is_pulling)
	{
		wait_for_device(job);
		return false;
	}
	px_execute(job, &(px_query){"SELECT profilex.stop_android_session($1, $2, $3)",
								{{self->device->service},
								 px_integer_parameter(job, self->session->session_id),
								 px_integer_parameter(job, self->session->end_timestamp)}});
	px_wake_fetcher(self->device);
	return true;
}

/* The daemon forgets a process that it stops monitoring, so it is told last. */
void
px_stop_monitoring(px_rpc *rpc)
{
	relay *self = resume(rpc);

	if (self->device && !self->has_stopped)
		self->has_stopped = end_session(self);
	if (self->has_stopped)
		pass_on(self, &android__status_response__descriptor);
}

static bool
has_succeeded(const Android__TimedStatus *status)
{
	return status && status->status == PX_ANDROID_SUCCESS;
}

static void
record_infos(relay *self, const Android__MemoryData *infos)
{
	record(self, "SELECT profilex.store_android_infos($1, $2, $3)", infos);
	px_wake_fetcher(self->device);
}

void
px_trigger_heap_dump(px_rpc *rpc)
{
	relay *self = resume(rpc);
	Android__TriggerHeapDumpResponse *answer =
		pass_on(self, &android__trigger_heap_dump_response__descriptor);
	Android__MemoryData infos = ANDROID__MEMORY_DATA__INIT;

	if (answer == NULL || !has_succeeded(answer->status) || answer->info == NULL)
		return;
	infos.n_heap_dump_infos = 1;
	infos.heap_dump_infos = &answer->info;
	record_infos(self, &infos);
}

/* A period ends at the client's request_time, which the poller's cursor may already have passed. */
void
px_track_allocations(px_rpc *rpc)
{
	relay *self = resume(rpc);
	Android__TrackAllocationsResponse *answer =
		pass_on(self, &android__track_allocations_response__descriptor);
	Android__MemoryData infos = ANDROID__MEMORY_DATA__INIT;

	if (answer == NULL || !has_succeeded(answer->status) || answer->info == NULL)
		return;
	infos.n_allocations_info = 1;
	infos.allocations_info = &answer->info;
	record_infos(self, &infos);
}

void
px_set_sampling_rate(px_rpc *rpc)
{
	pass_on(resume(rpc), &android__empty_response__descriptor);
}

/* Studio's client expects no error, whatever happened. */
void
px_force_collection(px_rpc *rpc)
{
	call_has_ended(resume(rpc));
}
