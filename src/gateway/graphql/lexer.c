/* The source is valid UTF-8 that ends with its only NUL, so looking ahead needs no bounds. */
#include "gateway/graphql/lexer.h"

#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define BLANKS " \t"
#define BLOCK_QUOTE "\"\"\""

static PX_NORETURN void
refuse(const gql_lexer *lexer, const char *at, const char *problem)
{
	gql_refuse(lexer->job, at, "Syntax error: %s.", problem);
}

static bool
starts_with(const char *c, const char *prefix)
{
	return strncmp(c, prefix, strlen(prefix)) == 0;
}

static bool
is_name_part(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || px_is_digit(c);
}

static const char *
skip_ignored(const char *c)
{
	for (;;)
	{
		c += strspn(c, BLANKS ",\r\n");
		if (*c == '#')
			c += strcspn(c, "\r\n");
		else if (starts_with(c, PX_BYTE_ORDER_MARK))
			c += strlen(PX_BYTE_ORDER_MARK);
		else
			return c;
	}
}

static const char *
scan_name(gql_lexer *lexer, const char *c)
{
	while (is_name_part(*c))
		c++;
	if (c - lexer->at > GQL_MAX_NAME_BYTES)
		gql_refuse(lexer->job, lexer->at, "A name is longer than %d bytes.", GQL_MAX_NAME_BYTES);
	lexer->kind = GQL_TOKEN_NAME;
	return c;
}

static const char *
scan_digits(const gql_lexer *lexer, const char *c)
{
	if (!px_is_digit(*c))
		refuse(lexer, c, "expected a digit");
	return c + strspn(c, DIGITS);
}

static const char *
scan_number(gql_lexer *lexer, const char *c)
{
	const char *whole_end;

	c += *c == '-';
	c = whole_end = *c == '0' ? c + 1 : scan_digits(lexer, c);
	if (*c == '.')
		c = scan_digits(lexer, c + 1);
	if (*c == 'e' || *c == 'E')
		c = scan_digits(lexer, c + 1 + (c[1] == '+' || c[1] == '-'));
	if (*c == '.' || is_name_part(*c))
		refuse(lexer, c, "invalid number");
	lexer->kind = c == whole_end ? GQL_TOKEN_INT : GQL_TOKEN_FLOAT;
	return c;
}

/* Reads \uXXXX.  Returns PX_NONE if that is not there. */
static uint32_t
scan_code_unit(const char **c)
{
	char digits[5] = {0};

	if (!starts_with(*c, "\\u"))
		return PX_NONE;
	memcpy(digits, *c + 2, strnlen(*c + 2, 4));
	if (strspn(digits, HEX_DIGITS) < 4)
		return PX_NONE;
	*c += 6;
	return strtoul(digits, NULL, 16);
}

/* Reads \u{X...}, \uXXXX or a surrogate pair.  Returns PX_NONE if none is there. */
static uint32_t
scan_code_point(const char **c)
{
	uint32_t high;
	uint32_t low;

	if (starts_with(*c, "\\u{"))
	{
		const char *digits = *c + 3;
		size_t count = strspn(digits, HEX_DIGITS);

		if (count == 0 || count > 8 || digits[count] != '}')
			return PX_NONE;
		*c = digits + count + 1;
		return strtoul(digits, NULL, 16);
	}
	high = scan_code_unit(c);
	if (high < 0xD800 || high > 0xDBFF)
		return high;
	low = scan_code_unit(c);
	if (low < 0xDC00 || low > 0xDFFF)
		return PX_NONE;
	return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static const char *
scan_escape(const gql_lexer *lexer, const char *at, px_buffer *value)
{
	static const char letters[] = "\"\\/bfnrt";
	const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
	const char *c = at;
	uint32_t code_point;

	if (letter)
	{
		px_put_byte(value, "\"\\/\b\f\n\r\t"[letter - letters]);
		return at + 2;
	}
	code_point = scan_code_point(&c);
	if (code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF))
		refuse(lexer, at, "invalid escape sequence");
	if (code_point == 0)
		refuse(lexer, at, "a string cannot hold U+0000");
	px_put_code_point(value, code_point);
	return c;
}

static const char *
scan_string(gql_lexer *lexer, const char *c)
{
	px_buffer value = {lexer->job->arena};

	while (*c != '"')
	{
		if (*c == '\0' || *c == '\n' || *c == '\r')
			refuse(lexer, c, "unterminated string");
		if (*c == '\\')
			c = scan_escape(lexer, c, &value);
		else
			px_put_byte(&value, *c++);
	}
	lexer->kind = GQL_TOKEN_STRING;
	lexer->text = px_buffer_string(&value);
	return c + 1;
}

/* The indentation that the lines after the first share, blank ones aside. */
static size_t
common_indent(const char *lines)
{
	size_t common = SIZE_MAX;

	for (const char *c = strchr(lines, '\n'); c; c = strchr(c + 1, '\n'))
	{
		size_t indent = strspn(c + 1, BLANKS);

		if (c[1 + indent] != '\n' && c[1 + indent] != '\0' && indent < common)
			common = indent;
	}
	return common;
}

/* Removes that indentation, and the blank lines at both ends. */
static const char *
dedent(px_arena *arena, const char *lines)
{
	size_t indent = common_indent(lines);
	px_buffer value = {arena};
	size_t kept = 0;

	for (const char *line = lines;; line++)
	{
		size_t size = strcspn(line, "\n");
		bool is_blank = strspn(line, BLANKS) == size;
		size_t cut = line == lines ? 0 : indent;

		if (kept > 0)
			px_put_byte(&value, '\n');
		if (cut < size && (kept > 0 || !is_blank))
			px_put(&value, line + cut, size - cut);
		if (!is_blank)
			kept = value.size;
		line += size;
		if (*line == '\0')
			break;
	}
	value.size = kept;
	return px_buffer_string(&value);
}

static const char *
scan_block_string(gql_lexer *lexer, const char *c)
{
	px_buffer lines = {lexer->job->arena};

	while (!starts_with(c, BLOCK_QUOTE))
	{
		if (*c == '\0')
			refuse(lexer, c, "unterminated string");
		if (starts_with(c, "\\" BLOCK_QUOTE))
		{
			px_put_text(&lines, PX_TEXT(BLOCK_QUOTE));
			c += 4;
		}
		else
		{
			px_put_byte(&lines, *c == '\r' ? '\n' : *c);
			c += starts_with(c, "\r\n") ? 2 : 1;
		}
	}
	lexer->kind = GQL_TOKEN_STRING;
	lexer->text = dedent(lexer->job->arena, px_buffer_string(&lines));
	return c + 3;
}

/* Sets the kind of the token at "c", and returns its end. */
static const char *
scan_token(gql_lexer *lexer, const char *c)
{
	lexer->kind = *c ? GQL_TOKEN_PUNCTUATOR : GQL_TOKEN_END;
	if (*c == '\0')
		return c;
	if (strchr("!$&():=@[]{|}", *c))
		return c + 1;
	if (starts_with(c, "..."))
		return c + 3;
	if (starts_with(c, BLOCK_QUOTE))
		return scan_block_string(lexer, c + 3);
	if (*c == '"')
		return scan_string(lexer, c + 1);
	if (*c == '-' || px_is_digit(*c))
		return scan_number(lexer, c);
	if (is_name_part(*c))
		return scan_name(lexer, c);
	refuse(lexer, c, "unexpected character");
}

const char *
gql_take(gql_lexer *lexer)
{
	const char *taken = lexer->text;

	lexer->previous_end = lexer->end;
	lexer->at = skip_ignored(lexer->end);
	if (lexer->token_count++ > GQL_MAX_TOKENS)
		gql_refuse(lexer->job, lexer->at, "The query has more than %d tokens.", GQL_MAX_TOKENS);
	lexer->end = scan_token(lexer, lexer->at);
	if (lexer->kind != GQL_TOKEN_STRING)
		lexer->text =
			px_text_copy(lexer->job->arena, (px_text){lexer->at, lexer->end - lexer->at}).data;
	return taken;
}

void
gql_start_lexer(gql_lexer *lexer, gql_job *job, px_text source)
{
	if (source.size > GQL_MAX_QUERY_BYTES)
		gql_refuse(job, NULL, "The query is longer than %d bytes.", GQL_MAX_QUERY_BYTES);
	job->source = px_text_copy(job->arena, source);
	*lexer = (gql_lexer){job, .end = job->source.data};
	if (!px_utf8_is_valid(source))
		refuse(lexer, job->source.data + px_utf8_valid_size(source), "unexpected character");
	gql_take(lexer);
}

void
gql_refuse_token(const gql_lexer *lexer, const char *expected)
{
	if (lexer->kind == GQL_TOKEN_END || lexer->kind == GQL_TOKEN_STRING)
		gql_refuse(lexer->job, lexer->at, "Syntax error: expected %s, found %s.", expected,
				   lexer->kind == GQL_TOKEN_END ? "the end" : "a string");
	gql_refuse(lexer->job, lexer->at, "Syntax error: expected %s, found \"%s\".", expected,
			   lexer->text);
}

const char *
gql_take_name(gql_lexer *lexer)
{
	if (lexer->kind != GQL_TOKEN_NAME)
		gql_refuse_token(lexer, "a name");
	return gql_take(lexer);
}

bool
gql_sees(const gql_lexer *lexer, const char *word)
{
	return lexer->kind != GQL_TOKEN_STRING && strcmp(lexer->text, word) == 0;
}

bool
gql_accept(gql_lexer *lexer, const char *word)
{
	if (!gql_sees(lexer, word))
		return false;
	gql_take(lexer);
	return true;
}

void
gql_expect(gql_lexer *lexer, const char *word)
{
	char quoted[16];

	if (gql_accept(lexer, word))
		return;
	snprintf(quoted, sizeof(quoted), "\"%s\"", word);
	gql_refuse_token(lexer, quoted);
}
