/*
 * What every part of the program profilex uses: memory, messages, and the ways to end.
 *
 * The program moves files in and results out; what they mean is decided by the server.  It runs
 * one command and ends, so only what is allocated for each file is ever freed.
 */
#ifndef PX_CLI_PROGRAM_H
#define PX_CLI_PROGRAM_H

#include "core/base/buffer.h"

#define PX_PROGRAM "profilex"

/* These numbers are documented, and scripts depend on them. */
typedef enum px_exit_status
{
	PX_EXIT_OK = 0,
	PX_EXIT_FAILED = 1,
	PX_EXIT_USAGE = 2,
	PX_EXIT_NO_CONNECTION = 3,
	PX_EXIT_NOT_SET_UP = 4,
} px_exit_status;

extern px_arena px_program_arena;

extern void px_program_start(void);

/* The one way to end early. */
extern PX_NORETURN void px_exit(px_exit_status status);

/* From now on every failure has this status: for a command that gives the others a new meaning. */
extern void px_exit_on_errors_with(int status);

/* Has "clean_up" run at exit and on a fatal signal, so it must be safe in a signal handler. */
extern void px_at_end(void (*clean_up)(void));

extern const char *px_format(const char *format, ...) PX_PRINTF(1, 2);

/* A copy in which what a terminal would obey or garble is escaped. */
extern const char *px_printable(const char *text);

/*
 * A line on standard error, as in "profilex: warning: a.jfr: MESSAGE".  The subject may be NULL,
 * and with a NULL message nothing is written.  Control characters in either are escaped.
 */
extern void px_say(const char *level, const char *subject, const char *message);
extern PX_NORETURN void px_die(px_exit_status status, const char *subject, const char *message,
							   const char *hint);

/* An ASCII line on standard error that lasts until the next one, a message, or the end. */
extern void px_show_passing_line(px_text line);
extern void px_erase_passing_line(void);

#endif
