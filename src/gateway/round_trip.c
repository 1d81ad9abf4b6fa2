/*
 * A statement goes in one pipeline with its settings, which makes them one transaction and costs no
 * second wait.  The settings end with that transaction.
 */
#include "gateway/round_trip.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "gateway/clock.h"
#include "gateway/connection.h"
#include "gateway/options.h"
#include "wire/parameters.h"

#define POLL_SLICE_MS 100

/* The server should be the one to end a statement.  This is for a server that does nothing. */
#define GRACE_US (2 * PX_SECOND)

#define COMMON_SETTINGS \
	"SELECT pg_catalog.set_config('statement_timeout', $1, true)," \
	" pg_catalog.set_config('search_path', 'pg_catalog', true)," \
	" pg_catalog.set_config('client_min_messages', 'warning', true),"

/* Text results must look the same, whatever the server's defaults. */
#define QUERY_SETTINGS \
	COMMON_SETTINGS \
	" pg_catalog.set_config('TimeZone', 'UTC', true)," \
	" pg_catalog.set_config('DateStyle', 'ISO', true)," \
	" pg_catalog.set_config('IntervalStyle', 'postgres', true)," \
	" pg_catalog.set_config('bytea_output', 'hex', true)"

/* A custom plan would hold copies of the recording. */
#define UPLOAD_SETTINGS \
	COMMON_SETTINGS " pg_catalog.set_config('plan_cache_mode', 'force_generic_plan', true)"

static atomic_bool has_given_up;

void
px_give_up_on_database(void)
{
	has_given_up = true;
}

static void
check_wanted(px_job *job)
{
	if (has_given_up)
		px_refuse(job, PX_UNAVAILABLE, "the gateway is stopping");
	if (job->is_query && job->is_abandoned)
		px_refuse(job, PX_CUT_OFF, "the client left before the answer");
}

static void *
send_cancel(void *cancel)
{
	char error[256];

	PQcancel(cancel, error, sizeof(error));
	PQfreeCancel(cancel);
	return NULL;
}

/*
 * PQcancel waits for the server without a limit, so it has a thread of its own.  A pooler passes it
 * on only while the connection is open, so that is kept until the server speaks.
 */
static void
cancel_statement(PGconn *conn)
{
	PGcancel *cancel = PQgetCancel(conn);
	pthread_t thread;

	if (cancel == NULL || pthread_create(&thread, NULL, send_cancel, cancel) != 0)
	{
		PQfreeCancel(cancel);
		return;
	}
	pthread_detach(thread);
	poll(&(struct pollfd){PQsocket(conn), POLLIN}, 1, GRACE_US / PX_MILLISECOND);
}

/* The connection is not used after a cancel, which could come late and hit the next statement. */
static void
await_socket(px_job *job, short events, int64_t deadline_us)
{
	struct pollfd socket = {PQsocket(job->database->conn), events};

	while (poll(&socket, 1, POLL_SLICE_MS) <= 0)
	{
		if (job->is_query && (job->is_abandoned || has_given_up))
			cancel_statement(job->database->conn);
		else if (!has_given_up && px_now_us() < deadline_us)
			continue;
		px_disconnect(job->database);
		check_wanted(job);
		px_refuse(job, PX_TIMED_OUT, "the database does not answer");
	}
	if ((socket.revents & ~POLLOUT) && !PQconsumeInput(job->database->conn))
		px_lose_connection(job);
}

/*
 * After each partial write libpq moves all that is left to the front of its buffer, which makes
 * sending a heap dump quadratic.  So writes are let block, for one slice of time each.  libpq also
 * reads after a partial write, and that must not wait.
 */
static void
send_rest(px_job *job, int64_t deadline_us)
{
	PGconn *conn = job->database->conn;
	int socket = PQsocket(conn);
	int flags = fcntl(socket, F_GETFL);
	struct timeval slice = {.tv_usec = POLL_SLICE_MS * PX_MILLISECOND};
	struct timeval instant = {.tv_usec = 1};
	int unsent = 1;

	if (flags < 0 || setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &slice, sizeof(slice)) < 0 ||
		setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &instant, sizeof(instant)) < 0 ||
		fcntl(socket, F_SETFL, flags & ~O_NONBLOCK) < 0)
		px_lose_connection(job);
	for (; unsent > 0; unsent = PQflush(conn))
		await_socket(job, POLLIN | POLLOUT, deadline_us);
	if (unsent < 0 || fcntl(socket, F_SETFL, flags) < 0)
		px_lose_connection(job);
}

static void
check_limit(px_job *job, const px_query *query)
{
	int count;

	if (job->limit == NULL || query->shows_no_data)
		return;
	count = px_count_parameters(query->sql, PX_MAX_PARAMETERS);
	for (int i = 0; i < count; i++)
		if (query->parameters[i].heeds_limit)
			return;
	px_refuse(job, PX_FORBIDDEN, PX_CANNOT_HEED_LIMIT, job->limit);
}

/* A local setting would not reach a procedure that commits, so this one is for the session. */
static bool
send_no_time_limit(PGconn *conn)
{
	static const char *const statements[] = {"BEGIN", "SET statement_timeout = 0", "COMMIT"};

	for (size_t i = 0; i < px_lengthof(statements); i++)
		if (!PQsendQueryParams(conn, statements[i], 0, NULL, NULL, NULL, NULL, 0))
			return false;
	return true;
}

static bool
send_settings(PGconn *conn, const px_query *query)
{
	char timeout_ms[24];

	snprintf(timeout_ms, sizeof(timeout_ms), "%" PRId64,
			 px_options.statement_timeout_us / PX_MILLISECOND);
	return PQsendQueryParams(conn, query->is_upload ? UPLOAD_SETTINGS : QUERY_SETTINGS, 1, NULL,
							 &(const char *){timeout_ms}, NULL, NULL, 0);
}

static void
send_query(px_job *job, const px_query *query, int64_t deadline_us)
{
	PGconn *conn = job->database->conn;
	int count = px_count_parameters(query->sql, PX_MAX_PARAMETERS);
	const char *values[PX_MAX_PARAMETERS];
	int sizes[PX_MAX_PARAMETERS];
	int are_binary[PX_MAX_PARAMETERS];
	int unsent = -1;

	for (int i = 0; i < count; i++)
	{
		const px_parameter *parameter = &query->parameters[i];

		px_check_ceiling(&job->host, "size of a value in bytes", parameter->bytes.size,
						 INT_MAX / 2);
		are_binary[i] = parameter->bytes.data != NULL;
		values[i] = are_binary[i] ? (const char *) parameter->bytes.data : parameter->text;
		sizes[i] = parameter->bytes.size;
	}
	if ((query->commits ? send_no_time_limit(conn) : send_settings(conn, query)) &&
		PQsendQueryParams(conn, query->sql, count, NULL, values, sizes, are_binary,
						  query->wants_binary) &&
		PQpipelineSync(conn))
		unsent = PQflush(conn);
	if (unsent < 0)
		px_lose_connection(job);
	if (unsent > 0)
		send_rest(job, deadline_us);
}

/* One NULL comes after each statement's result.  A second means that libpq expects no more. */
static PGresult *
next_result(px_job *job, int64_t deadline_us)
{
	for (int tries = 0; tries < 2; tries++)
	{
		PGresult *result;

		while (PQisBusy(job->database->conn))
			await_socket(job, POLLIN, deadline_us);
		if ((result = PQgetResult(job->database->conn)) != NULL)
			return result;
	}
	px_lose_connection(job);
}

static void
clear_result(void *result)
{
	PQclear(result);
}

const PGresult *
px_round_trip(px_job *job, const px_query *query)
{
	void **last = px_job_own(job, clear_result);
	int64_t deadline_us = INT64_MAX;
	ExecStatusType status;
	PGconn *conn;

	check_wanted(job);
	check_limit(job, query);
	conn = px_connect(job);
	if (!query->commits)
		deadline_us = px_now_us() + px_options.statement_timeout_us + GRACE_US;
	send_query(job, query, deadline_us);

	/* The commit can still fail after the rows have come, so only the last result counts. */
	do
	{
		PGresult *result = next_result(job, deadline_us);

		status = PQresultStatus(result);
		if (status == PGRES_PIPELINE_SYNC || status == PGRES_PIPELINE_ABORTED)
			PQclear(result);
		else
		{
			PQclear(*last);
			*last = result;
		}
	} while (status != PGRES_PIPELINE_SYNC && PQstatus(conn) == CONNECTION_OK);
	if (PQstatus(conn) != CONNECTION_OK)
		px_lose_connection(job);
	return *last;
}
