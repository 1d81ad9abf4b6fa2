/*
 * A job is the work of one request, in any protocol, and the core's host while it is done.
 *
 * Failure does not return, whether it comes from px_refuse, the core or the database: it unwinds
 * to px_job_try, or to the pool.  So a handler has no cleanup path.  What it allocates belongs to
 * the job, and counts against --max-memory.  That includes every jansson value made inside
 * px_job_try, which needs no json_decref, and must not be kept beyond the run.
 */
#ifndef PX_GATEWAY_JOB_H
#define PX_GATEWAY_JOB_H

#include <setjmp.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "core/base/buffer.h"
#include "gateway/status.h"

#define PX_CANNOT_HEED_LIMIT "the caller is limited to %s, which this route cannot keep to"

typedef struct px_job px_job;
typedef void (*px_job_step)(px_job *job);

typedef struct px_failure
{
	px_status status;	/* PX_OK if there is none */
	char sqlstate[6];	/* empty unless the database sent one */
	char message[1024]; /* valid UTF-8, with the detail and the hint; for the client and the log */
} px_failure;

/* A protocol makes this the first member of its own request.  It must not move. */
struct px_job
{
	px_host host;
	px_arena arena; /* lasts until the job waits to run again, or is freed */
	px_arena kept;	/* lasts until the job is freed */
	px_failure failure;
	int64_t started_us;
	atomic_bool is_abandoned; /* the client has gone */

	/*
	 * Nothing is lost if it is dropped, as something is with an upload.  So its statement is
	 * cancelled once it is abandoned, and such jobs together get only half of the workers.
	 */
	bool is_query;
	bool takes_turns; /* it is a query of which clients send many at once: see pool.c */

	const char *tenant; /* from the header X-Scope-OrgID, or NULL */
	const char *limit;	/* a selector, or NULL; see caller.h */

	/* The rest is private to this folder. */
	jmp_buf *on_failure;
	struct px_cleanup *cleanups;
	struct px_cleanup *kept_cleanups;
	struct px_database *database;
	size_t set_aside_bytes;
	px_job_step run;
	px_job_step done;
	TAILQ_ENTRY(px_job) link;
	int64_t due_us;
	bool wants_another_run;
	bool is_patient;
	bool is_parked;
	bool was_woken;
};

/* Once, before any other thread starts. */
extern void px_set_up_jobs(void);

extern void px_job_init(px_job *job);

/* Frees what the job holds, but not the struct. */
extern void px_job_free(px_job *job);

/* Runs a step on this thread.  Returns false if it failed, and job->failure says why.  It nests. */
extern bool px_job_try(px_job *job, px_job_step step);

/* The same, for a step that needs more than the job. */
extern bool px_job_try_on(px_job *job, void (*step)(void *subject), void *subject);

extern PX_NORETURN void px_refuse(px_job *job, px_status status, const char *format, ...)
	PX_PRINTF(3, 4);

/* Records a failure and returns, for use outside px_job_try. */
extern void px_set_failure(px_job *job, px_status status, const char *format, ...) PX_PRINTF(3, 4);

/* Unwinds with the failure that the job already has. */
extern PX_NORETURN void px_job_unwind(px_job *job);

/* A place for a pointer, at first NULL, to be released when job->arena is. */
extern void **px_job_own(px_job *job, void (*release)(void *owned));

/* The same, to be released when job->kept is. */
extern void **px_job_keep(px_job *job, void (*release)(void *owned));

/* Empties job->arena and releases what the job owns. */
extern void px_job_end_run(px_job *job);

/* Fails as allocating so much would, and allocates nothing. */
extern void px_check_memory_for(px_job *job, size_t size);

/*
 * Counts so much for the copy that libpq makes of what the job sends or gets, in place of what was
 * counted before.  Whoever takes in an upload does so as it comes, so that it can then be stored.
 */
extern void px_set_aside(px_job *job, size_t size);

/* What all jobs hold now. */
extern size_t px_job_memory_bytes(void);

#endif
