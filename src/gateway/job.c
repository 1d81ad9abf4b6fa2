/* The gateway as a host of the core: memory under one budget, and failure by longjmp. */
#include "gateway/job.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "gateway/clock.h"
#include "gateway/log.h"
#include "gateway/options.h"

/* A job this small is never refused, so that large uploads cannot starve polls and /metrics. */
#define SMALL_JOB_BYTES (64 * PX_KIB)

typedef struct px_cleanup
{
	struct px_cleanup *next;
	void (*release)(void *owned);
	void *owned;
} px_cleanup;

typedef struct job_step
{
	px_job *job;
	px_job_step step;
} job_step;

/* What precedes each of jansson's blocks. */
typedef union json_header
{
	px_arena *arena; /* NULL if the block was made outside any job */
	max_align_t alignment;
} json_header;

static const sig_atomic_t never_pending;
static atomic_size_t memory_bytes;
static uint64_t hash_seed;
static _Thread_local px_job *current_job;

static PX_PRINTF(3, 0) void set_failure(px_job *job, px_status status, const char *format,
										va_list arguments)
{
	px_failure failure = {status};

	vsnprintf(failure.message, sizeof(failure.message), format, arguments);
	failure.message[px_utf8_valid_size(px_text_of(failure.message))] = '\0';
	job->failure = failure;
}

void
px_set_failure(px_job *job, px_status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_failure(job, status, format, arguments);
	va_end(arguments);
}

void
px_job_unwind(px_job *job)
{
	longjmp(*job->on_failure, 1);
}

void
px_refuse(px_job *job, px_status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_failure(job, status, format, arguments);
	va_end(arguments);
	px_job_unwind(job);
}

bool
px_job_try_on(px_job *job, void (*step)(void *subject), void *subject)
{
	px_job *outer_job = current_job;
	jmp_buf *outer = job->on_failure;
	jmp_buf here;
	volatile bool has_succeeded = false;

	job->on_failure = &here;
	current_job = job;
	if (setjmp(here) == 0)
	{
		step(subject);
		has_succeeded = true;
	}
	job->on_failure = outer;
	current_job = outer_job;
	return has_succeeded;
}

static void
run_step(void *subject)
{
	const job_step *pending = subject;

	pending->step(pending->job);
}

bool
px_job_try(px_job *job, px_job_step step)
{
	return px_job_try_on(job, run_step, &(job_step){job, step});
}

/* The core's hints for a limit name the server's settings, which are not the gateway's. */
static void
fail(px_host *host, px_error_code code, const px_report *report)
{
	if (code == PX_LIMIT && report->hint)
		px_refuse((px_job *) host, PX_TOO_LARGE,
				  "%s: see the gateway's --max-upload and --max-memory", report->message);
	px_refuse((px_job *) host, px_status_of_error(code), "%s: %s", report->message, report->detail);
}

static void
warn(px_host *host, const px_report *report)
{
	px_log_sparingly(PX_WARNING, "%s: %s", report->message, report->detail);
}

static size_t
size_of(const px_block *block)
{
	return block ? sizeof(px_block) + block->size : 0;
}

static PX_NORETURN void
refuse_memory(px_job *job)
{
	px_refuse(job, PX_UNAVAILABLE, "the gateway has no memory to spare");
}

/* Threads that ask at the same moment may together pass the budget, by one block each. */
void
px_check_memory_for(px_job *job, size_t size)
{
	if (memory_bytes + size > px_options.max_memory_bytes - PX_IDLE_BUFFER_BYTES &&
		job->host.memory_used + size > SMALL_JOB_BYTES)
		refuse_memory(job);
}

/* A small answer is never refused, since it may tell of a commit. */
void
px_set_aside(px_job *job, size_t size)
{
	if (size > job->set_aside_bytes && size > SMALL_JOB_BYTES)
		px_check_memory_for(job, size - job->set_aside_bytes);
	memory_bytes += size - job->set_aside_bytes;
	job->set_aside_bytes = size;
}

static void *
resize(px_host *host, void *block, size_t size)
{
	size_t old_size = size_of(block);
	void *resized;

	if (size >= old_size)
		px_check_memory_for((px_job *) host, size - old_size);
	if ((resized = realloc(block, size)) == NULL)
		refuse_memory((px_job *) host);
	memory_bytes += size - old_size;
	return resized;
}

static void
release(px_host *host, void *block)
{
	memory_bytes -= size_of(block);
	free(block);
}

size_t
px_job_memory_bytes(void)
{
	return memory_bytes;
}

static void *
allocate_json(size_t size)
{
	px_arena *arena = current_job ? &current_job->arena : NULL;
	json_header *header;

	size += sizeof(json_header);
	header = arena ? px_alloc(arena, size, 1) : malloc(size);
	if (header == NULL)
		return NULL;
	header->arena = arena;
	return header + 1;
}

static void
free_json(void *block)
{
	json_header *header = (json_header *) block - 1;

	if (header->arena)
		px_free(header->arena, header);
	else
		free(header);
}

void
px_set_up_jobs(void)
{
	if (getrandom(&hash_seed, sizeof(hash_seed), 0) != sizeof(hash_seed))
		px_die("the system gave no random bytes");
	json_set_alloc_funcs(allocate_json, free_json);
	json_object_seed(0);
}

void
px_job_init(px_job *job)
{
	*job = (px_job){
		.host = {.resize = resize,
				 .release = release,
				 .fail = fail,
				 .warn = warn,
				 .interrupt_pending = &never_pending,
				 .limits = {px_options.max_upload_bytes, px_options.max_memory_bytes / 2},
				 .hash_seed = hash_seed},
		.arena = {&job->host},
		.kept = {&job->host},
		.failure = {PX_OK},
		.started_us = px_now_us(),
	};
}

static void **
add_cleanup(px_arena *arena, px_cleanup **list, void (*release_owned)(void *owned))
{
	px_cleanup *cleanup = px_alloc(arena, 1, sizeof(px_cleanup));

	*cleanup = (px_cleanup){*list, release_owned};
	*list = cleanup;
	return &cleanup->owned;
}

static void
clean_up(px_arena *arena, px_cleanup **list)
{
	for (; *list; *list = (*list)->next)
		if ((*list)->owned)
			(*list)->release((*list)->owned);
	px_arena_reset(arena);
}

void **
px_job_own(px_job *job, void (*release_owned)(void *owned))
{
	return add_cleanup(&job->arena, &job->cleanups, release_owned);
}

void **
px_job_keep(px_job *job, void (*release_owned)(void *owned))
{
	return add_cleanup(&job->kept, &job->kept_cleanups, release_owned);
}

void
px_job_end_run(px_job *job)
{
	clean_up(&job->arena, &job->cleanups);
}

void
px_job_free(px_job *job)
{
	px_job_end_run(job);
	clean_up(&job->kept, &job->kept_cleanups);
	px_set_aside(job, 0);
}
