/* Each line is one write, so that those of several threads do not mix. */
#include "gateway/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "gateway/clock.h"

#define MAX_MESSAGE 2048
#define MAX_SPARING_LINES_PER_SECOND 50

static const char *const level_names[] = {"info", "warning", "error"};
static void (*blank_secrets)(char *message);

void
px_censor_log(void (*blank)(char *message))
{
	blank_secrets = blank;
}

static size_t
put_heading(char *line, px_level level)
{
	struct timespec now;
	struct tm parts;
	size_t size;

	clock_gettime(CLOCK_REALTIME, &now);
	size = strftime(line, 32, "%FT%T", gmtime_r(&now.tv_sec, &parts));
	return size + sprintf(line + size, ".%03ldZ %s ", now.tv_nsec / 1000000, level_names[level]);
}

static PX_PRINTF(2, 0) void write_line(px_level level, const char *format, va_list arguments)
{
	char message[MAX_MESSAGE];
	char line[64 + 4 * MAX_MESSAGE];
	size_t size = put_heading(line, level);

	vsnprintf(message, sizeof(message), format, arguments);
	if (blank_secrets)
		blank_secrets(message);
	for (const unsigned char *at = (unsigned char *) message; *at; at++)
	{
		if (*at < ' ' || *at == 0x7f)
			size += sprintf(line + size, "\\x%02x", *at);
		else
			line[size++] = *at;
	}
	line[size++] = '\n';
	fwrite(line, 1, size, stderr);
}

void
px_log(px_level level, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(level, format, arguments);
	va_end(arguments);
}

static bool
may_write_another(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int64_t second;
	static int64_t count;
	int64_t now = px_now_us() / PX_SECOND;
	int64_t left_out = 0;
	bool may;

	pthread_mutex_lock(&lock);
	if (now > second)
	{
		left_out = count - MAX_SPARING_LINES_PER_SECOND;
		second = now;
		count = 0;
	}
	may = ++count <= MAX_SPARING_LINES_PER_SECOND;
	pthread_mutex_unlock(&lock);
	if (left_out > 0)
		px_log(PX_WARNING, "%" PRId64 " lines were left out", left_out);
	return may;
}

void
px_log_sparingly(px_level level, const char *format, ...)
{
	va_list arguments;

	if (!may_write_another())
		return;
	va_start(arguments, format);
	write_line(level, format, arguments);
	va_end(arguments);
}

void
px_die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(PX_ERROR, format, arguments);
	va_end(arguments);
	/* Other threads may be running, so no exit handler may. */
	_Exit(2);
}
