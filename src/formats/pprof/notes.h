/*
 * An export says in comments what each of its types means, so that reading it needs no guess:
 *
 *	#profilex flow alloc kind counted 0 alloc_space
 *
 * The words are the nature; the kind; whether the type stands for that "kind" or only for its
 * "name"; whether it is "counted" by the type before it or is "alone"; its period in nanoseconds;
 * and the type's name.  pprof keeps comments, and hides those that start with #.
 */
#ifndef PX_PPROF_NOTES_H
#define PX_PPROF_NOTES_H

#include "formats/pprof/contents.h"
#include "formats/pprof/tables.h"

extern void px_pprof_put_note(px_buffer *out, const px_series *series, bool is_counted);

/* Overrules what was found for each type that has a note.  Other comments are ignored. */
extern void px_pprof_read_notes(pprof_contents *file, pprof_tables *tables);

#endif
