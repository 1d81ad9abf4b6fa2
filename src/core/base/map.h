/* A hash table from a pair of integers to an item number: open addressing, at most half full. */
#ifndef PX_MAP_H
#define PX_MAP_H

#include "core/base/arena.h"

typedef struct px_map_slot
{
	uint64_t wide_key;
	uint32_t narrow_key;
	uint32_t value; /* PX_NONE in a free slot */
} px_map_slot;

typedef struct px_map
{
	px_map_slot *slots;
	size_t mask;
	size_t count;
	uint64_t seeds[2];
	px_arena *arena;
} px_map;

extern void px_map_init(px_map *map, px_arena *arena);
extern void px_map_free(px_map *map);

/* Makes room for "count" entries in all, to spare the steps of growing. */
extern void px_map_reserve(px_map *map, size_t count);

/* Moving entries costs more than the room that a small table wastes. */
PX_INLINE size_t
px_next_slot_count(size_t slot_count)
{
	return slot_count * (slot_count < 1024 ? 8 : slot_count < 16384 ? 4 : 2);
}

/* The slot that has the key, or else the free one where it belongs. */
PX_INLINE px_map_slot *
px_map_probe(const px_map *map, uint64_t wide_key, uint32_t narrow_key)
{
	__uint128_t product = (__uint128_t) (wide_key ^ map->seeds[0]) * (narrow_key ^ map->seeds[1]);
	uint64_t folded = (uint64_t) product ^ (uint64_t) (product >> 64);

	for (size_t i = folded * UINT64_C(0x9E3779B97F4A7C15) >> 32;; i++)
	{
		px_map_slot *slot = &map->slots[i & map->mask];

		if ((slot->wide_key == wide_key && slot->narrow_key == narrow_key) ||
			slot->value == PX_NONE)
			return slot;
	}
}

/* PX_NONE if the key is absent. */
PX_INLINE uint32_t
px_map_get(const px_map *map, uint64_t wide_key, uint32_t narrow_key)
{
	return px_map_probe(map, wide_key, narrow_key)->value;
}

/* Returns the key's value, which becomes "value" if the key was absent. */
PX_INLINE uint32_t
px_map_add(px_map *map, uint64_t wide_key, uint32_t narrow_key, uint32_t value)
{
	px_map_slot *slot = px_map_probe(map, wide_key, narrow_key);

	if (slot->value != PX_NONE)
		return slot->value;
	*slot = (px_map_slot){wide_key, narrow_key, value};
	if (px_unlikely(++map->count > map->mask / 2))
		px_map_reserve(map, map->count);
	return value;
}

#endif
