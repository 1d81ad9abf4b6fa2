/* Tokens are padded to one size, so that a comparison does not even show their length. */
#include "gateway/tokens.h"

#include "wire/base64.h"
#include "gateway/log.h"
#include "gateway/options.h"

#define MAX_TOKENS 64
#define LONG_TOKEN_SIZE 16
#define WHITE_SPACE " \t\r"

typedef struct token
{
	char padded[PX_MAX_TOKEN_SIZE + 1];
	px_role role;
} token;

static token tokens[MAX_TOKENS];
static int token_count;

static px_role
find_role(px_text text)
{
	char padded[PX_MAX_TOKEN_SIZE] = {0};
	px_role role = PX_ANYONE;

	if (text.size == 0 || text.size > PX_MAX_TOKEN_SIZE || memchr(text.data, '\0', text.size))
		return PX_ANYONE;
	memcpy(padded, text.data, text.size);
	for (int i = 0; i < token_count; i++)
	{
		volatile char difference = 0;

		for (size_t at = 0; at < PX_MAX_TOKEN_SIZE; at++)
			difference |= padded[at] ^ tokens[i].padded[at];
		role |= (difference == 0) * tokens[i].role;
	}
	return role;
}

static void
add_token(px_text text, px_role role, const char *option)
{
	px_role known = find_role(text);

	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] <= ' ' || text.data[i] > '~')
			px_die("a token of %s has a space, or a character that is not ASCII", option);
	if (text.size > PX_MAX_TOKEN_SIZE)
		px_die("a token of %s is longer than %d characters", option, PX_MAX_TOKEN_SIZE);
	if (known != PX_ANYONE && known != role)
		px_die("a token is in both files, which would let agents read profiles");
	if (token_count == MAX_TOKENS)
		px_die("there are more than %d tokens", MAX_TOKENS);
	if (text.size < LONG_TOKEN_SIZE)
		px_log(PX_WARNING,
			   "a token of %s is shorter than %d characters, so a recording that has it among the "
			   "JVM's arguments is stored with it",
			   option, LONG_TOKEN_SIZE);
	memcpy(tokens[token_count].padded, text.data, text.size);
	tokens[token_count++].role = role;
}

static void
add_tokens(const char *lines, px_role role, const char *option)
{
	int count_before = token_count;

	if (lines == NULL)
		return;
	while (*(lines += strspn(lines, WHITE_SPACE "\n")) != '\0')
	{
		px_text line = {lines, strcspn(lines, "\n")};

		lines += line.size;
		while (strchr(WHITE_SPACE, line.data[line.size - 1]))
			line.size--;
		add_token(line, role, option);
	}
	if (token_count == count_before)
		px_die("the file of %s has no token", option);
}

void
px_load_tokens(void)
{
	px_censor_log(px_blank_tokens);
	add_tokens(px_options.agent_tokens, PX_AGENT, "--agent-token-file");
	add_tokens(px_options.user_tokens, PX_USER, "--user-token-file");
	if (px_options.agent_tokens && !px_options.user_tokens)
		px_log(PX_WARNING,
			   "there is no --user-token-file, so nobody can read through this gateway");
}

bool
px_tokens_are_set(void)
{
	return token_count > 0;
}

px_role
px_role_of_token(px_text text)
{
	return px_tokens_are_set() ? find_role(text) : PX_USER;
}

/* The token is the password, or the user name if there is no password. */
static px_role
role_of_basic(px_text encoded)
{
	uint8_t decoded[2 * PX_MAX_TOKEN_SIZE];
	px_text pair = {(const char *) decoded};
	px_text user;

	if (encoded.size > sizeof(decoded) || !px_decode_base64(encoded, decoded, &pair.size))
		return px_role_of_token(PX_EMPTY_TEXT);
	user = px_text_before(pair, ':');
	return px_role_of_token(user.size + 1 < pair.size ? px_text_from(pair, user.size + 1) : user);
}

px_role
px_role_of_authorization(const char *header)
{
	px_text whole = px_text_of(header ? header : "");
	px_text scheme = px_text_before(whole, ' ');
	px_text value = px_text_from(whole, scheme.size + strspn(whole.data + scheme.size, " "));

	if (px_text_equal_any_case(scheme, PX_TEXT("Basic")))
		return role_of_basic(value);
	if (px_text_equal_any_case(scheme, PX_TEXT("Bearer")))
		return px_role_of_token(value);
	return px_role_of_token(PX_EMPTY_TEXT);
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
