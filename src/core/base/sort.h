/* A stable sort that can be cancelled, and that no input makes quadratic. */
#ifndef PX_SORT_H
#define PX_SORT_H

#include <math.h>
#include <string.h>

#include "core/base/arena.h"

typedef struct px_sort_item
{
	uint64_t key;
	uint32_t id;
} px_sort_item;

typedef int (*px_tie_breaker)(uint32_t a, uint32_t b, const void *argument);

/* Sorts by key, and equal keys by "break_tie" on their ids unless that is NULL. */
extern void px_sort(px_arena *arena, px_sort_item *items, size_t count, px_tie_breaker break_tie,
					const void *argument);

/* Frees the items and returns their ids.  The second sorts them first. */
extern uint32_t *px_ids_of(px_arena *arena, px_sort_item *items, uint32_t count);
extern uint32_t *px_sorted_ids(px_arena *arena, px_sort_item *items, uint32_t count,
							   px_tie_breaker break_tie, const void *argument);

/* Turns the id at each place into the place of each id, or the other way round. */
extern uint32_t *px_invert_order(px_arena *arena, const uint32_t *order, uint32_t count);

/* A key that sorts as the signed number does. */
PX_INLINE uint64_t
px_signed_key(int64_t value)
{
	return (uint64_t) value ^ UINT64_C(1) << 63;
}

PX_INLINE int64_t
px_key_value(uint64_t signed_key)
{
	return (int64_t) (signed_key ^ UINT64_C(1) << 63);
}

/* A key that sorts as the number's absolute value does, which that value's bits do. */
PX_INLINE uint64_t
px_size_key(double value)
{
	double size = fabs(value);
	uint64_t bits;

	memcpy(&bits, &size, sizeof(bits));
	return bits;
}

PX_INLINE int
px_compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

PX_INLINE int
px_compare_reals(double a, double b)
{
	return (a > b) - (a < b);
}

#endif
