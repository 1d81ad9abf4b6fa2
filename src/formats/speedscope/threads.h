/* The thread that a speedscope profile's name tells of. */
#ifndef PX_SPEEDSCOPE_THREADS_H
#define PX_SPEEDSCOPE_THREADS_H

#include "core/builder.h"

/* Returns a context.  A name of an unknown form is that of a thread without an id. */
extern uint32_t px_speedscope_thread(px_builder *builder, px_text profile_name);

#endif
