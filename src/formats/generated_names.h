/*
 * Classes and methods that are made at run time have a counter or a random part in their names.  It
 * differs from one JVM to the next, and would make the same code look new in every recording.
 */
#ifndef PX_GENERATED_NAMES_H
#define PX_GENERATED_NAMES_H

#include "core/base/buffer.h"

/* Removes those parts from the name that the buffer holds from "start" on, as Java spells it. */
extern void px_strip_generated_parts(px_buffer *name, size_t start);

#endif
