/* Where the recordings of a command come from: local files, or the store. */
#ifndef PX_CLI_SOURCE_H
#define PX_CLI_SOURCE_H

#include "cli/inputs.h"
#include "cli/jfr_types.h"

typedef struct px_source
{
	const char *name;
	const char *selector; /* NULL for files */
	px_inputs files;
	bool keeps_samples; /* the single ones, if there is just one file */

	/* Either may be NULL.  They choose recordings in the store, and samples in a file. */
	const char *from;
	const char *until;

	px_other_types *other_types; /* unless NULL, gathered as the files are read */
} px_source;

/* The operands, or --select. */
extern px_source px_find_source(const px_arguments *arguments);

/* Whether there is something to compare with, or to subtract; and what. */
extern bool px_has_base(const px_arguments *arguments);
extern px_source px_find_base(const px_arguments *arguments);

#endif
