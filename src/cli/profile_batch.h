/* Profiles that go to the server together, as a bytea[]. */
#ifndef PX_CLI_PROFILE_BATCH_H
#define PX_CLI_PROFILE_BATCH_H

#include "core/base/buffer.h"

/* Starts as {{arena}}. */
typedef struct px_profile_batch
{
	px_buffer array;
	uint32_t count;
} px_profile_batch;

/* Makes it an empty array. */
extern void px_batch_start(px_profile_batch *waiting);

/* Frees the profile. */
extern void px_batch_add(px_profile_batch *waiting, px_bytes profile);

/* It lasts until the next profile is added. */
extern px_bytes px_batch_array(px_profile_batch *waiting);

extern px_bytes px_merge_profiles(px_bytes array);

/* The kinds, as in " alloc lock ", that are running totals in several of the array; or NULL. */
extern const char *px_kinds_read_twice(px_bytes array);

#endif
