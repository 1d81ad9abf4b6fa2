/* getopt_long scans all the words first, since what a letter means depends on the command. */
#include "cli/command_line.h"

#include <getopt.h>
#include <limits.h>

#include "cli/amounts.h"
#include "cli/help.h"
#include "cli/output.h"
#include "wire/json.h"

/* getopt_long's code for an option that was given by its long name. */
#define LONG_CODE(option) (UCHAR_MAX + 1 + (option))

/* Its code for a word that is not an option. */
#define OPERAND_CODE 1

#define PATTERN_OPTIONS \
	(PX_TAKES(FOCUS) | PX_TAKES(IGNORE) | PX_TAKES(THREAD) | PX_TAKES(SELECT) | \
	 PX_TAKES(BASE_SELECT))

static uint64_t
options_of(const px_command *command)
{
	return (command ? command->options : 0) | PX_TAKES_GENERAL_OPTIONS |
		   PX_TAKES_CONNECTION_OPTIONS;
}

static PX_NORETURN void
answer(const char *text)
{
	px_output output = px_output_open(NULL);

	px_output_write(&output, px_text_of(text));
	px_exit(PX_EXIT_OK);
}

/* Two commands may give one letter different meanings.  PX_OPTION_COUNT if there is none. */
static px_option
option_of_code(int code, const px_command *command)
{
	px_option found = PX_OPTION_COUNT;

	if (code >= LONG_CODE(0))
		return code - LONG_CODE(0);
	for (px_option i = 0; code != 0 && i < PX_OPTION_COUNT; i++)
		if (px_option_specs[i].letter == code &&
			(found == PX_OPTION_COUNT || px_is_among(i, options_of(command))))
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
					  px_option_specs[option].name, text));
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
		return (given){.mistake = px_format("option --%s takes no value",
											px_option_specs[optopt - LONG_CODE(0)].name)};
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
			px_option_specs[i].name, px_option_specs[i].value ? required_argument : no_argument,
			NULL, LONG_CODE(i)};
		if (px_option_specs[i].letter && i != PX_OPTION_HELP)
			px_put_format(&letters, "%c%s", px_option_specs[i].letter,
						  px_option_specs[i].value ? ":" : "");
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
	else if (px_is_among(which, PATTERN_OPTIONS) && arguments->options[which])
		px_fail_usage(arguments,
					  px_format("--%s can be given only once", px_option_specs[which].name));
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
		if (arguments->command && !px_is_among(PX_OPTION_TARGET, arguments->command->options))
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
		answer(arguments.command ? px_command_help(arguments.command) : px_program_help(commands));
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
