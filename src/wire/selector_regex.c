/*
 * RE2's syntax, which selectors use, rewritten for PostgreSQL's engine, which can be cancelled.
 *
 * The two look alike, but \b, \x and a brace mean other things, and PostgreSQL takes flags only at
 * the very start.  So every literal is decoded and written anew, and what RE2 lacks is refused:
 * back references above all, which no automaton can match.
 */
#include <locale.h>
#include <wctype.h>

#include "wire/escapes.h"
#include "wire/selector.h"

#define CASE_BIT 0x20

/* Bounds the work for a range.  No alphabet is so long, and one that is inside has both cases. */
#define MAX_FOLDED_RANGE 1024

typedef struct translator
{
	px_text whole;
	px_text rest;
	px_buffer out;
	bool ignores_case;
	px_buffer open_groups; /* for each, "ignores_case" as it was outside */
} translator;

static PX_NORETURN void
refuse(const translator *t, const char *what)
{
	px_fail(t->out.arena->host, PX_BAD_ARGUMENT, "invalid regular expression in selector", NULL,
			"It has %s, at byte %zu.", what, t->whole.size - t->rest.size);
}

static void
put(translator *t, const char *syntax)
{
	px_put_text(&t->out, px_text_of(syntax));
}

static void
put_character(translator *t, uint32_t code)
{
	if (code < 0x80 && !px_is_letter(code) && !px_is_digit((char) code))
		put(t, "\\");
	px_put_code_point(&t->out, code);
}

static void
put_range(translator *t, uint32_t first, uint32_t last)
{
	put_character(t, first);
	put(t, "-");
	put_character(t, last);
}

/* The character itself, if it has no other case or that is not asked for. */
static uint32_t
other_case(const translator *t, uint32_t code)
{
	static locale_t unicode;

	if (!t->ignores_case)
		return code;
	if (code < 0x80)
		return px_is_letter(code) ? code ^ CASE_BIT : code;
	if (unicode == NULL)
		unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	if (unicode == NULL)
		refuse(t, "(?i) beyond ASCII, for which this system lacks the locale C.UTF-8");
	return iswlower_l(code, unicode) ? towupper_l(code, unicode) : towlower_l(code, unicode);
}

/* As a part of a class. */
static void
put_folded_range(translator *t, uint32_t first, uint32_t last)
{
	put_range(t, first, last);
	for (uint32_t code = first; t->ignores_case && code <= last && code - first < MAX_FOLDED_RANGE;
		 code++)
	{
		uint32_t other = other_case(t, code);

		if (other < first || other > last)
			put_character(t, other);
	}
}

/* Beyond ASCII it is no class, which in SQL_ASCII would hold single bytes. */
static void
put_literal(translator *t, uint32_t code)
{
	uint32_t other = other_case(t, code);

	if (other == code)
		put_character(t, code);
	else if (code < 0x80)
		px_put_format(&t->out, "[%c%c]", (char) code, (char) other);
	else
	{
		put(t, "(?:");
		put_character(t, code);
		put(t, "|");
		put_character(t, other);
		put(t, ")");
	}
}

static uint32_t
take_character(translator *t)
{
	int size;
	uint32_t code;

	if (t->rest.size == 0)
		refuse(t, "an end that comes too soon");
	size = px_utf8_next(t->rest);
	code = px_utf8_decode(t->rest, size);
	t->rest = px_text_from(t->rest, size);
	return code;
}

static bool
take_braced_code(translator *t, uint32_t *code)
{
	for (size_t digits = 1; digits <= 8; digits++)
	{
		px_text rest = t->rest;

		if (px_take_digits(&rest, "x{", 16, digits, code) && px_take_prefix(&rest, "}"))
		{
			t->rest = rest;
			return true;
		}
	}
	return false;
}

/* A character, or an escape that stands for one. */
static uint32_t
take_literal(translator *t)
{
	uint32_t code;

	if (!px_take_prefix(&t->rest, "\\"))
		return take_character(t);
	if (px_take_control_escape(&t->rest, &code) || px_take_digits(&t->rest, "x", 16, 2, &code) ||
		take_braced_code(t, &code) || px_take_digits(&t->rest, "", 8, 3, &code))
	{
		if (!px_is_character(code))
			refuse(t, "the code of a character that no label can hold");
		return code;
	}
	code = take_character(t);
	if (code >= 0x80 || px_is_letter(code) || px_is_digit((char) code))
		refuse(t, "an escape that is not supported");
	return code;
}

/* Each entry of the table is RE2's spelling and PostgreSQL's.  It ends with NULL. */
static bool
translate_one_of(translator *t, const char *const table[][2])
{
	for (; (*table)[0]; table++)
		if (px_take_prefix(&t->rest, (*table)[0]))
		{
			put(t, (*table)[1]);
			return true;
		}
	return false;
}

static bool
translate_shorthand(translator *t)
{
	static const char *const shorthands[][2] = {
		{"\\d", "\\d"}, {"\\D", "\\D"}, {"\\s", "\\s"}, {"\\S", "\\S"},
		{"\\w", "\\w"}, {"\\W", "\\W"}, {NULL},
	};

	return translate_one_of(t, shorthands);
}

/* As [:alpha:] within a class.  The engine judges the name. */
static bool
translate_named_class(translator *t)
{
	px_text rest = t->rest;
	px_text name;

	if (!px_take_prefix(&rest, "[:"))
		return false;
	if (px_take_prefix(&rest, "^"))
		refuse(t, "a negated named class, which is not supported");
	name = (px_text){rest.data, 0};
	for (; rest.size > 0 && px_is_letter(*rest.data); name.size++)
		px_take_byte(&rest);
	if (!px_take_prefix(&rest, ":]"))
		return false;
	if (t->ignores_case && (px_text_is(name, "lower") || px_text_is(name, "upper")))
		name = PX_TEXT("alpha");
	px_put_format(&t->out, "[:%.*s:]", (int) name.size, name.data);
	t->rest = rest;
	return true;
}

/* A closing bracket that comes first is a member, and so is a hyphen that comes last. */
static void
translate_class(translator *t)
{
	put(t, px_take_prefix(&t->rest, "^") ? "[^" : "[");
	do
	{
		uint32_t first;
		uint32_t last;

		if (translate_shorthand(t) || translate_named_class(t))
			continue;
		first = last = take_literal(t);
		if (!px_text_starts_with(t->rest, PX_TEXT("-]")) && px_take_prefix(&t->rest, "-"))
			last = take_literal(t);
		if (last < first)
			refuse(t, "a range that runs backwards");
		put_folded_range(t, first, last);
	} while (!px_take_prefix(&t->rest, "]"));
	put(t, "]");
}

/* A dot always matches a line end, and greed cannot change whether all of a value matches. */
static void
read_flags(translator *t)
{
	for (bool is_set = true;;)
		if (px_take_prefix(&t->rest, "i"))
			t->ignores_case = is_set;
		else if (is_set && px_take_prefix(&t->rest, "-"))
			is_set = false;
		else if (!px_take_prefix(&t->rest, "U") && !(is_set && px_take_prefix(&t->rest, "s")))
			return;
}

static void
open_group(translator *t)
{
	bool outside = t->ignores_case;

	if (px_take_prefix(&t->rest, "?P<") || px_take_prefix(&t->rest, "?<"))
	{
		while (!px_take_prefix(&t->rest, ">"))
		{
			uint32_t code = take_character(t);

			if (code >= 0x80 || !(code == '_' || px_is_letter(code) || px_is_digit((char) code)))
				refuse(t, "a kind of group that is not supported");
		}
	}
	else if (px_take_prefix(&t->rest, "?"))
	{
		read_flags(t);
		if (px_take_prefix(&t->rest, ")"))
			return;
		if (!px_take_prefix(&t->rest, ":"))
			refuse(t, "a flag or a kind of group that is not supported");
	}
	px_put_byte(&t->open_groups, outside);
	put(t, "(?:");
}

/* Without this check, "a)|(b" would slip out of the anchors. */
static void
close_group(translator *t)
{
	if (t->open_groups.size == 0)
		refuse(t, "a parenthesis that closes nothing");
	t->ignores_case = t->open_groups.data[--t->open_groups.size];
	put(t, ")");
}

static bool
take_number(px_text *text)
{
	size_t size = text->size;

	while (text->size > 0 && px_is_digit(*text->data))
		px_take_byte(text);
	return text->size < size;
}

/* {2}, {2,} or {2,5}.  Any other brace is a literal. */
static bool
translate_count(translator *t)
{
	px_text rest = t->rest;

	if (!px_take_prefix(&rest, "{") || !take_number(&rest))
		return false;
	if (px_take_prefix(&rest, ","))
		take_number(&rest);
	if (!px_take_prefix(&rest, "}"))
		return false;
	px_put(&t->out, t->rest.data, t->rest.size - rest.size);
	t->rest = rest;
	return true;
}

static void
translate_next(translator *t)
{
	static const char *const operators[][2] = {
		{".", "."}, {"*", "*"},	  {"+", "+"},	{"?", "?"},		{"|", "|"},		{"^", "^"},
		{"$", "$"}, {"\\A", "^"}, {"\\z", "$"}, {"\\b", "\\y"}, {"\\B", "\\Y"}, {NULL},
	};

	if (px_take_prefix(&t->rest, "\\Q"))
	{
		while (t->rest.size > 0 && !px_take_prefix(&t->rest, "\\E"))
			put_literal(t, take_character(t));
	}
	else if (px_take_prefix(&t->rest, "["))
		translate_class(t);
	else if (px_take_prefix(&t->rest, "("))
		open_group(t);
	else if (px_take_prefix(&t->rest, ")"))
		close_group(t);
	else if (!translate_one_of(t, operators) && !translate_shorthand(t) && !translate_count(t))
		put_literal(t, take_literal(t));
}

px_text
px_translate_regex(px_arena *arena, px_text expression)
{
	translator t = {expression, expression, {arena}, false, {arena}};

	put(&t, "^(?:");
	while (t.rest.size > 0)
		translate_next(&t);
	if (t.open_groups.size > 0)
		refuse(&t, "a parenthesis that is not closed");
	put(&t, ")$");
	return px_buffer_text(&t.out);
}
