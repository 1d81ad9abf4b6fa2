/* profilex top: the heaviest functions. */
#include "cli/amounts.h"
#include "cli/analysis.h"
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/results.h"

#define DEFAULT_LIMIT 20

static px_table
make_table(const PGresult *rows, int row_count, const char *unit)
{
	static const px_heading headings[] = {
		{"self", true}, {"self%", true}, {"total", true}, {"total%", true}, {"name"},
	};
	px_table table = PX_TABLE(headings);
	double whole = px_sum_magnitudes(rows, "self");

	for (int row = 0; row < row_count; row++)
	{
		int64_t self = px_get_integer(rows, row, "self");
		int64_t total = px_get_integer(rows, row, "total");

		px_add_cell(&table, px_format_amount(self, unit));
		px_add_cell(&table, px_format_share(self, whole));
		px_add_cell(&table, px_format_amount(total, unit));
		px_add_cell(&table, px_format_share(total, whole));
		px_add_cell(&table, px_get_text(rows, row, "code_signature"));
	}
	return table;
}

static px_exit_status
run(const px_arguments *arguments)
{
	const char *const *options = arguments->options;
	int limit = px_row_limit(arguments, PX_OPTION_LIMIT, DEFAULT_LIMIT);
	px_source source = px_find_source(arguments);
	px_output output = px_output_open(options[PX_OPTION_OUTPUT]);
	px_layout layout = px_layout_of(arguments);
	px_loaded loaded;
	px_analysis analysis;
	const PGresult *rows;
	const char *footnote;
	int row_count;

	px_connect(arguments);
	loaded = px_load_less_base(arguments, &source);
	analysis = px_analyse(arguments, &loaded);
	rows = px_fetch_rows(&(px_query){
		"SELECT code_signature, self, total, $5::text AS unit"
		" FROM profilex.top_functions($1, $2, $3, $4)",
		{
			{.bytes = analysis.profile},
			{analysis.event},
			{options[PX_OPTION_MEASURE]},
			{options[PX_OPTION_GRANULARITY]},
			{analysis.unit},
		},
	});
	row_count = px_limit_rows(rows, limit, &footnote);
	if (layout == PX_ALIGNED)
	{
		px_table table = make_table(rows, row_count, analysis.unit);

		px_write_table(&output, analysis.caption, &table, footnote);
	}
	else
		px_write_rows(&output, rows, row_count, layout);
	return PX_EXIT_OK;
}

const px_command px_top_command = {
	.name = "top",
	.operands = "{FILE... | --select=SELECTOR}",
	.summary = "show the heaviest functions",
	.description =
		"Shows the functions of the recordings, merged, heaviest self first: 20 of them\n"
		"in a table, and all of them in JSON or CSV.\n",
	.options = PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(GRANULARITY) | PX_TAKES(LIMIT) |
			   PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
