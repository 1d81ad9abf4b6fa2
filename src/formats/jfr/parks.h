/* A thread parks to get a lock, but also to wait for work, for a result or for time to pass. */
#ifndef PX_JFR_PARKS_H
#define PX_JFR_PARKS_H

#include "core/base/text.h"

/* Whether a park on an object of this class, spelled as the JVM does, is contention. */
extern bool px_jfr_is_lock_class(px_text name);

/* Whether it is of the recorder itself, whose threads wait for each other during a dump. */
extern bool px_jfr_is_recorder_class(px_text name);

#endif
