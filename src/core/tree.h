/*
 * A call tree under construction: one node for each distinct path from the root.
 *
 * Nodes are numbered in order of creation, so a parent always precedes its children.  A new stack
 * adds a run of nodes of which each is the child of the one before.  Such a child is found by
 * looking at the next node, and only the first node of a run goes into the hash table.  The table
 * thus grows with the stacks and not with their frames, and most steps read memory in sequence.
 */
#ifndef PX_TREE_H
#define PX_TREE_H

#include "core/base/map.h"

#define PX_ROOT 0

/* The most nodes in a tree, and in all the trees of a stored value together. */
#define PX_MAX_NODES (UINT32_C(1) << 26)

/* With more, a search among the branches waits for memory, and costs far more than a step. */
#define PX_CACHED_BRANCHES (1 << 17)

typedef struct px_node
{
	uint32_t parent; /* PX_NONE for the root */
	uint32_t frame;
	uint32_t line;
} px_node;

typedef struct px_tree
{
	px_node *nodes;
	uint32_t count;
	px_map branches;
} px_tree;

extern void px_tree_init(px_tree *tree, px_arena *arena);

/* Each node's place in depth-first preorder, with siblings by the rank of their frame, then line.
 */
extern uint32_t *px_tree_preorder(px_arena *arena, const px_tree *tree,
								  const uint32_t *frame_ranks);

/* Finds the child, or adds it. */
PX_INLINE uint32_t
px_tree_child(px_tree *tree, uint32_t parent, uint32_t frame, uint32_t line)
{
	uint32_t fresh = tree->count;
	px_arena *arena;

	px_assert(parent < fresh);
	if (parent + 1 < fresh)
	{
		const px_node *next = &tree->nodes[parent + 1];
		uint32_t child;

		if (((next->parent ^ parent) | (next->frame ^ frame) | (next->line ^ line)) == 0)
			return parent + 1;
		if (px_unlikely(tree->branches.count > PX_CACHED_BRANCHES))
			px_spend(tree->branches.arena->host, 1, PX_PRICE_ENTRY);
		child = px_map_add(&tree->branches, (uint64_t) parent << 32 | frame, line, fresh);
		if (child != fresh)
			return child;
	}
	arena = tree->branches.arena;
	px_check_ceiling(arena->host, "number of tree nodes", fresh, PX_MAX_NODES);
	tree->nodes = px_reserve(arena, tree->nodes, fresh + 1, sizeof(px_node));
	tree->nodes[fresh] = (px_node){parent, frame, line};
	tree->count = fresh + 1;
	return fresh;
}

#endif
