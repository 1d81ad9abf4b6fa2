/*
 * A thread's connection, which is made when it is needed, and made again when it is lost.  It holds
 * no setting and no prepared statement, so a pooler may give each transaction to another server.
 */
#ifndef PX_GATEWAY_CONNECTION_H
#define PX_GATEWAY_CONNECTION_H

#include <libpq-fe.h>

#include "gateway/job.h"

typedef struct px_database
{
	const char *application_name;
	PGconn *conn;
	char warning[512]; /* the last that the present statement gave; empty if none */
} px_database;

/* The job's connection, idle and alive as far as can be seen.  Fails with PX_UNAVAILABLE. */
extern PGconn *px_connect(px_job *job);

extern void px_disconnect(px_database *database);

/* Logs libpq's reason, disconnects, and fails with PX_UNAVAILABLE. */
extern PX_NORETURN void px_lose_connection(px_job *job);

/* Whether target_session_attrs asks for a server that takes no writes. */
extern bool px_is_meant_for_reading(PGconn *conn);

#endif
