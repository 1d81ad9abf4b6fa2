/*
 * Transforms that choose, cut or turn stacks by their frames.  Single samples are kept.  Each
 * result is a builder in the profile's arena.
 */
#ifndef PX_FRAMES_H
#define PX_FRAMES_H

#include "core/builder.h"
#include "core/views/signature.h"

typedef px_builder *(*px_frame_transform)(px_profile *profile, const px_pattern *pattern,
										  px_granularity granularity);

/* Keeps the stacks that have a matching frame; drops them; removes the frames themselves. */
extern px_builder *px_focus(px_profile *profile, const px_pattern *pattern,
							px_granularity granularity);
extern px_builder *px_ignore(px_profile *profile, const px_pattern *pattern,
							 px_granularity granularity);
extern px_builder *px_hide(px_profile *profile, const px_pattern *pattern,
						   px_granularity granularity);

/* Each stack from its outermost match down to the leaf; from its innermost match up to the root. */
extern px_builder *px_callees(px_profile *profile, const px_pattern *pattern,
							  px_granularity granularity);
extern px_builder *px_callers(px_profile *profile, const px_pattern *pattern,
							  px_granularity granularity);

/*
 * The least that has the totals of the whole, and the self and total cost of each function that
 * matches.  It has no single samples, and the costs of other functions mean nothing.
 */
extern px_builder *px_keep_matches(px_profile *profile, const px_pattern *pattern);

extern px_builder *px_invert(px_profile *profile);

/* Regular expressions need the server's engine.  A new name need only last until the next call. */
typedef struct px_renamer
{
	px_text (*rename)(const struct px_renamer *renamer, px_text name);
} px_renamer;

/* Asks once for each distinct name.  A name that is left empty becomes [unknown]. */
extern px_builder *px_rename_frames(px_profile *profile, const px_renamer *renamer);

#endif
