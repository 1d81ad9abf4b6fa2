/*
 * An answer is stored in parts, and the cursor moves with the last.  The store drops what it
 * already has, so a pull that is cut short is simply done again.
 *
 * An answer that is too large or malformed would come again at every poll.  So the range is
 * narrowed, until it gives a usable answer or is one nanosecond long, and then that is skipped.
 */
#include "gateway/protocols/android/pull.h"

#include <sys/param.h>

#include "gateway/protocols/android/cursor.h"
#include "gateway/log.h"
#include "gateway/metrics.h"
#include "gateway/pool.h"

#define PART_BYTES (256 * PX_KIB)
#define MAX_PART_BYTES (16 * PX_MIB)

/* Narrowing starts with about as long as the daemon keeps its samples. */
#define FIRST_STRIDE_NS (UINT64_C(1) << 31)

/* After so many, the other sessions have their turn. */
#define MAX_SKIPS 8

#define START_TIME_FIELD 2
#define END_TIME_FIELD 3

const px_feed px_feeds[PX_FEED_COUNT] = {
	{"data", PX_MEMORY_SERVICE "GetData"},
	{"jvmti", PX_MEMORY_SERVICE "GetJvmtiData"},
};

static const px_metric skipped_metric = {"android_skipped_total", "counter",
										 "Timestamps whose items could not be stored."};

px_pull *
px_create_pull(px_job *job, const px_device *device)
{
	px_pull *pull = px_alloc(&job->kept, 1, sizeof(px_pull));

	*pull = (px_pull){
		.job = job, .device = device, .call = px_outcall_slot(job), .session = {&job->kept}};
	return pull;
}

static void
ask(px_pull *pull)
{
	px_buffer request = {&pull->job->arena};

	px_put_text(&request, px_buffer_text(&pull->session));
	px_put_varint(&request, PX_TAG(START_TIME_FIELD, VARINT));
	px_put_varint(&request, pull->after);
	px_put_varint(&request, PX_TAG(END_TIME_FIELD, VARINT));
	px_put_varint(&request, pull->until);
	px_begin_outcall(pull->job, pull->call, pull->device->channel, pull->feed->path,
					 px_buffer_bytes(&request), px_options.device_timeout_us);
}

bool
px_begin_pull(px_pull *pull, const px_feed *feed, int64_t min_id, int64_t max_id)
{
	px_job *job = pull->job;
	px_query query = {"SELECT session_id, session, count(*) OVER () AS sessions,"
					  " CASE $3 WHEN 'data' THEN data_cursor ELSE jvmti_cursor END AS cursor"
					  " FROM profilex.monitored_android_sessions($1, $2)"
					  " WHERE session_id BETWEEN $4 AND $5 ORDER BY session_id LIMIT 1",
					  {{pull->device->service},
					   px_integer_parameter(job, pull->device->stream_id),
					   {feed->name},
					   px_integer_parameter(job, min_id),
					   px_integer_parameter(job, max_id)}};
	const PGresult *rows = px_execute(job, &query);

	if (PQntuples(rows) == 0)
		return false;
	pull->feed = feed;
	pull->session_id = px_get_integer(rows, 0, "session_id");
	pull->is_last_session = px_get_integer(rows, 0, "sessions") == 1;
	pull->found_files = pull->is_narrowing = false;
	pull->after = pull->cursor = px_get_integer(rows, 0, "cursor");
	pull->until = INT64_MAX;
	pull->skips = 0;
	pull->session.size = 0;
	px_put_json_field(job, &pull->session, &android__range_request__descriptor, "session",
					  px_get_bytes(rows, 0, "session"));
	ask(pull);
	return true;
}

static void
release_arena(void *arena)
{
	px_arena_reset(arena);
}

static px_arena *
create_scratch(px_job *job)
{
	px_arena *scratch = px_alloc(&job->arena, 1, sizeof(px_arena));

	*scratch = (px_arena){&job->host};
	*px_job_own(job, release_arena) = scratch;
	return scratch;
}

static void
store(px_pull *pull, px_arena *scratch, const Android__MemoryData *data)
{
	px_query query = {
		"SELECT has_pending_files::int FROM profilex.store_android_poll($1, $2, $3, $4)",
		{{pull->device->service},
		 px_integer_parameter(pull->job, pull->session_id),
		 {pull->feed->name},
		 px_message_parameter(scratch, data)}};

	pull->found_files |= px_get_integer(px_execute(pull->job, &query), 0, "has_pending_files");
	if (data->has_end_timestamp)
		pull->cursor = data->end_timestamp;
}

/* Any run of a message's fields is a message too. */
static Android__MemoryData *
read_part(px_arena *scratch, px_cursor *answer)
{
	px_cursor rest = *answer;
	size_t size = 0;

	while (px_left(&rest) > 0 && size < PART_BYTES)
	{
		uint64_t tag = px_read_tag(&rest);

		rest.at = px_skip_field(rest, tag, 0);
		size = rest.at - answer->at;
	}
	px_check_ceiling(scratch->host, "size of a batch in bytes", size, MAX_PART_BYTES);
	return px_unpack_message(scratch, &android__memory_data__descriptor,
							 px_read_part(answer, size));
}

static void
take_answer(void *subject)
{
	px_pull *pull = subject;
	px_job *job = pull->job;
	px_cursor answer = px_read_device_answer(job, pull->device, pull->call);
	px_arena *scratch = create_scratch(job);
	px_times times = {&job->arena};
	int64_t end = 0;

	while (px_left(&answer) > 0)
	{
		Android__MemoryData *part = read_part(scratch, &answer);

		if (part->has_end_timestamp)
			end = part->end_timestamp;
		px_gather_times(&times, part);
		part->has_end_timestamp = px_left(&answer) == 0;
		if (part->has_end_timestamp)
			part->end_timestamp = px_next_cursor(&times, pull->cursor, MIN(end, pull->until));
		if (times.count > 0)
			store(pull, scratch, part);
		px_arena_reset(scratch);
	}
}

/* Whether the same answer would fail again. */
static bool
is_answers_fault(px_status status)
{
	return status == PX_TOO_LARGE || status == PX_BAD_REQUEST || status == PX_UNREADABLE ||
		   status == PX_CONFLICT;
}

static void
skip(px_pull *pull, const px_failure *failure)
{
	Android__MemoryData nothing = ANDROID__MEMORY_DATA__INIT;
	px_times times = {&pull->job->arena};

	nothing.has_end_timestamp = true;
	nothing.end_timestamp = px_next_cursor(&times, pull->cursor, pull->until);
	store(pull, &pull->job->arena, &nothing);
	px_metric_add(&skipped_metric, "", 1);
	px_log_sparingly(PX_ERROR,
					 "stream %" PRId64 ", session %" PRId64 ": skipped what the %s poller"
					 " got for time %" PRId64 ": %s",
					 pull->device->stream_id, pull->session_id, pull->feed->name, pull->until,
					 failure->message);
}

/* Halves the suspect range, but looks near its start first, where a clock's values are. */
static void
narrow(px_pull *pull)
{
	uint64_t half = MAX(((uint64_t) pull->bad_until - pull->after) / 2, 1);

	pull->until = pull->after + (int64_t) (pull->after < -1 ? half : MIN(half, pull->stride));
	ask(pull);
}

/* Returns whether the pull is done.  The first narrower range is empty, to see if that fails too.
 */
static bool
after_bad_answer(px_pull *pull)
{
	px_failure failure = pull->job->failure;

	if (!is_answers_fault(failure.status) || pull->after == pull->until)
		px_job_unwind(pull->job);
	pull->job->failure = (px_failure){PX_OK};
	pull->bad_until = pull->until;
	if (!pull->is_narrowing)
	{
		pull->is_narrowing = true;
		pull->stride = FIRST_STRIDE_NS;
		pull->until = pull->after;
		ask(pull);
	}
	else if (pull->until - 1 > pull->after)
		narrow(pull);
	else
	{
		skip(pull, &failure);
		if (++pull->skips == MAX_SKIPS)
			return true;
		pull->is_narrowing = false;
		pull->after = pull->until;
		pull->until = INT64_MAX;
		ask(pull);
	}
	return false;
}

bool
px_continue_pull(px_pull *pull)
{
	int64_t old_cursor = pull->cursor;

	if (!px_outcall_has_ended(*pull->call))
		return false;
	if (!px_job_try_on(pull->job, take_answer, pull))
		return after_bad_answer(pull);
	if (!pull->is_narrowing || pull->cursor != old_cursor || pull->until == pull->bad_until)
		return true;
	pull->after = pull->until;
	pull->stride = MIN(2 * pull->stride, INT64_MAX);
	narrow(pull);
	return false;
}
