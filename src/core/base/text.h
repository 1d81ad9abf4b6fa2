/*
 * Runs of bytes and of text that something else owns.  Text that enters a profile is valid UTF-8
 * without NUL, which is what PostgreSQL accepts.
 */
#ifndef PX_TEXT_H
#define PX_TEXT_H

#include <string.h>

#include "core/base/arena.h"

typedef struct px_bytes
{
	const uint8_t *data;
	size_t size;
} px_bytes;

typedef struct px_text
{
	const char *data;
	size_t size;
} px_text;

#define PX_TEXT(literal) ((px_text){"" literal, sizeof(literal) - 1})
#define PX_EMPTY_TEXT PX_TEXT("")

/* The code point that stands in for what is not valid. */
#define PX_REPLACEMENT_CHARACTER 0xFFFD

#define PX_BYTE_ORDER_MARK "\xEF\xBB\xBF"

PX_INLINE bool
px_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

PX_INLINE px_text
px_text_of(const char *string)
{
	return (px_text){string, strlen(string)};
}

PX_INLINE px_text
px_as_text(px_bytes bytes)
{
	return (px_text){(const char *) bytes.data, bytes.size};
}

/* What follows the first "offset" bytes.  An empty text's data may be NULL, which takes no sum. */
PX_INLINE px_text
px_text_from(px_text text, size_t offset)
{
	return offset == 0 ? text : (px_text){text.data + offset, text.size - offset};
}

PX_INLINE bool
px_text_equal(px_text a, px_text b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

PX_INLINE bool
px_text_is(px_text text, const char *string)
{
	return px_text_equal(text, px_text_of(string));
}

PX_INLINE bool
px_text_starts_with(px_text text, px_text prefix)
{
	return text.size >= prefix.size && px_text_equal((px_text){text.data, prefix.size}, prefix);
}

PX_INLINE bool
px_text_ends_with(px_text text, px_text suffix)
{
	return text.size >= suffix.size &&
		   px_text_equal(px_text_from(text, text.size - suffix.size), suffix);
}

/* These two take nothing unless they return true. */
PX_INLINE bool
px_take_text(px_text *text, px_text prefix)
{
	if (!px_text_starts_with(*text, prefix))
		return false;
	*text = px_text_from(*text, prefix.size);
	return true;
}

PX_INLINE bool
px_take_prefix(px_text *text, const char *prefix)
{
	return px_take_text(text, px_text_of(prefix));
}

PX_INLINE bool
px_is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

PX_INLINE px_text
px_trim_start(px_text text)
{
	while (text.size > 0 && px_is_space(text.data[0]))
		text = px_text_from(text, 1);
	return text;
}

PX_INLINE px_text
px_trim_end(px_text text)
{
	while (text.size > 0 && px_is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

PX_INLINE px_text
px_trim(px_text text)
{
	return px_trim_end(px_trim_start(text));
}

/* By bytes, a prefix first. */
extern int px_text_compare(px_text a, px_text b);

/* Folds ASCII only, so that no locale can change an answer. */
extern bool px_text_equal_any_case(px_text a, px_text b);

/* Whether "pattern" is the whole of "text", with each % standing for any run of bytes. */
extern bool px_text_matches(px_host *host, px_text text, px_text pattern);

/* What precedes the first "separator", and what follows the last; all of the text without one. */
extern px_text px_text_before(px_text text, char separator);
extern px_text px_text_after_last(px_text text, char separator);

/* Reads digits alone, and refuses a number that does not fit. */
extern bool px_text_to_number(px_text text, uint64_t *number);

/* The copy has a NUL after it. */
extern px_text px_text_copy(px_arena *arena, px_text text);

/* Whether it is ASCII without NUL, so that every part of it is valid too. */
extern bool px_text_is_ascii(px_text text);

/* The size of the longest prefix that is valid UTF-8 without NUL. */
extern size_t px_utf8_valid_size(px_text text);

/* At most the first "max_size" bytes of valid text, without a part of a character. */
extern px_text px_utf8_cut(px_text text, size_t max_size);

/* The size of the character that text starts with, or less than 0: that of the invalid part. */
extern int px_utf8_next(px_text text);

/* The code point of the valid character of this size that text starts with. */
PX_INLINE uint32_t
px_utf8_decode(px_text text, int size)
{
	uint32_t code_point = (uint8_t) text.data[0] & (size == 1 ? 0x7F : 0x7F >> size);

	for (int i = 1; i < size; i++)
		code_point = code_point << 6 | (text.data[i] & 0x3F);
	return code_point;
}

PX_INLINE bool
px_utf8_is_valid(px_text text)
{
	return px_utf8_valid_size(text) == text.size;
}

#endif
