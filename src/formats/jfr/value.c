/* Skipping, finding and decoding values.  Values carry no length, so any type must be decodable. */
#include "formats/jfr/value.h"

#include "formats/jfr/encoding.h"

/* Real types nest three deep, and real strings are found in three steps. */
#define MAX_NESTING 32
#define MAX_STEPS_TO_STRING 8

static void skip_field(const jfr_chunk *chunk, px_cursor *cursor, const jfr_field *field,
					   int depth);

uint64_t
px_jfr_read_number(px_cursor *cursor, jfr_shape shape)
{
	if (shape == JFR_VARINT)
		return jfr_read_varint(cursor);
	return px_read_big_endian(cursor, shape == JFR_BYTE ? 1 : shape == JFR_FLOAT ? 4 : 8);
}

/* The first "count" of a struct. */
PX_INLINE void
skip_fields(const jfr_chunk *chunk, px_cursor *cursor, const jfr_type *type, uint32_t count,
			int depth)
{
	for (uint32_t i = 0; i < count; i++)
		if (i < type->leading_varints)
			jfr_read_varint(cursor);
		else
			skip_field(chunk, cursor, &type->fields[i], depth);
}

static void
skip_value(const jfr_chunk *chunk, px_cursor *cursor, const jfr_type *type, int depth)
{
	if (type->shape < JFR_STRING)
		px_jfr_read_number(cursor, type->shape);
	else if (type->shape == JFR_STRING)
		px_jfr_skip_string(cursor);
	else
		skip_fields(chunk, cursor, type, type->field_count, depth + 1);
}

/* Every field takes a byte or more, so no count and no nesting can make this loop in place. */
static void
skip_field(const jfr_chunk *chunk, px_cursor *cursor, const jfr_field *field, int depth)
{
	const jfr_type *type = field->type;
	size_t count = field->is_array ? px_check_count(cursor, jfr_read_varint(cursor)) : 1;

	if (field->is_reference || count == 0)
	{
		px_jfr_skip_varints(cursor, count);
		return;
	}
	if (type == NULL || (type->shape == JFR_STRUCT && type->field_count == 0) ||
		depth > MAX_NESTING)
		px_malformed(cursor->input, cursor->at,
					 "a value's type %" PRIu64 " is undeclared, empty or nested too deeply",
					 field->type_id);
	if (type->shape == JFR_STRUCT && type->leading_varints == type->field_count)
		px_jfr_skip_varints(cursor, (uint64_t) count * type->field_count);
	else
		for (; count > 0; count--)
		{
			px_poll(chunk->arena->host);
			skip_value(chunk, cursor, type, depth);
		}
}

void
px_jfr_skip_value(const jfr_chunk *chunk, px_cursor *cursor, const jfr_type *type)
{
	skip_value(chunk, cursor, type, 0);
}

void
px_jfr_skip_field(const jfr_chunk *chunk, px_cursor *cursor, const jfr_field *field)
{
	skip_field(chunk, cursor, field, 0);
}

jfr_slot
px_jfr_field_slot(jfr_layout *layout, const jfr_field *field)
{
	jfr_slot slot = {field};

	if (field == NULL)
		return slot;
	slot.index = 1 + (field - layout->type->fields);
	if (jfr_is_number(field) && field->type->bits > 0)
		slot.sign_shift = 64 - field->type->bits;
	if (slot.index > layout->count)
		layout->count = slot.index;
	return slot;
}

jfr_slot
px_jfr_slot(jfr_layout *layout, const char *name)
{
	return px_jfr_field_slot(layout, px_jfr_field(layout->type, name));
}

jfr_slot
px_jfr_number_slot(jfr_layout *layout, const char *name)
{
	const jfr_field *field = px_jfr_field(layout->type, name);

	return px_jfr_field_slot(layout, field && jfr_is_number(field) ? field : NULL);
}

const uint8_t *
px_jfr_read_mixed_fields(const jfr_chunk *chunk, px_cursor cursor, jfr_layout layout)
{
	for (uint32_t i = 0; i < layout.count; i++)
	{
		const jfr_field *field = &layout.type->fields[i];

		if (field->is_reference && !field->is_array)
			layout.raw[1 + i] = jfr_read_varint(&cursor);
		else if (jfr_is_number(field))
			layout.raw[1 + i] = px_jfr_read_number(&cursor, field->type->shape);
		else
		{
			layout.raw[1 + i] = jfr_offset_of(chunk, &cursor);
			skip_field(chunk, &cursor, field, 0);
		}
	}
	return cursor.at;
}

jfr_value
px_jfr_pool_entry(const jfr_chunk *chunk, const jfr_type *type, uint64_t id)
{
	uint32_t offset = type ? px_map_get(&chunk->pool_offsets, id, type->number) : PX_NONE;

	return offset == PX_NONE ? (jfr_value){0} : (jfr_value){type, NULL, offset};
}

jfr_value
px_jfr_slot_value(const jfr_chunk *chunk, const jfr_layout *layout, jfr_slot slot)
{
	const jfr_field *field = slot.field;

	if (field == NULL || jfr_is_number(field))
		return (jfr_value){0};
	if (field->is_reference && !field->is_array)
		return px_jfr_pool_entry(chunk, field->type, jfr_raw(layout, slot));
	return (jfr_value){field->type, field->is_array ? field : NULL, jfr_raw(layout, slot)};
}

double
px_jfr_real_of_bits(uint64_t bits, jfr_shape shape)
{
	float single;
	double real;

	if (shape == JFR_FLOAT)
		return *(float *) memcpy(&single, &(uint32_t){bits}, sizeof(single));
	if (shape == JFR_DOUBLE)
		return *(double *) memcpy(&real, &bits, sizeof(real));
	return (double) (int64_t) bits;
}

double
px_jfr_slot_real(const jfr_layout *layout, jfr_slot slot)
{
	return px_jfr_real_of_bits(jfr_integer(layout, slot),
							   slot.field ? slot.field->type->shape : JFR_VARINT);
}

PX_INLINE px_cursor
find_member(const jfr_chunk *chunk, jfr_value value, const jfr_field *field)
{
	px_cursor cursor = jfr_cursor_at(chunk, value.offset);

	skip_fields(chunk, &cursor, value.type, field - value.type->fields, 0);
	px_jfr_spend(chunk, jfr_offset_of(chunk, &cursor) - value.offset);
	return cursor;
}

static jfr_value
member_at(const jfr_chunk *chunk, jfr_value value, const jfr_field *field)
{
	px_cursor cursor = find_member(chunk, value, field);

	if (field->is_reference && !field->is_array)
		return px_jfr_pool_entry(chunk, field->type, jfr_read_varint(&cursor));
	return (jfr_value){field->type, field->is_array ? field : NULL, jfr_offset_of(chunk, &cursor)};
}

static bool
is_struct(jfr_value value)
{
	return value.type && value.type->shape == JFR_STRUCT && value.type->field_count > 0 &&
		   !value.array;
}

jfr_value
px_jfr_member(const jfr_chunk *chunk, jfr_value value, const char *name)
{
	const jfr_field *field;

	if (!is_struct(value))
		return (jfr_value){0};
	field = px_jfr_field(value.type, name);
	if (field)
		return member_at(chunk, value, field);
	px_jfr_spend(chunk, value.type->field_count);
	return (jfr_value){0};
}

uint64_t
px_jfr_member_id(const jfr_chunk *chunk, jfr_value value, const char *name)
{
	const jfr_field *field = is_struct(value) ? px_jfr_field(value.type, name) : NULL;
	px_cursor cursor;

	if (field == NULL || !field->is_reference || field->is_array)
		return 0;
	cursor = find_member(chunk, value, field);
	return jfr_read_varint(&cursor);
}

uint64_t
px_jfr_number(const jfr_chunk *chunk, jfr_value value)
{
	px_cursor cursor = jfr_cursor_at(chunk, value.offset);

	if (value.type == NULL || value.array || value.type->shape >= JFR_STRING)
		return 0;
	return px_jfr_read_number(&cursor, value.type->shape);
}

double
px_jfr_real(const jfr_chunk *chunk, jfr_value value)
{
	return value.type ? px_jfr_real_of_bits(px_jfr_number(chunk, value), value.type->shape) : 0;
}

px_text
px_jfr_text(const jfr_chunk *chunk, jfr_value value, px_buffer *scratch)
{
	for (int step = 0; step < MAX_STEPS_TO_STRING && value.type && !value.array; step++)
	{
		px_cursor cursor = jfr_cursor_at(chunk, value.offset);
		px_cursor pooled = cursor;

		if (is_struct(value))
			value = member_at(chunk, value, &value.type->fields[0]);
		else if (value.type->shape != JFR_STRING)
			break;
		else if (px_read_byte(&pooled) == JFR_POOLED_STRING)
			value = px_jfr_pool_entry(chunk, value.type, jfr_read_varint(&pooled));
		else
		{
			px_text text = px_jfr_read_string(&cursor, scratch);

			px_jfr_spend(chunk, jfr_offset_of(chunk, &cursor) - value.offset);
			return text;
		}
	}
	return PX_EMPTY_TEXT;
}
