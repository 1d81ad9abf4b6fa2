/* Reading the events of a chunk into the builder. */
#ifndef PX_JFR_EVENTS_H
#define PX_JFR_EVENTS_H

#include "formats/jfr/recording.h"

/* The chunk's metadata and pools must have been read.  Returns its number of events. */
extern int64_t px_jfr_read_events(jfr_recording *recording, const jfr_chunk *chunk);

/* After the last chunk. */
extern void px_jfr_finish_events(jfr_recording *recording);

#endif
