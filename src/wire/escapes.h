/* Taking the parts of Go's strings and RE2's expressions off the front of valid text. */
#ifndef PX_ESCAPES_H
#define PX_ESCAPES_H

#include "core/base/text.h"

PX_INLINE bool
px_is_letter(uint32_t c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Whether text can hold this code point. */
PX_INLINE bool
px_is_character(uint32_t code)
{
	return code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/* The text must not be empty. */
PX_INLINE char
px_take_byte(px_text *text)
{
	*text = px_text_from(*text, 1);
	return text->data[-1];
}

/* The others take nothing unless they return true. */

/* A prefix, and then exactly "count" digits, of which there are at most eight. */
static inline bool
px_take_digits(px_text *text, const char *prefix, uint32_t base, size_t count, uint32_t *number)
{
	px_text rest = *text;

	if (!px_take_prefix(&rest, prefix) || rest.size < count)
		return false;
	for (*number = 0; count > 0; count--)
	{
		char c = px_take_byte(&rest);
		uint32_t digit = px_is_digit(c) ? c - '0' : px_is_letter(c) ? (c | 0x20) - 'a' + 10 : 16;

		if (digit >= base)
			return false;
		*number = *number * base + digit;
	}
	*text = rest;
	return true;
}

/* The letter of \n and its like. */
static inline bool
px_take_control_escape(px_text *text, uint32_t *code)
{
	static const char letters[] = "afnrtv";
	const char *found = text->size > 0 ? strchr(letters, *text->data) : NULL;

	if (found == NULL)
		return false;
	*code = (uint8_t) "\a\f\n\r\t\v"[found - letters];
	px_take_byte(text);
	return true;
}

#endif
