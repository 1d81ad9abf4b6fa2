/*
 * Which series share a table of stacks.  Sharing spares the bytes and the merging of the stacks
 * that series have in common, but a query on one series reads the whole of its table.  So a series
 * that would use too little of a table has one of its own.  The choice depends on the stacks alone.
 */
#ifndef PX_TABLE_PLAN_H
#define PX_TABLE_PLAN_H

#include "core/base/sort.h"
#include "core/tree.h"

/* Stacks in preorder.  An item's key is its node's place in that order. */
typedef struct px_stack_list
{
	px_sort_item *items;
	uint32_t count;
} px_stack_list;

typedef struct px_planned_table
{
	px_stack_list stacks; /* an item's id is its node */
	uint32_t node_count;
} px_planned_table;

typedef struct px_table_plan
{
	px_planned_table *items;
	uint32_t count;
	uint32_t *of_series;
} px_table_plan;

/* "series" has each series' stacks, with nodes as ids.  The tables may point into those lists. */
extern px_table_plan px_plan_tables(px_arena *arena, const px_tree *tree, const uint32_t *preorder,
									const px_stack_list *series, uint32_t series_count);

#endif
