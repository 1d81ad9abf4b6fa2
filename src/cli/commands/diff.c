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

/* Of two operands, the first is the base.  So is one alone, if the target is in the store. */
static void
assign_sides(px_arguments *arguments)
{
	bool is_target_stored = arguments->options[PX_OPTION_SELECT] != NULL;
	int operands = 0;

	if (arguments->path_count == 2 - is_target_stored && !arguments->options[PX_OPTION_BASE])
		arguments->path_sides[0] = PX_OPTION_BASE;
	for (int i = 0; i < arguments->path_count; i++)
		operands += arguments->path_sides[i] == PX_NO_SIDE;
	if (!px_has_base(arguments) || operands + is_target_stored != 1 || arguments->path_count > 2)
		px_fail_usage(arguments,
					  "diff needs two files, BASE and TARGET, or --base-select and --select");
}

static void
check_arguments(const px_arguments *arguments)
{
	if (wants_page(arguments))
		px_refuse_options(arguments,
						  PX_TAKES(GRANULARITY) | PX_TAKES(LIMIT) | PX_TAKES(JSON) | PX_TAKES(CSV),
						  "for a flame graph");
	else
		px_refuse_options(arguments, PX_TAKES(TITLE), "without --html");
}

/* As it was typed, since two files may differ only in their folders. */
static const char *
name_side(const px_arguments *arguments, px_option side, const px_source *source)
{
	for (int i = 0; i < arguments->path_count; i++)
		if (arguments->path_sides[i] == side)
			return arguments->paths[i];
	return source->name;
}

static px_exit_status
run(const px_arguments *arguments)
{
	int limit = px_row_limit(arguments, PX_OPTION_LIMIT, DEFAULT_LIMIT);
	px_source base_source, target_source;
	px_loaded base_loaded, target_loaded;
	px_arguments settled = *arguments;
	px_analysis base, target;
	px_output output;

	assign_sides(&settled);
	check_arguments(arguments);
	base_source = px_find_base(&settled);
	target_source = px_find_source(&settled);
	output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	if (wants_page(arguments))
		px_refuse_terminal(&output, "a flame graph");

	px_connect(arguments);
	base_loaded = px_load(arguments, &base_source);
	target_loaded = px_load(arguments, &target_source);
	base = px_analyse_side(arguments, name_side(&settled, PX_OPTION_BASE, &base_source),
						   &base_loaded, &target_loaded);
	target = px_analyse_side(arguments, name_side(&settled, PX_NO_SIDE, &target_source),
							 &target_loaded, &base_loaded);
	settled.options[PX_OPTION_EVENT] = base.event ? base.event : target.event;
	if (wants_page(arguments))
		px_write_diff_flamegraph(&output, &settled, base.profile, target.profile,
								 px_format("%s → %s", base_loaded.name, target_loaded.name));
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
		"implies --html.  --select takes the place of TARGET, and --base-select that of BASE;\n"
		"with --base-from or --base-until, one selector is compared at two times.\n",
	.options = PX_TAKES_ANALYSIS_OPTIONS | PX_TAKES(GRANULARITY) | PX_TAKES(LIMIT) |
			   PX_TAKES(HTML) | PX_TAKES(TITLE) | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
