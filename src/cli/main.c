/* profilex: analyses and stores recordings through a PostgreSQL server. */
#include "cli/command_line.h"
#include "cli/commands/commands.h"

static const px_command *const commands[] = {
	&px_events_command,
	&px_jfr_command,
	&px_top_command,
	&px_tree_command,
	&px_flamegraph_command,
	&px_diff_command,
	&px_gate_command,
	&px_ingest_command,
	&px_symbols_command,
	&px_export_command,
	NULL,
};

int
main(int argc, char **argv)
{
	px_arguments arguments;

	px_program_start();
	arguments = px_parse_arguments(argc, argv, commands);
	return arguments.command->run(&arguments);
}
