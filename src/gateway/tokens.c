/* Tokens are padded to one size, so that a comparison does not even show their length. */
#include "gateway/tokens.h"

#include "wire/base64.h"
#include "wire/selector.h"
#include "gateway/log.h"
#include "gateway/options.h"

#define MAX_TOKENS 64
#define LONG_TOKEN_SIZE 16
#define WHITE_SPACE " \t\r"

typedef struct token
{
	char padded[PX_MAX_TOKEN_SIZE + 1];
	px_rights rights;
} token;

static token tokens[MAX_TOKENS];
static int token_count;

/* Holds the selectors for as long as the gateway runs. */
static px_job loading;

static px_rights
find_rights(px_text text)
{
	char padded[PX_MAX_TOKEN_SIZE] = {0};
	int found = 0;

	if (text.size == 0 || text.size > PX_MAX_TOKEN_SIZE || memchr(text.data, '\0', text.size))
		return (px_rights){PX_ANYONE};
	memcpy(padded, text.data, text.size);
	for (int i = 0; i < token_count; i++)
	{
		volatile char difference = 0;

		for (size_t at = 0; at < PX_MAX_TOKEN_SIZE; at++)
			difference |= padded[at] ^ tokens[i].padded[at];
		found |= (difference == 0) * (i + 1);
	}
	return found ? tokens[found - 1].rights : (px_rights){PX_ANYONE};
}

/* Rewrites it in one spelling, which for a selector that has no condition is NULL. */
static void
read_selector(void *subject)
{
	px_text *text = subject;
	px_selector selector = px_parse_selector(&loading.arena, *text);
	px_buffer spelling = {&loading.arena};

	for (const px_condition *at = selector.conditions; at < selector.conditions + selector.count;
		 at++)
		if (at->test == PX_MATCHES || at->test == PX_MISMATCHES)
			px_translate_regex(&loading.arena, at->value);
	px_put_selector(&spelling, selector);
	*text =
		selector.count > 0 ? px_text_copy(&loading.kept, px_buffer_text(&spelling)) : (px_text){0};
}

static bool
is_same_selector(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void
add_token(px_text text, px_rights rights, const char *option)
{
	px_rights known = find_rights(text);

	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] <= ' ' || text.data[i] > '~')
			px_die("a token of %s has a character that is not printable ASCII", option);
	if (text.size > PX_MAX_TOKEN_SIZE)
		px_die("a token of %s is longer than %d characters", option, PX_MAX_TOKEN_SIZE);
	if (known.role != PX_ANYONE && known.role != rights.role)
		px_die("a token is in both files, which would let agents read profiles");
	if (known.role != PX_ANYONE && !is_same_selector(known.selector, rights.selector))
		px_die("a token of %s is on two lines, with different selectors", option);
	if (known.role != PX_ANYONE)
		return;
	if (token_count == MAX_TOKENS)
		px_die("there are more than %d tokens", MAX_TOKENS);
	if (text.size < LONG_TOKEN_SIZE)
		px_log(PX_WARNING,
			   "a token of %s is shorter than %d characters, so a recording that has it among the "
			   "JVM's arguments is stored with it",
			   option, LONG_TOKEN_SIZE);
	memcpy(tokens[token_count].padded, text.data, text.size);
	tokens[token_count++].rights = rights;
}

/* The parser's message is left out, since it may quote a part of a token. */
static void
add_line(px_text line, px_role role, const char *option)
{
	px_text text = {line.data, strcspn(line.data, WHITE_SPACE "\n")};
	px_text selector = px_text_from(line, text.size);

	if (px_text_is(text, "#"))
		return;
	if (text.data[0] == '{' ||
		(memchr(text.data, '{', text.size) && px_text_ends_with(line, PX_TEXT("\"}"))))
		px_die("a selector in the file of %s does not follow a token and a space", option);
	if (!px_job_try_on(&loading, read_selector, &selector))
		px_die("a token of %s has a space, and what follows is not a selector such as "
			   "{service_name=\"shop\"}",
			   option);
	add_token(text, (px_rights){role, selector.data}, option);
}

static void
add_tokens(const char *lines, px_role role, const char *option)
{
	int count_before = token_count;

	if (lines == NULL)
		return;
	if (px_text_starts_with(px_text_of(lines), PX_TEXT(PX_BYTE_ORDER_MARK)))
		lines += strlen(PX_BYTE_ORDER_MARK);
	while (*(lines += strspn(lines, WHITE_SPACE "\n")) != '\0')
	{
		px_text line = {lines, strcspn(lines, "\n")};

		lines += line.size;
		add_line(px_trim_end(line), role, option);
	}
	if (token_count == count_before)
		px_die("the file of %s has no token", option);
}

void
px_load_tokens(void)
{
	px_censor_log(px_blank_tokens);
	px_job_init(&loading);
	add_tokens(px_options.agent_tokens, PX_AGENT, "--agent-token-file");
	add_tokens(px_options.user_tokens, PX_USER, "--user-token-file");
	px_job_end_run(&loading);
	if (px_options.agent_tokens && !px_options.user_tokens)
		px_log(PX_WARNING,
			   "there is no --user-token-file, so nobody can read through this gateway");
}

bool
px_tokens_are_set(void)
{
	return token_count > 0;
}

px_rights
px_rights_of_token(px_text text)
{
	return px_tokens_are_set() ? find_rights(text) : (px_rights){PX_USER};
}

/* The token is the password, or the user name if there is no password. */
static px_rights
rights_of_basic(px_text encoded)
{
	uint8_t decoded[2 * PX_MAX_TOKEN_SIZE];
	px_text pair = {(const char *) decoded};
	px_text user;

	if (encoded.size > sizeof(decoded) || !px_decode_base64(encoded, decoded, &pair.size))
		return px_rights_of_token(PX_EMPTY_TEXT);
	user = px_text_before(pair, ':');
	return px_rights_of_token(user.size + 1 < pair.size ? px_text_from(pair, user.size + 1) : user);
}

px_rights
px_rights_of_authorization(const char *header)
{
	px_text whole = px_text_of(header ? header : "");
	px_text scheme = px_text_before(whole, ' ');
	px_text value = px_text_from(whole, scheme.size + strspn(whole.data + scheme.size, " "));

	if (px_text_equal_any_case(scheme, PX_TEXT("Basic")))
		return rights_of_basic(value);
	if (px_text_equal_any_case(scheme, PX_TEXT("Bearer")))
		return px_rights_of_token(value);
	return px_rights_of_token(PX_EMPTY_TEXT);
}

const char *
px_explain_denial(px_role held, px_role needed)
{
	if (needed == PX_USER && px_options.user_tokens == NULL)
		return "this needs a user token, and the gateway has no --user-token-file";
	return held == PX_AGENT ? "this needs a user token, not an agent's"
							: "the token is missing or wrong";
}

static void
blank_tokens(char *data, size_t data_size, size_t min_size)
{
	const char *end = data + data_size;

	for (int i = 0; i < token_count; i++)
	{
		size_t size = strlen(tokens[i].padded);

		if (size < min_size)
			continue;
		for (char *at = data; (at = memmem(at, end - at, tokens[i].padded, size)); at += size)
			memset(at, '*', size);
	}
}

void
px_blank_tokens(char *string)
{
	blank_tokens(string, strlen(string), 1);
}

void
px_blank_long_tokens(uint8_t *data, size_t size)
{
	if (size > 0)
		blank_tokens((char *) data, size, LONG_TOKEN_SIZE);
}
