/* Tables are laid out here; pages and exports come whole from the server. */
#include "cli/results.h"

#include "cli/amounts.h"
#include "cli/analysis.h"

void
px_write_rows(px_output *output, const PGresult *rows, int row_count, px_layout layout)
{
	px_table table = px_table_of_rows(rows, row_count);
	px_buffer contents = {&px_program_arena};

	px_put_table(&contents, &table, layout);
	px_output_write(output, px_buffer_text(&contents));
}

void
px_write_table(px_output *output, const char *caption, const px_table *table, const char *footnote)
{
	px_buffer contents = {&px_program_arena};

	if (caption)
		px_put_format(&contents, "%s\n\n", caption);
	px_put_table(&contents, table, PX_ALIGNED);
	if (footnote)
		px_put_format(&contents, "\n%s\n", footnote);
	px_output_write(output, px_buffer_text(&contents));
}

void
px_write_document(px_output *output, const px_query *query)
{
	px_output_write(output, px_as_text(px_fetch_bytes(query)));
}

void
px_write_flamegraph(px_output *output, const px_arguments *arguments, const px_loaded *loaded)
{
	const char *const *options = arguments->options;
	px_analysis analysis = px_analyse(arguments, loaded);
	px_query query = {
		"SELECT profilex.flamegraph($1, $2, $3, $4)",
		{
			{.bytes = analysis.profile},
			{analysis.event},
			{options[PX_OPTION_MEASURE]},
			{options[PX_OPTION_TITLE] ? options[PX_OPTION_TITLE] : loaded->name},
		},
	};

	px_write_document(output, &query);
}

void
px_write_diff_flamegraph(px_output *output, const px_arguments *arguments, px_bytes base,
						 px_bytes target, const char *title)
{
	const char *const *options = arguments->options;
	px_query query = {
		"SELECT profilex.diff_flamegraph($1, $2, $3, $4, $5)",
		{
			{.bytes = base},
			{.bytes = target},
			{options[PX_OPTION_EVENT]},
			{options[PX_OPTION_MEASURE]},
			{options[PX_OPTION_TITLE] ? options[PX_OPTION_TITLE] : title},
		},
	};

	px_write_document(output, &query);
}

int
px_limit_rows(const PGresult *rows, int limit, const char **footnote)
{
	int count = PQntuples(rows);

	*footnote = NULL;
	if (limit == 0 || limit >= count)
		return count;
	*footnote = px_format("%s of %s rows; --limit 0 shows all.", px_format_count(limit),
						  px_format_count(count));
	return limit;
}
