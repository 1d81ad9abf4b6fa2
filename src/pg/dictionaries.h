/* The tables of dictionaries.  Like TOAST they are reached from here, with no grant. */
#ifndef PX_PG_DICTIONARIES_H
#define PX_PG_DICTIONARIES_H

#include "core/dictionary.h"

extern void px_store_dictionary(uint64_t id, px_bytes bytes);

/* A px_dictionary_finder.  What it opens is kept until the transaction ends, or room is needed. */
extern px_dictionary *px_find_dictionary(uint64_t id);

#endif
