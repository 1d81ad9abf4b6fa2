/* Joins the top functions of two sides by signature. */
#include "core/views/compare.h"

#include <math.h>

#include "core/base/sort.h"

/* A row for each signature, in the order of the dictionary. */
typedef struct joined_sides
{
	px_dict signatures;
	px_change *rows;
	__uint128_t whole[PX_SIDES];
	bool is_by_amount;
} joined_sides;

static void
join_side(px_arena *arena, joined_sides *joined, int side, px_top top)
{
	for (uint32_t i = 0; i < top.count; i++)
	{
		uint32_t fresh = joined->signatures.strings.count;
		uint32_t id = px_dict_add(&joined->signatures, top.rows[i].signature);

		px_poll(arena->host);
		if (id == fresh)
		{
			joined->rows = px_reserve(arena, joined->rows, fresh + 1, sizeof(px_change));
			joined->rows[id] = (px_change){top.rows[i].signature};
		}
		joined->rows[id].self[side] = top.rows[i].self;
		joined->rows[id].total[side] = top.rows[i].total;
		joined->whole[side] += px_magnitude(top.rows[i].self);
	}
}

static double
share(int64_t value, __uint128_t whole)
{
	return whole == 0 ? 0 : (double) value / (double) whole;
}

static double
change_of_share(const joined_sides *joined, const int64_t *values)
{
	return share(values[PX_TARGET], joined->whole[PX_TARGET]) -
		   share(values[PX_BASE], joined->whole[PX_BASE]);
}

/* Sorts the greatest change first. */
static uint64_t
rank_key(const joined_sides *joined, const int64_t *values)
{
	uint64_t rise = (uint64_t) values[PX_TARGET] - (uint64_t) values[PX_BASE];

	if (joined->is_by_amount)
		return ~(values[PX_TARGET] >= values[PX_BASE] ? rise : -rise);
	return ~px_size_key(change_of_share(joined, values));
}

static int
compare_equal_changes(uint32_t a, uint32_t b, const void *argument)
{
	const joined_sides *joined = argument;
	const px_change *rows = joined->rows;
	uint64_t a_key = rank_key(joined, rows[a].total);
	uint64_t b_key = rank_key(joined, rows[b].total);

	if (a_key != b_key)
		return a_key < b_key ? -1 : 1;
	return px_text_compare(rows[a].signature, rows[b].signature);
}

static px_changes
rank_changes(px_arena *arena, joined_sides *joined)
{
	uint32_t count = joined->signatures.strings.count;
	px_sort_item *order = px_alloc(arena, count, sizeof(px_sort_item));
	px_changes changes = {px_alloc(arena, count, sizeof(px_change)), count,
						  joined->whole[PX_BASE] != 0 && joined->whole[PX_TARGET] != 0};

	for (uint32_t id = 0; id < count; id++)
	{
		px_change *row = &joined->rows[id];

		px_poll(arena->host);
		row->self_change = change_of_share(joined, row->self);
		row->total_change = change_of_share(joined, row->total);
		order[id] = (px_sort_item){rank_key(joined, row->self), id};
	}
	px_sort(arena, order, count, compare_equal_changes, joined);
	for (uint32_t i = 0; i < count; i++)
	{
		px_poll(arena->host);
		changes.rows[i] = joined->rows[order[i].id];
	}
	return changes;
}

px_changes
px_compare_functions(px_arena *arena, const px_selection *sides, px_granularity granularity)
{
	joined_sides joined = {.rows = px_alloc(arena, 0, sizeof(px_change)), .is_by_amount = true};

	px_dict_init(&joined.signatures, arena);
	for (int side = 0; side < PX_SIDES; side++)
		if (sides[side].count > 0)
		{
			join_side(arena, &joined, side, px_top_functions(&sides[side], granularity, NULL));
			joined.is_by_amount &= sides[side].nature != PX_FLOW;
		}
	return rank_changes(arena, &joined);
}

double
px_distance(px_host *host, const px_changes *changes)
{
	double sum = 0;
	double lost = 0;

	/* Kahan's summation, so that sides with nothing in common are 1 apart and not nearly 1. */
	for (uint32_t i = 0; i < changes->count; i++)
	{
		double term = fabs(changes->rows[i].self_change) - lost;
		double next = sum + term;

		px_poll(host);
		lost = (next - sum) - term;
		sum = next;
	}
	return fmin(sum / 2, 1);
}
