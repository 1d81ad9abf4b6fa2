/* The part of a profile that a command shows. */
#ifndef PX_CLI_ANALYSIS_H
#define PX_CLI_ANALYSIS_H

#include "cli/load.h"
#include "cli/server.h"

/* A profile, and what --event, --measure, --focus and --ignore make of it. */
typedef struct px_analysis
{
	px_bytes profile;	 /* after --focus and --ignore */
	const char *unit;	 /* NULL if the profile lacks the event */
	const char *caption; /* printable, as in "EXECUTION_SAMPLE: 2,097 samples" */
	const char *event;	 /* --event, or the default as it was before those two could empty it */
	bool is_flow;		 /* whose size depends on how long it was recorded */
} px_analysis;

/* Warns if the options leave nothing to show. */
extern px_analysis px_analyse(const px_arguments *arguments, const px_loaded *loaded);

/* The same for a side of a comparison, whose event and unit depend on the other side too. */
extern px_analysis px_analyse_side(const px_arguments *arguments, const char *side,
								   const px_loaded *loaded, const px_loaded *other);

/* The sum of a column's absolute values.  That of the self weights is what shares are of. */
extern double px_sum_magnitudes(const PGresult *rows, const char *column);

#endif
