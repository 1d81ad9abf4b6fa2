/* Starting, restarting and stopping the chores, and reporting how they fare. */
#include "gateway/protocols/android/collector.h"

#include <stdio.h>

#include "gateway/log.h"
#include "gateway/metrics.h"
#include "gateway/pool.h"
#include "gateway/server.h"

#define FETCHER PX_FEED_COUNT
#define CHORES_PER_DEVICE (PX_FEED_COUNT + 1)

static const px_metric outcomes_metric = {"android_pulls_total", "counter",
										  "Polls of a session, and fetches of a file."};

static px_chore chores[PX_MAX_REPEATS * CHORES_PER_DEVICE];
static int chore_count;

static const char *
name_of(const px_chore *chore)
{
	return chore->feed ? chore->feed->name : "files";
}

void
px_note_outcome(px_chore *chore)
{
	px_failure *failure = &chore->job.failure;
	char labels[96];

	snprintf(labels, sizeof(labels), "stream=\"%" PRId64 "\",of=\"%s\",status=\"%d\"",
			 chore->device->stream_id, name_of(chore), failure->status);
	px_metric_add(&outcomes_metric, labels, 1);
	chore->setbacks += failure->status >= PX_UNAVAILABLE;
	if (chore->trouble.status == PX_OK)
		chore->trouble = *failure;
	*failure = (px_failure){PX_OK};
}

void
px_end_round(px_chore *chore)
{
	px_status status = chore->trouble.status;

	if (status != chore->reported_status && !px_is_stopping())
		px_log_sparingly(status == PX_OK ? PX_INFO : PX_WARNING, "stream %" PRId64 ", %s: %s",
						 chore->device->stream_id, name_of(chore),
						 status == PX_OK ? "the trouble is over" : chore->trouble.message);
	chore->reported_status = status;
	chore->trouble = (px_failure){PX_OK};
}

static px_chore *
chores_of(const px_device *device)
{
	return &chores[(device - px_devices) * CHORES_PER_DEVICE];
}

void
px_wake_pollers(const px_device *device)
{
	for (int i = 0; i < PX_FEED_COUNT; i++)
		px_wake(&chores_of(device)[i].job);
}

void
px_wake_fetcher(const px_device *device)
{
	px_wake(&chores_of(device)[FETCHER].job);
}

unsigned
px_fetcher_setbacks(const px_device *device)
{
	return chores_of(device)[FETCHER].setbacks;
}

/* The database is away, the queue is full, or the gateway is stopping. */
static void
after_leaving_pool(px_job *job)
{
	px_chore *chore = (px_chore *) job;

	if (job->failure.status != PX_OK)
	{
		chore->setbacks++;
		px_note_outcome(chore);
		px_end_round(chore);
	}
	px_job_free(job);
	chore->state = NULL;
	chore->is_submitted = false;
}

static void
tick(void)
{
	for (px_chore *chore = chores; chore < chores + chore_count; chore++)
	{
		if (px_is_stopping() || atomic_exchange(&chore->is_submitted, true))
			continue;
		px_submit(&chore->job, chore->feed ? px_run_poller : px_run_fetcher, after_leaving_pool);
	}
}

static void
start(void)
{
	px_open_devices();
	chore_count = px_options.device_count * CHORES_PER_DEVICE;
	for (int i = 0; i < chore_count; i++)
	{
		int kind = i % CHORES_PER_DEVICE;

		px_job_init(&chores[i].job);
		chores[i].device = &px_devices[i / CHORES_PER_DEVICE];
		chores[i].feed = kind == FETCHER ? NULL : &px_feeds[kind];
		chores[i].trouble.status = chores[i].reported_status = PX_OK;
	}
}

/* Draining the pool has ended the chores' waits, and so the chores. */
static void
drain(void)
{
}

static bool
is_idle(void)
{
	for (int i = 0; i < chore_count; i++)
		if (chores[i].is_submitted)
			return false;
	return true;
}

const px_server px_android_collector = {start, tick, drain, is_idle, px_close_devices};
