/* Reading the command line, and --help. */
#include "cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/amounts.h"
#include "cli/output.h"
#include "wire/json.h"

/* getopt_long's code for an option that was given by its long name. */
#define LONG_CODE(option) (UCHAR_MAX + 1 + (option))

/* Its code for a word that is not an option. */
#define OPERAND_CODE 1

#define GENERAL_OPTIONS (PX_TAKES(HELP) | PX_TAKES(VERSION))
#define PATTERN_OPTIONS \
	(PX_TAKES(FOCUS) | PX_TAKES(IGNORE) | PX_TAKES(THREAD) | PX_TAKES(SELECT) | \
	 PX_TAKES(BASE_SELECT))
#define CONNECTION_OPTIONS (~(PX_TAKES(DBNAME) - 1))

static const struct
{
	char letter;
	const char *name;
	const char *value;
	const char *help;
} known[PX_OPTION_COUNT] = {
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

static bool
is_among(px_option option, uint64_t set)
{
	return set >> option & 1;
}

static uint64_t
options_of(const px_command *command)
{
	return (command ? command->options : 0) | GENERAL_OPTIONS | CONNECTION_OPTIONS;
}

static void
put_options_help(px_buffer *help, const char *heading, uint64_t set)
{
	px_put_format(help, "\n%s:\n", heading);
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
	{
		const char *letter = known[i].letter ? px_format("-%c,", known[i].letter) : "";
		const char *name =
			known[i].value ? px_format("%s=%s", known[i].name, known[i].value) : known[i].name;

		if (is_among(i, set))
			px_put_format(help, "  %-3s --%-18s %s\n", letter, name, known[i].help);
	}
}

static const char *
command_help(const px_command *command)
{
	px_buffer help = {&px_program_arena};

	px_put_format(&help, "Usage: " PX_PROGRAM " %s [OPTION]... %s\n\n%s", command->name,
				  command->operands, command->description);
	px_put_format(&help, "A folder stands for the files under it, and - for standard input.\n");
	put_options_help(&help, "Options", command->options | GENERAL_OPTIONS);
	put_options_help(&help, "Connection options", CONNECTION_OPTIONS);
	return px_buffer_string(&help);
}

static const char *
program_help(const px_command *const *commands)
{
	px_buffer help = {&px_program_arena};

	px_put_format(&help, "Usage: " PX_PROGRAM " COMMAND [OPTION]... [FILE]...\n\n"
						 "Analyses and stores performance recordings in a PostgreSQL database\n"
						 "that has the extension profilex.\n\nCommands:\n");
	for (; *commands; commands++)
		px_put_format(&help, "  %-12s%s\n", (*commands)->name, (*commands)->summary);
	put_options_help(&help, "Options", GENERAL_OPTIONS);
	put_options_help(&help, "Connection options", CONNECTION_OPTIONS);
	px_put_format(&help, "\nThe PG* environment variables and ~/.pgpass work as they do for psql.\n"
						 "\"" PX_PROGRAM " COMMAND --help\" shows the options of a command.\n\n"
						 "Exit status:\n"
						 "  0  success\n"
						 "  1  a file, the request or the output failed\n"
						 "  2  the command line is wrong, or the server refused an option\n"
						 "  3  the connection failed or was lost\n"
						 "  4  the database lacks the extension, the store or a privilege\n");
	return px_buffer_string(&help);
}

static PX_NORETURN void
answer(const char *text)
{
	px_output output = px_output_open(NULL);

	px_output_write(&output, px_text_of(text));
	px_exit(PX_EXIT_OK);
}

void
px_fail_usage(const px_arguments *arguments, const char *message)
{
	const px_command *command = arguments->command;

	px_die(PX_EXIT_USAGE, NULL, message,
		   px_format("Try \"" PX_PROGRAM " %s%s--help\".", command ? command->name : "",
					 command ? " " : ""));
}

/* Two commands may give one letter different meanings.  PX_OPTION_COUNT if there is none. */
static px_option
option_of_code(int code, const px_command *command)
{
	px_option found = PX_OPTION_COUNT;

	if (code >= LONG_CODE(0))
		return code - LONG_CODE(0);
	for (px_option i = 0; code != 0 && i < PX_OPTION_COUNT; i++)
		if (known[i].letter == code &&
			(found == PX_OPTION_COUNT || is_among(i, options_of(command))))
			found = i;
	return found;
}

static void
add_label(px_arguments *arguments, const char *label)
{
	const char *earlier = arguments->options[PX_OPTION_LABEL];
	px_text pair = px_text_of(label);
	px_text key = px_text_before(pair, '=');
	px_buffer object = {&px_program_arena};

	if (key.size == 0 || key.size == pair.size || !px_utf8_is_valid(pair))
		px_fail_usage(arguments, px_format("--label needs KEY=VALUE in UTF-8, not \"%s\"", label));
	if (earlier)
		px_put(&object, earlier, strlen(earlier) - strlen("}"));
	px_put_byte(&object, earlier ? ',' : '{');
	px_put_json_string(&object, key);
	px_put_byte(&object, ':');
	px_put_json_string(&object, px_text_from(pair, key.size + 1));
	px_put_byte(&object, '}');
	arguments->options[PX_OPTION_LABEL] = px_buffer_string(&object);
}

static void
set_length(px_arguments *arguments, px_option option, const char *text)
{
	int64_t length_ns = px_read_length(text);

	if (length_ns == 0)
		px_fail_usage(
			arguments,
			px_format("--%s needs a number and one of ns, us, ms, s, min, h and Hz, not \"%s\"",
					  known[option].name, text));
	arguments->options[option] = px_format("%" PRId64, length_ns);
}

/* An option or an operand as getopt_long saw it, kept until the command is known. */
typedef struct given
{
	int code;
	const char *value;
	const char *mistake;
} given;

static given
interpret(int code, const char *word)
{
	/* -? is not among getopt's letters, as '?' is also its answer for an unknown option. */
	if ((code != '?' && code != ':') || optopt == '?')
		return (given){code, optarg ? optarg : ""};
	if (code == ':')
		return (given){.mistake = px_format("option %s needs a value", word)};
	if (optopt >= LONG_CODE(0))
		return (given){
			.mistake = px_format("option --%s takes no value", known[optopt - LONG_CODE(0)].name)};
	return (given){.mistake =
					   px_format("unknown option %s", optopt ? px_format("-%c", optopt) : word)};
}

/* Keeps the order, since a file belongs to the --base or --target before it. */
static given *
scan_options(int argc, char **argv, size_t *count)
{
	struct option long_options[PX_OPTION_COUNT + 1] = {0};
	px_buffer letters = {&px_program_arena};
	given *options = px_alloc(&px_program_arena, 0, sizeof(given));
	int code;

	px_put_text(&letters, PX_TEXT("-:"));
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
	{
		long_options[i] = (struct option){
			known[i].name, known[i].value ? required_argument : no_argument, NULL, LONG_CODE(i)};
		if (known[i].letter && i != PX_OPTION_HELP)
			px_put_format(&letters, "%c%s", known[i].letter, known[i].value ? ":" : "");
	}
	*count = 0;
	while ((code = getopt_long(argc, argv, px_buffer_string(&letters), long_options, NULL)) != -1)
	{
		options = px_reserve(&px_program_arena, options, *count + 1, sizeof(given));
		options[(*count)++] = interpret(code, argv[optind - 1]);
	}

	/* What follows "--". */
	options = px_reserve(&px_program_arena, options, *count + argc, sizeof(given));
	while (optind < argc)
		options[(*count)++] = (given){OPERAND_CODE, argv[optind++]};
	return options;
}

static const px_command *
find_command(const char *name, const px_command *const *commands)
{
	for (; *commands; commands++)
		if (strcmp((*commands)->name, name) == 0)
			return *commands;
	px_fail_usage(&(px_arguments){0}, px_format("unknown command \"%s\"", name));
}

static void
set_option(px_arguments *arguments, const given *option)
{
	px_option which;

	if (option->mistake)
		px_fail_usage(arguments, option->mistake);
	which = option_of_code(option->code, arguments->command);
	if (which == PX_OPTION_LABEL)
		add_label(arguments, option->value);
	else if (which == PX_OPTION_PERIOD || which == PX_OPTION_DURATION)
		set_length(arguments, which, option->value);
	else if (is_among(which, PATTERN_OPTIONS) && arguments->options[which])
		px_fail_usage(arguments, px_format("--%s can be given only once", known[which].name));
	else
		arguments->options[which] = option->value;
}

/* The first operand is the command, and the others are paths, as the value of a side is. */
static void
set_operands(px_arguments *arguments, const given *words, size_t count,
			 const px_command *const *commands)
{
	px_option side = PX_NO_SIDE;

	arguments->paths = px_alloc(&px_program_arena, count, sizeof(char *));
	arguments->path_sides = px_alloc(&px_program_arena, count, sizeof(px_option));
	for (const given *word = words; word < words + count; word++)
	{
		bool starts_side =
			word->code == LONG_CODE(PX_OPTION_BASE) || word->code == LONG_CODE(PX_OPTION_TARGET);

		if (starts_side)
			side = option_of_code(word->code, NULL);
		if (word->code == OPERAND_CODE && arguments->command == NULL)
			arguments->command = find_command(word->value, commands);
		else if (word->code == OPERAND_CODE || starts_side)
		{
			arguments->path_sides[arguments->path_count] = side;
			arguments->paths[arguments->path_count++] = (char *) word->value;
		}

		/* With no --target to end it, --base has only its own value. */
		if (arguments->command && !is_among(PX_OPTION_TARGET, arguments->command->options))
			side = PX_NO_SIDE;
	}
}

px_arguments
px_parse_arguments(int argc, char **argv, const px_command *const *commands)
{
	px_arguments arguments = {0};
	size_t count;
	const given *options = scan_options(argc, argv, &count);

	set_operands(&arguments, options, count, commands);
	for (size_t i = 0; i < count; i++)
		if (options[i].code != OPERAND_CODE)
			set_option(&arguments, &options[i]);

	if (arguments.options[PX_OPTION_HELP])
		answer(arguments.command ? command_help(arguments.command) : program_help(commands));
	if (arguments.options[PX_OPTION_VERSION])
		answer(PX_PROGRAM " " PX_VERSION "\n");
	if (arguments.command == NULL)
		px_fail_usage(&arguments, "no command given");
	px_refuse_options(&arguments, ~options_of(arguments.command),
					  px_format("with the command %s", arguments.command->name));
	if (arguments.options[PX_OPTION_JSON])
		px_refuse_options(&arguments, PX_TAKES(CSV), "with --json");
	if (arguments.options[PX_OPTION_NO_PASSWORD])
		px_refuse_options(&arguments, PX_TAKES(PASSWORD), "with --no-password");
	return arguments;
}

void
px_require_option(const px_arguments *arguments, px_option option)
{
	if (arguments->options[option] == NULL)
		px_fail_usage(arguments, px_format("--%s is required", known[option].name));
}

bool
px_has_any_option(const px_arguments *arguments, uint64_t set)
{
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
		if (arguments->options[i] && is_among(i, set))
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
		if (arguments->options[i] && is_among(i, refused))
			px_fail_usage(arguments, px_format("--%s cannot be used %s", known[i].name, reason));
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
										   known[option].name, INT_MAX, text));
	return (int) number;
}
