/* The bytes are committed before they are parsed, so that no failure of the parse can lose them. */
#include "gateway/protocols/android/files.h"

#include "gateway/database.h"
#include "gateway/log.h"

typedef struct parse
{
	px_job *job;
	const px_android_file *file;
} parse;

/* $1 to $4 name the file. */
static const PGresult *
execute(px_job *job, const px_android_file *file, const char *sql, px_parameter fifth)
{
	return px_execute(job, &(px_query){sql,
									   {{file->service},
										px_integer_parameter(job, file->session_id),
										{file->kind},
										px_integer_parameter(job, file->start_time),
										fifth},
									   .is_upload = fifth.bytes.data != NULL});
}

static void
log_reason(const px_android_file *file, const char *reason)
{
	px_log_sparingly(PX_WARNING, "session %" PRId64 ", %s %" PRId64 ": %s", file->session_id,
					 file->kind, file->start_time, reason);
}

void
px_store_android_file(px_job *job, const px_android_file *file, px_bytes data)
{
	execute(job, file, "SELECT profilex.store_android_file($1, $2, $3, $4, $5)",
			(px_parameter){.bytes = data});
}

void
px_give_up_android_file(px_job *job, const px_android_file *file, const char *step)
{
	px_buffer reason = {&job->arena};

	px_put_format(&reason, "could not be %s: %s", step, job->failure.message);
	job->failure = (px_failure){PX_OK};
	execute(job, file, "SELECT profilex.fail_android_file($1, $2, $3, $4, $5)",
			(px_parameter){px_buffer_string(&reason)});
	log_reason(file, px_buffer_string(&reason));
}

static void
run_parse(void *subject)
{
	const parse *self = subject;
	const PGresult *rows =
		execute(self->job, self->file,
				"SELECT profilex.parse_android_file($1, $2, $3, $4) AS reason", (px_parameter){0});

	if (px_get_text(rows, 0, "reason"))
		log_reason(self->file, px_get_text(rows, 0, "reason"));
}

/* A statement timeout is one of the failures that the store cannot note by itself. */
void
px_parse_android_file(px_job *job, const px_android_file *file)
{
	if (px_job_try_on(job, run_parse, &(parse){job, file}))
		return;
	if (job->failure.status == PX_UNAVAILABLE)
		px_job_unwind(job);
	px_give_up_android_file(job, file, "parsed");
}
