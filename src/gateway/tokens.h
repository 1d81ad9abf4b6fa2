/*
 * Who is calling.  With no token file, everybody is a user.  With either, nobody is anything
 * without a token: so agent tokens alone close the routes that read, and user tokens alone are
 * needed for uploads too.
 */
#ifndef PX_GATEWAY_TOKENS_H
#define PX_GATEWAY_TOKENS_H

#include "gateway/job.h"

#define PX_MAX_TOKEN_SIZE 512

/* Each may do all that those before it may. */
typedef enum px_role
{
	PX_ANYONE,
	PX_AGENT, /* uploads and polls, and never reads a profile */
	PX_USER,
} px_role;

typedef struct px_rights
{
	px_role role;
	const char *selector; /* what the token is limited to, or NULL */
} px_rights;

/* Takes the tokens from the options, or refuses to start. */
extern void px_load_tokens(void);

/* The time that it takes tells nothing about the tokens.  For no token, pass an empty one. */
extern px_rights px_rights_of_token(px_text text);

/* The same for an Authorization header, Bearer or Basic, which may be NULL. */
extern px_rights px_rights_of_authorization(const char *header);

/* Why a caller may not do what needs a higher role, in words for the caller. */
extern const char *px_explain_denial(px_role held, px_role needed);

extern bool px_tokens_are_set(void);

/* Overwrites every token in a string. */
extern void px_blank_tokens(char *string);

/* The same in a recording, but only for tokens too long to be there by chance. */
extern void px_blank_long_tokens(uint8_t *data, size_t size);

#endif
