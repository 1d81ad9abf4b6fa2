/* Projecting stored trees onto a tree of signatures. */
#include "core/views/view.h"

#include "core/base/sort.h"
#include "core/views/selected_stacks.h"

px_view *
px_view_create(px_arena *arena)
{
	px_view *view = px_alloc(arena, 1, sizeof(px_view));

	view->arena = arena;
	px_dict_init(&view->signatures, arena);
	px_tree_init(&view->tree, arena);
	return view;
}

static uint32_t
place_stack(px_view *view, px_signer *signer, const px_selected_stacks *stack)
{
	uint32_t node = stack->path[stack->shared].node;
	bool joins_runs = signer->granularity == PX_BY_MODULE;

	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		uint32_t signature = px_signature(signer, &stack->path[depth]);

		px_poll(view->arena->host);
		if (signature != PX_LEFT_OUT && !(joins_runs && view->tree.nodes[node].frame == signature))
			node = px_tree_child(&view->tree, node, signature, 0);
		stack->path[depth].node = node;
	}
	if (px_unlikely(node == PX_ROOT))
		return px_tree_child(&view->tree, PX_ROOT, px_sign_no_stack(signer), 0);
	return node;
}

px_placed_stacks
px_view_add(px_view *view, const px_selection *selection, px_granularity granularity)
{
	px_placed_stacks placed = {0};
	px_selected_stacks stack;
	px_signer signer;

	if (selection->count == 0)
		return placed;
	px_signer_init(&signer, &view->signatures, selection->profile, granularity);
	if (selection->hides_truncation)
		px_leave_out_marker(&signer, PX_TRUNCATED_NAME);
	px_selected_stacks_open(&stack, selection, granularity);
	while (px_next_selected_stack(&stack))
	{
		placed.items =
			px_reserve(view->arena, placed.items, placed.count + 1, sizeof(px_placed_stack));
		placed.items[placed.count++] = (px_placed_stack){
			place_stack(view, &signer, &stack), stack.amounts.samples, stack.amounts.value};
	}
	return placed;
}

static uint32_t *
preorder_places(const px_view *view)
{
	const px_strings *signatures = &view->signatures.strings;
	uint32_t *order = px_order_strings(view->arena, signatures);
	uint32_t *ranks = px_invert_order(view->arena, order, signatures->count);
	uint32_t *places = px_tree_preorder(view->arena, &view->tree, ranks);

	px_free(view->arena, ranks);
	px_free(view->arena, order);
	return places;
}

uint32_t *
px_view_order(const px_view *view)
{
	uint32_t *places = preorder_places(view);
	uint32_t *order = px_invert_order(view->arena, places, view->tree.count);

	px_free(view->arena, places);
	return order;
}

px_placed_stacks
px_view_distinct_stacks(const px_view *view, px_placed_stacks stacks)
{
	px_host *host = view->arena->host;
	uint32_t *places = preorder_places(view);
	px_sort_item *order = px_alloc(view->arena, stacks.count, sizeof(px_sort_item));
	px_placed_stacks distinct = {px_alloc(view->arena, stacks.count, sizeof(px_placed_stack))};
	px_placed_stack *sum = NULL;

	for (uint32_t i = 0; i < stacks.count; i++)
	{
		px_poll(host);
		order[i] = (px_sort_item){places[stacks.items[i].node], i};
	}
	px_sort(view->arena, order, stacks.count, NULL, NULL);
	for (size_t i = 0; i < stacks.count; i++)
	{
		const px_placed_stack *stack = &stacks.items[order[i].id];

		px_poll(host);
		if (sum == NULL || sum->node != stack->node)
		{
			sum = &distinct.items[distinct.count++];
			*sum = (px_placed_stack){stack->node};
		}
		sum->samples = px_add(host, sum->samples, stack->samples);
		sum->value = px_add(host, sum->value, stack->value);

		/* It cancelled, or its mean rounds to nothing. */
		if (sum->samples == 0 && sum->value == 0)
		{
			distinct.count--;
			sum = NULL;
		}
	}
	px_free(view->arena, order);
	px_free(view->arena, places);
	return distinct;
}
