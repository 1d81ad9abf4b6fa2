/* Looking addresses up in stored symbols.  No byte of them is trusted. */
#ifndef PX_SYMBOLS_READ_H
#define PX_SYMBOLS_READ_H

#include "core/stored/container.h"
#include "formats/symbols/form.h"

typedef struct px_symbols px_symbols;

/* Reads the index.  Pieces are fetched when they are first needed, and kept in the arena. */
extern px_symbols *px_symbols_open(px_arena *arena, const px_source *source);

/* Reads every piece, and returns the number of ranges that have a name. */
extern uint64_t px_symbols_validate(px_symbols *symbols);

/*
 * What stands at an offset in the build's file; no calls if that is unknown.  "is_caller" says that
 * a call was made from there; the result is true if that makes no difference.  The text lasts until
 * the next search.
 */
extern bool px_find_calls(px_symbols *symbols, uint64_t offset, bool is_caller, px_calls *calls);

#endif
