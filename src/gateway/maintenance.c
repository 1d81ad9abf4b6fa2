/*
 * Each duty has a thread of its own, and a connection only while it runs.  So however long
 * maintain() takes, it holds no worker, and the backlog is measured meanwhile.
 */
#include "gateway/maintenance.h"

#include <pthread.h>

#include "gateway/clock.h"
#include "gateway/database.h"
#include "gateway/connection.h"
#include "gateway/log.h"
#include "gateway/metrics.h"
#include "gateway/options.h"
#include "gateway/server.h"

#define MEASURE_EVERY_US (15 * PX_SECOND)
#define RETRY_US (5 * PX_SECOND)

typedef struct duty
{
	px_job job;
	px_job_step run;

	/* Looks at how a run went, and returns the time until the next. */
	int64_t (*conclude)(const px_failure *failure, bool is_news);

	pthread_t thread;
	bool is_started;
	int64_t due_us;
} duty;

static const px_metric calls_metric = {"maintain_calls_total", "counter",
									   "Calls of profilex.maintain(), by outcome."};
static const px_metric backlog_metric = {"backlog_recordings", "gauge",
										 "Recordings that are due to be rolled up or deleted."};
static const px_metric behind_metric = {"backlog_seconds", "gauge",
										"How long the first of them has been due."};
static const px_metric findings_metric = {
	"recent_findings", "gauge", "Functions that releases made dearer, as found in the last day."};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static px_backlog backlog;

px_backlog
px_last_backlog(void)
{
	px_backlog copy;

	pthread_mutex_lock(&lock);
	copy = backlog;
	pthread_mutex_unlock(&lock);
	return copy;
}

static void
measure(px_job *job)
{
	px_query query = {"SELECT recordings, floor(extract(epoch FROM now() - oldest)) AS behind,"
					  " (SELECT count(*) FROM profilex.select_findings(NULL)"
					  "  WHERE compared_at > now() - interval '24 hours') AS findings"
					  " FROM profilex.backlog()"};
	const PGresult *rows = px_execute(job, &query);
	px_backlog found = {px_get_integer(rows, 0, "recordings"), px_get_integer(rows, 0, "behind")};

	pthread_mutex_lock(&lock);
	backlog = found;
	pthread_mutex_unlock(&lock);
	px_metric_set(&findings_metric, "", px_get_integer(rows, 0, "findings"));
	px_metric_set(&behind_metric, "", found.behind_s);
	px_metric_set(&backlog_metric, "", found.recordings);
}

/* The log has told of an absent database, or of a role with few rights, already. */
static int64_t
conclude_measuring(const px_failure *failure, bool is_news)
{
	if (is_news && failure->status != PX_UNAVAILABLE && failure->status != PX_FORBIDDEN)
		px_log(PX_WARNING, "could not measure the backlog: %s", failure->message);
	return MEASURE_EVERY_US;
}

static duty measuring = {.run = measure, .conclude = conclude_measuring};

static void
maintain(px_job *job)
{
	px_execute(job, &(px_query){PX_COMMITTING_CALL("profilex.maintain()"), .commits = true});
	pthread_mutex_lock(&lock);
	measuring.due_us = 0;
	pthread_cond_broadcast(&has_changed);
	pthread_mutex_unlock(&lock);
}

/* A role that may not is tried all the same, so that a later grant needs no restart. */
static int64_t
conclude_maintaining(const px_failure *failure, bool is_news)
{
	int64_t delay_us = px_options.maintain_every_us;

	if (failure->status == PX_OK)
		px_metric_add(&calls_metric, "outcome=\"done\"", 1);
	else if (failure->status == PX_FORBIDDEN)
	{
		px_metric_add(&calls_metric, "outcome=\"forbidden\"", 1);
		if (is_news)
			px_log(PX_WARNING,
				   "this role may not call maintain(), so something else must, or nothing is "
				   "rolled up and nothing expires: %s",
				   failure->message);
	}
	else
	{
		px_metric_add(&calls_metric, "outcome=\"failed\"", 1);
		if (is_news)
			px_log(PX_WARNING, "maintain() did not finish: %s", failure->message);
		if (failure->status > PX_INTERNAL && RETRY_US < delay_us)
			delay_us = RETRY_US;
	}
	return delay_us;
}

static duty maintaining = {.run = maintain, .conclude = conclude_maintaining};

static duty *const duties[] = {&measuring, &maintaining};

/* Returns false once the gateway is stopping. */
static bool
await_turn(duty *self, int64_t delay_us)
{
	pthread_mutex_lock(&lock);
	if (self->due_us != 0)
		self->due_us = px_now_us() + delay_us;
	while (!self->job.is_abandoned && px_now_us() < self->due_us)
	{
		struct timespec due = px_timespec_of(self->due_us);

		pthread_cond_clockwait(&has_changed, &lock, CLOCK_MONOTONIC, &due);
	}
	self->due_us = INT64_MAX;
	pthread_mutex_unlock(&lock);
	return !self->job.is_abandoned;
}

static void *
serve(void *argument)
{
	duty *self = argument;
	px_job *job = &self->job;
	px_database database = {"profilex-maintenance"};
	px_status previous = PX_OK;
	int64_t delay_us = 0;

	job->database = &database;
	while (await_turn(self, delay_us))
	{
		bool has_failed = !px_job_try(job, self->run);

		px_disconnect(&database);
		px_job_free(job);
		if (!job->is_abandoned)
			delay_us = self->conclude(&job->failure, has_failed && job->failure.status != previous);
		previous = job->failure.status;
		job->failure = (px_failure){PX_OK};
	}
	job->database = NULL;
	return NULL;
}

static void
start_duty(duty *self)
{
	px_job_init(&self->job);
	self->job.is_query = true;
	self->is_started = pthread_create(&self->thread, NULL, serve, self) == 0;
	if (!self->is_started)
		px_die("could not start a thread");
}

static void
start(void)
{
	start_duty(&measuring);
	if (px_options.maintain_every_us > 0)
		start_duty(&maintaining);
}

/* This cancels what is running.  maintain() keeps its finished steps. */
static void
drain(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < px_lengthof(duties); i++)
		duties[i]->job.is_abandoned = true;
	pthread_cond_broadcast(&has_changed);
	pthread_mutex_unlock(&lock);
}

static bool
is_idle(void)
{
	return true;
}

static void
stop(void)
{
	for (size_t i = 0; i < px_lengthof(duties); i++)
		if (duties[i]->is_started)
			pthread_join(duties[i]->thread, NULL);
}

const px_server px_maintenance = {start, NULL, drain, is_idle, stop};
