/*
 * A value without names, frames and stacks: its weights lie over the table of a dictionary.
 *
 * Its summary and single samples are read as they are, and a merge adds its weights as they are.
 * For all else it is first made whole, so no other reader need know.
 */
#ifndef PX_THIN_H
#define PX_THIN_H

#include "core/dictionary.h"

/* The id is the last section, and so the last bytes. */
#define PX_DICTIONARY_ID_SIZE 8

/* Fails if there is none.  The result is good until the next call. */
typedef px_dictionary *(*px_dictionary_finder)(uint64_t id);

extern px_profile *px_thin_open(px_arena *arena, px_source source, px_dictionary_finder find);

PX_INLINE bool
px_is_thin(const px_profile *profile)
{
	return profile->container.source.is_thin;
}

/* These three are for a profile that is still thin. */
extern px_dictionary *px_thin_dictionary(px_profile *thin);
extern void px_thin_weights(px_profile *thin, const px_dictionary *dictionary, uint32_t series,
							px_weight_reader *reader);

/* Adds the stacks and the recordings of the series that belong to an event. */
extern void px_add_thin_series(px_builder *builder, px_profile *thin, const px_text *event);

#endif
