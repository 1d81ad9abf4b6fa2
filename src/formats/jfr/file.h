/*
 * A JFR recording is a run of chunks and nothing else, so recordings can be joined with cat.  The
 * dumps of one recording share chunks, and the last may have grown: only its longest state is read.
 */
#ifndef PX_JFR_FILE_H
#define PX_JFR_FILE_H

#include "formats/jfr/chunk.h"

/* Must not move once it is open. */
typedef struct jfr_file
{
	px_input input;
	px_cursor rest;
	bool *is_repeat; /* of each chunk */
	uint32_t passed; /* the chunks before "rest" */
	bool has_open_chunk;
} jfr_file;

extern void px_jfr_open_file(jfr_file *file, px_arena *arena, px_bytes bytes);

/* Returns false after the last usable chunk, and fails if not even the first is. */
extern bool px_jfr_next_chunk(jfr_file *file, jfr_chunk *chunk);

/* After the last chunk. */
extern bool px_jfr_is_complete(const jfr_file *file);
extern void px_jfr_warn_if_unfinished(const jfr_file *file);

#endif
