/* A module gets all the weight that passes between its entering the path and its leaving it. */
#include "core/views/unnamed.h"

#include "core/base/sort.h"
#include "core/views/selected_stacks.h"

/* A module on the path, from the depth of its outermost nameless frame. */
typedef struct open_module
{
	uint32_t row;
	uint32_t depth;
	int64_t weight_before;
} open_module;

typedef struct tally
{
	px_host *host;
	px_unnamed *rows;
	uint32_t row_count;
	uint32_t *row_of_frame; /* PX_NONE for a frame with a name */
	bool *is_open;			/* by row */
	open_module *open;
	uint32_t open_count;
	int64_t weight; /* of the stacks so far */
} tally;

/* As in 0x7f3a and libc.so.6+0x2a1ca. */
static bool
is_address(px_text name, px_text module)
{
	px_text address = px_text_after_last(name, '+');

	if (address.size < name.size &&
		!px_text_equal((px_text){name.data, name.size - address.size - 1}, module))
		return false;
	for (size_t i = 2; i < address.size; i++)
		if (!strchr("0123456789abcdef", address.data[i]))
			return false;
	return address.size > 2 && px_text_starts_with(address, PX_TEXT("0x"));
}

static void
find_modules(tally *sums, px_profile *profile)
{
	const px_frames *frames = px_profile_frames(profile);
	const px_strings *names = px_profile_names(profile);
	px_map rows;

	px_map_init(&rows, profile->arena);
	sums->row_of_frame = px_alloc_unset(profile->arena, frames->count);
	for (uint32_t i = 0; i < frames->count; i++)
	{
		const px_frame *frame = &frames->items[i];
		px_text name = px_string(names, frame->name);

		px_poll(sums->host);
		px_spend(sums->host, name.size, PX_PRICE_BYTE);
		if (frame->build_id == 0 && !is_address(name, px_string(names, frame->module)))
			continue;
		sums->row_of_frame[i] = px_map_add(&rows, frame->module, frame->build_id, sums->row_count);
		if (rows.count == sums->row_count)
			continue;
		sums->rows = px_reserve(profile->arena, sums->rows, rows.count, sizeof(px_unnamed));
		sums->rows[sums->row_count++] = (px_unnamed){frame->module, frame->build_id};
	}
}

static void
close_below(tally *sums, uint32_t depth)
{
	while (sums->open_count > 0 && sums->open[sums->open_count - 1].depth > depth)
	{
		const open_module *last = &sums->open[--sums->open_count];
		int64_t *total = &sums->rows[last->row].total;

		*total =
			px_add(sums->host, *total, px_subtract(sums->host, sums->weight, last->weight_before));
		sums->is_open[last->row] = false;
	}
}

static void
add_stack(tally *sums, const px_selected_stacks *stack)
{
	uint32_t row;

	close_below(sums, stack->shared);
	for (uint32_t depth = stack->shared + 1; depth <= stack->depth; depth++)
	{
		row = sums->row_of_frame[stack->path[depth].frame];
		if (row == PX_NONE || sums->is_open[row])
			continue;
		sums->is_open[row] = true;
		sums->open[sums->open_count++] = (open_module){row, depth, sums->weight};
	}
	sums->weight = px_add(sums->host, sums->weight, stack->amounts.value);
	row = sums->row_of_frame[stack->path[stack->depth].frame];
	if (row != PX_NONE)
		sums->rows[row].self = px_add(sums->host, sums->rows[row].self, stack->amounts.value);
}

static int
compare_modules(uint32_t a, uint32_t b, const void *argument)
{
	const px_unnamed *rows = argument;

	return rows[a].module != rows[b].module ? px_compare(rows[a].module, rows[b].module)
											: px_compare(rows[a].build_id, rows[b].build_id);
}

px_unnamed *
px_list_unnamed(const px_selection *selection, uint32_t *count)
{
	px_arena *arena = selection->profile->arena;
	tally sums = {arena->host};
	px_selected_stacks stack;
	px_sort_item *order;
	px_unnamed *sorted;

	*count = 0;
	find_modules(&sums, selection->profile);
	if (sums.row_count == 0)
		return NULL;
	sums.is_open = px_alloc_zeroed(arena, sums.row_count, sizeof(bool));
	sums.open = px_alloc(arena, sums.row_count, sizeof(open_module));
	px_selected_stacks_open(&stack, selection, PX_BY_FUNCTION);
	while (px_next_selected_stack(&stack))
		add_stack(&sums, &stack);
	close_below(&sums, 0);

	order = px_alloc(arena, sums.row_count, sizeof(px_sort_item));
	for (uint32_t i = 0; i < sums.row_count; i++)
		if (sums.rows[i].total != 0 || sums.rows[i].self != 0)
			order[(*count)++] = (px_sort_item){~px_magnitude(sums.rows[i].total), i};
	px_sort(arena, order, *count, compare_modules, sums.rows);
	sorted = px_alloc(arena, *count, sizeof(px_unnamed));
	for (uint32_t i = 0; i < *count; i++)
		sorted[i] = sums.rows[order[i].id];
	return sorted;
}
