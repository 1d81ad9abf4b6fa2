/* The event types of JFR files that are in no event of their profiles. */
#ifndef PX_CLI_JFR_TYPES_H
#define PX_CLI_JFR_TYPES_H

#include "core/base/buffer.h"

/* Starts as zeros. */
typedef struct px_other_types
{
	const char *names; /* a text[] in the server's syntax */
} px_other_types;

/* "profile" is what the server made of the file's contents. */
extern void px_gather_other_types(px_other_types *others, px_bytes contents, px_bytes profile);

/* Printable lines that name them; NULL if there are none. */
extern const char *px_describe_other_types(const px_other_types *others);

#endif
