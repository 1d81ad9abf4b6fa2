/*
 * The check must pass again by itself, since a gateway that fails it is sent no uploads.  So it
 * finds a full disk by a temporary file, which needs no privilege and leaves nothing behind.
 */
#include "gateway/health.h"

#include "gateway/database.h"
#include "gateway/connection.h"

/* 256 kB of rows do not fit in work_mem, so they go to the database's own tablespace. */
#define WRITE_TEMPORARY_FILE \
	"SELECT count(*) FROM set_config('temp_tablespaces', '', true) place," \
	" set_config('work_mem', '64kB' || place, true) size," \
	" unnest(array_fill(repeat(size, 4096), '{16}'))"

static bool
is_read_only(px_job *job)
{
	px_query query = {"SELECT profilex.check_ready(),"
					  " current_setting('transaction_read_only')::bool::int AS is_read_only",
					  .shows_no_data = true};

	return px_get_integer(px_execute(job, &query), 0, "is_read_only");
}

static void
write_temporary_file(px_job *job)
{
	px_execute(job, &(px_query){WRITE_TEMPORARY_FILE, .shows_no_data = true});
}

void
px_check_health(px_job *job)
{
	if (is_read_only(job))
	{
		if (px_is_meant_for_reading(job->database->conn))
			return;
		px_disconnect(job->database);
		if (is_read_only(job))
			px_refuse(job, PX_UNAVAILABLE, "the database is read-only");
	}

	/* A low temp_file_limit says nothing about the disk. */
	if (!px_job_try(job, write_temporary_file) && strcmp(job->failure.sqlstate, "53400") != 0 &&
		!px_disk_was_full())
		px_job_unwind(job);
	job->failure = (px_failure){PX_OK};
	if (px_disk_was_full())
		px_refuse(job, PX_UNAVAILABLE, "the database's disk is full");
}
