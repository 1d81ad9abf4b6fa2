/* The graph of one selection, or of two: to be shown, searched or exported. */
#include "gateway/protocols/web/api.h"

/* Every statement here has these arguments, and uses them all in SIDES. */
#define GRAPH_ARGUMENTS(last) \
	PX_ARGUMENTS("select", "during", "base_select", "base", "event", "measure", "unit", "pattern", \
				 "part", last)

/* "whole" is what is selected, and "shown" the part of it around the frames that match $8. */
#define SIDE(name, selector, during) \
	name \
		"_merged AS MATERIALIZED (" \
		"SELECT profilex.select_profile(" selector ", " during ", $5) AS p), " name \
		"_whole AS MATERIALIZED (SELECT CASE WHEN $7::text IS NULL THEN p " \
		"ELSE profilex.only_unit(p, $7) END AS whole FROM " name "_merged), " name \
		" AS MATERIALIZED (SELECT whole, CASE $9 WHEN 'callers' THEN profilex.callers(whole, $8) " \
		"WHEN 'callees' THEN profilex.callees(whole, $8) " \
		"WHEN 'stacks' THEN profilex.focus(whole, $8) ELSE whole END AS shown FROM " name \
		"_whole)"

/* A side that a statement does not name is not run. */
#define SIDES "WITH " SIDE("target", "$1", "$2") ", " SIDE("base", "$3", "$4") " "

#define NODES "least(coalesce($10, 20000), 100000)"

#define FACTS(side) \
	"(SELECT json_build_object('total', sum(total), 'unit', max(unit), " \
	"'recordings', max(recordings), 'seconds', extract(epoch FROM max(duration))) " \
	"FROM profilex.selection(" side ".whole, $5, $6))"

#define UNNAMED \
	"(SELECT coalesce(json_agg(m), '[]') FROM profilex.missing_symbols(target.whole, $5, $6) m)"

static bool
is_comparison(px_request *request)
{
	return px_argument(request, "base") || px_argument(request, "base_select");
}

/* The viewer's data, with "wholes": what each side is a part of, and what has no name in that. */
static void
send_graph(px_request *request, const char *sql)
{
	px_query query = px_api_query(request, sql, GRAPH_ARGUMENTS("max_nodes"));
	const PGresult *rows = px_execute(&request->job, &query);
	px_buffer graph = {&request->job.arena};

	px_put_format(&graph, "{\"wholes\":%s,\"unnamed\":%s,", px_get_text(rows, 0, "wholes"),
				  px_get_text(rows, 0, "unnamed"));
	px_put_text(&graph, px_text_of(px_get_text(rows, 0, "graph") + strlen("{")));
	px_api_send(request, "application/json", px_buffer_text(&graph));
}

/* clang-format off */

void
px_api_flame(px_request *request)
{
	send_graph(request, SIDES
		"SELECT profilex.flame_data(shown, $5, $6, " NODES ") AS graph, "
		"json_build_array(" FACTS("target") ") AS wholes, " UNNAMED " AS unnamed FROM target");
}

void
px_api_diff(px_request *request)
{
	send_graph(request, SIDES
		"SELECT profilex.diff_flame_data(base.shown, target.shown, $5, $6, " NODES ") AS graph, "
		"json_build_array(" FACTS("base") ", " FACTS("target") ") AS wholes, "
		UNNAMED " AS unnamed FROM base, target");
}

#define MATCHED(side) "coalesce(profilex.weight(" side ".shown, '~' || $10, $5, $6), 0)"
#define FUNCTIONS(side) \
	"ARRAY(SELECT f FROM profilex.top_functions(" side ".shown, $5, $6) f " \
	"WHERE code_signature COLLATE \"C\" ~ $10 LIMIT 10000)"

/* In the whole tree, of which the page may have only the heaviest frames. */
void
px_api_search(px_request *request)
{
	const char *of_one = SIDES
		"SELECT json_build_object('weights', ARRAY[" MATCHED("target") "], "
		"'functions', json_build_array(" FUNCTIONS("target") ")) AS json FROM target";
	const char *of_two = SIDES
		"SELECT json_build_object('weights', ARRAY[" MATCHED("base") ", " MATCHED("target") "], "
		"'functions', json_build_array(" FUNCTIONS("base") ", " FUNCTIONS("target") ")) AS json "
		"FROM base, target";

	px_api_send_value(request, px_api_query(request, is_comparison(request) ? of_two : of_one,
											GRAPH_ARGUMENTS("regex")));
}

void
px_api_export_page(px_request *request)
{
	const char *of_one = SIDES "SELECT profilex.flamegraph(shown, $5, $6, $10) AS file FROM target";
	const char *of_two = SIDES
		"SELECT profilex.diff_flamegraph(base.shown, target.shown, $5, $6, $10) AS file "
		"FROM base, target";

	px_api_send_file(request, px_api_query(request, is_comparison(request) ? of_two : of_one,
										   GRAPH_ARGUMENTS("title")));
}

/* clang-format on */

void
px_api_export_pprof(px_request *request)
{
	const char *sql = SIDES "SELECT profilex.to_pprof(shown, $5, $6) AS file FROM target";

	px_api_send_file(request, px_api_query(request, sql, GRAPH_ARGUMENTS(NULL)));
}
