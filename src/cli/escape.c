/* Escaping for terminals and for CSV. */
#include "cli/escape.h"

#include <langinfo.h>
#include <locale.h>
#include <wchar.h>

typedef struct character
{
	px_text bytes;
	uint32_t code_point; /* or the one byte, if it is not valid */
	bool is_valid;
} character;

static bool is_utf8;

/* The C locale is what containers and cron have, and there the bytes are UTF-8 in practice. */
void
px_choose_locale(void)
{
	const char *name = setlocale(LC_CTYPE, "");

	if (name == NULL || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0)
		setlocale(LC_CTYPE, "C.UTF-8");
	is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool
px_locale_is_utf8(void)
{
	return is_utf8;
}

static character
take_character(px_text *text)
{
	int size = px_utf8_next(*text);
	character taken = {{text->data, size > 0 ? size : 1}, (uint8_t) text->data[0], size > 0};

	if (taken.is_valid)
		taken.code_point = px_utf8_decode(*text, size);
	*text = px_text_from(*text, taken.bytes.size);
	return taken;
}

/* C0, DEL and C1, and the characters that break a line or reverse its direction. */
static bool
is_control(uint32_t c)
{
	return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x061C || c == 0x200E || c == 0x200F ||
		   (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

/* Less than 0 for a character that has to be escaped. */
static int
columns_of(character c)
{
	if (!c.is_valid || is_control(c.code_point))
		return -1;
	if (c.code_point < 0x80)
		return 1;
	return is_utf8 ? wcwidth((wchar_t) c.code_point) : -1;
}

static size_t
put_escape(px_buffer *buffer, character c)
{
	size_t start = buffer->size;

	if (c.bytes.size == 1)
		px_put_format(buffer, "\\x%02" PRIx32, c.code_point);
	else if (c.code_point <= 0xFFFF)
		px_put_format(buffer, "\\u%04" PRIx32, c.code_point);
	else
		px_put_format(buffer, "\\U%08" PRIx32, c.code_point);
	return buffer->size - start;
}

size_t
px_put_printable(px_buffer *buffer, px_text text)
{
	size_t total = 0;

	while (text.size > 0)
	{
		character c = take_character(&text);
		int columns = columns_of(c);

		if (columns >= 0)
			px_put_text(buffer, c.bytes);
		total += columns >= 0 ? (size_t) columns : put_escape(buffer, c);
	}
	return total;
}

void
px_put_printable_lines(px_buffer *buffer, px_text text)
{
	for (;;)
	{
		px_text line = px_text_before(text, '\n');

		px_put_printable(buffer, line);
		if (line.size == text.size)
			return;
		px_put_byte(buffer, '\n');
		text = px_text_from(text, line.size + 1);
	}
}

/* COPY tells an empty string from NULL by its quotes.  Some spreadsheets split at ; and tab too. */
static bool
needs_csv_quotes(px_text text)
{
	for (size_t i = 0; i < text.size; i++)
		if (strchr(",\"\r\n;\t", text.data[i]))
			return true;
	return text.size == 0;
}

/* The apostrophe is among these, so that dropping the first one always gives the text back. */
static bool
needs_apostrophe(px_text text)
{
	static const char *const starts[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠", "'"};

	while (text.size > 0 && (uint8_t) text.data[0] <= ' ')
		text = px_text_from(text, 1);
	for (size_t i = 0; i < px_lengthof(starts); i++)
		if (px_text_starts_with(text, px_text_of(starts[i])))
			return true;
	return false;
}

void
px_put_csv_text(px_buffer *buffer, px_text text)
{
	px_text quote = needs_csv_quotes(text) ? PX_TEXT("\"") : PX_EMPTY_TEXT;

	px_put_text(buffer, quote);
	if (needs_apostrophe(text))
		px_put_byte(buffer, '\'');
	for (size_t i = 0; i < text.size; i++)
	{
		if (text.data[i] == '"')
			px_put_byte(buffer, '"');
		px_put_byte(buffer, text.data[i]);
	}
	px_put_text(buffer, quote);
}
