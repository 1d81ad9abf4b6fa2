/* profilex jfr: the event types of a JFR recording, or the events of one. */
#include "cli/amounts.h"
#include "cli/commands/commands.h"
#include "cli/results.h"

#define DEFAULT_LIMIT 50

/* $1 to $5 are the file, the type, --from, --until and the limit. */
#define EVENTS \
	" FROM (SELECT *, pg_catalog.count(*) OVER () AS total" \
	" FROM profilex.jfr_events($1, $2, CASE WHEN COALESCE($3::timestamptz, $4::timestamptz)" \
	" IS NOT NULL THEN pg_catalog.tstzrange($3, $4) END) WITH ORDINALITY" \
	" ORDER BY started_at, ordinality LIMIT $5) e"
#define IN_ORDER " ORDER BY e.started_at, e.ordinality"

/* The fields that have no column of their own, by name. */
#define OWN_FIELDS(fields) \
	"pg_catalog.jsonb_each_text(" fields " OPERATOR(pg_catalog.-)" \
	" '{startTime,duration,eventThread,sampledThread,stackTrace}'::text[]) f"

typedef struct request
{
	px_input input;
	px_bytes data;
	px_output output;
	px_layout layout;
} request;

/* Each row is one JSON value. */
static void
write_json(request *asked, const PGresult *rows)
{
	px_buffer text = {&px_program_arena};

	px_put_byte(&text, '[');
	for (int row = 0; row < PQntuples(rows); row++)
		px_put_format(&text, "%s\n  %s", row > 0 ? "," : "", PQgetvalue(rows, row, 0));
	px_put_text(&text, PQntuples(rows) > 0 ? PX_TEXT("\n]\n") : PX_TEXT("]\n"));
	px_output_write(&asked->output, px_buffer_text(&text));
}

static void
list_types(request *asked)
{
	const char *sql = "SELECT type, events, (SELECT pg_catalog.string_agg(key, ' ' ORDER BY key)"
					  " FROM " OWN_FIELDS("fields") ") AS fields FROM profilex.jfr_types($1)";
	const PGresult *rows = px_fetch_rows(&(px_query){
		asked->layout == PX_JSON ? "SELECT pg_catalog.to_json(t) FROM profilex.jfr_types($1) t"
								 : sql,
		{{.bytes = asked->data}},
		asked->input.name,
	});

	if (asked->layout == PX_JSON)
		write_json(asked, rows);
	else
		px_write_rows(&asked->output, rows, PQntuples(rows), asked->layout);
}

/* The type's full name in each row, with one of its own fields or NULL. */
static const PGresult *
describe_type(const request *asked, const char *name)
{
	const PGresult *rows = px_fetch_rows(&(px_query){
		"SELECT t.type, t.fields::text, f.key, f.value OPERATOR(pg_catalog.=)"
		" ANY ('{long,int,short,byte,float,double}') AS is_number"
		" FROM profilex.jfr_types($1) t LEFT JOIN " OWN_FIELDS(
			"t.fields") " ON true"
						" WHERE pg_catalog.starts_with(pg_catalog.reverse(pg_catalog.concat('.', t.type)),"
						" pg_catalog.reverse(pg_catalog.concat('.', $2::text)))"
						" ORDER BY t.type, f.key COLLATE pg_catalog.\"C\"",
		{{.bytes = asked->data}, {name}},
		asked->input.name,
	});
	const char *first;
	const char *last;

	if (PQntuples(rows) == 0)
		px_die(PX_EXIT_FAILED, asked->input.name, px_format("no event has the type %s", name),
			   "Without a type, this command lists those that occur.");
	first = px_get_text(rows, 0, "type");
	last = px_get_text(rows, PQntuples(rows) - 1, "type");
	if (strcmp(first, last) != 0)
		px_die(PX_EXIT_FAILED, asked->input.name,
			   px_format("%s may be %s or %s", name, first, last), "Give the full name.");
	return rows;
}

/* A class or a thread is shown by its name.  Only CSV has room for the stack. */
static const char *
columns_sql(int field_count, px_layout layout)
{
	px_buffer sql = {&px_program_arena};

	px_put_format(&sql, "SELECT started_at, (EXTRACT(epoch FROM duration) * 1e6)::bigint"
						" AS duration_us, thread_name");
	for (int i = 1; i <= field_count; i++)
		px_put_format(&sql, ", cells[%d]", i);
	px_put_format(&sql,
				  ", %s AS stack, total" EVENTS ", LATERAL (SELECT ARRAY(SELECT COALESCE("
				  "pg_catalog.jsonb_extract_path_text(e.fields, key, 'javaName'),"
				  " pg_catalog.jsonb_extract_path_text(e.fields, key, 'name'),"
				  " pg_catalog.jsonb_extract_path_text(e.fields, key))"
				  " FROM " OWN_FIELDS("$6::jsonb") " ORDER BY key COLLATE pg_catalog.\"C\")"
												   " OFFSET 0) c (cells)" IN_ORDER,
				  layout == PX_CSV ? "pg_catalog.array_to_string(stack, ';')" : "NULL");
	return px_buffer_string(&sql);
}

static void
write_columns(request *asked, const PGresult *type, px_query *query)
{
	bool is_csv = asked->layout == PX_CSV;
	int field_count = px_get_text(type, 0, "key") ? PQntuples(type) : 0;
	int column_count = 3 + field_count + is_csv;
	px_heading *headings = px_alloc(&px_program_arena, column_count + 1, sizeof(px_heading));
	px_table table = {headings, column_count};
	px_buffer text = {&px_program_arena};
	const PGresult *rows;

	headings[0] = (px_heading){"started_at"};
	headings[1] = (px_heading){is_csv ? "duration_us" : "duration", true};
	headings[2] = (px_heading){"thread_name"};
	for (int i = 0; i < field_count; i++)
		headings[3 + i] =
			(px_heading){px_get_text(type, i, "key"), *px_get_text(type, i, "is_number") == 't'};
	headings[3 + field_count] = (px_heading){"stack"};
	query->sql = columns_sql(field_count, asked->layout);
	query->parameters[5].text = px_get_text(type, 0, "fields");
	rows = px_fetch_rows(query);
	for (int row = 0; row < PQntuples(rows); row++)
		for (int column = 0; column < column_count; column++)
			if (PQgetisnull(rows, row, column))
				px_add_cell(&table, NULL);
			else if (column == 1 && !is_csv)
				px_add_cell(&table, px_format_amount(px_get_integer(rows, row, "duration_us"),
													 "microseconds"));
			else
				px_add_cell(&table, PQgetvalue(rows, row, column));
	px_put_table(&text, &table, asked->layout);
	if (!is_csv && PQntuples(rows) > 0 && px_get_integer(rows, 0, "total") > PQntuples(rows))
		px_put_format(&text, "\n%s of %s events; --limit 0 shows all.\n",
					  px_format_count(PQntuples(rows)),
					  px_format_count(px_get_integer(rows, 0, "total")));
	px_output_write(&asked->output, px_buffer_text(&text));
}

static void
list_events(request *asked, const px_arguments *arguments)
{
	const PGresult *type = describe_type(asked, arguments->paths[1]);
	int limit = px_row_limit(arguments, PX_OPTION_LIMIT, DEFAULT_LIMIT);
	px_query query = {
		"SELECT (SELECT pg_catalog.to_json(r) FROM"
		" (SELECT started_at, (EXTRACT(epoch FROM duration) * 1e6)::bigint AS duration_us,"
		" thread_name, stack, fields) r)" EVENTS IN_ORDER,
		{
			{.bytes = asked->data},
			{px_get_text(type, 0, "type")},
			{arguments->options[PX_OPTION_FROM]},
			{arguments->options[PX_OPTION_UNTIL]},
			{limit > 0 ? px_format("%d", limit) : NULL},
		},
		asked->input.name,
		.hides_warnings = true, /* the first query has given them */
	};

	if (asked->layout == PX_JSON)
		write_json(asked, px_fetch_rows(&query));
	else
		write_columns(asked, type, &query);
}

static px_input
find_file(const px_arguments *arguments)
{
	px_arguments only_file = *arguments;
	px_inputs inputs;

	if (arguments->path_count > 1)
		only_file.path_count = 1;
	else
		px_refuse_options(arguments, PX_TAKES(FROM) | PX_TAKES(UNTIL) | PX_TAKES(LIMIT),
						  "without a type");
	inputs = px_list_inputs(&only_file, PX_NO_SIDE);
	if (arguments->path_count > 2 || inputs.count > 1)
		px_fail_usage(arguments, "give one file, and at most one type");
	return inputs.items[0];
}

static px_exit_status
run(const px_arguments *arguments)
{
	request asked = {find_file(arguments), .layout = px_layout_of(arguments)};
	px_buffer contents = {&px_program_arena};
	const char *problem = px_read_input(&asked.input, &contents);

	if (problem)
		px_die(PX_EXIT_FAILED, asked.input.name, problem, NULL);
	asked.data = px_buffer_bytes(&contents);
	asked.output = px_output_open(arguments->options[PX_OPTION_OUTPUT]);
	px_connect(arguments);
	if (arguments->path_count == 1)
		list_types(&asked);
	else
		list_events(&asked, arguments);
	return PX_EXIT_OK;
}

const px_command px_jfr_command = {
	.name = "jfr",
	.operands = "FILE [TYPE]",
	.summary = "list the event types of a JFR recording, or the events of one",
	.description =
		"Lists the event types that occur in a JFR recording. With a type, such as\n"
		"jdk.GarbageCollection or GarbageCollection, lists its events in order of time.\n",
	.options = PX_TAKES(FROM) | PX_TAKES(UNTIL) | PX_TAKES(LIMIT) | PX_TAKES_TABLE_OPTIONS,
	.run = run,
};
