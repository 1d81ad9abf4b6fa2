/* Carries a stored profile's frames into a builder, each when it is first needed. */
#ifndef PX_IMPORT_H
#define PX_IMPORT_H

#include "core/builder.h"
#include "core/profile.h"

typedef struct px_importer
{
	px_builder *builder;
	px_profile *profile;
	uint32_t *name_ids; /* the builder's number for each of the profile's, or PX_NONE so far */
	uint32_t *frame_ids;
} px_importer;

/* Its memory is in the profile's arena. */
extern px_importer px_import_start(px_builder *builder, px_profile *profile);

/*
 * Imports a frame under "name", one of the builder's, or under its own if that is PX_NONE.  A frame
 * that gets another name is no longer nameless, and drops its build id.
 */
extern void px_import_frame(px_importer *importer, uint32_t frame, uint32_t name);

/* The node that each of a table's stacks is in the builder.  They are in the profile's arena. */
extern uint32_t *px_import_table(px_importer *importer, uint32_t number);

/* The child of "parent", in the builder's tree, that a stored step leads to. */
PX_INLINE uint32_t
px_import_step(px_importer *importer, uint32_t parent, const px_step *step)
{
	px_poll(importer->profile->arena->host);
	if (px_unlikely(importer->frame_ids[step->frame] == PX_NONE))
		px_import_frame(importer, step->frame, PX_NONE);
	return px_tree_child(&importer->builder->tree, parent, importer->frame_ids[step->frame],
						 step->line);
}

#endif
