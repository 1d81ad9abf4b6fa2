/* A round polls each monitored session of the device, in the order of their ids. */
#include "gateway/protocols/android/collector.h"

#include <sys/param.h>

#include "gateway/clock.h"
#include "gateway/pool.h"

#define INTERVAL_US (250 * PX_MILLISECOND)

/* Then only another gateway can have started a session: this one would wake the poller. */
#define IDLE_INTERVAL_US PX_SECOND

typedef struct poller
{
	px_pull *pull;
	bool is_pulling;
	int64_t next_round_us;
} poller;

static void
continue_pull(void *subject)
{
	poller *self = subject;

	self->is_pulling = !px_continue_pull(self->pull);
}

static void
begin_round(px_chore *chore, poller *self)
{
	self->is_pulling = px_begin_pull(self->pull, chore->feed, INT64_MIN, INT64_MAX);
	self->next_round_us = px_now_us() + (self->is_pulling ? INTERVAL_US : IDLE_INTERVAL_US);
}

/* One session's failure does not keep the next from its turn. */
static void
continue_round(px_chore *chore, poller *self)
{
	px_pull *pull = self->pull;

	if (px_job_try_on(&chore->job, continue_pull, self) && self->is_pulling)
		return;
	px_note_outcome(chore);
	if (pull->found_files)
		px_wake_fetcher(chore->device);
	self->is_pulling =
		!pull->is_last_session && px_begin_pull(pull, chore->feed, pull->session_id + 1, INT64_MAX);
}

void
px_run_poller(px_job *job)
{
	px_chore *chore = (px_chore *) job;
	poller *self = chore->state;

	if (px_is_stopping())
		return;
	if (self == NULL)
	{
		self = chore->state = px_alloc(&job->kept, 1, sizeof(poller));
		*self = (poller){px_create_pull(job, chore->device)};
	}
	if (self->is_pulling)
		continue_round(chore, self);
	else
		begin_round(chore, self);
	if (!self->is_pulling)
		px_end_round(chore);
	px_run_again(job, self->is_pulling ? PX_SECOND : MAX(self->next_round_us - px_now_us(), 0));
}
