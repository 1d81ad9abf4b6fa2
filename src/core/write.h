/* From the working form to the stored form. */
#ifndef PX_WRITE_H
#define PX_WRITE_H

#include "core/builder.h"
#include "core/stored/container.h"

/*
 * The result belongs to "arena".  A builder that has samples is used up.  Any other is left as it
 * was, as the final function of an aggregate must leave its state.
 */
extern px_bytes px_write_profile(px_arena *arena, const px_builder *builder);

/* The same, with the single samples of a value that has just the builder's series and stacks. */
extern px_bytes px_write_with_samples(px_arena *arena, const px_builder *builder,
									  const px_container *samples);

#endif
