/*
 * A stored value, opened for reading.  Opening reads the summary; the other sections are fetched,
 * decoded and checked when they are first asked for.  No byte is trusted on the way, so a value
 * that was damaged on disk gives an error and not a crash.
 */
#ifndef PX_PROFILE_H
#define PX_PROFILE_H

#include "core/stored/container.h"
#include "core/stored/context_section.h"
#include "core/stored/frame_section.h"
#include "core/stored/sample_section.h"
#include "core/stored/stack_section.h"
#include "core/stored/weight_section.h"

typedef struct px_profile
{
	px_arena *arena;
	px_summary summary;

	/* Use the functions below. */
	px_container container;
	px_unpacker unpacker;
	px_strings names;
	px_frames frames;
	px_contexts contexts;
	px_cursor *tables; /* by number; "input" is NULL until one is fetched */

	/* While the value is thin.  See thin.h. */
	px_bytes (*write_whole)(struct px_profile *profile);
	struct px_dictionary *(*find_dictionary)(uint64_t id);
} px_profile;

/*
 * The stacks of one series, in preorder.  After px_next_stack, the stack is path[1 .. depth], and
 * path[1 .. shared] is as it was before.
 */
typedef struct px_stack_reader
{
	px_step *path; /* path[0] is the root, whose node is 0 */
	uint32_t depth;
	uint32_t shared;
	int64_t samples;
	int64_t weight;

	px_table_reader table;
	px_weight_reader weights;
} px_stack_reader;

extern px_profile *px_profile_open(px_arena *arena, const px_source *source);

/* This makes a thin value whole, as does whatever asks for its names, frames or stacks. */
extern const px_container *px_profile_whole(px_profile *profile);

extern const px_strings *px_profile_names(px_profile *profile);
extern const px_frames *px_profile_frames(px_profile *profile);
extern void px_profile_stacks(px_profile *profile, uint32_t series, px_stack_reader *reader);

/* After the last stack, checks the totals, frees the reader and returns false. */
extern bool px_next_stack(px_stack_reader *reader);

/* The two halves of the above, for a caller that reads a table once for all its series. */
extern void px_profile_weights(px_profile *profile, uint32_t series, px_weight_reader *reader);
extern void px_profile_table(px_profile *profile, uint32_t table, px_table_reader *reader);

/* These fail, with a hint, if the profile has no single samples. */
extern const px_contexts *px_profile_contexts(px_profile *profile);
extern void px_profile_samples(px_profile *profile, uint32_t series, px_sample_reader *reader);

/* Reads the whole value, and fails unless its parts agree with each other. */
extern void px_profile_validate(px_profile *profile);

#endif
