/* Errors are written as JSON at once.  A refusal unwinds, and leaves its memory to the arena. */
#include "gateway/graphql/job.h"

#include <stdarg.h>
#include <stdio.h>

#include "wire/json.h"

#define MESSAGE_SIZE 1024

gql_job *
gql_create_job(px_arena *arena)
{
	gql_job *job = px_alloc(arena, 1, sizeof(gql_job));

	*job = (gql_job){.arena = arena, .steps_left = GQL_MAX_STEPS, .errors = {arena}};
	return job;
}

bool
gql_attempt(gql_job *job, void (*work)(void *argument), void *argument)
{
	if (setjmp(job->on_refusal) != 0)
		return false;
	work(argument);
	return true;
}

static void
put_location(gql_job *job, const char *at)
{
	const char *end = job->source.data + job->source.size;
	uint32_t line = 1;
	uint32_t column = 1;

	for (const char *c = job->source.data; c < at; c++)
	{
		if (*c == '\n' || (*c == '\r' && (c + 1 == end || c[1] != '\n')))
		{
			line++;
			column = 1;
		}
		else if ((*c & 0xC0) != 0x80)
			column++;
	}
	px_put_format(&job->errors, ",\"locations\":[{\"line\":%u,\"column\":%u}]", line, column);
}

static void
put_path(px_buffer *json, const gql_path *path)
{
	if (path->parent)
	{
		put_path(json, path->parent);
		px_put_byte(json, ',');
	}
	if (path->key)
		px_put_json_string(json, px_text_of(path->key));
	else
		px_put_format(json, "%u", path->index);
}

static PX_PRINTF(3, 0) void put_error(gql_job *job, const char *at, const char *format,
									  va_list arguments)
{
	char message[MESSAGE_SIZE];

	vsnprintf(message, sizeof(message), format, arguments);
	px_put_format(&job->errors, "%s{\"message\":", job->errors.size > 0 ? "," : "");
	px_put_json_string(&job->errors, px_text_of(message));

	/* A default value has its place in the schema, which the client does not see. */
	if (at && (uintptr_t) at - (uintptr_t) job->source.data <= job->source.size)
		put_location(job, at);
	if (job->path)
	{
		px_put_text(&job->errors, PX_TEXT(",\"path\":["));
		put_path(&job->errors, job->path);
		px_put_byte(&job->errors, ']');
	}
	px_put_byte(&job->errors, '}');
}

bool
gql_error(gql_job *job, const char *at, const char *format, ...)
{
	va_list arguments;

	if (job->error_count++ >= GQL_MAX_ERRORS)
		return false;
	va_start(arguments, format);
	put_error(job, at, format, arguments);
	va_end(arguments);
	return false;
}

void
gql_refuse(gql_job *job, const char *at, const char *format, ...)
{
	va_list arguments;

	job->error_count++;
	va_start(arguments, format);
	put_error(job, at, format, arguments);
	va_end(arguments);
	longjmp(job->on_refusal, 1);
}

void
gql_spend(gql_job *job, size_t steps)
{
	px_poll(job->arena->host);
	job->steps_left -= (int64_t) steps;
	if (px_unlikely(job->steps_left < 0))
		gql_refuse(job, NULL, "The request takes too much work.");
}

void
gql_check_depth(gql_job *job, const char *at, int depth)
{
	if (depth > GQL_MAX_DEPTH)
		gql_refuse(job, at, "The request is nested more than %d levels deep.", GQL_MAX_DEPTH);
}

bool
gql_same_name(gql_job *job, const char *a, const char *b)
{
	gql_spend(job, 1);
	return a && b && strcmp(a, b) == 0;
}
