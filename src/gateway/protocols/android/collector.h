/*
 * Each device has three chores: a poller for each feed, and the fetcher of files.  A chore is a job
 * that goes round and round, and is parked in the pool whenever it waits.  All that it needs to
 * resume is in the database.
 */
#ifndef PX_ANDROID_COLLECTOR_H
#define PX_ANDROID_COLLECTOR_H

#include "gateway/protocols/android/pull.h"

typedef struct px_chore
{
	px_job job;
	const px_device *device;
	const px_feed *feed; /* NULL for the fetcher */
	void *state;		 /* NULL, or something in job.kept */

	/* The rest is private to collector.c. */
	atomic_bool is_submitted;
	atomic_uint setbacks;	   /* failures after which its work is still to be done */
	px_failure trouble;		   /* the first of this round */
	px_status reported_status; /* how the last round went */
} px_chore;

/* What the pool runs.  Each ends with px_run_again, and a failure starts the chore afresh. */
extern void px_run_poller(px_job *job);
extern void px_run_fetcher(px_job *job);

/* Counts how a poll or a fetch ended, and clears the job's failure, so that the round goes on. */
extern void px_note_outcome(px_chore *chore);

/* Logs the round's trouble, or the end of it, if the round before went otherwise. */
extern void px_end_round(px_chore *chore);

/* From any thread: there is new work. */
extern void px_wake_pollers(const px_device *device);
extern void px_wake_fetcher(const px_device *device);

/* From any thread.  It changes whenever the fetcher fails and cannot say when it will succeed. */
extern unsigned px_fetcher_setbacks(const px_device *device);

#endif
