/* For each object that a root reaches, a shortest chain of references to it. */
#ifndef PX_HPROF_CHAINS_H
#define PX_HPROF_CHAINS_H

#include "formats/hprof/heap.h"

/* Counts each object under its root's kind, the fields on the way, and its class. */
extern void px_hprof_tally_chains(hprof_tally *tally, hprof_steps *steps, const hprof_heap *heap);

#endif
