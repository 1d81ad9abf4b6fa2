/*
 * METHOD_TRACE.  The duration of a traced call includes the traced calls inside it, and a tree adds
 * those again.  So each call keeps only what is left without them.
 */
#ifndef PX_JFR_TRACES_H
#define PX_JFR_TRACES_H

#include "core/builder.h"
#include "formats/jfr/held.h"

/*
 * Empties the list, whose calls must be on one clock.  A call is written when it returns, so it can
 * be chunks after those inside it.  One with no samples only shortens the call around it.
 */
extern void px_jfr_add_traces(jfr_held_list *calls, px_builder *builder);

#endif
