/* From a command's rows, or its profile, to the output. */
#ifndef PX_CLI_RESULTS_H
#define PX_CLI_RESULTS_H

#include "cli/load.h"
#include "cli/output.h"
#include "cli/server.h"
#include "cli/table.h"

/* Writes the rows as JSON or CSV. */
extern void px_write_rows(px_output *output, const PGresult *rows, int row_count, px_layout layout);

/* Writes aligned columns.  The lines above and below them are printable, or NULL. */
extern void px_write_table(px_output *output, const char *caption, const px_table *table,
						   const char *footnote);

/* Writes the one value that the query returns. */
extern void px_write_document(px_output *output, const px_query *query);

/* The title is that of --title, or else the name of what was loaded. */
extern void px_write_flamegraph(px_output *output, const px_arguments *arguments,
								const px_loaded *loaded);
extern void px_write_diff_flamegraph(px_output *output, const px_arguments *arguments,
									 px_bytes base, px_bytes target, const char *title);

/* The number of rows that a limit lets through, and the footnote to say so, or NULL. */
extern int px_limit_rows(const PGresult *rows, int limit, const char **footnote);

#endif
