/*
 * While the database is away, one worker at a time tries to reach it, a few times a second, and
 * the others refuse their jobs at once.
 */
#include "gateway/connection.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gateway/clock.h"
#include "gateway/log.h"
#include "gateway/metrics.h"
#include "gateway/options.h"

#define RETRY_INTERVAL_US (250 * PX_MILLISECOND)

static const px_metric connections_metric = {"database_connections", "gauge",
											 "Open connections to the database."};
static const px_metric failures_metric = {"database_connect_failures_total", "counter",
										  "Attempts to connect that failed."};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_away;
static int64_t next_attempt_us;

void
px_disconnect(px_database *database)
{
	if (database->conn)
		px_metric_add(&connections_metric, "", -1);
	PQfinish(database->conn);
	database->conn = NULL;
}

/* libpq's messages name hosts and roles, so they go to the log and not to the client. */
static void
log_connection_error(const char *what, const PGconn *conn)
{
	const char *message = PQerrorMessage(conn);

	px_log_sparingly(PX_ERROR, "%s: %.*s", what, (int) strcspn(message, "\n"), message);
}

void
px_lose_connection(px_job *job)
{
	log_connection_error("lost a database connection", job->database->conn);
	px_disconnect(job->database);
	px_refuse(job, PX_UNAVAILABLE, "the connection to the database was lost");
}

static void
take_notice(void *listener, const PGresult *notice)
{
	px_database *database = listener;
	const char *detail = PQresultErrorField(notice, PG_DIAG_MESSAGE_DETAIL);

	snprintf(database->warning, sizeof(database->warning), "%s%s%s",
			 PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY), detail ? ": " : "",
			 detail ? detail : "");
	px_log_sparingly(PX_WARNING, "the database says: %s", database->warning);
}

static bool
may_attempt(void)
{
	bool may;

	pthread_mutex_lock(&lock);
	may = !is_away || px_now_us() >= next_attempt_us;
	if (may && is_away)
		next_attempt_us = INT64_MAX;
	pthread_mutex_unlock(&lock);
	return may;
}

static void
note_attempt(const PGconn *conn)
{
	bool has_failed = PQstatus(conn) != CONNECTION_OK;
	bool was_away;

	pthread_mutex_lock(&lock);
	was_away = is_away;
	is_away = has_failed;
	next_attempt_us = px_now_us() + RETRY_INTERVAL_US;
	pthread_mutex_unlock(&lock);
	px_metric_add(&failures_metric, "", has_failed);
	if (has_failed && !was_away)
		log_connection_error("could not connect to the database", conn);
	else if (was_away && !has_failed)
		px_log(PX_INFO, "the database is back");
}

/* What comes before dbname is a default, which a connection string overrides. */
static PGconn *
connect_to(const px_database *database, const char *kind_of_server)
{
	const char *const keywords[] = {
		"connect_timeout",
		"keepalives_idle",
		"fallback_application_name",
		"dbname",
		"client_encoding",
		"target_session_attrs",
		NULL,
	};
	const char *const values[] = {
		getenv("PGCONNECT_TIMEOUT") ? NULL : "5",
		"60",
		database->application_name,
		px_options.dbname,
		"UTF8",
		kind_of_server,
		NULL,
	};

	return PQconnectdbParams(keywords, values, true);
}

bool
px_is_meant_for_reading(PGconn *conn)
{
	PQconninfoOption *options = PQconninfo(conn);
	bool is_meant = false;

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
		if (strcmp(option->keyword, "target_session_attrs") == 0 && option->val)
			is_meant = strstr(option->val, "standby") || strcmp(option->val, "read-only") == 0;
	PQconninfoFree(options);
	return is_meant;
}

static bool
reports_on(const PGconn *conn, const char *setting)
{
	const char *value = PQparameterStatus(conn, setting);

	return value && strcmp(value, "on") == 0;
}

/* libpq can insist on a host that takes writes, but not prefer one.  Any other still serves reads.
 */
static PGconn *
prefer_writable(const px_database *database, PGconn *conn)
{
	PGconn *writable;

	if (!(reports_on(conn, "in_hot_standby") ||
		  reports_on(conn, "default_transaction_read_only")) ||
		px_is_meant_for_reading(conn))
		return conn;
	writable = connect_to(database, "read-write");
	if (PQstatus(writable) != CONNECTION_OK)
	{
		PQfinish(writable);
		return conn;
	}
	PQfinish(conn);
	return writable;
}

static PGconn *
open_connection(const px_database *database)
{
	PGconn *conn;

	if (!may_attempt())
		return NULL;
	conn = connect_to(database, NULL);
	note_attempt(conn);
	if (PQstatus(conn) != CONNECTION_OK)
	{
		PQfinish(conn);
		return NULL;
	}
	conn = prefer_writable(database, conn);
	PQsetnonblocking(conn, true);
	PQenterPipelineMode(conn);
	px_metric_add(&connections_metric, "", 1);
	return conn;
}

/*
 * A server speaks to an idle client only to say that it is leaving.  Seeing that now, and not
 * after sending, saves the job: a statement that may have run cannot be sent again.
 */
static bool
is_alive(const PGconn *conn)
{
	return poll(&(struct pollfd){PQsocket(conn), POLLIN}, 1, 0) == 0;
}

PGconn *
px_connect(px_job *job)
{
	px_database *database = job->database;

	if (database->conn && is_alive(database->conn))
		return database->conn;
	px_disconnect(database);
	database->conn = open_connection(database);
	if (database->conn == NULL)
		px_refuse(job, PX_UNAVAILABLE, "the database cannot be reached");
	PQsetNoticeReceiver(database->conn, take_notice, database);
	return database->conn;
}
