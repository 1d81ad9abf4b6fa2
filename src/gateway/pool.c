/*
 * A job is queued, running or parked.  Parked jobs are in order of when they are due, and an idle
 * worker sleeps until the first is.  One lock covers all the lists.
 *
 * Queries wait in a lane of their own, so however many there are and however long they take, they
 * fill neither the workers nor the queue that uploads, polls and the health check need.
 *
 * That leaves them a worker, but perhaps no CPU.  So queries that come in bursts take turns.  If
 * the other lane had work meanwhile, a turn lasts several times as long as its query.  None lasts
 * over TURN_US, so that a slow query does not hold up the rest.
 */
#include "gateway/pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "gateway/clock.h"
#include "gateway/connection.h"
#include "gateway/round_trip.h"
#include "gateway/log.h"
#include "gateway/metrics.h"
#include "gateway/options.h"

#define TURN_US (100 * PX_MILLISECOND)
#define TURN_STRETCH 6

TAILQ_HEAD(job_list, px_job);

typedef struct lane
{
	struct job_list queued;
	int queued_count;
	int running_count;
	int max_running;
	int64_t last_start_us;
} lane;

static const px_metric jobs_metric = {"jobs", "gauge", "Requests in the pool, by state."};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_changed = PTHREAD_COND_INITIALIZER;
static lane queries = {TAILQ_HEAD_INITIALIZER(queries.queued)};
static lane others = {TAILQ_HEAD_INITIALIZER(others.queued)};
static struct job_list parked = TAILQ_HEAD_INITIALIZER(parked);
static int parked_count;
static int64_t turn_ends_us;
static atomic_bool is_draining;
static atomic_bool is_closed;
static pthread_t *workers;

static lane *
lane_of(const px_job *job)
{
	return job->is_query ? &queries : &others;
}

static void
enqueue(px_job *job)
{
	job->due_us = px_now_us();
	TAILQ_INSERT_TAIL(&lane_of(job)->queued, job, link);
	lane_of(job)->queued_count++;
}

/* A job that was let in once is not turned away for a full queue. */
static void
unpark(px_job *job)
{
	TAILQ_REMOVE(&parked, job, link);
	job->is_parked = false;
	parked_count--;
	enqueue(job);
	pthread_cond_signal(&has_changed);
}

static void
park(px_job *job)
{
	px_job *before = TAILQ_LAST(&parked, job_list);

	while (before && before->due_us > job->due_us)
		before = TAILQ_PREV(before, job_list, link);
	if (before)
		TAILQ_INSERT_AFTER(&parked, before, job, link);
	else
	{
		/* Every sleeper must learn of the earlier time, as any of them may be the last idle. */
		TAILQ_INSERT_HEAD(&parked, job, link);
		pthread_cond_broadcast(&has_changed);
	}
	job->is_parked = true;
	parked_count++;
	if (job->was_woken || is_closed || (!job->is_patient && (job->is_abandoned || is_draining)))
		unpark(job);
}

static px_job *
next_query(int64_t now_us)
{
	px_job *query =
		queries.running_count < queries.max_running ? TAILQ_FIRST(&queries.queued) : NULL;

	while (query && query->takes_turns && now_us < turn_ends_us && !is_closed)
		query = TAILQ_NEXT(query, link);
	return query;
}

static px_job *
longest_waiting(int64_t now_us)
{
	px_job *query = next_query(now_us);
	px_job *other = TAILQ_FIRST(&others.queued);

	return query == NULL || (other && other->due_us <= query->due_us) ? other : query;
}

/* With the lock held.  Returns NULL once the pool is closed and empty. */
static px_job *
await_job(void)
{
	for (;;)
	{
		int64_t now_us = px_now_us();
		int64_t wake_us = now_us < turn_ends_us ? turn_ends_us : INT64_MAX;
		px_job *job;

		while ((job = TAILQ_FIRST(&parked)) != NULL && job->due_us <= now_us)
			unpark(job);
		if (job && job->due_us < wake_us)
			wake_us = job->due_us;
		if ((job = longest_waiting(now_us)) != NULL || is_closed)
			return job;
		if (wake_us < INT64_MAX)
		{
			struct timespec due = px_timespec_of(wake_us);

			pthread_cond_clockwait(&has_changed, &lock, CLOCK_MONOTONIC, &due);
		}
		else
			pthread_cond_wait(&has_changed, &lock);
	}
}

/* Every sleeper must learn when it ends. */
static void
begin_turn(int64_t start_us)
{
	turn_ends_us = start_us + TURN_US;
	pthread_cond_broadcast(&has_changed);
}

/* Once its query is done. */
static void
shorten_turn(int64_t start_us)
{
	int stretch = others.last_start_us >= start_us ? TURN_STRETCH : 1;
	int64_t length_us = (px_now_us() - start_us) * stretch;

	if (length_us < TURN_US)
		turn_ends_us = start_us + length_us;
}

/* Returns whether the job is to be parked.  If not, it is no longer the pool's. */
static bool
run_job(px_job *job, px_database *database)
{
	bool runs_again = false;

	job->database = database;
	job->wants_another_run = false;
	if (px_now_us() - job->due_us > px_options.statement_timeout_us)
		px_set_failure(job, PX_UNAVAILABLE, "the request waited too long for the database");
	else
		runs_again = px_job_try(job, job->run) && job->wants_another_run;
	job->database = NULL;
	if (runs_again)
	{
		px_job_end_run(job);
		px_set_aside(job, 0);
	}
	else
		job->done(job);
	return runs_again;
}

static void *
work(void *unused)
{
	px_database database = {PX_PROGRAM};
	px_job *job;

	pthread_mutex_lock(&lock);
	while ((job = await_job()) != NULL)
	{
		lane *its_lane = lane_of(job);
		int64_t start_us = px_now_us();
		bool takes_turns = job->takes_turns;
		bool runs_again;

		TAILQ_REMOVE(&its_lane->queued, job, link);
		its_lane->queued_count--;
		its_lane->running_count++;
		its_lane->last_start_us = start_us;
		if (takes_turns)
			begin_turn(start_us);
		job->was_woken = false;
		pthread_mutex_unlock(&lock);
		runs_again = run_job(job, &database);
		pthread_mutex_lock(&lock);
		its_lane->running_count--;
		if (takes_turns)
			shorten_turn(start_us);
		if (runs_again)
			park(job);
	}
	pthread_mutex_unlock(&lock);
	px_disconnect(&database);
	return NULL;
}

void
px_submit(px_job *job, px_job_step run, px_job_step done)
{
	const lane *its_lane = lane_of(job);
	const char *obstacle = NULL;

	job->run = run;
	job->done = done;
	job->failure = (px_failure){PX_OK};
	pthread_mutex_lock(&lock);
	if (is_closed)
		obstacle = "the gateway is stopping";
	else if (its_lane->queued_count + its_lane->running_count >=
			 px_options.max_queue + its_lane->max_running)
		obstacle = "too many requests are waiting for the database";
	else
		enqueue(job);
	pthread_mutex_unlock(&lock);
	if (obstacle)
	{
		px_set_failure(job, PX_UNAVAILABLE, "%s", obstacle);
		done(job);
	}
	else
		pthread_cond_signal(&has_changed);
}

bool
px_run_again(px_job *job, int64_t delay_us)
{
	job->due_us = px_now_us() + delay_us;
	job->is_patient = false;
	job->wants_another_run = !job->is_abandoned && !is_draining;
	return job->wants_another_run;
}

bool
px_run_when_woken(px_job *job)
{
	job->due_us = px_now_us() + PX_SECOND;
	job->is_patient = true;
	job->wants_another_run = !is_closed;
	return job->wants_another_run;
}

void
px_wake(px_job *job)
{
	pthread_mutex_lock(&lock);
	job->was_woken = true;
	if (job->is_parked)
		unpark(job);
	pthread_mutex_unlock(&lock);
}

void
px_abandon(px_job *job)
{
	job->is_abandoned = true;
	px_wake(job);
}

bool
px_is_stopping(void)
{
	return is_draining;
}

void
px_measure_pool(void)
{
	pthread_mutex_lock(&lock);
	px_metric_set(&jobs_metric, "state=\"queued\"", queries.queued_count + others.queued_count);
	px_metric_set(&jobs_metric, "state=\"running\"", queries.running_count + others.running_count);
	px_metric_set(&jobs_metric, "state=\"held\"", parked_count);
	pthread_mutex_unlock(&lock);
}

void
px_start_pool(void)
{
	others.max_running = px_options.pool_size;
	queries.max_running = (px_options.pool_size + 1) / 2;
	workers = calloc(px_options.pool_size, sizeof(pthread_t));
	for (int i = 0; i < px_options.pool_size; i++)
		if (workers == NULL || pthread_create(&workers[i], NULL, work, NULL) != 0)
			px_die("could not start %d threads", px_options.pool_size);
}

void
px_drain_pool(void)
{
	pthread_mutex_lock(&lock);
	is_draining = true;
	while (!TAILQ_EMPTY(&parked))
		unpark(TAILQ_FIRST(&parked));
	pthread_mutex_unlock(&lock);
}

void
px_stop_pool(void)
{
	px_give_up_on_database();
	pthread_mutex_lock(&lock);
	is_closed = true;
	while (!TAILQ_EMPTY(&parked))
		unpark(TAILQ_FIRST(&parked));
	pthread_cond_broadcast(&has_changed);
	pthread_mutex_unlock(&lock);
	for (int i = 0; i < px_options.pool_size; i++)
		pthread_join(workers[i], NULL);
	free(workers);
}
