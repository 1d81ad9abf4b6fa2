/* The server keeps the list sorted and distinct. */
#include "cli/jfr_types.h"

#include "cli/escape.h"
#include "cli/server.h"

#define LINE_WIDTH 100

void
px_gather_other_types(px_other_types *others, px_bytes contents, px_bytes profile)
{
	PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT FROM profilex.info($1) WHERE format OPERATOR(pg_catalog.=) 'jfr'",
		{{.bytes = profile}},
	});

	if (PQntuples(rows) == 0)
		return;
	rows = px_fetch_rows(&(px_query){
		"SELECT ARRAY(SELECT type COLLATE pg_catalog.\"C\" FROM profilex.other_jfr_types($1)"
		" UNION SELECT pg_catalog.unnest($2::text[]) ORDER BY 1) AS names",
		{{.bytes = contents}, {others->names}},
	});
	others->names = px_get_text(rows, 0, "names");
}

const char *
px_describe_other_types(const px_other_types *others)
{
	px_buffer text = {&px_program_arena};
	size_t column = LINE_WIDTH;
	const PGresult *rows;

	if (others->names == NULL)
		return NULL;
	rows = px_fetch_rows(
		&(px_query){"SELECT pg_catalog.unnest($1::text[]) AS name", {{others->names}}});
	if (PQntuples(rows) == 0)
		return NULL;
	px_put_format(&text, "Other JFR types, which \"" PX_PROGRAM " jfr FILE TYPE\" prints:");
	for (int row = 0; row < PQntuples(rows); row++)
	{
		px_text name = px_text_of(px_get_text(rows, row, "name"));

		if (column + 1 + name.size > LINE_WIDTH)
		{
			px_put_text(&text, PX_TEXT("\n "));
			column = 1;
		}
		px_put_byte(&text, ' ');
		column += 1 + px_put_printable(&text, name);
	}
	return px_buffer_string(&text);
}
