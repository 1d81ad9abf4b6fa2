/* Constants can share others, so a few bytes can stand for a huge value: each token is paid for. */
#include "formats/jfr/fields.h"

#include <math.h>

#include "formats/java_text.h"
#include "formats/jfr/encoding.h"
#include "formats/jfr/iso_time.h"

#define MAX_TOKENS (1 << 20)
#define MAX_TEXT_BYTES (1 << 26)

static void put_value(jfr_fields *fields, px_cursor *cursor, const jfr_type *type,
					  const jfr_field *field);

static void
put_token(jfr_fields *fields, jfr_token token)
{
	px_arena *arena = fields->texts.arena;

	px_poll(arena->host);
	px_spend(arena->host, 1, PX_PRICE_ROW);
	px_check_ceiling(arena->host, "number of values in a JFR event", fields->count, MAX_TOKENS);
	fields->tokens = px_reserve(arena, fields->tokens, fields->count + 1, sizeof(jfr_token));
	fields->tokens[fields->count++] = token;
}

static void
put_text(jfr_fields *fields, jfr_token_type type, px_text text)
{
	px_host *host = fields->texts.arena->host;

	px_check_ceiling(host, "size of a JFR event in bytes", fields->texts.size + text.size,
					 MAX_TEXT_BYTES);
	px_spend(host, text.size, PX_PRICE_SCANNED_BYTE);
	put_token(fields, (jfr_token){type, text.size, .text_offset = fields->texts.size});
	px_put_text(&fields->texts, text);
}

static void
descend(jfr_fields *fields, uint32_t constant)
{
	px_check_ceiling(fields->texts.arena->host, "depth of a JFR event", fields->depth + 1,
					 JFR_MAX_FIELD_DEPTH);
	fields->open_constants[fields->depth++] = constant;
}

static void
put_constant(jfr_fields *fields, const jfr_type *type, uint64_t id, const jfr_field *field)
{
	jfr_value constant = px_jfr_pool_entry(fields->chunk, type, id);
	px_cursor cursor = jfr_cursor_at(fields->chunk, constant.offset);
	bool is_open = false;

	px_jfr_spend(fields->chunk, 1 + fields->depth / 8);
	for (uint32_t i = 0; i < fields->depth; i++)
		is_open |= fields->open_constants[i] == constant.offset;
	if (constant.type == NULL || is_open)
	{
		put_token(fields, (jfr_token){JFR_TOKEN_NULL});
		return;
	}
	fields->open_constants[fields->depth - 1] = constant.offset;
	put_value(fields, &cursor, type, field);
	fields->open_constants[fields->depth - 1] = 0;
}

static void
put_string(jfr_fields *fields, px_cursor *cursor, const jfr_type *type, const jfr_field *field)
{
	px_cursor rest = *cursor;
	uint8_t encoding = px_read_byte(&rest);

	if (encoding == JFR_POOLED_STRING)
	{
		descend(fields, 0);
		put_constant(fields, type, jfr_read_varint(&rest), field);
		fields->depth--;
	}
	else if (encoding == JFR_NULL_STRING)
		put_token(fields, (jfr_token){JFR_TOKEN_NULL});
	else
	{
		rest = *cursor;
		put_text(fields, JFR_TOKEN_STRING, px_jfr_read_string(&rest, &fields->scratch));
	}
	*cursor = rest;
}

static void
put_character(jfr_fields *fields, uint16_t unit)
{
	px_unit_writer writer = {&fields->scratch};

	fields->scratch.size = 0;
	px_put_unit(&writer, unit);
	px_flush_units(&writer);
	put_text(fields, JFR_TOKEN_STRING, px_buffer_text(&fields->scratch));
}

static void
put_integer(jfr_fields *fields, uint64_t bits, int width, const jfr_field *field)
{
	int shift = 64 - width;

	bits = field->is_unsigned ? bits << shift >> shift
							  : (uint64_t) ((int64_t) (bits << shift) >> shift);
	if (field->sense == JFR_PLAIN)
	{
		put_token(fields, (jfr_token){field->is_unsigned ? JFR_TOKEN_UNSIGNED : JFR_TOKEN_SIGNED,
									  .bits = bits});
		return;
	}
	fields->scratch.size = 0;
	px_spend(fields->texts.arena->host, 1, PX_PRICE_ROW);
	px_jfr_put_time(&fields->scratch, fields->chunk, field, (int64_t) bits);
	put_text(fields, JFR_TOKEN_STRING, px_buffer_text(&fields->scratch));
}

static void
put_number(jfr_fields *fields, uint64_t bits, const jfr_type *type, const jfr_field *field)
{
	double real = px_jfr_real_of_bits(bits, type->shape);

	if (type->bits > 0)
		put_integer(fields, bits, type->bits, field);
	else if (type->shape == JFR_BYTE)
		put_token(fields, (jfr_token){JFR_TOKEN_BOOLEAN, .bits = bits != 0});
	else if (type->shape == JFR_VARINT)
		put_character(fields, (uint16_t) bits);
	else if (!isfinite(real))
		put_token(fields, (jfr_token){JFR_TOKEN_NULL});
	else
		put_token(fields, (jfr_token){type->shape == JFR_FLOAT ? JFR_TOKEN_FLOAT : JFR_TOKEN_DOUBLE,
									  .real = real});
}

static void
put_field(jfr_fields *fields, px_cursor *cursor, const jfr_field *field)
{
	size_t count = field->is_array ? px_check_count(cursor, jfr_read_varint(cursor)) : 1;

	descend(fields, 0);
	if (field->is_array)
		put_token(fields, (jfr_token){JFR_TOKEN_ARRAY});
	for (; count > 0; count--)
		if (field->is_reference)
			put_constant(fields, field->type, jfr_read_varint(cursor), field);
		else
			put_value(fields, cursor, field->type, field);
	if (field->is_array)
		put_token(fields, (jfr_token){JFR_TOKEN_ARRAY_END});
	fields->depth--;
}

static void
put_object(jfr_fields *fields, px_cursor *cursor, const jfr_type *type, const jfr_field *left_out)
{
	put_token(fields, (jfr_token){JFR_TOKEN_OBJECT});
	for (uint32_t i = 0; i < type->field_count; i++)
	{
		const jfr_field *field = &type->fields[i];

		if (field == left_out)
			px_jfr_skip_field(fields->chunk, cursor, field);
		else
		{
			put_text(fields, JFR_TOKEN_KEY, field->name);
			put_field(fields, cursor, field);
		}
	}
	put_token(fields, (jfr_token){JFR_TOKEN_OBJECT_END});
}

static void
put_value(jfr_fields *fields, px_cursor *cursor, const jfr_type *type, const jfr_field *field)
{
	px_jfr_spend(fields->chunk, 0);
	if (type->shape < JFR_STRING)
		put_number(fields, px_jfr_read_number(cursor, type->shape), type, field);
	else if (type->shape == JFR_STRING)
		put_string(fields, cursor, type, field);
	else if (type->is_simple)
		put_field(fields, cursor, &type->fields[0]);
	else
		put_object(fields, cursor, type, NULL);
}

void
px_jfr_read_all_fields(jfr_fields *fields, const jfr_chunk *chunk, const jfr_type *type,
					   px_cursor record, const jfr_field *left_out)
{
	px_cursor checked = record;

	/* This refuses undeclared types, as indexing the pools did for the constants. */
	px_jfr_skip_value(chunk, &checked, type);
	fields->chunk = chunk;
	fields->depth = fields->count = 0;
	fields->texts.size = 0;
	put_object(fields, &record, type, left_out);
}
