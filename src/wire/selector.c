/* Reading and writing a selector's text.  Strings are Go's. */
#include "wire/selector.h"

#include "wire/escapes.h"

const char *const px_operator_signs[PX_OPERATOR_COUNT] = {"=", "!=", "=~", "!~"};

typedef struct parser
{
	px_arena *arena;
	px_text whole;
	px_text rest;
} parser;

static PX_NORETURN void
fail_expecting(const parser *in, const char *expected)
{
	px_fail(in->arena->host, PX_BAD_ARGUMENT, "malformed selector",
			"A selector looks like {service_name=\"shop\", version=~\"5.*\"}.",
			"Expected %s at byte %zu.", expected, in->whole.size - in->rest.size);
}

static void
skip_spaces(parser *in)
{
	while (in->rest.size > 0 && strchr(" \t\r\n", *in->rest.data))
		in->rest = px_text_from(in->rest, 1);
}

static bool
take_token(parser *in, const char *token)
{
	skip_spaces(in);
	return px_take_prefix(&in->rest, token);
}

static bool
is_name_character(char c, size_t place)
{
	return c == '_' || px_is_letter(c) || (place > 0 && px_is_digit(c));
}

static size_t
bare_name_size(px_text text)
{
	size_t size = 0;

	while (size < text.size && is_name_character(text.data[size], size))
		size++;
	return size;
}

static void
read_escape(parser *in, px_buffer *out)
{
	uint32_t code;

	if (px_take_control_escape(&in->rest, &code) || px_take_digits(&in->rest, "x", 16, 2, &code) ||
		(px_take_digits(&in->rest, "", 8, 3, &code) && code <= UINT8_MAX))
		px_put_byte(out, code);
	else if ((px_take_digits(&in->rest, "u", 16, 4, &code) ||
			  px_take_digits(&in->rest, "U", 16, 8, &code)) &&
			 px_is_character(code))
		px_put_code_point(out, code);
	else if (px_take_prefix(&in->rest, "b"))
		px_put_byte(out, '\b');
	else if (in->rest.size > 0 && strchr("\\\"'", *in->rest.data))
		px_put_byte(out, px_take_byte(&in->rest));
	else
		fail_expecting(in, "an escape such as \\\\ or \\\" after the backslash");
}

static px_text
read_string(parser *in, const char *expected)
{
	px_buffer out = {in->arena};
	char quote;

	skip_spaces(in);
	if (in->rest.size == 0 || !strchr("\"'`", *in->rest.data))
		fail_expecting(in, expected);
	quote = px_take_byte(&in->rest);
	while (in->rest.size > 0 && *in->rest.data != quote)
		if (quote != '`' && px_take_prefix(&in->rest, "\\"))
			read_escape(in, &out);
		else
			px_put_byte(&out, px_take_byte(&in->rest));
	if (in->rest.size == 0)
		fail_expecting(in, "a closing quote");
	if (!px_utf8_is_valid(px_buffer_text(&out)))
		fail_expecting(in, "UTF-8 without NUL in the string that ends");
	px_take_byte(&in->rest);
	return px_buffer_text(&out);
}

static px_text
read_key(parser *in)
{
	px_text key;

	skip_spaces(in);
	key = (px_text){in->rest.data, bare_name_size(in->rest)};
	in->rest = px_text_from(in->rest, key.size);
	key = key.size > 0 ? px_text_copy(in->arena, key) : read_string(in, "a label's name");
	if (key.size == 0)
		fail_expecting(in, "a name that is not empty");
	return key;
}

/* "=" comes last, since it is the start of another. */
static px_operator
read_operator(parser *in)
{
	for (int test = PX_OPERATOR_COUNT - 1; test >= 0; test--)
		if (take_token(in, px_operator_signs[test]))
			return test;
	fail_expecting(in, "=, !=, =~ or !~, or quotes around the name,");
}

static px_selector
read_conditions(parser *in)
{
	px_selector selector = {0};

	while (!take_token(in, "}"))
	{
		px_condition *condition;

		px_check_ceiling(in->arena->host, "number of conditions in a selector", selector.count + 1,
						 PX_MAX_CONDITIONS);
		selector.conditions =
			px_reserve(in->arena, selector.conditions, selector.count + 1, sizeof(px_condition));
		condition = &selector.conditions[selector.count++];
		condition->key = read_key(in);
		condition->test = read_operator(in);
		condition->value = read_string(in, "a value in quotes");
		if (!take_token(in, ",") && !px_text_starts_with(in->rest, PX_TEXT("}")))
			fail_expecting(in, "a comma or a closing brace");
	}
	return selector;
}

px_selector
px_parse_selector(px_arena *arena, px_text text)
{
	parser in = {arena, text, text};
	px_selector selector = {0};

	px_check_ceiling(arena->host, "size of a selector in bytes", text.size, PX_MAX_SELECTOR_BYTES);
	if (!px_utf8_is_valid(text))
		fail_expecting(&in, "UTF-8 without NUL");
	if (take_token(&in, "{"))
		selector = read_conditions(&in);
	else if (in.rest.size > 0)
		fail_expecting(&in, "an opening brace");
	skip_spaces(&in);
	if (in.rest.size > 0)
		fail_expecting(&in, "the end");
	return selector;
}

static void
put_string(px_buffer *out, px_text text)
{
	px_put_byte(out, '"');
	for (size_t i = 0; i < text.size; i++)
	{
		uint8_t byte = text.data[i];

		if (byte == '"' || byte == '\\')
			px_put_byte(out, '\\');
		if (byte < ' ')
			px_put_format(out, "\\x%02x", byte);
		else
			px_put_byte(out, byte);
	}
	px_put_byte(out, '"');
}

void
px_put_selector(px_buffer *out, px_selector selector)
{
	px_put_byte(out, '{');
	for (uint32_t i = 0; i < selector.count; i++)
	{
		const px_condition *condition = &selector.conditions[i];

		if (i > 0)
			px_put_text(out, PX_TEXT(", "));
		if (condition->key.size > 0 && bare_name_size(condition->key) == condition->key.size)
			px_put_text(out, condition->key);
		else
			put_string(out, condition->key);
		px_put_text(out, px_text_of(px_operator_signs[condition->test]));
		put_string(out, condition->value);
	}
	px_put_byte(out, '}');
}

const char *
px_join_selectors(px_arena *arena, px_selector a, px_selector b)
{
	px_selector both = {px_alloc(arena, a.count + b.count, sizeof(px_condition))};
	px_buffer text = {arena};

	for (uint32_t i = 0; i < a.count + b.count; i++)
		both.conditions[both.count++] = i < a.count ? a.conditions[i] : b.conditions[i - a.count];
	px_put_selector(&text, both);
	return px_buffer_string(&text);
}
