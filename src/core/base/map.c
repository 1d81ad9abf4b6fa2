/* Making and growing a hash table. */
#include "core/base/map.h"

#define MIN_SLOTS 16

static px_map_slot *
free_slots(px_arena *arena, size_t count)
{
	return (px_map_slot *) px_alloc_unset(arena, count * (sizeof(px_map_slot) / sizeof(uint32_t)));
}

void
px_map_init(px_map *map, px_arena *arena)
{
	uint64_t seed = arena->host->hash_seed;

	*map = (px_map){
		.slots = free_slots(arena, MIN_SLOTS),
		.mask = MIN_SLOTS - 1,
		.seeds = {seed ^ UINT64_C(0xA0761D6478BD642F),
				  (seed * UINT64_C(0xD1342543DE82EF95) ^ UINT64_C(0xE7037ED1A0B428DB)) | UINT64_C(1)
																							 << 63},
		.arena = arena,
	};
}

void
px_map_free(px_map *map)
{
	px_free(map->arena, map->slots);
	map->slots = NULL;
}

void
px_map_reserve(px_map *map, size_t count)
{
	px_map old = *map;
	size_t slot_count = old.mask + 1;

	if (count <= old.mask / 2)
		return;
	while (count >= slot_count / 2)
		slot_count = px_next_slot_count(slot_count);

	/* For the entries that it gains room for, which spares px_map_add any counting. */
	px_spend(map->arena->host, (slot_count - old.mask) / 2, PX_PRICE_ENTRY);
	map->slots = free_slots(map->arena, slot_count);
	map->mask = slot_count - 1;
	for (size_t i = 0; i <= old.mask; i++)
	{
		const px_map_slot *slot = &old.slots[i];

		px_poll(map->arena->host);
		if (slot->value != PX_NONE)
			*px_map_probe(map, slot->wide_key, slot->narrow_key) = *slot;
	}
	px_map_free(&old);
}
