/* profilex events: what a recording holds. */
#include "cli/amounts.h"
#include "cli/commands/commands.h"
#include "cli/escape.h"
#include "cli/load.h"
#include "cli/results.h"

#define MAX_WANTED_BUILDS 10

/* Of the default event.  NULL if every frame has a name, or the events cannot be added. */
static const char *
describe_missing_symbols(px_bytes profile)
{
	px_exit_status status;
	const PGresult *rows = px_try_query(
		&(px_query){
			"SELECT m.*, pg_catalog.sum(m.self) OVER () AS unnamed,"
			" (SELECT profilex.weight($1, NULL, NULL, 'sum')) AS whole"
			" FROM profilex.missing_symbols($1, NULL, 'sum') m ORDER BY m.total DESC, 1, 2",
			{{.bytes = profile}},
			.is_optional = true,
		},
		&status);
	px_buffer note = {&px_program_arena};
	double whole = PQntuples(rows) > 0 ? px_get_real(rows, 0, "whole") : 0;
	int wanted = 0;

	if (whole <= 0)
		return NULL;
	px_put_format(&note, "%s of the weight is in code that has no name.",
				  px_format_share(px_get_integer(rows, 0, "unnamed"), whole));
	for (int row = 0; row < PQntuples(rows); row++)
	{
		const char *build_id = px_get_text(rows, row, "build_id");
		const char *module = px_get_text(rows, row, "module");

		if (build_id == NULL || ++wanted > MAX_WANTED_BUILDS)
			continue;
		if (wanted == 1)
			px_put_format(&note, "\nGive \"" PX_PROGRAM " symbols\" the files of these build ids:");
		px_put_format(&note, "\n  %s  %s, in %s of the stacks", px_printable(build_id),
					  px_printable(module ? module : "[unknown]"),
					  px_format_share(px_get_integer(rows, row, "total"), whole));
	}
	if (wanted > MAX_WANTED_BUILDS)
		px_put_format(&note, "\n  and %d more", wanted - MAX_WANTED_BUILDS);
	return px_buffer_string(&note);
}

/* Either may be NULL. */
static const char *
join_notes(const char *first, const char *second)
{
	if (first && second)
		return px_format("%s\n\n%s", first, second);
	return first ? first : second;
}

static void
write_events(px_output *output, const PGresult *rows, const char *footnote)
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
	px_write_table(output, NULL, &table, footnote);
}

static px_exit_status
run(const px_arguments *arguments)
{
	px_source source = px_find_source(arguments);
	px_output output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_layout layout = px_layout_of(arguments);
	px_other_types others = {0};
	const PGresult *rows;
	px_bytes profile;

	if (layout == PX_ALIGNED)
		source.other_types = &others;
	px_connect(arguments);
	profile = px_load(arguments, &source).profile;
	rows = px_fetch_rows(&(px_query){
		"SELECT event, kind, unit, samples, weight, recordings,"
		" (EXTRACT(epoch FROM duration) * 1e6)::bigint AS duration_us"
		" FROM profilex.events($1)",
		{{.bytes = profile}},
	});
	if (layout == PX_ALIGNED)
		write_events(
			&output, rows,
			join_notes(describe_missing_symbols(profile), px_describe_other_types(&others)));
	else
		px_write_rows(&output, rows, PQntuples(rows), layout);
	return PX_EXIT_OK;
}

const px_command px_events_command = {
	.name = "events",
	.operands = "{FILE... | --select=SELECTOR}",
	.summary = "list the events of recordings",
	.description = "Lists the events of the recordings, merged, with their totals, and the build\n"
				   "ids of any code that has no names.\n",
	.options = PX_TAKES(SELECT) | PX_TAKES(FROM) | PX_TAKES(UNTIL) | PX_TAKES_TEXT_OPTIONS |
			   PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
