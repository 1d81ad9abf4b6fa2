/* profilex events: what a recording holds. */
#include "cli/amounts.h"
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/results.h"

static void
write_events(px_output *output, const PGresult *rows)
{
	static const px_heading headings[] = {
		{"event"},			{"kind"}, {"samples", true}, {"weight", true}, {"recordings", true},
		{"duration", true},
	};
	px_table table = PX_TABLE(headings);

	for (int row = 0; row < PQntuples(rows); row++)
	{
		int64_t duration_us = px_get_integer(rows, row, "duration_us");

		px_add_cell(&table, px_get_text(rows, row, "event"));
		px_add_cell(&table, px_get_text(rows, row, "kind"));
		px_add_cell(&table, px_format_count(px_get_integer(rows, row, "samples")));
		px_add_cell(&table, px_format_total(px_get_integer(rows, row, "weight"),
											px_get_text(rows, row, "unit")));
		px_add_cell(&table, px_format_count(px_get_integer(rows, row, "recordings")));
		px_add_cell(&table, duration_us ? px_format_amount(duration_us, "microseconds") : NULL);
	}
	px_write_table(output, NULL, &table, NULL);
}

static px_exit_status
run(const px_arguments *arguments)
{
	px_source source = px_find_source(arguments);
	px_output output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_layout layout = px_layout_of(arguments);
	const PGresult *rows;

	px_connect(arguments);
	rows = px_fetch_rows(&(px_query){
		"SELECT event, kind, unit, samples, weight, recordings,"
		" (EXTRACT(epoch FROM duration) * 1e6)::bigint AS duration_us"
		" FROM profilex.events($1)",
		{{.bytes = px_load(arguments, &source).profile}},
	});
	if (layout == PX_ALIGNED)
		write_events(&output, rows);
	else
		px_write_rows(&output, rows, PQntuples(rows), layout);
	return PX_EXIT_OK;
}

const px_command px_events_command = {
	.name = "events",
	.operands = "FILE...",
	.summary = "list the events of recordings",
	.description = "Lists the events of the recordings, merged, with their totals.\n",
	.options = PX_TAKES_TEXT_OPTIONS | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
