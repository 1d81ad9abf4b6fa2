/*
 *	preamble CRLF --BOUNDARY CRLF headers CRLF CRLF content CRLF --BOUNDARY-- epilogue
 *
 * A body without its last delimiter is an error, so an upload that was cut is never half stored.
 */
#include "gateway/http/multipart.h"

#include <stdio.h>

#define MALFORMED "malformed multipart body"
#define CRLF PX_TEXT("\r\n")
#define DASHES PX_TEXT("--")

static void
skip_blanks(px_text *text)
{
	while (px_take_prefix(text, " ") || px_take_prefix(text, "\t"))
		continue;
}

/* Takes what precedes "end", and "end" too.  Takes nothing if there is none. */
static bool
take_until(px_text *text, px_text end, px_text *taken)
{
	const char *found = memmem(text->data, text->size, end.data, end.size);

	if (found == NULL)
		return false;
	*taken = (px_text){text->data, found - text->data};
	*text = px_text_from(*text, taken->size + end.size);
	return true;
}

/* A quoted value is left with its backslashes: no boundary has one, and browsers escape with %. */
static px_text
take_value(px_text *text)
{
	bool is_quoted = px_take_prefix(text, "\"");
	px_text value = {text->data, 0};

	while (value.size < text->size && !strchr(is_quoted ? "\"" : "; \t", value.data[value.size]))
		value.size +=
			is_quoted && value.data[value.size] == '\\' && value.size + 1 < text->size ? 2 : 1;
	*text = px_text_from(*text, value.size);
	return value;
}

/* From a header such as: form-data; name="profile"; filename="a;b".  Empty if it is absent. */
static px_text
find_parameter(px_text header, px_text wanted)
{
	px_text skipped;
	px_text key;

	while (take_until(&header, PX_TEXT(";"), &skipped))
	{
		px_text value;

		skip_blanks(&header);
		if (!take_until(&header, PX_TEXT("="), &key))
			break;
		value = take_value(&header);
		if (px_text_equal_any_case(key, wanted))
			return value;
	}
	return PX_EMPTY_TEXT;
}

static PX_NORETURN void
fail_here(const px_multipart *reader, const char *fault)
{
	px_malformed(&reader->input, (const uint8_t *) reader->rest.data, "%s", fault);
}

void
px_multipart_open(px_multipart *reader, px_host *host, px_text content_type, px_bytes body)
{
	px_text boundary = find_parameter(content_type, PX_TEXT("boundary"));
	px_text delimiter;
	px_text preamble;

	*reader = (px_multipart){{host, MALFORMED, PX_MALFORMED, body}, px_as_text(body)};
	if (boundary.size == 0 || boundary.size > PX_MAX_BOUNDARY)
		px_fail(host, PX_MALFORMED, MALFORMED, NULL,
				"Content-Type must name a boundary of 1 to %d characters.", PX_MAX_BOUNDARY);
	snprintf(reader->delimiter, sizeof(reader->delimiter), "\r\n--%.*s", (int) boundary.size,
			 boundary.data);
	delimiter = px_text_of(reader->delimiter);
	if (!px_take_text(&reader->rest, px_text_from(delimiter, CRLF.size)) &&
		!take_until(&reader->rest, delimiter, &preamble))
		fail_here(reader, "there is no boundary");
}

static void
read_headers(px_multipart *reader, px_form_part *part)
{
	part->name = part->file_name = PX_EMPTY_TEXT;
	for (;;)
	{
		px_text line;

		px_poll(reader->input.host);
		if (!take_until(&reader->rest, CRLF, &line))
			fail_here(reader, "the headers of a part do not end");
		if (line.size == 0)
			return;
		if (px_text_equal_any_case(px_text_before(line, ':'), PX_TEXT("Content-Disposition")))
		{
			part->name = find_parameter(line, PX_TEXT("name"));
			part->file_name = find_parameter(line, PX_TEXT("filename"));
		}
	}
}

bool
px_multipart_next(px_multipart *reader, px_form_part *part)
{
	px_text content;

	if (px_text_starts_with(reader->rest, DASHES))
		return false;
	skip_blanks(&reader->rest);
	if (!px_take_text(&reader->rest, CRLF))
		fail_here(reader, "a boundary is followed by neither a part nor the end");
	read_headers(reader, part);
	if (!take_until(&reader->rest, px_text_of(reader->delimiter), &content))
		fail_here(reader, "a part starts and does not end");
	part->content = (px_bytes){(const uint8_t *) content.data, content.size};
	return true;
}
