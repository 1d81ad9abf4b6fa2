/* profilex diff: what changed between two recordings, as a table or as a flame graph. */
#include <math.h>

#include "cli/amounts.h"
#include "cli/analysis.h"
#include "cli/commands/commands.h"
#include "cli/load.h"
#include "cli/results.h"

#define DEFAULT_LIMIT 20

/* A smaller change would be shown as "+0.0%" or "-0.0%". */
#define ROUNDS_TO_ZERO 0.0005

static const char *
format_change(const PGresult *rows, int row, const char *column)
{
	double change = px_get_real(rows, row, column);

	if (px_get_text(rows, row, column) == NULL)
		return NULL;
	return fabs(change) < ROUNDS_TO_ZERO ? "0.0%" : px_format("%+.1f%%", 100 * change);
}

/* A flow's size depends on the length of its recording, so its change is that of its share. */
static void
add_cells(px_table *table, const PGresult *rows, int row, const char *column, const char *unit,
		  bool is_flow)
{
	int64_t base = px_get_integer(rows, row, px_format("base_%s", column));
	int64_t target = px_get_integer(rows, row, column);

	px_add_cell(table, px_format_amount(base, unit));
	px_add_cell(table, px_format_amount(target, unit));
	px_add_cell(table, is_flow ? format_change(rows, row, px_format("%s_change", column))
							   : px_format_change(base, target, unit));
}

static px_table
make_table(const PGresult *rows, int row_count, const char *unit, bool is_flow)
{
	static const px_heading headings[] = {
		{"base self", true}, {"self", true},   {"change", true}, {"base total", true},
		{"total", true},	 {"change", true}, {"name"},
	};
	px_table table = PX_TABLE(headings);

	for (int row = 0; row < row_count; row++)
	{
		add_cells(&table, rows, row, "self", unit, is_flow);
		add_cells(&table, rows, row, "total", unit, is_flow);
		px_add_cell(&table, px_get_text(rows, row, "code_signature"));
	}
	return table;
}

static void
write_changes(px_output *output, const px_arguments *arguments, px_analysis base,
			  px_analysis target, int limit)
{
	const char *unit = base.unit ? base.unit : target.unit;
	const PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT code_signature, base_self, self, base_total, total, self_change, total_change,"
		" $6::text AS unit FROM profilex.diff_functions($1, $2, $3, $4, $5)",
		{
			{.bytes = base.profile},
			{.bytes = target.profile},
			{arguments->options[PX_OPTION_EVENT]},
			{arguments->options[PX_OPTION_MEASURE]},
			{arguments->options[PX_OPTION_GRANULARITY]},
			{unit},
		},
	});
	const char *footnote;
	int row_count = px_limit_rows(rows, limit, &footnote);

	if (px_layout_of(arguments) == PX_ALIGNED)
	{
		px_table table = make_table(rows, row_count, unit, base.is_flow && target.is_flow);

		px_write_table(output, px_format("base    %s\ntarget  %s", base.caption, target.caption),
					   &table, footnote);
	}
	else
		px_write_rows(output, rows, row_count, px_layout_of(arguments));
}

/* A table in a file named .html is nobody's wish. */
static bool
wants_page(const px_arguments *arguments)
{
	const char *path = arguments->options[PX_OPTION_OUTPUT];

	return arguments->options[PX_OPTION_HTML] ||
		   (path && px_layout_of(arguments) == PX_ALIGNED &&
			px_text_ends_with(px_text_of(path), PX_TEXT(".html")));
}

static int
count_bases(const px_arguments *arguments)
{
	int count = 0;

	for (int i = 0; i < arguments->path_count; i++)
		count += arguments->path_sides[i] == PX_OPTION_BASE;
	return count;
}

static void
check_arguments(const px_arguments *arguments)
{
	if (arguments->path_count != 2 || count_bases(arguments) > 1)
		px_fail_usage(arguments, "diff needs two files, BASE and TARGET");
	if (wants_page(arguments))
		px_refuse_options(arguments,
						  PX_TAKES(GRANULARITY) | PX_TAKES(LIMIT) | PX_TAKES(JSON) | PX_TAKES(CSV),
						  "for a flame graph");
	else
		px_refuse_options(arguments, PX_TAKES(TITLE), "without --html");
}

static px_exit_status
run(const px_arguments *arguments)
{
	int limit = px_row_limit(arguments, PX_OPTION_LIMIT, DEFAULT_LIMIT);
	px_inputs base_inputs, target_inputs;
	px_loaded base_files, target_files;
	px_arguments settled = *arguments;
	int base_place;
	px_analysis base, target;
	px_output output;

	check_arguments(arguments);
	base_place = arguments->path_sides[1] == PX_OPTION_BASE;
	settled.path_sides[base_place] = PX_OPTION_BASE;
	base_inputs = px_list_inputs(&settled, PX_OPTION_BASE);
	target_inputs = px_list_inputs(&settled, PX_NO_SIDE);
	output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	if (wants_page(arguments))
		px_refuse_terminal(&output, "a flame graph");

	px_connect(arguments);
	base_files = px_load(arguments, base_inputs);
	target_files = px_load(arguments, target_inputs);
	base = px_analyse_side(arguments, arguments->paths[base_place], &base_files, &target_files);
	target =
		px_analyse_side(arguments, arguments->paths[1 - base_place], &target_files, &base_files);
	settled.options[PX_OPTION_EVENT] = base.event ? base.event : target.event;
	if (wants_page(arguments))
		px_write_diff_flamegraph(&output, &settled, base.profile, target.profile,
								 px_format("%s → %s", base_files.name, target_files.name));
	else
		write_changes(&output, &settled, base, target, limit);
	return PX_EXIT_OK;
}

const px_command px_diff_command = {
	.name = "diff",
	.operands = "BASE TARGET",
	.summary = "compare two recordings",
	.description =
		"Shows how each function changed from BASE to TARGET, greatest change of self first:\n"
		"by amount for a level, such as a heap, or a running total, and otherwise by share.\n"
		"A table has 20 functions, and JSON or CSV all of them.  An output file named *.html\n"
		"implies --html.\n",
	.options = PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(GRANULARITY) | PX_TAKES(LIMIT) |
			   PX_TAKES(HTML) | PX_TAKES(TITLE) | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
