/* The errors and the allowance of work of one request, or of loading a schema. */
#ifndef GQL_JOB_H
#define GQL_JOB_H

#include <setjmp.h>

#include "gateway/graphql/graphql.h"

/* The way from a value in the response up to its root. */
typedef struct gql_path
{
	const struct gql_path *parent;
	const char *key; /* NULL in a list */
	uint32_t index;
} gql_path;

struct gql_job
{
	px_arena *arena;
	jmp_buf on_refusal;
	int64_t steps_left;

	px_text source;		  /* what the places of errors point into */
	const gql_path *path; /* of the field that is being answered, if any */
	px_buffer errors;	  /* JSON objects, with commas between them */
	uint32_t error_count; /* those left out of "errors" too */
};

extern gql_job *gql_create_job(px_arena *arena);

/* Returns false if the work was refused. */
extern bool gql_attempt(gql_job *job, void (*work)(void *argument), void *argument);

/* "at" may be NULL.  gql_error returns false, and gql_refuse ends the attempt. */
extern bool gql_error(gql_job *job, const char *at, const char *format, ...) PX_PRINTF(3, 4);
extern PX_NORETURN void gql_refuse(gql_job *job, const char *at, const char *format, ...)
	PX_PRINTF(3, 4);

extern void gql_spend(gql_job *job, size_t steps);
extern void gql_check_depth(gql_job *job, const char *at, int depth);

/* Compares two names, either of which may be NULL, at the cost of a step. */
extern bool gql_same_name(gql_job *job, const char *a, const char *b);

#define gql_alloc(job, type) ((type *) px_alloc_zeroed((job)->arena, 1, sizeof(type)))

#endif
