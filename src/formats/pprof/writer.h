/* Writes the records of a Profile message.  Each table gets just the entries that samples use. */
#ifndef PX_PPROF_WRITER_H
#define PX_PPROF_WRITER_H

#include "core/profile.h"
#include "core/tree.h"
#include "formats/pprof/tables.h"

typedef struct pprof_writer pprof_writer;

/* The tree's frames are the profile's, and the tree must be complete. */
extern pprof_writer *px_pprof_writer_create(px_profile *profile, const px_tree *tree);

extern void px_pprof_put_type(pprof_writer *writer, pprof_field field, px_text name, px_text unit);
extern void px_pprof_put_number(pprof_writer *writer, pprof_field field, int64_t number);
extern void px_pprof_put_text(pprof_writer *writer, pprof_field field, px_text text);

/* With the labels of "context", which may be NULL. */
extern void px_pprof_put_sample(pprof_writer *writer, uint32_t node, const px_context *context,
								int64_t *values, size_t count);

/* Adds the strings, and returns the message gzipped. */
extern px_bytes px_pprof_writer_finish(pprof_writer *writer);

#endif
