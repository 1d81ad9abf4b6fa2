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

	/* It calls a procedure that commits.  It then has none of our settings, and no time limit. */
	bool commits;
} px_query;

#endif
