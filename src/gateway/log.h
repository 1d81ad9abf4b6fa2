/*
 * The log: one line for each event, on standard error, from any thread.  Control characters are
 * escaped and tokens blanked, but never pass a path or a header, which may hold a mistyped token.
 */
#ifndef PX_GATEWAY_LOG_H
#define PX_GATEWAY_LOG_H

#include "core/base/host.h"

#define PX_PROGRAM "profilex-gateway"

typedef enum px_level
{
	PX_INFO,
	PX_WARNING,
	PX_ERROR,
} px_level;

/* Before any thread starts: has every later message pass through "blank". */
extern void px_censor_log(void (*blank)(char *message));

extern void px_log(px_level level, const char *format, ...) PX_PRINTF(2, 3);

/* For what a client can cause at will: beyond some lines a second, these are only counted. */
extern void px_log_sparingly(px_level level, const char *format, ...) PX_PRINTF(2, 3);

/* Refuses to start: says why, and exits with status 2. */
extern PX_NORETURN void px_die(const char *format, ...) PX_PRINTF(1, 2);

#endif
