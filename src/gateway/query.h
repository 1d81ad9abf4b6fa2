/* A statement and its parameters. */
#ifndef PX_GATEWAY_QUERY_H
#define PX_GATEWAY_QUERY_H

#include "core/base/buffer.h"

#define PX_MAX_PARAMETERS 16

/* Starts as {.text = ...} or {.bytes = ...}.  With neither, it is NULL. */
typedef struct px_parameter
{
	const char *text;
	px_bytes bytes;	  /* in binary, which for bytea, text and json is just the bytes */
	bool heeds_limit; /* set only by caller.h */
} px_parameter;

typedef struct px_query
{
	const char *sql; /* a constant that uses each of $1 to its last parameter */
	px_parameter parameters[PX_MAX_PARAMETERS];
	bool wants_binary;	/* for the results */
	bool shows_no_data; /* nor changes any, so a limited caller may run it */

	/*
	 * It carries a recording, so its plan is generic.  Times and bytes in its result follow the
	 * server's defaults.
	 */
	bool is_upload;

	/* It is a PX_COMMITTING_CALL.  It then has none of our settings, and no time limit. */
	bool commits;
} px_query;

/*
 * The session's statement_timeout is 0 when this starts, and is read only then.  It is put back at
 * once, so that however the call ends, a pooler's next client has the server's own.
 */
#define PX_COMMITTING_CALL(procedure) \
	"DO 'BEGIN RESET statement_timeout; COMMIT; CALL " procedure "; END'"

#endif
