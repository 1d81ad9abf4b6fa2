/*
 * A call tree as a file has it, known before its frames are.  Its nodes are placed in the builder's
 * tree when a sample first needs them, so that what has no weight leaves no trace.
 */
#ifndef PX_JSON_OUTLINE_H
#define PX_JSON_OUTLINE_H

#include "core/builder.h"
#include "formats/json/walk.h"

typedef struct px_outline
{
	px_json_walk walk; /* first, so that a reader which starts with an outline is both */
	px_builder *builder;

	/* A node's parent, or PX_NONE.  Parents may come in any order, and circles are refused. */
	uint32_t (*parent_of)(const struct px_outline *outline, uint32_t node);

	/* Adds the node under "caller" in the builder's tree; or leaves it out, and returns "caller".
	 */
	uint32_t (*place)(struct px_outline *outline, uint32_t node, uint32_t caller);

	uint32_t count;
	uint32_t *places;
	uint32_t *depths;
	uint32_t *path;
} px_outline;

/* Once the file has been read. */
extern void px_outline_start(px_outline *outline, uint32_t node_count);

/* The builder's node for samples of this one. */
extern uint32_t px_outline_stack(px_outline *outline, uint32_t node);

#endif
