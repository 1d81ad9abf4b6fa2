/*
 * Reading values by their declared types, in two ways.
 *
 * Events and frames are many, so their leading fields are read in one go into an array of raw
 * numbers: an integer, the bits of a float, a pool id, or else the offset at which the value lies.
 * Everything that they refer to is read once, by name, through jfr_value.
 */
#ifndef PX_JFR_VALUE_H
#define PX_JFR_VALUE_H

#include "core/base/buffer.h"
#include "formats/jfr/metadata.h"

/* A value that has been found, with references followed.  References dangle in real files. */
typedef struct jfr_value
{
	const jfr_type *type;	/* NULL if the value is absent; then all below give 0, "" or absent */
	const jfr_field *array; /* the field, if this is an array of "type" */
	uint32_t offset;
} jfr_value;

/* Where a field lands among the raw numbers.  An absent field, {0}, lands on one that is always 0.
 */
typedef struct jfr_slot
{
	const jfr_field *field;
	uint32_t index;
	int sign_shift; /* cuts an integer to its width: line -1 arrives as 4294967295 */
} jfr_slot;

/*
 * A plan for reading the fields of one type, up to the last that a slot was asked for.  Starts as
 * {type}.  Before reading, the caller points "raw" at room for jfr_raw_count numbers.
 */
typedef struct jfr_layout
{
	const jfr_type *type;
	uint32_t count;
	uint64_t *raw;
} jfr_layout;

extern void px_jfr_skip_value(const jfr_chunk *chunk, px_cursor *cursor, const jfr_type *type);
extern void px_jfr_skip_field(const jfr_chunk *chunk, px_cursor *cursor, const jfr_field *field);

/* A number of this shape, as its bits; and those bits of a float or a double, as its value. */
extern uint64_t px_jfr_read_number(px_cursor *cursor, jfr_shape shape);
extern double px_jfr_real_of_bits(uint64_t bits, jfr_shape shape);

extern jfr_slot px_jfr_field_slot(jfr_layout *layout, const jfr_field *field);
extern jfr_slot px_jfr_slot(jfr_layout *layout, const char *name);

/* As px_jfr_slot, but a field that is not a number counts as absent. */
extern jfr_slot px_jfr_number_slot(jfr_layout *layout, const char *name);

/* For jfr_read_fields.  Returns where the fields end. */
extern const uint8_t *px_jfr_read_mixed_fields(const jfr_chunk *chunk, px_cursor cursor,
											   jfr_layout layout);

extern jfr_value px_jfr_pool_entry(const jfr_chunk *chunk, const jfr_type *type, uint64_t id);

/* The value in a slot that holds a reference, a string, an array or a struct. */
extern jfr_value px_jfr_slot_value(const jfr_chunk *chunk, const jfr_layout *layout, jfr_slot slot);
extern jfr_value px_jfr_member(const jfr_chunk *chunk, jfr_value value, const char *name);

/* The pool id in a member that is a reference; 0 for any other. */
extern uint64_t px_jfr_member_id(const jfr_chunk *chunk, jfr_value value, const char *name);
extern uint64_t px_jfr_number(const jfr_chunk *chunk, jfr_value value);
extern double px_jfr_real(const jfr_chunk *chunk, jfr_value value);
extern double px_jfr_slot_real(const jfr_layout *layout, jfr_slot slot);

/* Of a string, or of a type that wraps one as Symbol does.  May replace what "scratch" held. */
extern px_text px_jfr_text(const jfr_chunk *chunk, jfr_value value, px_buffer *scratch);

PX_INLINE bool
jfr_is_number(const jfr_field *field)
{
	return field->type && field->type->shape < JFR_STRING && !field->is_array &&
		   !field->is_reference;
}

PX_INLINE size_t
jfr_raw_count(const jfr_layout *layout)
{
	return 1 + (size_t) layout->count;
}

PX_INLINE void
jfr_read_fields(const jfr_chunk *chunk, px_cursor *cursor, const jfr_layout *layout)
{
	uint64_t *raw = layout->raw;
	uint32_t count = layout->count;

	raw[0] = 0;
	if (px_unlikely(count > layout->type->leading_varints))
		cursor->at = px_jfr_read_mixed_fields(chunk, *cursor, *layout);
	else
		for (uint32_t i = 1; i <= count; i++)
			raw[i] = jfr_read_varint(cursor);
}

PX_INLINE uint64_t
jfr_raw(const jfr_layout *layout, jfr_slot slot)
{
	return layout->raw[slot.index];
}

PX_INLINE int64_t
jfr_integer(const jfr_layout *layout, jfr_slot slot)
{
	return (int64_t) (layout->raw[slot.index] << slot.sign_shift) >> slot.sign_shift;
}

/* With the raw number, this identifies a slot's value within the chunk.  It fits 30 bits. */
PX_INLINE uint32_t
jfr_slot_space(jfr_slot slot)
{
	if (slot.field == NULL || slot.field->type == NULL)
		return 0;
	return 1 + 2 * slot.field->type->number + (slot.field->is_reference && !slot.field->is_array);
}

#endif
