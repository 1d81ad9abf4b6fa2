/* Wording of errors and warnings on their way to the host. */
#include "core/base/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define DETAIL_SIZE 1024

static PX_PRINTF(2, 0) void format_detail(char detail[DETAIL_SIZE], const char *format,
										  va_list arguments)
{
	size_t end = DETAIL_SIZE - 2;

	if (vsnprintf(detail, DETAIL_SIZE, format, arguments) < DETAIL_SIZE)
		return;

	/* A long name is cut, and must not be cut inside a character. */
	while (end > 0 && ((uint8_t) detail[end] & 0xC0) == 0x80)
		end--;
	detail[end] = '\0';
}

void
px_fail(px_host *host, px_error_code code, const char *message, const char *hint,
		const char *detail, ...)
{
	char formatted[DETAIL_SIZE];
	va_list arguments;

	va_start(arguments, detail);
	format_detail(formatted, detail, arguments);
	va_end(arguments);
	host->fail(host, code, &(px_report){message, formatted, hint});
	abort();
}

void
px_warn(px_host *host, const char *message, const char *hint, const char *detail, ...)
{
	char formatted[DETAIL_SIZE];
	va_list arguments;

	va_start(arguments, detail);
	format_detail(formatted, detail, arguments);
	va_end(arguments);
	host->warn(host, &(px_report){message, formatted, hint});
}

void
px_fail_limit(px_host *host, const char *what, uint64_t value, uint64_t limit, const char *setting)
{
	char message[128];
	char hint[128];

	snprintf(message, sizeof(message), "%s exceeds the limit", what);
	if (setting == NULL)
		px_fail(host, PX_LIMIT, message, NULL, "It is %" PRIu64 "; the fixed limit is %" PRIu64 ".",
				value, limit);
	snprintf(hint, sizeof(hint), "A superuser can raise %s.", setting);
	px_fail(host, PX_LIMIT, message, hint, "It is at least %" PRIu64 "; %s allows %" PRIu64 ".",
			value, setting, limit);
}

void
px_fail_overflow(px_host *host)
{
	px_fail(host, PX_OVERFLOW, "profile total out of range", NULL,
			"A sum of weights, samples or durations does not fit a bigint.");
}

#ifdef USE_ASSERT_CHECKING
void
px_assertion_failed(const char *condition, const char *file, int line)
{
	(void) fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
	abort();
}
#endif
