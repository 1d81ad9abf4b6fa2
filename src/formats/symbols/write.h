/* Writing the stored symbols of a build, in order of address. */
#ifndef PX_SYMBOLS_WRITE_H
#define PX_SYMBOLS_WRITE_H

#include "formats/symbols/form.h"

typedef struct px_symbol_writer px_symbol_writer;

extern px_symbol_writer *px_symbol_writer_create(px_arena *arena, const px_segment *segments,
												 uint32_t segment_count);

/* Ranges must not be empty, nor overlap.  Text must be valid, and each function have a name. */
extern void px_put_symbol_range(px_symbol_writer *writer, uint64_t start, uint64_t end,
								const px_calls *calls);
extern px_bytes px_symbol_writer_finish(px_symbol_writer *writer);

#endif
