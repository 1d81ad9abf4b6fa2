/*
 * An event's fields as the tokens of a JSON object, equal to the "values" of "jfr print --json".
 * Constants are followed; one that is missing, or that would contain itself, is null.
 */
#ifndef PX_JFR_FIELDS_H
#define PX_JFR_FIELDS_H

#include "formats/jfr/value.h"

/* A path from a leaked object to its root has up to 200 steps, of two levels each. */
#define JFR_MAX_FIELD_DEPTH 1024

typedef enum jfr_token_type
{
	JFR_TOKEN_OBJECT,
	JFR_TOKEN_OBJECT_END,
	JFR_TOKEN_ARRAY,
	JFR_TOKEN_ARRAY_END,
	JFR_TOKEN_KEY,
	JFR_TOKEN_STRING,
	JFR_TOKEN_NULL,
	JFR_TOKEN_BOOLEAN,
	JFR_TOKEN_SIGNED,
	JFR_TOKEN_UNSIGNED,
	JFR_TOKEN_FLOAT, /* these two are finite */
	JFR_TOKEN_DOUBLE,
} jfr_token_type;

typedef struct jfr_token
{
	jfr_token_type type;
	uint32_t text_size;
	union
	{
		size_t text_offset;
		uint64_t bits; /* of an integer or a boolean */
		double real;
	};
} jfr_token;

/* Starts as {{arena}, {arena}}, and is filled anew for each event. */
typedef struct jfr_fields
{
	px_buffer texts;
	px_buffer scratch;
	jfr_token *tokens;
	uint32_t count;

	/* While it is being filled. */
	const jfr_chunk *chunk;
	uint32_t depth;
	uint32_t open_constants[JFR_MAX_FIELD_DEPTH]; /* offsets, by depth; 0 for another value */
} jfr_fields;

/* The chunk's fields must have been annotated.  "left_out" is one of the type's fields, or NULL. */
extern void px_jfr_read_all_fields(jfr_fields *fields, const jfr_chunk *chunk, const jfr_type *type,
								   px_cursor record, const jfr_field *left_out);

PX_INLINE px_text
jfr_token_text(const jfr_fields *fields, const jfr_token *token)
{
	return (px_text){px_buffer_text(&fields->texts).data + token->text_offset, token->text_size};
}

#endif
