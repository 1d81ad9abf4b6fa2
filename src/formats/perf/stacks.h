/* The stack of the sample that is being read.  Its frames arrive innermost first. */
#ifndef PX_PERF_STACKS_H
#define PX_PERF_STACKS_H

#include "core/builder.h"
#include "formats/perf/syntax.h"

typedef struct perf_stacks
{
	px_arena *arena;
	px_builder *builder;
	px_dict texts; /* symbols and libraries, as they are written */
	px_map function_of_texts;
	struct perf_function *functions;
	struct perf_step *steps;
	uint32_t depth;
	px_buffer repaired;
	px_buffer name;
} perf_stacks;

extern void px_perf_stacks_init(perf_stacks *stacks, px_arena *arena, px_builder *builder);
extern void px_perf_add_frame(perf_stacks *stacks, const perf_frame *frame);

/* Of the last frame. */
extern void px_perf_add_source(perf_stacks *stacks, px_text line);

/* Whether the innermost function is one in which the kernel waits for work. */
extern bool px_perf_is_halted(const perf_stacks *stacks);

/* Returns the stack's node, and starts the next. */
extern uint32_t px_perf_take_stack(perf_stacks *stacks);

#endif
