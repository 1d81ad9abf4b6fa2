/* A search tree of lines, under one lock that is taken before the pool's.  No line is empty. */
#include "gateway/protocols/cloud_profiler/waiters.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "gateway/pool.h"

typedef struct line
{
	px_text key; /* its bytes follow the struct */
	TAILQ_HEAD(, px_waiter) waiters;
	_Atomic int64_t due_us;
} line;

struct px_waiter
{
	TAILQ_ENTRY(px_waiter) link;
	line *line; /* NULL once it has left */
	px_job *job;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *lines;

static int
compare_lines(const void *a, const void *b)
{
	return px_text_compare(((const line *) a)->key, ((const line *) b)->key);
}

/* With the lock held.  NULL if memory has run out. */
static line *
find_or_add_line(px_text key)
{
	line **found = tfind(&(line){key}, &lines, compare_lines);
	line *added;

	if (found)
		return *found;
	if ((added = malloc(sizeof(line) + key.size)) == NULL)
		return NULL;
	*added = (line){{memcpy(added + 1, key.data, key.size), key.size}};
	TAILQ_INIT(&added->waiters);
	if (tsearch(added, &lines, compare_lines))
		return added;
	free(added);
	return NULL;
}

static void
release_waiter(void *waiter)
{
	px_leave_line(waiter);
}

px_waiter *
px_join_line(px_job *job, px_text key)
{
	px_waiter *waiter = px_alloc(&job->kept, 1, sizeof(px_waiter));

	*waiter = (px_waiter){.job = job};
	*px_job_keep(job, release_waiter) = waiter;
	pthread_mutex_lock(&lock);
	if ((waiter->line = find_or_add_line(key)) != NULL)
		TAILQ_INSERT_TAIL(&waiter->line->waiters, waiter, link);
	pthread_mutex_unlock(&lock);
	if (waiter->line == NULL)
		px_refuse(job, PX_UNAVAILABLE, "the gateway has no memory to spare");
	return waiter;
}

void
px_leave_line(px_waiter *waiter)
{
	line *left = waiter->line;
	bool was_first;

	if (left == NULL)
		return;
	waiter->line = NULL;
	pthread_mutex_lock(&lock);
	was_first = TAILQ_FIRST(&left->waiters) == waiter;
	TAILQ_REMOVE(&left->waiters, waiter, link);
	if (TAILQ_EMPTY(&left->waiters))
	{
		tdelete(left, &lines, compare_lines);
		free(left);
	}
	else if (was_first)
		px_wake(TAILQ_FIRST(&left->waiters)->job);
	pthread_mutex_unlock(&lock);
}

bool
px_is_first_in_line(const px_waiter *waiter)
{
	bool is_first;

	pthread_mutex_lock(&lock);
	is_first = TAILQ_FIRST(&waiter->line->waiters) == waiter;
	pthread_mutex_unlock(&lock);
	return is_first;
}

int64_t
px_line_due_us(const px_waiter *waiter)
{
	return waiter->line->due_us;
}

void
px_set_line_due_us(px_waiter *waiter, int64_t due_us)
{
	waiter->line->due_us = due_us;
}
