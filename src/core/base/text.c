/* Comparing, cutting and checking text. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for memmem and memrchr */
#endif

#include "core/base/text.h"

int
px_text_compare(px_text a, px_text b)
{
	size_t common = a.size < b.size ? a.size : b.size;
	int order = common ? memcmp(a.data, b.data, common) : 0;

	return order ? order : (a.size > b.size) - (a.size < b.size);
}

static int
ascii_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

bool
px_text_equal_any_case(px_text a, px_text b)
{
	if (a.size != b.size)
		return false;
	for (size_t i = 0; i < a.size; i++)
		if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
			return false;
	return true;
}

/* With % as the only wildcard, the leftmost place for each literal part is always a right one. */
bool
px_text_matches(px_host *host, px_text text, px_text pattern)
{
	px_text part = px_text_before(pattern, '%');

	if (part.size == pattern.size)
		return px_text_equal(text, pattern);
	if (!px_text_starts_with(text, part))
		return false;
	text = px_text_from(text, part.size);
	for (;;)
	{
		const char *found;

		px_poll(host);
		pattern = px_text_from(pattern, part.size + 1);
		part = px_text_before(pattern, '%');
		if (part.size == pattern.size)
			return px_text_ends_with(text, part);
		found = memmem(text.data, text.size, part.data, part.size);
		if (found == NULL)
			return false;
		text = px_text_from(text, found - text.data + part.size);
	}
}

px_text
px_text_before(px_text text, char separator)
{
	const char *found = text.size ? memchr(text.data, separator, text.size) : NULL;

	return found ? (px_text){text.data, found - text.data} : text;
}

px_text
px_text_after_last(px_text text, char separator)
{
	const char *found = text.size ? memrchr(text.data, separator, text.size) : NULL;

	return found ? px_text_from(text, found + 1 - text.data) : text;
}

bool
px_text_to_number(px_text text, uint64_t *number)
{
	*number = 0;
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] < '0' || text.data[i] > '9' ||
			__builtin_mul_overflow(*number, 10, number) ||
			__builtin_add_overflow(*number, text.data[i] - '0', number))
			return false;
	return text.size > 0;
}

px_text
px_text_copy(px_arena *arena, px_text text)
{
	char *copy = px_alloc(arena, text.size + 1, 1);

	if (text.size)
		memcpy(copy, text.data, text.size);
	copy[text.size] = '\0';
	return (px_text){copy, text.size};
}

int
px_utf8_next(px_text text)
{
	const uint8_t *bytes = (const uint8_t *) text.data;
	uint8_t lead = bytes[0];
	int size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;

	/* The second byte's range rules out overlong forms, surrogates and what is past U+10FFFF. */
	uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
	uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;

	if (lead < 0xC2 || lead > 0xF4)
		return lead > 0 && lead < 0x80 ? 1 : -1;
	for (int i = 1; i < size; i++)
	{
		if ((size_t) i == text.size || bytes[i] < low || bytes[i] > high)
			return -i;
		low = 0x80;
		high = 0xBF;
	}
	return size;
}

/* Whether eight bytes are all ASCII other than NUL. */
static bool
is_plain_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return ((word | (word - UINT64_C(0x0101010101010101))) & UINT64_C(0x8080808080808080)) == 0;
}

static size_t
plain_prefix_size(px_text text)
{
	size_t size = 0;

	while (text.size - size >= 8 && is_plain_word(text.data + size))
		size += 8;
	if (text.size - size < 8 && text.size >= 8 && is_plain_word(text.data + text.size - 8))
		return text.size;
	while (size < text.size && (int8_t) text.data[size] > 0)
		size++;
	return size;
}

bool
px_text_is_ascii(px_text text)
{
	return plain_prefix_size(text) == text.size;
}

size_t
px_utf8_valid_size(px_text text)
{
	size_t valid = plain_prefix_size(text);

	while (valid < text.size)
	{
		int size = px_utf8_next(px_text_from(text, valid));

		if (size < 0)
			break;
		valid += size;
		valid += plain_prefix_size(px_text_from(text, valid));
	}
	return valid;
}

px_text
px_utf8_cut(px_text text, size_t max_size)
{
	if (text.size > max_size)
		text.size = px_utf8_valid_size((px_text){text.data, max_size});
	return text;
}
