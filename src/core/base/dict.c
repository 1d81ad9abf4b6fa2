/* Interning and ordering byte strings. */
#include "core/base/dict.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/cursor.h"
#include "core/base/map.h"
#include "core/base/sort.h"

#define MIN_SLOTS 16

static px_dict_slot *
free_slots(px_arena *arena, size_t count)
{
	return (px_dict_slot *) px_alloc_unset(arena,
										   count * (sizeof(px_dict_slot) / sizeof(uint32_t)));
}

void
px_dict_init(px_dict *dict, px_arena *arena)
{
	*dict = (px_dict){
		.strings = {.bytes = {arena}, .starts = px_alloc_zeroed(arena, 1, sizeof(uint32_t))},
		.slots = free_slots(arena, MIN_SLOTS),
		.mask = MIN_SLOTS - 1,
	};
	px_buffer_room(&dict->strings.bytes, 1);
}

static void
grow(px_dict *dict)
{
	px_arena *arena = dict->strings.bytes.arena;
	uint32_t mask = px_next_slot_count(dict->mask + 1) - 1;
	px_dict_slot *slots = free_slots(arena, (size_t) mask + 1);

	for (uint32_t from = 0; from <= dict->mask; from++)
	{
		uint32_t to = dict->slots[from].hash;

		px_poll(arena->host);
		if (dict->slots[from].id == PX_NONE)
			continue;
		while (slots[to & mask].id != PX_NONE)
			to++;
		slots[to & mask] = dict->slots[from];
	}
	px_free(arena, dict->slots);
	dict->slots = slots;
	dict->mask = mask;
}

static uint32_t
append(px_strings *strings, px_text text)
{
	px_arena *arena = strings->bytes.arena;

	px_check_ceiling(arena->host, "number of distinct names", strings->count + 1, PX_MAX_STRINGS);
	px_check_ceiling(arena->host, "size of distinct names in bytes",
					 strings->bytes.size + text.size, PX_MAX_STRING_BYTES);
	px_spend(arena->host, 1, PX_PRICE_ENTRY);
	px_spend(arena->host, text.size, PX_PRICE_SCANNED_BYTE);
	px_put_text(&strings->bytes, text);
	strings->starts = px_reserve(arena, strings->starts, strings->count + 2, sizeof(uint32_t));
	strings->starts[strings->count + 1] = strings->bytes.size;
	return strings->count++;
}

PX_INLINE uint32_t
hash_text(const px_dict *dict, px_text text)
{
	px_host *host = dict->strings.bytes.arena->host;

	px_spend(host, PX_PRICE_LOOKUP + text.size / 4, PX_PRICE_BYTE);
	return XXH3_64bits_withSeed(text.data, text.size, host->hash_seed);
}

/* The slot that has the text, or else the free one where it belongs. */
PX_INLINE px_dict_slot *
probe(const px_dict *dict, px_text text, uint32_t hash)
{
	for (uint32_t i = hash;; i++)
	{
		px_dict_slot *slot = &dict->slots[i & dict->mask];

		if (slot->id == PX_NONE ||
			(slot->hash == hash && px_text_equal(px_dict_get(dict, slot->id), text)))
			return slot;
	}
}

uint32_t
px_dict_add(px_dict *dict, px_text text)
{
	uint32_t hash = hash_text(dict, text);
	px_dict_slot *slot = probe(dict, text, hash);

	px_poll(dict->strings.bytes.arena->host);
	if (slot->id != PX_NONE)
		return slot->id;
	*slot = (px_dict_slot){hash, append(&dict->strings, text)};
	if (dict->strings.count > dict->mask / 2)
		grow(dict);
	return dict->strings.count - 1;
}

uint32_t
px_dict_find(const px_dict *dict, px_text text)
{
	return probe(dict, text, hash_text(dict, text))->id;
}

/* Strings that agree in their first "depth" bytes. */
typedef struct string_run
{
	uint32_t start;
	uint32_t count;
	uint32_t depth;
} string_run;

#define KEY_BYTES 7
#define GOES_ON (KEY_BYTES + 1)

/* The bytes from "depth" on as a number that sorts as they do.  It ends in their count, or GOES_ON.
 */
PX_INLINE uint64_t
key_at(px_text text, size_t depth)
{
	px_text rest = px_text_from(text, depth);
	uint64_t key = rest.size;

	if (rest.size > KEY_BYTES)
		return (__builtin_bswap64(px_load_word((const uint8_t *) rest.data)) & ~UINT64_C(0xFF)) |
			   GOES_ON;
	for (size_t i = 0; i < rest.size; i++)
		key |= (uint64_t) (uint8_t) rest.data[i] << (56 - 8 * i);
	return key;
}

/* Names share long prefixes, which a comparison would read each time.  This reads a byte once. */
uint32_t *
px_order_strings(px_arena *arena, const px_strings *strings)
{
	px_sort_item *items = px_alloc(arena, strings->count, sizeof(px_sort_item));
	string_run *pending = px_alloc(arena, 1, sizeof(string_run));
	size_t pending_count = 1;

	for (uint32_t id = 0; id < strings->count; id++)
		items[id] = (px_sort_item){0, id};
	pending[0] = (string_run){0, strings->count, 0};
	while (pending_count > 0)
	{
		string_run run = pending[--pending_count];
		px_sort_item *part = items + run.start;

		px_spend(arena->host, run.count, PX_PRICE_ITEM);
		for (uint32_t i = 0; i < run.count; i++)
		{
			px_poll(arena->host);
			part[i].key = key_at(px_string(strings, part[i].id), run.depth);
		}
		px_sort(arena, part, run.count, NULL, NULL);
		for (uint32_t start = 0, end = 0; start < run.count; start = end)
		{
			while (end < run.count && part[end].key == part[start].key)
				end++;
			if (end - start == 1 || (part[start].key & 0xFF) != GOES_ON)
				continue;
			pending = px_reserve(arena, pending, pending_count + 1, sizeof(string_run));
			pending[pending_count++] =
				(string_run){run.start + start, end - start, run.depth + KEY_BYTES};
		}
	}
	px_free(arena, pending);
	return px_ids_of(arena, items, strings->count);
}
