/*
 * OTLP's messages are decoded by hand.  One of them nests without limit, and the numbers of a
 * sample's fields depend on a layout that only their wire types betray.
 */
#ifndef PX_OTLP_FIELDS_H
#define PX_OTLP_FIELDS_H

#include "wire/protobuf.h"

/* No message that is read has a higher number. */
#define OTLP_LAST_FIELD 12

typedef struct otlp_field
{
	uint64_t number; /* 0 in a record that lacks it */
	ProtobufCWireType wire_type;
	uint64_t value;	 /* 0 if it has bytes */
	px_cursor bytes; /* none, if it has a value */
} otlp_field;

/* A message's fields by number: the last of each. */
typedef struct otlp_record
{
	otlp_field fields[OTLP_LAST_FIELD + 1];
} otlp_record;

/* Starts as {arena}. */
typedef struct otlp_numbers
{
	px_arena *arena;
	uint64_t *items;
	uint32_t count;
} otlp_numbers;

/* These return false at the end of the message.  The second skips all other fields. */
extern bool px_otlp_next_field(px_cursor *message, otlp_field *field);
extern bool px_otlp_next_part(px_cursor *message, uint64_t number, px_cursor *part);

extern void px_otlp_read_record(px_cursor message, otlp_record *record);

/* These fail if the field has another wire type.  An absent one is zero, or empty. */
extern uint64_t px_otlp_number(const otlp_field *field);
extern px_cursor px_otlp_bytes(const otlp_field *field);

/* Appends one occurrence of a repeated number, packed or not. */
extern void px_otlp_add_numbers(otlp_numbers *list, const otlp_field *field, bool is_fixed);

/* Appends every occurrence of a repeated varint. */
extern void px_otlp_collect(otlp_numbers *list, px_cursor message, uint64_t number);

extern void px_otlp_put_hex(px_buffer *out, px_cursor bytes);

PX_INLINE bool
px_otlp_has_bytes(const otlp_field *field)
{
	return field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
}

#endif
