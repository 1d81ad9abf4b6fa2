/* The weight of the frames that are named after their addresses, for each build of a module. */
#ifndef PX_UNNAMED_H
#define PX_UNNAMED_H

#include "core/views/selection.h"

typedef struct px_unnamed
{
	uint32_t module; /* numbers of the profile's names */
	uint32_t build_id;
	int64_t self;  /* of the stacks that end in such a frame */
	int64_t total; /* of those that have one, each once */
} px_unnamed;

/* The heaviest first. */
extern px_unnamed *px_list_unnamed(const px_selection *selection, uint32_t *count);

#endif
