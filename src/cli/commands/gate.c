/* profilex gate: whether a build is slower than its base, as an exit status. */
#include "cli/amounts.h"
#include "cli/commands/commands.h"
#include "cli/escape.h"
#include "cli/load.h"
#include "cli/profile_batch.h"
#include "cli/results.h"

/* The gate's own exit statuses, in place of px_exit_status. */
enum
{
	PASSED = 0,
	REGRESSED = 1,
	ERROR = 2,
	TOO_LITTLE_DATA = 3,
};

#define TOO_LITTLE_DATA_STATE "22X01"

typedef struct side
{
	px_inputs inputs;
	px_bytes recordings; /* a bytea[] */
} side;

static void
check_arguments(const px_arguments *arguments, bool wants_page)
{
	px_require_option(arguments, PX_OPTION_BASE);
	px_require_option(arguments, PX_OPTION_TARGET);
	if (arguments->path_sides[0] == PX_NO_SIDE)
		px_fail_usage(arguments,
					  px_format("\"%s\" must come after --base or --target", arguments->paths[0]));
	if (!wants_page)
		px_refuse_options(arguments, PX_TAKES(TITLE), "without an output file named *.html");
}

/* Returns NULL if there is too little data, which the server has then explained. */
static const PGresult *
fetch_regressions(const px_arguments *arguments, const side *base, const side *target)
{
	const char *const *options = arguments->options;
	px_query query = {
		"SELECT code_signature, basis, base_share, share, q_value, base_cost, cost"
		" FROM profilex.regressions($1::bytea[]::profilex.profile[],"
		" $2::bytea[]::profilex.profile[], $3, $4, $5, $6, $7, $8)",
		{
			{.bytes = base->recordings},
			{.bytes = target->recordings},
			{options[PX_OPTION_EVENT]},
			{options[PX_OPTION_MIN_CHANGE]},
			{options[PX_OPTION_FDR]},
			{options[PX_OPTION_MEASURE]},
			{options[PX_OPTION_GRANULARITY]},
			{options[PX_OPTION_PER]},
		},
	};
	px_exit_status status;
	const PGresult *rows = px_try_query(&query, &status);
	const char *state = PQresultErrorField(rows, PG_DIAG_SQLSTATE);

	if (status == PX_EXIT_OK)
		return rows;
	if (state && strcmp(state, TOO_LITTLE_DATA_STATE) == 0)
		return NULL;
	px_exit(status);
}

/* Each run is a process of its own, so its running totals are added to the others'. */
static const char *
measure_for_merges(const px_arguments *arguments, const side *base)
{
	const char *const *options = arguments->options;

	if (px_kinds_read_twice(base->recordings) &&
		PQntuples(px_fetch_rows(&(px_query){
			"SELECT FROM pg_catalog.unnest($1::bytea[]::profilex.profile[]) p,"
			" profilex.selection(p, $2) WHERE nature OPERATOR(pg_catalog.=) 'running total'",
			{{.bytes = base->recordings}, {options[PX_OPTION_EVENT]}},
		})) > 0)
		return "sum";
	return options[PX_OPTION_MEASURE];
}

/* As regressions has it: cpu is time if every run has a part of it that was not sampled. */
static bool
knows_whole_time(const side *runs)
{
	return PQntuples(px_fetch_rows(&(px_query){
			   "SELECT FROM pg_catalog.unnest($1::bytea[]::profilex.profile[]) p WHERE NOT EXISTS ("
			   "SELECT FROM profilex.series(p) s WHERE ARRAY[s.event, s.kind, s.unit]"
			   " OPERATOR(pg_catalog.=) '{EXECUTION_SAMPLE,cpu,nanoseconds}')",
			   {{.bytes = runs->recordings}},
		   })) == 0;
}

/* Every recording may have a say in the unit, so the sides' merges are asked. */
static const char *
fetch_unit(const px_arguments *arguments, const side *base, const side *target)
{
	const PGresult *row = px_fetch_rows(&(px_query){
		"SELECT pg_catalog.min(unit) AS unit, pg_catalog.min(choice) AS choice"
		" FROM profilex.selection($1, $3, $4, $2)",
		{
			{.bytes = px_merge_profiles(target->recordings)},
			{.bytes = px_merge_profiles(base->recordings)},
			{arguments->options[PX_OPTION_EVENT]},
			{measure_for_merges(arguments, base)},
		},
	});
	const char *choice = px_get_text(row, 0, "choice");

	if (px_option_is(arguments, PX_OPTION_MEASURE, "samples"))
		return "samples";
	if (!px_option_is(arguments, PX_OPTION_MEASURE, "weight") && choice &&
		strcmp(choice, "cpu") == 0 && knows_whole_time(base) && knows_whole_time(target))
		return "nanoseconds";
	return px_get_text(row, 0, "unit");
}

static const char *
format_cost(double cost, bool is_share, const char *unit)
{
	return is_share ? px_format("%.2f%%", 100 * cost) : px_format_mean(cost, unit);
}

static px_table
make_table(const PGresult *rows, bool is_share, const char *unit)
{
	static const px_heading headings[] = {
		{"basis"}, {"base", true}, {"target", true}, {"change", true}, {"q-value", true}, {"name"},
	};
	px_table table = PX_TABLE(headings);

	for (int row = 0; row < PQntuples(rows); row++)
	{
		double base = px_get_real(rows, row, "base_cost");
		double target = px_get_real(rows, row, "cost");

		px_add_cell(&table, px_get_text(rows, row, "basis"));
		px_add_cell(&table, format_cost(base, is_share, unit));
		px_add_cell(&table, format_cost(target, is_share, unit));
		px_add_cell(&table, px_format("+%s", format_cost(target - base, is_share, unit)));
		px_add_cell(&table, px_format("%.1e", px_get_real(rows, row, "q_value")));
		px_add_cell(&table, px_get_text(rows, row, "code_signature"));
	}
	return table;
}

static void
write_verdict(px_output *output, const px_arguments *arguments, const PGresult *rows,
			  const side *base, const side *target)
{
	const char *per = arguments->options[PX_OPTION_PER];
	bool is_share = px_option_is(arguments, PX_OPTION_PER, "share");
	const char *sides =
		px_format("%s base and %s target files", px_format_count(base->inputs.count),
				  px_format_count(target->inputs.count));
	const char *unit;
	const char *meaning = "share of a recording";
	px_table table;

	if (PQntuples(rows) == 0)
	{
		px_output_write(output, px_text_of(px_format("pass: no regression between %s\n", sides)));
		return;
	}
	unit = is_share ? NULL : fetch_unit(arguments, base, target);
	if (!is_share)
		meaning = px_format("%s for a %s", px_name_quantity(unit), per ? per : "recording");
	table = make_table(rows, is_share, unit);
	px_write_table(output,
				   px_format("fail: regression between %s, in %s", sides, px_printable(meaning)),
				   &table, NULL);
}

static void
write_page(px_output *output, const px_arguments *arguments, const side *base, const side *target)
{
	px_arguments merged = *arguments;

	merged.options[PX_OPTION_MEASURE] = measure_for_merges(arguments, base);
	px_write_diff_flamegraph(
		output, &merged, px_merge_profiles(base->recordings), px_merge_profiles(target->recordings),
		px_format("%s → %s", px_name_inputs(base->inputs), px_name_inputs(target->inputs)));
}

static px_exit_status
run(const px_arguments *arguments)
{
	const char *path = arguments->options[PX_OPTION_OUTPUT];
	bool wants_page = path && px_text_ends_with(px_text_of(path), PX_TEXT(".html"));
	side base, target;
	px_output output;
	const PGresult *rows;

	/* Or a lost connection would read as too little data, and a bad file as a regression. */
	px_exit_on_errors_with(ERROR);
	check_arguments(arguments, wants_page);
	base.inputs = px_list_inputs(arguments, PX_OPTION_BASE);
	target.inputs = px_list_inputs(arguments, PX_OPTION_TARGET);
	output = px_output_open(path);

	px_connect(arguments);
	base.recordings = px_load_profiles(arguments, base.inputs);
	target.recordings = px_load_profiles(arguments, target.inputs);
	rows = fetch_regressions(arguments, &base, &target);
	if (rows == NULL)
		return (px_exit_status) TOO_LITTLE_DATA;
	if (wants_page)
	{
		write_page(&output, arguments, &base, &target);
		output = px_output_open(NULL);
	}
	if (px_layout_of(arguments) == PX_ALIGNED)
		write_verdict(&output, arguments, rows, &base, &target);
	else
		px_write_rows(&output, rows, PQntuples(rows), px_layout_of(arguments));
	return (px_exit_status) (PQntuples(rows) > 0 ? REGRESSED : PASSED);
}

const px_command px_gate_command = {
	.name = "gate",
	.operands = "--base FILE... --target FILE...",
	.summary = "fail if a cost rose; has its own exit statuses",
	.description =
		"Names the functions whose cost rose from the base's runs to the target's by more\n"
		"than the spread between runs explains, and \"all\" if the whole rose.  Each file is\n"
		"one run, and each side needs at least 3.  An output file named *.html gets a flame\n"
		"graph of the change, and the verdict then goes to standard output.\n"
		"The exit status is 0 for a pass, 1 for a regression, 2 for any error, and 3 for\n"
		"too little data.\n",
	.options = PX_TAKES_TEXT_OPTIONS | PX_TAKES(BASE) | PX_TAKES(TARGET) | PX_TAKES(EVENT) |
			   PX_TAKES(MEASURE) | PX_TAKES(GRANULARITY) | PX_TAKES(MIN_CHANGE) | PX_TAKES(FDR) |
			   PX_TAKES(PER) | PX_TAKES(TITLE) | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
