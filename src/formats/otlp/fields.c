/* As in protobuf, fields come in any order, the last of each wins, and unknown ones are skipped. */
#include "formats/otlp/fields.h"

static px_cursor
nothing_at(px_cursor cursor)
{
	cursor.end = cursor.at;
	return cursor;
}

static PX_NORETURN void
refuse_wire_type(const otlp_field *field)
{
	px_malformed(field->bytes.input, field->bytes.at, "field %" PRIu64 " cannot have wire type %d",
				 field->number, (int) field->wire_type);
}

bool
px_otlp_next_field(px_cursor *message, otlp_field *field)
{
	uint64_t tag;

	if (px_left(message) == 0)
		return false;
	px_poll(message->input->host);
	px_spend(message->input->host, 1, PX_PRICE_ITEM);
	tag = px_read_tag(message);
	*field = (otlp_field){tag >> 3, tag & 7, 0, nothing_at(*message)};
	if (field->number == 0)
		refuse_wire_type(field);
	if (px_otlp_has_bytes(field))
		field->bytes = px_read_delimited(message);
	else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
		field->value = px_read_varint(message);
	else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
		field->value = px_read_little_endian(message, 8);
	else if (field->wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
		field->value = px_read_little_endian(message, 4);
	else
		refuse_wire_type(field);
	return true;
}

bool
px_otlp_next_part(px_cursor *message, uint64_t number, px_cursor *part)
{
	otlp_field field;

	while (px_otlp_next_field(message, &field))
		if (field.number == number)
		{
			*part = px_otlp_bytes(&field);
			return true;
		}
	return false;
}

void
px_otlp_read_record(px_cursor message, otlp_record *record)
{
	otlp_field field = {.bytes = nothing_at(message)};

	px_spend(message.input->host, 1, PX_PRICE_LOOKUP);
	for (size_t i = 0; i < px_lengthof(record->fields); i++)
		record->fields[i] = field;
	while (px_otlp_next_field(&message, &field))
		if (field.number <= OTLP_LAST_FIELD)
			record->fields[field.number] = field;
}

uint64_t
px_otlp_number(const otlp_field *field)
{
	if (px_otlp_has_bytes(field))
		refuse_wire_type(field);
	return field->value;
}

px_cursor
px_otlp_bytes(const otlp_field *field)
{
	if (field->number != 0 && !px_otlp_has_bytes(field))
		refuse_wire_type(field);
	return field->bytes;
}

static void
add_number(otlp_numbers *list, uint64_t number)
{
	px_poll(list->arena->host);
	list->items = px_reserve(list->arena, list->items, (size_t) list->count + 1, sizeof(uint64_t));
	list->items[list->count++] = number;
}

void
px_otlp_add_numbers(otlp_numbers *list, const otlp_field *field, bool is_fixed)
{
	px_cursor packed = field->bytes;

	if (!px_otlp_has_bytes(field))
		add_number(list, field->value);
	px_spend(list->arena->host, px_left(&packed), PX_PRICE_PARSED_BYTE);
	while (px_left(&packed) > 0)
		add_number(list, is_fixed ? px_read_little_endian(&packed, 8) : px_read_varint(&packed));
}

void
px_otlp_collect(otlp_numbers *list, px_cursor message, uint64_t number)
{
	otlp_field field;

	while (px_otlp_next_field(&message, &field))
		if (field.number == number)
			px_otlp_add_numbers(list, &field, false);
}

void
px_otlp_put_hex(px_buffer *out, px_cursor bytes)
{
	px_spend(out->arena->host, px_left(&bytes), PX_PRICE_PARSED_BYTE);
	for (; bytes.at < bytes.end; bytes.at++)
	{
		px_poll(out->arena->host);
		px_put_byte(out, "0123456789abcdef"[*bytes.at >> 4]);
		px_put_byte(out, "0123456789abcdef"[*bytes.at & 15]);
	}
}
