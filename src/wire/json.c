/*
 * An HTML parser looks for "</script" and "<!--" without regard to JSON's quotes, so no "<" is ever
 * written.  With the rest of Unicode escaped too, no client encoding or editor can spoil a name.
 */
#include "wire/json.h"

/* Takes the first character off the text.  A title in an SQL_ASCII database may be any bytes. */
static uint32_t
take_code_point(px_text *text)
{
	int size = px_utf8_next(*text);
	uint32_t code_point = size < 0 ? PX_REPLACEMENT_CHARACTER : px_utf8_decode(*text, size);

	*text = px_text_from(*text, size < 0 ? -size : size);
	return code_point;
}

static bool
is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
}

static void
put_escape(px_buffer *buffer, uint32_t code_point)
{
	if (code_point < 0x10000)
		px_put_format(buffer, "\\u%04x", code_point);
	else
		px_put_format(buffer, "\\u%04x\\u%04x", 0xD800 + ((code_point - 0x10000) >> 10),
					  0xDC00 + (code_point & 0x3FF));
}

void
px_put_json_string(px_buffer *buffer, px_text text)
{
	px_put_byte(buffer, '"');
	while (text.size > 0)
	{
		size_t plain = 0;

		px_poll(buffer->arena->host);
		while (plain < text.size && is_plain(text.data[plain]))
			plain++;
		px_put(buffer, text.data, plain);
		text = px_text_from(text, plain);
		if (text.size > 0)
			put_escape(buffer, take_code_point(&text));
	}
	px_put_byte(buffer, '"');
}
