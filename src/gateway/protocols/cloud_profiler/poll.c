/*
 * A poll sleeps in the pool until its hold is over, or until it is the first of its line and the
 * time has come that the database named.  Each waking runs px_hold_cloud_poll again.
 */
#include "gateway/protocols/cloud_profiler/poll.h"

#include "gateway/clock.h"
#include "gateway/protocols/cloud_profiler/messages.h"
#include "gateway/protocols/cloud_profiler/waiters.h"
#include "gateway/metrics.h"
#include "gateway/options.h"
#include "gateway/pool.h"

/* Added in part to each wait, so that it is not always the same gateway that asks first. */
#define JITTER_US (40 * PX_MILLISECOND)

#define PAUSE_AFTER_FAILURE_US PX_SECOND
#define MIN_RETRY_US PX_SECOND

static const px_metric asks_metric = {"cloud_profiler_asks_total", "counter",
									  "Times that a Cloud Profiler poll asked the database."};

static int64_t
earlier(int64_t a_us, int64_t b_us)
{
	return a_us < b_us ? a_us : b_us;
}

/* The replicas of a deployment send the same bytes. */
static px_text
line_key(px_request *request)
{
	px_buffer key = {&request->job.arena};

	px_put_sized(&key, request->wildcards[0]);
	px_put_text(&key, px_as_text(request->body));
	return px_buffer_text(&key);
}

static px_parameter
read_offered_types(px_job *job, const json_t *message)
{
	const json_t *offered = px_json_member(job, message, "profileType", JSON_ARRAY);
	json_t *names = json_array();

	for (size_t i = 0; i < json_array_size(offered); i++)
		json_array_append_new(names,
							  json_string(px_read_profile_type(job, json_array_get(offered, i))));
	return px_text_parameter(px_json_text(job, names));
}

/* Returns whether the poll got a grant, and so has its answer. */
static bool
ask(px_request *request, px_waiter *waiter)
{
	px_job *job = &request->job;
	const json_t *message = px_read_cloud_message(request);
	px_deployment deployment = px_read_deployment(request, message);
	px_query query = {
		"SELECT name, profile_type, trim_scale(extract(epoch FROM duration)) || 's' AS duration,"
		" (extract(epoch FROM next_due_in) * 1000000)::bigint AS wait_us"
		" FROM profilex.poll_cloud_profile($1, $2, ARRAY(SELECT json_array_elements_text($3)), $4)",
		{deployment.project, deployment.target, read_offered_types(job, message),
		 deployment.labels}};
	const PGresult *grant;
	int64_t wait_us;

	/* If this fails for a line that was being served, the rest of it must not follow in a rush. */
	if (px_line_due_us(waiter) != 0)
		px_set_line_due_us(waiter, px_now_us() + PAUSE_AFTER_FAILURE_US);
	px_metric_add(&asks_metric, "", 1);
	grant = px_execute(job, &query);

	/* However long the wait, ask again after one hold: the schedule may have been changed. */
	wait_us = earlier(px_get_integer(grant, 0, "wait_us"), px_options.poll_hold_us);
	px_set_line_due_us(waiter, px_now_us() + (wait_us ? wait_us + px_spread_us(JITTER_US) : 0));
	if (px_get_text(grant, 0, "name") == NULL)
		return false;
	px_respond_json(request, PX_OK,
					json_pack("{s:s, s:s, s:O, s:s*}", "name", px_get_text(grant, 0, "name"),
							  "profileType", px_get_text(grant, 0, "profile_type"), "deployment",
							  deployment.json, "duration", px_get_text(grant, 0, "duration")));
	return true;
}

/* Returns false if the hold is over. */
static bool
wait_in_line(px_job *job, const px_waiter *waiter)
{
	int64_t now_us = px_now_us();
	int64_t end_us = job->started_us + px_options.poll_hold_us;
	int64_t wake_us = px_is_first_in_line(waiter) ? px_line_due_us(waiter) : end_us;

	return now_us < end_us && px_run_again(job, earlier(wake_us, end_us) - now_us);
}

/* This is how most polls end, so it is an answer and not a failure, which would be logged. */
static void
send_away(px_request *request, const px_waiter *waiter)
{
	int64_t delay_us = px_line_due_us(waiter) - px_now_us();

	if (delay_us < MIN_RETRY_US || px_is_stopping())
		delay_us = MIN_RETRY_US;
	px_respond_cloud_error(request, PX_CONFLICT, "no profile is due yet", px_spread_us(delay_us));
}

static bool
should_ask(const px_job *job, const px_waiter *waiter)
{
	return !job->is_abandoned && !px_is_stopping() && px_is_first_in_line(waiter) &&
		   px_line_due_us(waiter) <= px_now_us();
}

void
px_hold_cloud_poll(px_request *request)
{
	px_job *job = &request->job;
	px_waiter *waiter;

	/* A poll that the token does not cover must not hold up a line. */
	if (request->state == NULL && job->limit)
		px_read_deployment(request, px_read_cloud_message(request));
	if (request->state == NULL)
		request->state = px_join_line(job, line_key(request));
	waiter = request->state;
	if (!should_ask(job, waiter) || !ask(request, waiter))
	{
		if (wait_in_line(job, waiter))
			return;
		send_away(request, waiter);
	}
	px_leave_line(waiter);
}
