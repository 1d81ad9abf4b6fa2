/* The options that there are, and what commands ask about those that were given. */
#include "cli/options.h"

#include <limits.h>

const px_option_spec px_option_specs[PX_OPTION_COUNT] = {
	[PX_OPTION_SERVICE] = {'s', "service", "NAME", "the service that was recorded"},
	[PX_OPTION_INSTANCE] = {'i', "instance", "NAME", "the instance of that service"},
	[PX_OPTION_LABEL] = {'l', "label", "KEY=VALUE", "a label; may be repeated"},
	[PX_OPTION_STARTED_AT] = {0, "started-at", "TIME", "move the recordings to start at this time"},
	[PX_OPTION_KEEP_ORIGINAL] = {0, "keep-original", NULL, "store the files' own bytes too"},
	[PX_OPTION_SELECT] = {0, "select", "SELECTOR",
						  "stored recordings, as in {service_name=\"shop\"}"},
	[PX_OPTION_FROM] = {0, "from", "TIME", "only what starts at this time or later"},
	[PX_OPTION_UNTIL] = {0, "until", "TIME", "only what starts before this time"},
	[PX_OPTION_THREAD] = {'t', "thread", "PATTERN", "only threads of this name"},
	[PX_OPTION_COUNTS] = {0, "counts", "EVENT", "what collapsed text counts (default samples)"},
	[PX_OPTION_UNIT] = {0, "unit", "UNIT", "the unit of its counts, such as bytes"},
	[PX_OPTION_PERIOD] = {0, "period", "LENGTH", "the time for each of its samples: 10ms, 499Hz"},
	[PX_OPTION_DURATION] = {0, "duration", "LENGTH", "the time that it covers: 30s"},
	[PX_OPTION_BASE] = {0, "base", "FILE", "what to compare with, or to subtract"},
	[PX_OPTION_BASE_SELECT] = {0, "base-select", "TEXT",
							   "the same from the store (default --select)"},
	[PX_OPTION_BASE_FROM] = {0, "base-from", "TIME", "--from for the base"},
	[PX_OPTION_BASE_UNTIL] = {0, "base-until", "TIME", "--until for the base"},
	[PX_OPTION_TARGET] = {0, "target", "FILE", "the runs to judge"},
	[PX_OPTION_EVENT] = {'e', "event", "EVENT", "cpu, wall, alloc, heap, lock, wait, io or a name"},
	[PX_OPTION_MEASURE] = {'m', "measure", "MEASURE", "weight, samples, nanoseconds or sum"},
	[PX_OPTION_GRANULARITY] = {'g', "granularity", "LEVEL",
							   "function (default), line, site, module or file"},
	[PX_OPTION_FOCUS] = {'f', "focus", "PATTERN",
						 "only stacks with this frame; % matches anything"},
	[PX_OPTION_IGNORE] = {0, "ignore", "PATTERN", "only stacks without this frame"},
	[PX_OPTION_MIN_CHANGE] = {0, "min-change", "SHARE", "the least rise to report (default 0.001)"},
	[PX_OPTION_FDR] = {0, "fdr", "RATE", "the false discovery rate (default 0.05)"},
	[PX_OPTION_PER] = {0, "per", "WHAT", "cost for a recording (default), second or share"},
	[PX_OPTION_LIMIT] = {'n', "limit", "N", "show at most N rows; 0 for all"},
	[PX_OPTION_MAX_NODES] = {'n', "max-nodes", "N", "keep the N heaviest nodes; 0 for all"},
	[PX_OPTION_FORMAT] = {0, "format", "FORMAT", "pprof, collapsed or html"},
	[PX_OPTION_HTML] = {0, "html", NULL, "write a flame graph, coloured by change"},
	[PX_OPTION_TITLE] = {0, "title", "TEXT", "the title of the flame graph"},
	[PX_OPTION_JSON] = {0, "json", NULL, "write JSON, with exact numbers"},
	[PX_OPTION_CSV] = {0, "csv", NULL, "write CSV, with exact numbers"},
	[PX_OPTION_OUTPUT] = {'o', "output", "FILE", "write to a file, whole or not at all"},
	[PX_OPTION_HELP] = {'?', "help", NULL, "show this help"},
	[PX_OPTION_VERSION] = {'V', "version", NULL, "show the version"},
	[PX_OPTION_DBNAME] = {'d', "dbname", "DBNAME", "database name, connection string or URI"},
	[PX_OPTION_HOST] = {'h', "host", "HOSTNAME", "server host or socket directory"},
	[PX_OPTION_PORT] = {'p', "port", "PORT", "server port"},
	[PX_OPTION_USERNAME] = {'U', "username", "USERNAME", "database user name"},
	[PX_OPTION_NO_PASSWORD] = {'w', "no-password", NULL, "never ask for a password"},
	[PX_OPTION_PASSWORD] = {'W', "password", NULL, "ask for a password before connecting"},
};

void
px_fail_usage(const px_arguments *arguments, const char *message)
{
	const px_command *command = arguments->command;

	px_die(PX_EXIT_USAGE, NULL, message,
		   px_format("Try \"" PX_PROGRAM " %s%s--help\".", command ? command->name : "",
					 command ? " " : ""));
}

void
px_require_option(const px_arguments *arguments, px_option option)
{
	if (arguments->options[option] == NULL)
		px_fail_usage(arguments, px_format("--%s is required", px_option_specs[option].name));
}

bool
px_has_any_option(const px_arguments *arguments, uint64_t set)
{
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
		if (arguments->options[i] && px_is_among(i, set))
			return true;
	return false;
}

bool
px_option_is(const px_arguments *arguments, px_option option, const char *value)
{
	return arguments->options[option] &&
		   px_text_equal_any_case(px_text_of(arguments->options[option]), px_text_of(value));
}

void
px_refuse_options(const px_arguments *arguments, uint64_t refused, const char *reason)
{
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
		if (arguments->options[i] && px_is_among(i, refused))
			px_fail_usage(arguments,
						  px_format("--%s cannot be used %s", px_option_specs[i].name, reason));
}

int
px_row_limit(const px_arguments *arguments, px_option option, int fallback)
{
	const char *text = arguments->options[option];
	uint64_t number;

	if (text == NULL)
		return arguments->options[PX_OPTION_JSON] || arguments->options[PX_OPTION_CSV] ? 0
																					   : fallback;
	if (!px_text_to_number(px_text_of(text), &number) || number > INT_MAX)
		px_fail_usage(arguments, px_format("--%s needs a number from 0 to %d, not \"%s\"",
										   px_option_specs[option].name, INT_MAX, text));
	return (int) number;
}
