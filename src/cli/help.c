/* The texts of --help. */
#include "cli/help.h"

static void
put_options_help(px_buffer *help, const char *heading, uint64_t set)
{
	px_put_format(help, "\n%s:\n", heading);
	for (px_option i = 0; i < PX_OPTION_COUNT; i++)
	{
		const char *letter =
			px_option_specs[i].letter ? px_format("-%c,", px_option_specs[i].letter) : "";
		const char *name = px_option_specs[i].value ? px_format("%s=%s", px_option_specs[i].name,
																px_option_specs[i].value)
													: px_option_specs[i].name;

		if (px_is_among(i, set))
			px_put_format(help, "  %-3s --%-18s %s\n", letter, name, px_option_specs[i].help);
	}
}

const char *
px_command_help(const px_command *command)
{
	px_buffer help = {&px_program_arena};

	px_put_format(&help, "Usage: " PX_PROGRAM " %s [OPTION]... %s\n\n%s", command->name,
				  command->operands, command->description);
	px_put_format(&help, "A folder stands for the files under it, and - for standard input.\n");
	put_options_help(&help, "Options", command->options | PX_TAKES_GENERAL_OPTIONS);
	put_options_help(&help, "Connection options", PX_TAKES_CONNECTION_OPTIONS);
	return px_buffer_string(&help);
}

const char *
px_program_help(const px_command *const *commands)
{
	px_buffer help = {&px_program_arena};

	px_put_format(&help, "Usage: " PX_PROGRAM " COMMAND [OPTION]... [FILE]...\n\n"
						 "Analyses and stores performance recordings in a PostgreSQL database\n"
						 "that has the extension profilex.\n\nCommands:\n");
	for (; *commands; commands++)
		px_put_format(&help, "  %-12s%s\n", (*commands)->name, (*commands)->summary);
	put_options_help(&help, "Options", PX_TAKES_GENERAL_OPTIONS);
	put_options_help(&help, "Connection options", PX_TAKES_CONNECTION_OPTIONS);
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
