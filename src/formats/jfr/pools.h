/* A chunk's constant pools.  Only where each entry lies is noted; it is decoded if it is used. */
#ifndef PX_JFR_POOLS_H
#define PX_JFR_POOLS_H

#include "formats/jfr/value.h"

extern void px_jfr_index_pools(jfr_chunk *chunk);

/* Whether the pool of the type with this name has an entry with this text. */
extern bool px_jfr_pool_has(const jfr_chunk *chunk, const char *type_name, const char *text);

/* Whether async-profiler or one of its forks wrote the chunk. */
extern bool px_jfr_is_from_profiler(const jfr_chunk *chunk);

#endif
