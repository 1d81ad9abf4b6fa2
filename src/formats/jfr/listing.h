/* A JFR recording's own events, of any type, one by one: what is not made a profile of. */
#ifndef PX_JFR_LISTING_H
#define PX_JFR_LISTING_H

#include "core/model.h"
#include "formats/jfr/fields.h"

typedef struct px_jfr_type_count
{
	px_text name;
	int64_t events;
	bool is_in_profile; /* it feeds one of the profile's events */
	px_pair *fields;	/* names and types, from all the chunks */
	uint32_t field_count;
} px_jfr_type_count;

/* It lasts until the visitor returns. */
typedef struct px_jfr_event
{
	int64_t started_us;			/* PX_NO_TIME if it has none, or an absurd one */
	const int64_t *duration_ns; /* these two are NULL if it has none */
	const px_text *thread_name;
	uint64_t stack_id; /* the same only for the same stack; 0 if it has none */
	struct jfr_lister *lister;
	const jfr_fields *fields; /* all but the stack */
} px_jfr_event;

typedef struct px_jfr_visitor
{
	px_text type; /* in full, or what follows one of its dots */
	bool (*wants)(void *context, int64_t started_us);
	void (*visit)(void *context, const px_jfr_event *event);
	void *context;
} px_jfr_visitor;

/* The types that occur, by name.  Like the next, it takes the wrappers that px_parse does. */
extern px_jfr_type_count *px_jfr_count_types(px_arena *arena, px_bytes data, bool warns,
											 uint32_t *count);

/* In the order of the file.  Beyond the recording, only one chunk's constants are kept. */
extern void px_jfr_visit_events(px_arena *arena, px_bytes data, const px_jfr_visitor *visitor);

/* For a visitor, whose event must have a stack.  It is root first, and named as in a profile. */
extern const px_text *px_jfr_name_stack(const px_jfr_event *event, uint32_t *depth);

#endif
