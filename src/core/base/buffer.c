/* Appending numbers and text to a buffer. */
#include "core/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void
px_buffer_free(px_buffer *buffer)
{
	px_free(buffer->arena, buffer->data);
	*buffer = (px_buffer){buffer->arena};
}

void
px_put_format(px_buffer *buffer, const char *format, ...)
{
	size_t room = 64;

	px_spend(buffer->arena->host, 1, PX_PRICE_ENTRY);
	for (;;)
	{
		va_list arguments;
		char *place = (char *) px_buffer_room(buffer, room);
		size_t size;

		va_start(arguments, format);
		size = vsnprintf(place, room, format, arguments);
		va_end(arguments);
		if (size < room)
		{
			buffer->size += size;
			return;
		}
		room = size + 1;
	}
}

const char *
px_buffer_string(px_buffer *buffer)
{
	*px_buffer_room(buffer, 1) = '\0';
	return (const char *) buffer->data;
}

void
px_put_fixed(px_buffer *buffer, uint64_t value, int width)
{
	for (int i = 0; i < width; i++)
		px_put_byte(buffer, (uint8_t) (value >> (8 * i)));
}

void
px_put_varint(px_buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		px_put_byte(buffer, (uint8_t) (value | 0x80));
	px_put_byte(buffer, (uint8_t) value);
}

void
px_put_sized(px_buffer *buffer, px_text text)
{
	px_put_varint(buffer, text.size);
	px_put_text(buffer, text);
}

void
px_put_code_point(px_buffer *buffer, uint32_t code_point)
{
	static const uint8_t lead_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
	int trailing;

	if (code_point == 0 || (code_point >= 0xD800 && code_point <= 0xDFFF) || code_point > 0x10FFFF)
		code_point = PX_REPLACEMENT_CHARACTER;
	trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
	px_put_byte(buffer, lead_marks[trailing] | code_point >> (6 * trailing));
	while (trailing-- > 0)
		px_put_byte(buffer, 0x80 | (code_point >> (6 * trailing) & 0x3F));
}

void
px_put_repaired(px_buffer *buffer, px_text text)
{
	for (;;)
	{
		size_t valid = px_utf8_valid_size(text);

		px_poll(buffer->arena->host);
		px_spend(buffer->arena->host, 1, PX_PRICE_ITEM);
		px_put(buffer, text.data, valid);
		if (valid == text.size)
			return;
		text = px_text_from(text, valid);
		text = px_text_from(text, -px_utf8_next(text));
		px_put_code_point(buffer, PX_REPLACEMENT_CHARACTER);
	}
}

px_text
px_repair(px_buffer *scratch, px_text text)
{
	if (px_text_is_ascii(text))
		return text;
	px_spend(scratch->arena->host, text.size, PX_PRICE_SCANNED_BYTE);
	if (px_utf8_is_valid(text))
		return text;
	scratch->size = 0;
	px_put_repaired(scratch, text);
	return px_buffer_text(scratch);
}
