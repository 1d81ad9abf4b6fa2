/*
 * Calling the store's functions from a job that has a connection.  Each statement is its own
 * transaction, and has been committed when px_execute returns.  Names need their schema.
 */
#ifndef PX_GATEWAY_DATABASE_H
#define PX_GATEWAY_DATABASE_H

#include <libpq-fe.h>

#include "gateway/job.h"
#include "gateway/query.h"

/*
 * The rows last as long as job->arena.  A serialization failure or a deadlock is tried again; any
 * other error fails the job, with the status that its SQLSTATE maps to.
 */
extern const PGresult *px_execute(px_job *job, const px_query *query);

/* What the last statement warned of, perhaps cut inside a character; empty if nothing. */
extern const char *px_last_warning(const px_job *job);

/* Whether a write has failed for that reason in the last few seconds, on a shard too. */
extern bool px_disk_was_full(void);

extern px_parameter px_text_parameter(px_text text);
extern px_parameter px_integer_parameter(px_job *job, int64_t value);

/* These go by the column's name.  NULL gives NULL, 0, and bytes whose data is NULL. */
extern const char *px_get_text(const PGresult *rows, int row, const char *column);
extern int64_t px_get_integer(const PGresult *rows, int row, const char *column);
extern px_bytes px_get_bytes(const PGresult *rows, int row, const char *column);

#endif
