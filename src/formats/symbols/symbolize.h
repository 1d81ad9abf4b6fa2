/* Giving names to the frames that have only a build id and an offset. */
#ifndef PX_SYMBOLIZE_H
#define PX_SYMBOLIZE_H

#include "core/builder.h"
#include "core/profile.h"
#include "formats/symbols/read.h"

/* The distinct build ids of such frames, as numbers of the profile's names. */
extern uint32_t *px_list_build_ids(px_profile *profile, uint32_t *count);

/* "by_name" has, for each of those numbers, the symbols of that build or NULL. */
extern px_builder *px_symbolize(px_profile *profile, px_symbols *const *by_name);

#endif
