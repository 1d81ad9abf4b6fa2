/*
 * The names, frames and stacks that a batch of thin values shares.  It is stored as an ordinary
 * value, whose one series has each stack once.  Opened, it is a tree, so that a thin value costs
 * only as much as its own stacks do.
 */
#ifndef PX_DICTIONARY_H
#define PX_DICTIONARY_H

#include "core/import.h"

#define PX_MAX_DICTIONARY_NODES (UINT32_C(1) << 20)

typedef struct px_dictionary
{
	uint64_t id;
	px_profile *profile;
	px_node *nodes; /* in preorder */
	uint32_t node_count;
	uint32_t *stacks; /* the node at each place */
	uint32_t stack_count;
	struct px_dictionary_matcher *matcher; /* for views/thin_match.h */
} px_dictionary;

/* How much of a dictionary a builder has.  It outlives the opened dictionary. */
typedef struct px_dictionary_import
{
	uint64_t id;
	px_importer importer;
	uint32_t *node_ids; /* the builder's number for each node, or PX_NONE so far */
	uint32_t *trail;
} px_dictionary_import;

/* Keeps pointers into "bytes". */
extern px_dictionary *px_dictionary_open(px_arena *arena, uint64_t id, px_bytes bytes);

/* Goes on where the builder's last import ended, if that was of the same dictionary. */
extern px_dictionary_import *px_dictionary_import_start(px_builder *builder,
														const px_dictionary *dictionary);

/* The builder's node for a stack.  Nothing else is imported: other stacks may be another role's. */
extern uint32_t px_dictionary_import_stack(px_dictionary_import *import,
										   const px_dictionary *dictionary, uint32_t place);

#endif
