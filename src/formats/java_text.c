/* UTF-16 and modified UTF-8 to UTF-8. */
#include "formats/java_text.h"

void
px_flush_units(px_unit_writer *writer)
{
	if (writer->high_surrogate)
		px_put_code_point(writer->out, writer->high_surrogate);
	writer->high_surrogate = 0;
}

void
px_put_unit(px_unit_writer *writer, uint32_t unit)
{
	px_poll(writer->out->arena->host);

	/* A JDK writes the names and descriptions of all its events in this way, in every chunk. */
	if (unit > 0 && unit < 0x80 && !writer->high_surrogate)
	{
		px_put_byte(writer->out, unit);
		return;
	}
	if (writer->high_surrogate && unit >= 0xDC00 && unit <= 0xDFFF)
	{
		unit = 0x10000 + ((writer->high_surrogate - 0xD800) << 10) + (unit - 0xDC00);
		writer->high_surrogate = 0;
	}
	px_flush_units(writer);
	if (unit >= 0xD800 && unit <= 0xDBFF)
		writer->high_surrogate = unit;
	else
		px_put_code_point(writer->out, unit);
}

/* The JDK and async-profiler write a surrogate as three bytes of its own, and NUL as C0 80. */
void
px_put_modified_utf8(px_buffer *out, px_text text)
{
	px_unit_writer writer = {out};

	while (text.size > 0)
	{
		const uint8_t *bytes = (const uint8_t *) text.data;
		size_t size = px_utf8_valid_size(text);

		if (size > 0)
		{
			px_flush_units(&writer);
			px_put(out, bytes, size);
		}
		else if (text.size >= 3 && bytes[0] == 0xED && (bytes[1] & 0xE0) == 0xA0 &&
				 (bytes[2] & 0xC0) == 0x80)
		{
			px_put_unit(&writer, 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F));
			size = 3;
		}
		else
		{
			px_put_unit(&writer, 0xFFFD);
			size = px_text_starts_with(text, PX_TEXT("\xC0\x80")) ? 2 : -px_utf8_next(text);
		}
		text = px_text_from(text, size);
	}
	px_flush_units(&writer);
}
