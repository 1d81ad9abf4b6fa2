/* Radix sort on the keys, or merge sort on a few; then merge sort within each run of equal keys. */
#include "core/base/sort.h"

#include <string.h>

/* With fewer items for each byte in which keys differ, radix sort spends its time on buckets. */
#define MIN_ITEMS_PER_PASS 64
#define INSERTED_ITEMS 16

typedef struct sorter
{
	px_host *host;
	px_sort_item *spare;
	px_tie_breaker break_tie;
	const void *argument;
} sorter;

static void
distribute(px_host *host, const px_sort_item *from, px_sort_item *to, size_t count, int shift)
{
	size_t places[256] = {0};
	size_t next = 0;

	px_spend(host, count + px_lengthof(places), PX_PRICE_SCANNED_BYTE);
	for (size_t i = 0; i < count; i++)
	{
		px_poll(host);
		places[from[i].key >> shift & 0xFF]++;
	}
	for (size_t digit = 0; digit < px_lengthof(places); digit++)
	{
		size_t size = places[digit];

		places[digit] = next;
		next += size;
	}
	for (size_t i = 0; i < count; i++)
	{
		px_poll(host);
		to[places[from[i].key >> shift & 0xFF]++] = from[i];
	}
}

static void
merge_keys(const px_sort_item *left, const px_sort_item *right, const px_sort_item *end,
		   px_sort_item *to)
{
	const px_sort_item *left_end = right;

	/* No branch could be predicted here, so the choice is arithmetic. */
	while (left < left_end && right < end)
	{
		ptrdiff_t takes_right = right->key < left->key;

		*to++ = left[(right - left) & -takes_right];
		right += takes_right;
		left += 1 - takes_right;
	}
	while (left < left_end)
		*to++ = *left++;
	while (right < end)
		*to++ = *right++;
}

static void
insert_keys(px_sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		px_sort_item item = items[i];
		size_t place = i;

		for (; place > 0 && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

static void
sort_few(const sorter *sort, px_sort_item *items, size_t count)
{
	px_sort_item *from = items;
	px_sort_item *to = sort->spare;

	px_spend(sort->host, count, PX_PRICE_ITEM);
	for (size_t start = 0; start < count; start += INSERTED_ITEMS)
		insert_keys(items + start, count - start < INSERTED_ITEMS ? count - start : INSERTED_ITEMS);
	for (size_t width = INSERTED_ITEMS; width < count; width *= 2)
	{
		px_sort_item *sorted = to;

		px_spend(sort->host, count, PX_PRICE_SCANNED_BYTE);
		for (size_t start = 0; start < count; start += 2 * width)
			merge_keys(from + start, from + (start + width < count ? start + width : count),
					   from + (start + 2 * width < count ? start + 2 * width : count), to + start);
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(px_sort_item));
}

static void
sort_by_key(const sorter *sort, px_sort_item *items, size_t count)
{
	px_sort_item *from = items;
	px_sort_item *to = sort->spare;
	uint64_t varying_bits = 0;

	for (size_t i = 1; i < count; i++)
		varying_bits |= items[i].key ^ items[0].key;
	if (varying_bits == 0)
		return;
	if (count < MIN_ITEMS_PER_PASS * (size_t) (8 - __builtin_clzll(varying_bits) / 8))
	{
		sort_few(sort, items, count);
		return;
	}
	for (int shift = 0; shift < 64; shift += 8)
	{
		px_sort_item *sorted = to;

		if ((varying_bits >> shift & 0xFF) == 0)
			continue;
		distribute(sort->host, from, to, count, shift);
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(px_sort_item));
}

/* Merges items[0 .. middle) with items[middle .. count). */
static void
merge_halves(const sorter *sort, px_sort_item *items, size_t middle, size_t count)
{
	const px_sort_item *first = sort->spare;
	size_t left = 0;
	size_t right = middle;

	px_spend(sort->host, count, PX_PRICE_LOOKUP);
	memcpy(sort->spare, items, middle * sizeof(px_sort_item));
	for (size_t to = 0; left < middle; to++)
	{
		px_poll(sort->host);
		if (right < count && sort->break_tie(items[right].id, first[left].id, sort->argument) < 0)
			items[to] = items[right++];
		else
			items[to] = first[left++];
	}
}

static void
sort_ties(const sorter *sort, px_sort_item *items, size_t count)
{
	for (size_t width = 1; width < count; width *= 2)
		for (size_t start = 0; start + width < count; start += 2 * width)
			merge_halves(sort, items + start, width,
						 count - start < 2 * width ? count - start : 2 * width);
}

void
px_sort(px_arena *arena, px_sort_item *items, size_t count, px_tie_breaker break_tie,
		const void *argument)
{
	px_sort_item few[64];
	sorter sort = {arena->host, few, break_tie, argument};

	if (count > px_lengthof(few))
		sort.spare = px_alloc(arena, count, sizeof(px_sort_item));
	sort_by_key(&sort, items, count);
	for (size_t start = 0, end = 0; break_tie && start < count; start = end)
	{
		while (end < count && items[end].key == items[start].key)
			end++;
		px_poll(arena->host);
		sort_ties(&sort, items + start, end - start);
	}
	if (sort.spare != few)
		px_free(arena, sort.spare);
}

uint32_t *
px_sorted_ids(px_arena *arena, px_sort_item *items, uint32_t count, px_tie_breaker break_tie,
			  const void *argument)
{
	px_sort(arena, items, count, break_tie, argument);
	return px_ids_of(arena, items, count);
}

uint32_t *
px_ids_of(px_arena *arena, px_sort_item *items, uint32_t count)
{
	uint32_t *ids = px_alloc(arena, count, sizeof(uint32_t));

	for (uint32_t place = 0; place < count; place++)
	{
		px_poll(arena->host);
		ids[place] = items[place].id;
	}
	px_free(arena, items);
	return ids;
}

uint32_t *
px_invert_order(px_arena *arena, const uint32_t *order, uint32_t count)
{
	uint32_t *inverse = px_alloc(arena, count, sizeof(uint32_t));

	for (uint32_t i = 0; i < count; i++)
	{
		px_poll(arena->host);
		inverse[order[i]] = i;
	}
	return inverse;
}
