/* Memory, messages and signals. */
#include "cli/program.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/escape.h"

#define MAX_CLEAN_UPS 8
#define MAX_PASSING_LINE 128

static void (*volatile clean_ups[MAX_CLEAN_UPS])(void);
static volatile sig_atomic_t clean_up_count;
static volatile sig_atomic_t passing_line_size;
static int status_of_errors; /* 0 if each kind has its own */

/* Not px_die, which allocates. */
static void
fail(px_host *host, px_error_code code, const px_report *report)
{
	px_erase_passing_line();
	fprintf(stderr, PX_PROGRAM ": error: %s\n", report->message);
	px_exit(PX_EXIT_FAILED);
}

static void *
resize(px_host *host, void *block, size_t size)
{
	void *resized = realloc(block, size);

	if (resized == NULL)
		fail(host, PX_LIMIT, &(px_report){"out of memory"});
	return resized;
}

static void
release(px_host *host, void *block)
{
	free(block);
}

/* A signal ends the program on the spot, so no loop has to poll. */
static const sig_atomic_t never_pending;

static px_host program_host = {
	.resize = resize,
	.release = release,
	.fail = fail,
	.interrupt_pending = &never_pending,
	.limits = {.max_memory = PTRDIFF_MAX},
};

px_arena px_program_arena = {&program_host};

static void
run_clean_ups(void)
{
	while (clean_up_count > 0)
		clean_ups[--clean_up_count]();
}

/* Dying of the signal, and not by exit, is what makes a calling shell stop its loop. */
static void
end_by_signal(int number)
{
	run_clean_ups();
	raise(number);
}

static void
catch_fatal_signals(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

	/* With these flags a second Ctrl-C ends a clean-up that waits for the network. */
	struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND | SA_NODEFER};

	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < px_lengthof(numbers); i++)
	{
		struct sigaction inherited;

		/* nohup is obeyed, but a closed pipe is a quiet end whatever the parent does. */
		sigaction(numbers[i], NULL, &inherited);
		if (inherited.sa_handler != SIG_IGN || numbers[i] == SIGPIPE)
			sigaction(numbers[i], &action, NULL);
	}
}

/* Or else the socket could become standard output.  Using such a stand-in is an error. */
static void
occupy_closed_standard_streams(void)
{
	for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
		if (fcntl(descriptor, F_GETFD) < 0 &&
			open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) != descriptor)
			px_exit(PX_EXIT_FAILED);
}

void
px_program_start(void)
{
	occupy_closed_standard_streams();
	px_choose_locale();
	px_at_end(px_erase_passing_line);
	atexit(run_clean_ups);
	catch_fatal_signals();

	/* A file that passes its size limit is then a failed write like any other. */
	signal(SIGXFSZ, SIG_IGN);
}

void
px_exit(px_exit_status status)
{
	exit(status != PX_EXIT_OK && status_of_errors != 0 ? status_of_errors : (int) status);
}

void
px_exit_on_errors_with(int status)
{
	status_of_errors = status;
}

void
px_at_end(void (*clean_up)(void))
{
	if (clean_up_count == MAX_CLEAN_UPS)
		abort();
	clean_ups[clean_up_count] = clean_up;
	clean_up_count++;
}

const char *
px_format(const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t) vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	text = px_alloc(&px_program_arena, size, 1);
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

const char *
px_printable(const char *text)
{
	px_buffer printable = {&px_program_arena};

	px_put_printable(&printable, px_text_of(text));
	return px_buffer_string(&printable);
}

void
px_say(const char *level, const char *subject, const char *message)
{
	px_buffer line = {&px_program_arena};

	if (message == NULL)
		return;
	px_put_format(&line, PX_PROGRAM ": %s: ", level);
	if (subject)
	{
		px_put_printable(&line, px_text_of(subject));
		px_put_text(&line, PX_TEXT(": "));
	}
	px_put_printable(&line, px_text_of(message));
	px_put_byte(&line, '\n');
	px_erase_passing_line();
	fwrite(line.data, 1, line.size, stderr);
	px_buffer_free(&line);
}

void
px_die(px_exit_status status, const char *subject, const char *message, const char *hint)
{
	px_say("error", subject, message);
	px_say("hint", NULL, hint);
	px_exit(status);
}

/* Overwrites the last such line.  Spaces and returns work on any terminal, however dumb. */
void
px_show_passing_line(px_text line)
{
	char bytes[1 + MAX_PASSING_LINE + 1] = "\r";
	size_t size = line.size < MAX_PASSING_LINE ? line.size : MAX_PASSING_LINE;
	size_t padded = size > (size_t) passing_line_size ? size : (size_t) passing_line_size;

	memset(bytes + 1, ' ', padded);
	memcpy(bytes + 1, line.data, size);
	bytes[1 + padded] = '\r';
	passing_line_size = padded;
	if (write(STDERR_FILENO, bytes, 1 + padded + 1) >= 0)
		passing_line_size = size;
}

void
px_erase_passing_line(void)
{
	if (passing_line_size > 0)
		px_show_passing_line(PX_EMPTY_TEXT);
}
