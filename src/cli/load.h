/*
 * From files, or from the store, to a profile.
 *
 * The server keeps nothing between queries: it parses a file and sends back the compact profile,
 * which goes along with each later question.  So analysis needs no table and no privilege, works
 * on a replica, and every warning is known to come from one file.
 */
#ifndef PX_CLI_LOAD_H
#define PX_CLI_LOAD_H

#include "cli/source.h"

/* What some recordings add up to. */
typedef struct px_loaded
{
	px_bytes profile;
	const char *name;
	const char *increased_kinds;  /* those whose running totals became an increase, or NULL */
	const struct px_loaded *base; /* what was subtracted, or NULL */
} px_loaded;

/* A file that cannot be read ends the program, and so does a selector that matches nothing. */
extern px_loaded px_load(const px_arguments *arguments, const px_source *source);

/* The same, less the base if there is one. */
extern px_loaded px_load_less_base(const px_arguments *arguments, const px_source *source);

extern bool px_is_increase(const px_loaded *loaded, const char *kind);

/* For the hint when a range of the store is empty. */
#define PX_START_HINT "A recording counts at the time when it started, not when it was stored."

/* The files one by one, as a bytea[] of profiles. */
extern px_bytes px_load_profiles(const px_arguments *arguments, px_inputs inputs);

/* The arguments of profilex.parse and profilex.ingest for PX_TAKES_TEXT_OPTIONS: $2 to $5. */
#define PX_TEXT_ARGUMENTS \
	"event => $2, unit => $3, period_ns => $4," \
	" duration => pg_catalog.make_interval(secs => $5::float8 OPERATOR(pg_catalog./) 1e9)"
#define PX_TEXT_PARAMETERS(options) \
	{(options)[PX_OPTION_COUNTS]}, {(options)[PX_OPTION_UNIT]}, {(options)[PX_OPTION_PERIOD]}, \
	{ \
		(options)[PX_OPTION_DURATION] \
	}

#endif
