/* From an event's thread and label fields to a context of the builder. */
#ifndef PX_JFR_CONTEXTS_H
#define PX_JFR_CONTEXTS_H

#include "core/builder.h"
#include "formats/jfr/label_file.h"
#include "formats/jfr/value.h"

/* For the events of one type in one chunk. */
typedef struct jfr_contexts
{
	jfr_slot *slots; /* the thread, then the labels */
	uint32_t slot_count;
	uint64_t *latest_raw; /* a thread's events come in runs */
	uint32_t latest;

	const jfr_chunk *chunk;
	px_builder *builder;
	const jfr_label_file *label_file;
	px_dict seen; /* arrays of raw numbers */
	uint32_t *context_of_seen;
} jfr_contexts;

extern jfr_slot px_jfr_thread_slot(jfr_layout *event);
extern px_text px_jfr_thread_name(px_arena *arena, const jfr_chunk *chunk, jfr_value thread);

/* Adds the fields that it needs to the layout. */
extern void px_jfr_plan_contexts(jfr_contexts *contexts, const jfr_chunk *chunk, jfr_layout *event,
								 px_builder *builder, const jfr_label_file *label_file);
extern uint32_t px_jfr_resolve_context(jfr_contexts *contexts, const jfr_layout *event);

/* The context of the event that was just read. */
PX_INLINE uint32_t
jfr_context(jfr_contexts *contexts, const jfr_layout *event)
{
	uint64_t changes = contexts->latest == PX_NONE;

	for (uint32_t i = 0; i < contexts->slot_count; i++)
		changes |= contexts->latest_raw[i] ^ jfr_raw(event, contexts->slots[i]);
	return px_unlikely(changes) ? px_jfr_resolve_context(contexts, event) : contexts->latest;
}

#endif
