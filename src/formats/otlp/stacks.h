/* From the dictionary's stacks to the tree of one recording. */
#ifndef PX_OTLP_STACKS_H
#define PX_OTLP_STACKS_H

#include "core/builder.h"
#include "formats/otlp/dictionary.h"

typedef struct otlp_stacks otlp_stacks;

extern otlp_stacks *px_otlp_stacks_create(px_arena *arena, otlp_dictionary *dictionary,
										  px_builder *builder);

/* The node of a stack. */
extern uint32_t px_otlp_stack(otlp_stacks *from, uint64_t index);

#endif
