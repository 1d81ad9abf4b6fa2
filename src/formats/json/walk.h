/*
 * Reading JSON as a stream, by a table of the values that are wanted.  All others are skipped.
 *
 * A reader numbers the places of its document, from PX_JSON_TOP.  Keys come in any order and may
 * be repeated, so a reader gathers what it is given, and checks it at the end.
 */
#ifndef PX_JSON_WALK_H
#define PX_JSON_WALK_H

#include "core/base/cursor.h"

/* The parent of the document's one value. */
#define PX_JSON_TOP 0

typedef enum px_json_type
{
	PX_JSON_OBJECT,
	PX_JSON_ARRAY,
	PX_JSON_STRING,
	PX_JSON_NUMBER, /* also in quotes, as dotnet-trace writes some */
	PX_JSON_INDEX,	/* a whole number from 0 that is less than PX_NONE */
	PX_JSON_ANY,	/* reported when it starts, and never an error */
} px_json_type;

/* A key whose value is null counts as absent. */
typedef struct px_json_rule
{
	int parent;
	const char *key; /* NULL for the elements of an array */
	px_json_type type;
	int place;
} px_json_rule;

typedef struct px_json_value
{
	int place;
	px_text text; /* valid UTF-8, which lasts until the next value */
	double number;
	uint32_t index;
} px_json_value;

typedef struct px_json_walk
{
	px_arena *arena;
	const char *malformed; /* the message of every error */
	const px_json_rule *rules;
	size_t rule_count;

	/* An object or an array is taken when it starts.  "finish" may be NULL. */
	void (*take)(struct px_json_walk *walk, const px_json_value *value);
	void (*finish)(struct px_json_walk *walk, int place);

	bool is_done; /* a reader that has seen enough sets it */
} px_json_walk;

extern void px_walk_json(px_json_walk *walk, px_bytes bytes);

/* For a fault of the document as a whole.  "detail" is a sentence. */
#define px_json_fail(walk, ...) \
	px_fail((walk)->arena->host, PX_MALFORMED, (walk)->malformed, NULL, __VA_ARGS__)

/* The nearest whole number, or else an error. */
extern int64_t px_json_round(const px_json_walk *walk, double number);

#endif
