/*
 * A list of byte strings, and a dictionary that gives each distinct one a number, from 0 in order
 * of arrival.  Strings are packed end to end, so records of one size stay aligned, and adding one
 * may move the others.
 */
#ifndef PX_DICT_H
#define PX_DICT_H

#include "core/base/buffer.h"

/* The most that a list holds, which is also a ceiling of the stored form. */
#define PX_MAX_STRINGS (UINT32_C(1) << 23)
#define PX_MAX_STRING_BYTES (UINT32_C(1) << 28)

typedef struct px_strings
{
	px_buffer bytes;
	uint32_t *starts; /* count + 1 offsets into bytes */
	uint32_t count;
} px_strings;

typedef struct px_dict_slot
{
	uint32_t hash;
	uint32_t id; /* PX_NONE in a free slot */
} px_dict_slot;

typedef struct px_dict
{
	px_strings strings;
	px_dict_slot *slots;
	uint32_t mask;
} px_dict;

extern void px_dict_init(px_dict *dict, px_arena *arena);

/* "text" must not point into the dictionary. */
extern uint32_t px_dict_add(px_dict *dict, px_text text);

/* PX_NONE if the text is absent. */
extern uint32_t px_dict_find(const px_dict *dict, px_text text);

/* For a struct with no padding, or an array of integers. */
PX_INLINE uint32_t
px_dict_add_record(px_dict *dict, const void *record, size_t size)
{
	return px_dict_add(dict, (px_text){record, size});
}

PX_INLINE px_text
px_string(const px_strings *strings, uint32_t id)
{
	uint32_t start;

	px_assert(id < strings->count);
	start = strings->starts[id];
	return (px_text){(const char *) strings->bytes.data + start, strings->starts[id + 1] - start};
}

PX_INLINE px_text
px_dict_get(const px_dict *dict, uint32_t id)
{
	return px_string(&dict->strings, id);
}

/* The numbers of the strings, in byte order. */
extern uint32_t *px_order_strings(px_arena *arena, const px_strings *strings);

#endif
