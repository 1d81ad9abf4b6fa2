/* From a program, a shared library or the debug file of one, to the symbols that are stored. */
#ifndef PX_CLI_BINARY_H
#define PX_CLI_BINARY_H

#include "cli/inputs.h"

typedef struct px_binary
{
	const char *problem; /* if not NULL, the rest means nothing but "is_foreign" */
	bool is_foreign;	 /* it is sound, but no program or library */
	const char *build_id;
	const char *missing_file; /* a .dwo file that was not found, or NULL */

	/* Without a build id: the bytes whose SHA-256 OpenTelemetry's profiler takes for one. */
	px_bytes fingerprint;
	px_bytes symbols; /* "data" is NULL if it has none */
} px_binary;

/* What it returns is in "arena". */
extern px_binary px_read_binary(px_arena *arena, const px_input *input);

#endif
