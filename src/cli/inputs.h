/* The files that a command was given. */
#ifndef PX_CLI_INPUTS_H
#define PX_CLI_INPUTS_H

#include "cli/options.h"

typedef struct px_input
{
	const char *name;
	bool is_standard_input;
	bool is_in_folder;
	uint64_t size;		 /* 0 if it is not known beforehand */
	const char *problem; /* why it cannot be read, if listing it showed that already */
} px_input;

typedef struct px_inputs
{
	px_input *items;
	size_t count;
} px_inputs;

/*
 * Lists the paths of --base, of --target or of PX_NO_SIDE, in their order.  A folder stands for the
 * files under it in byte order, hidden ones apart, but for .build-id.  The list is never empty.
 */
extern px_inputs px_list_inputs(const px_arguments *arguments, px_option side);

/* Replaces what "contents" held.  Returns NULL, or else what went wrong. */
extern const char *px_read_input(const px_input *input, px_buffer *contents);

/* As in "a.jfr and 2 more". */
extern const char *px_name_inputs(px_inputs inputs);

#endif
