/* Series are taken from the dearest to read to the cheapest, and each tries the latest table. */
#include "core/table_plan.h"

#include "core/model.h"

typedef struct planner
{
	px_arena *arena;
	const px_node *nodes;
	const uint32_t *preorder;
} planner;

/* The ancestors that a stack shares with the one before are those that do not come after it. */
static px_planned_table
table_of(const planner *plan, px_stack_list stacks)
{
	px_planned_table table = {stacks};
	uint64_t previous_place = plan->preorder[PX_ROOT];

	for (uint32_t i = 0; i < stacks.count; i++)
	{
		px_poll(plan->arena->host);
		for (uint32_t node = stacks.items[i].id; plan->preorder[node] > previous_place;
			 node = plan->nodes[node].parent)
			table.node_count++;
		previous_place = stacks.items[i].key;
	}
	px_spend(plan->arena->host, table.node_count, PX_PRICE_SCANNED_BYTE);
	return table;
}

/* In nodes.  The ceilings put the same price on a stack. */
static uint64_t
cost_of(const px_planned_table *table)
{
	return table->node_count + (uint64_t) table->stacks.count * (PX_MAX_NODES / PX_MAX_STACKS);
}

/* Up to half as much again.  Two series that share thus have at least half of one in common. */
static uint64_t
with_allowance(uint64_t cost)
{
	return cost + cost / 2;
}

static px_stack_list
unite(px_arena *arena, px_stack_list a, px_stack_list b)
{
	px_stack_list both = {px_alloc(arena, (size_t) a.count + b.count, sizeof(px_sort_item))};

	for (uint32_t i = 0, j = 0; i < a.count || j < b.count;)
	{
		uint64_t a_key = i < a.count ? a.items[i].key : UINT64_MAX;
		uint64_t b_key = j < b.count ? b.items[j].key : UINT64_MAX;

		px_poll(arena->host);
		both.items[both.count++] = a_key <= b_key ? a.items[i] : b.items[j];
		i += a_key <= b_key;
		j += b_key <= a_key;
	}
	return both;
}

/* The table's earlier series are no cheaper than this one, so what suits it suits them. */
static bool
try_to_share(const planner *plan, px_planned_table *table, const px_planned_table *own)
{
	uint64_t greatest_cost = with_allowance(cost_of(own));
	px_stack_list both;

	if (cost_of(table) > greatest_cost)
		return false;
	both = unite(plan->arena, table->stacks, own->stacks);
	if (both.count > table->stacks.count)
	{
		px_planned_table wider = table_of(plan, both);

		if (cost_of(&wider) <= greatest_cost)
		{
			*table = wider;
			return true;
		}
	}
	px_free(plan->arena, both.items);
	return both.count == table->stacks.count;
}

px_table_plan
px_plan_tables(px_arena *arena, const px_tree *tree, const uint32_t *preorder,
			   const px_stack_list *series, uint32_t series_count)
{
	planner plan = {arena, tree->nodes, preorder};
	px_planned_table *own = px_alloc(arena, series_count, sizeof(px_planned_table));
	px_sort_item *order = px_alloc(arena, series_count, sizeof(px_sort_item));
	px_table_plan tables = {.items = px_alloc(arena, series_count, sizeof(px_planned_table)),
							.of_series = px_alloc(arena, series_count, sizeof(uint32_t))};
	uint64_t total_cost = 0;
	uint64_t total_nodes = 0;
	bool may_share;

	for (uint32_t i = 0; i < series_count; i++)
	{
		own[i] = table_of(&plan, series[i]);
		order[i] = (px_sort_item){~cost_of(&own[i]), i};
		total_cost += cost_of(&own[i]);
		px_check_ceiling(arena->host, "number of tree nodes", total_nodes += own[i].node_count,
						 PX_MAX_NODES);
	}
	px_sort(arena, order, series_count, NULL, NULL);

	/* A table's nodes count once for each of its series, which must not cost a value its place. */
	may_share = with_allowance(total_cost) <= PX_MAX_NODES;
	for (uint32_t i = 0; i < series_count; i++)
	{
		const px_planned_table *wanted = &own[order[i].id];

		if (i == 0 || !may_share || !try_to_share(&plan, &tables.items[tables.count - 1], wanted))
			tables.items[tables.count++] = *wanted;
		tables.of_series[order[i].id] = tables.count - 1;
	}
	px_free(arena, order);
	px_free(arena, own);
	return tables;
}
