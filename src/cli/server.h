/*
 * The one connection to the server, which lasts until the program ends.  Queries name the schema
 * of every function, so that they do not depend on the user's search_path.
 */
#ifndef PX_CLI_SERVER_H
#define PX_CLI_SERVER_H

#include <libpq-fe.h>

#include "cli/options.h"

#define PX_MAX_PARAMETERS 11

/* Starts as {.text = ...} or {.bytes = ...}.  With neither, it is NULL. */
typedef struct px_parameter
{
	const char *text;
	px_bytes bytes; /* sent in binary */
} px_parameter;

typedef struct px_query
{
	const char *sql; /* must use each of $1 to its last parameter */
	px_parameter parameters[PX_MAX_PARAMETERS];
	const char *subject; /* the file that errors and warnings are about, or NULL */
	bool *is_duplicate; /* if not NULL, debug messages are hidden, and one of a duplicate sets it */
	bool is_optional;	/* its error is not shown */
	bool hides_warnings;
} px_query;

/* Connects as psql would, and checks that the database has the extension. */
extern void px_connect(const px_arguments *arguments);

/* Rows as text.  An error ends the program. */
extern PGresult *px_fetch_rows(const px_query *query);

/* One value in binary, in the program's arena; "data" is NULL for NULL.  An error ends the program.
 */
extern px_bytes px_fetch_bytes(const px_query *query);

/* The same for each column of one row. */
extern void px_fetch_values(const px_query *query, px_bytes *values);

/* Rows as text, or else an error, which has been shown.  "status" says what kind it was. */
extern PGresult *px_try_query(const px_query *query, px_exit_status *status);

/* The first line of a failed result's error. */
extern const char *px_error_message(const PGresult *result);

/* These go by the column's name.  The first returns NULL for NULL, and the others 0. */
extern const char *px_get_text(const PGresult *rows, int row, const char *column);
extern int64_t px_get_integer(const PGresult *rows, int row, const char *column);
extern double px_get_real(const PGresult *rows, int row, const char *column);

#endif
