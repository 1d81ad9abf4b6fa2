/* Events are not written in time order.  Those whose meaning depends on it are held, and sorted. */
#ifndef PX_JFR_HELD_H
#define PX_JFR_HELD_H

#include "core/base/sort.h"
#include "core/model.h"

typedef struct jfr_held
{
	px_sample sample;
	uint64_t subject; /* the address of a malloc, the thread of an allocation, the end of a call */
	uint32_t offset;  /* in the chunk */
} jfr_held;

/* Starts as {arena}.  The key of each item of "order" is its tick, and its id finds the event. */
typedef struct jfr_held_list
{
	px_arena *arena;
	jfr_held *events;
	px_sort_item *order;
	uint32_t count;
} jfr_held_list;

PX_INLINE void
jfr_hold(jfr_held_list *list, int64_t ticks, const jfr_held *event)
{
	uint32_t id = list->count++;

	list->events = px_reserve(list->arena, list->events, id + 1, sizeof(jfr_held));
	list->order = px_reserve(list->arena, list->order, id + 1, sizeof(px_sort_item));
	list->events[id] = *event;
	list->order[id] = (px_sort_item){px_signed_key(ticks), id};
}

#endif
