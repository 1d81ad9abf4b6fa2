/*
 * Equal polls wait in a line, and only the first of a line asks the database.  So its load follows
 * the number of deployments and not of replicas.  Who is granted what is still decided there: the
 * same deployment may have a line in every gateway.
 */
#ifndef PX_GATEWAY_WAITERS_H
#define PX_GATEWAY_WAITERS_H

#include "gateway/job.h"

typedef struct px_waiter px_waiter;

/* The waiter is in job->kept, and leaves at the latest when that is freed. */
extern px_waiter *px_join_line(px_job *job, px_text key);

/* Wakes the job that this makes the first.  It may be repeated. */
extern void px_leave_line(px_waiter *waiter);

extern bool px_is_first_in_line(const px_waiter *waiter);

/* When the line should next ask; 0 until it has been set. */
extern int64_t px_line_due_us(const px_waiter *waiter);
extern void px_set_line_due_us(px_waiter *waiter, int64_t due_us);

#endif
