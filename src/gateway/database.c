/* Retrying statements, and reading their results. */
#include "gateway/database.h"

#include <stdio.h>
#include <stdlib.h>

#include "gateway/clock.h"
#include "gateway/connection.h"
#include "gateway/round_trip.h"
#include "gateway/metrics.h"
#include "gateway/options.h"

#define READ_ONLY "25006"
#define DISK_FULL "53100"

#define MAX_TRIES 5
#define DISK_FULL_FOR_US (5 * PX_SECOND)

static const px_metric retries_metric = {"database_retries_total", "counter",
										 "Statements run again after a conflict or a deadlock."};

static _Atomic int64_t disk_full_until_us;

static const char *
error_field(const PGresult *result, int field)
{
	const char *value = PQresultErrorField(result, field);

	return value ? value : "";
}

static bool
has_failed(const PGresult *result)
{
	return PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK;
}

static bool
has_sqlstate(const PGresult *result, const char *sqlstate)
{
	return strcmp(error_field(result, PG_DIAG_SQLSTATE), sqlstate) == 0;
}

static bool
is_worth_retrying(const PGresult *result)
{
	return has_sqlstate(result, "40001") || has_sqlstate(result, "40P01");
}

static PX_NORETURN void
fail_with(px_job *job, const PGresult *result)
{
	const char *sqlstate = error_field(result, PG_DIAG_SQLSTATE);
	const char *message = error_field(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = error_field(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = error_field(result, PG_DIAG_MESSAGE_HINT);

	px_set_failure(job, px_status_of_sqlstate(sqlstate), "%s%s%s%s%s",
				   *message ? message : PQresultErrorMessage(result), *detail || *hint ? ": " : "",
				   detail, *detail && *hint ? " " : "", hint);
	snprintf(job->failure.sqlstate, sizeof(job->failure.sqlstate), "%s", sqlstate);
	px_job_unwind(job);
}

/* libpq's two buffers never shrink, so a connection that has carried much is not kept. */
static const PGresult *
execute_once(px_job *job, const px_query *query)
{
	size_t max_kept = PX_IDLE_BUFFER_BYTES / 2 / px_options.pool_size;
	size_t sent = 0;
	const PGresult *result;

	for (int i = 0; i < PX_MAX_PARAMETERS; i++)
		sent += query->parameters[i].bytes.size;
	px_set_aside(job, sent);
	job->database->warning[0] = '\0';
	result = px_round_trip(job, query);
	if (sent > max_kept || PQresultMemorySize(result) > max_kept || has_sqlstate(result, READ_ONLY))
		px_disconnect(job->database);
	px_set_aside(job, PQresultMemorySize(result));
	return result;
}

const PGresult *
px_execute(px_job *job, const px_query *query)
{
	bool was_connected = job->database->conn != NULL;
	const PGresult *result = execute_once(job, query);

	/* After a failover, a new connection finds the host that takes writes. */
	if (was_connected && has_sqlstate(result, READ_ONLY))
		result = execute_once(job, query);
	for (int tries = 1; tries < MAX_TRIES && is_worth_retrying(result); tries++)
	{
		px_metric_add(&retries_metric, "", 1);
		result = execute_once(job, query);
	}

	/* A query may fill the disk with its own temporary files, which go when it fails. */
	if (!job->is_query && has_sqlstate(result, DISK_FULL))
		disk_full_until_us = px_now_us() + DISK_FULL_FOR_US;
	if (has_failed(result))
		fail_with(job, result);
	return result;
}

const char *
px_last_warning(const px_job *job)
{
	return job->database->warning;
}

bool
px_disk_was_full(void)
{
	return px_now_us() < disk_full_until_us;
}

px_parameter
px_text_parameter(px_text text)
{
	return (px_parameter){.bytes = {(const uint8_t *) (text.data ? text.data : ""), text.size}};
}

px_parameter
px_integer_parameter(px_job *job, int64_t value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRId64, value);
	return (px_parameter){.text = px_text_copy(&job->arena, px_text_of(digits)).data};
}

px_bytes
px_get_bytes(const PGresult *rows, int row, const char *column)
{
	int number = PQfnumber(rows, column);

	if (PQgetisnull(rows, row, number))
		return (px_bytes){0};
	return (px_bytes){(const uint8_t *) PQgetvalue(rows, row, number),
					  PQgetlength(rows, row, number)};
}

const char *
px_get_text(const PGresult *rows, int row, const char *column)
{
	return (const char *) px_get_bytes(rows, row, column).data;
}

int64_t
px_get_integer(const PGresult *rows, int row, const char *column)
{
	const char *text = px_get_text(rows, row, column);

	return text ? strtoll(text, NULL, 10) : 0;
}
