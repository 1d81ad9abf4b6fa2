/* One poll of one session: what the daemon has after the stored cursor goes into the tables. */
#ifndef PX_ANDROID_PULL_H
#define PX_ANDROID_PULL_H

#include "gateway/protocols/android/device.h"

typedef struct px_feed
{
	const char *name; /* of its cursor in the store */
	const char *path;
} px_feed;

#define PX_FEED_COUNT 2

extern const px_feed px_feeds[PX_FEED_COUNT];

typedef struct px_pull
{
	int64_t session_id;
	bool is_last_session;
	bool found_files; /* a dump or a recording is ready to be fetched */

	/* The rest is private to pull.c. */
	px_job *job;
	const px_device *device;
	const px_feed *feed;
	px_outcall **call;
	px_buffer session; /* as field 1 of a request */
	int64_t cursor;
	int64_t after; /* the range that is asked for is (after, until] */
	int64_t until;
	int64_t bad_until; /* while narrowing: (after, bad_until] has something unusable */
	uint64_t stride;
	bool is_narrowing;
	int skips;
} px_pull;

/* Once for each job.  It lasts as long as the job does. */
extern px_pull *px_create_pull(px_job *job, const px_device *device);

/* Begins with the monitored session of the lowest id in this range.  False if there is none. */
extern bool px_begin_pull(px_pull *pull, const px_feed *feed, int64_t min_id, int64_t max_id);

/* Returns whether it is done.  If not, the job will be woken.  A failure ends the pull too. */
extern bool px_continue_pull(px_pull *pull);

#endif
