/*
 * Selectors, in Prometheus's syntax:
 *
 *	{service_name="shop", version=~"5\\..*", "k8s.pod.name"!='canary',}
 *
 * A selector holds where all of its conditions do.  Empty text is the selector that has none.
 */
#ifndef PX_SELECTOR_H
#define PX_SELECTOR_H

#include "core/base/buffer.h"

#define PX_MAX_SELECTOR_BYTES 65536
#define PX_MAX_CONDITIONS 128

typedef enum px_operator
{
	PX_EQUALS,
	PX_DIFFERS,
	PX_MATCHES,
	PX_MISMATCHES,
} px_operator;

#define PX_OPERATOR_COUNT (PX_MISMATCHES + 1)

extern const char *const px_operator_signs[PX_OPERATOR_COUNT];

typedef struct px_condition
{
	px_text key; /* never empty */
	px_operator test;
	px_text value; /* for the last two tests, an expression in RE2's syntax */
} px_condition;

typedef struct px_selector
{
	px_condition *conditions;
	uint32_t count;
} px_selector;

/* Keys and values are valid UTF-8 without NUL, and are copies.  Expressions are not looked into. */
extern px_selector px_parse_selector(px_arena *arena, px_text text);

/* Text that parses to the same conditions, whatever their keys and values hold. */
extern void px_put_selector(px_buffer *out, px_selector selector);

/* The text of both.  Conditions are joined and not texts, so neither side can undo the other. */
extern const char *px_join_selectors(px_arena *arena, px_selector a, px_selector b);

/* selector_regex.c: RE2's expression as PostgreSQL's engine wants it, and anchored at both ends. */
extern px_text px_translate_regex(px_arena *arena, px_text expression);

#endif
