/* Text that would pass for collapsed stacks, since its lines end in numbers, but is something else.
 */
#ifndef PX_LOOKALIKES_H
#define PX_LOOKALIKES_H

#include "core/base/text.h"

/* Fails, saying what the text seems to be.  For a text whose format was not named. */
extern void px_refuse_lookalikes(px_arena *arena, px_text text);

#endif
