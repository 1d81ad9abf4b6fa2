/*
 * From a chunk's stack traces, methods and classes to nodes of the builder's tree.  Each is
 * resolved once for the chunk, when a sample first uses it.
 */
#ifndef PX_JFR_STACKS_H
#define PX_JFR_STACKS_H

#include "core/builder.h"
#include "formats/jfr/value.h"

/* The frame that an event adds below its stack. */
typedef enum jfr_leaf
{
	JFR_NO_LEAF,
	JFR_CLASS_LEAF,
	JFR_OBJECT_LEAF, /* the class of an object */
	JFR_METHOD_LEAF,
} jfr_leaf;

/* Where the stack and the leaf are in the events of one type. */
typedef struct jfr_site
{
	jfr_slot stack;
	jfr_slot leaf;
	jfr_leaf leaf_kind;
	px_map nodes; /* by raw stack and raw leaf, where the leaf is small enough to be a key */
} jfr_site;

typedef struct jfr_stacks jfr_stacks;

extern jfr_stacks *px_jfr_stacks_create(const jfr_chunk *chunk, px_builder *builder,
										bool has_native_frames);
extern uint32_t px_jfr_resolve_site(jfr_stacks *stacks, jfr_site *site, const jfr_layout *event);

/* The node of the event that was just read. */
PX_INLINE uint32_t
jfr_site_node(jfr_stacks *stacks, jfr_site *site, const jfr_layout *event)
{
	uint64_t leaf = jfr_raw(event, site->leaf);
	uint32_t node =
		leaf <= UINT32_MAX ? px_map_get(&site->nodes, jfr_raw(event, site->stack), leaf) : PX_NONE;

	return px_unlikely(node == PX_NONE) ? px_jfr_resolve_site(stacks, site, event) : node;
}

#endif
