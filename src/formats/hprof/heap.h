/* The second pass over a heap dump: each object's frame and size, and what it keeps alive. */
#ifndef PX_HPROF_HEAP_H
#define PX_HPROF_HEAP_H

#include "formats/hprof/classes.h"
#include "formats/hprof/dominators.h"
#include "formats/hprof/tally.h"

/* An array has under 2^35 bytes, and a builder at most PX_MAX_STRINGS frames. */
typedef struct hprof_object
{
	uint64_t size : 40;
	uint64_t frame : 24;
} hprof_object;

typedef struct hprof_heap
{
	px_graph graph;
	uint32_t *steps; /* by edge */
	uint8_t *root_tags;
	hprof_object *objects; /* by vertex */
	hprof_total *totals;   /* by frame, with all class objects under java.lang.Class */
	uint32_t total_count;
} hprof_heap;

extern hprof_heap px_hprof_read_heap(hprof_classes *classes);

#endif
