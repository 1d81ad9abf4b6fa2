/* For the aggregates whose state is a builder, as that of merge is. */
#ifndef PX_PG_MERGE_H
#define PX_PG_MERGE_H

#include "core/builder.h"
#include "pg/host.h"

/* The profile, in the current context.  The builder is left as it was. */
extern Datum px_builder_datum(const px_builder *merged);

/* Adds a profile, or one event of it.  Returns the builder, made in "home" if there is none yet. */
extern px_builder *px_merge_datum(px_builder *merged, px_scope *home, Datum value,
								  const px_text *event);

#endif
