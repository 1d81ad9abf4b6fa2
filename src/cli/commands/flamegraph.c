/* profilex flamegraph: an interactive page. */
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/results.h"

static px_exit_status
run(const px_arguments *arguments)
{
	px_source source = px_find_source(arguments);
	px_output output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_loaded loaded;

	px_refuse_terminal(&output, "a flame graph");
	px_connect(arguments);
	loaded = px_load_less_base(arguments, &source);
	px_write_flamegraph(&output, arguments, &loaded);
	return PX_EXIT_OK;
}

const px_command px_flamegraph_command = {
	.name = "flamegraph",
	.operands = "{FILE... | --select=SELECTOR}",
	.summary = "write a flame graph",
	.description =
		"Writes the recordings, merged, as a flame graph: one self-contained HTML page.\n",
	.options = PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(TITLE) | PX_TAKES(OUTPUT),
	.run = run,
};
