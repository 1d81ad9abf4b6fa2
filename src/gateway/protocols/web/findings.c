/* What the store knows across services and releases. */
#include "gateway/protocols/web/api.h"

/* To the whole seconds around it, which the page's ranges are in. */
#define SPAN(range) \
	"ARRAY[floor(extract(epoch FROM lower(" range "))) * 1000, " \
	"floor(extract(epoch FROM upper(" range ")) + 1) * 1000]"

void
px_api_findings(px_request *request)
{
	/* clang-format off */
	const char *sql = PX_ROWS_OF(
		"SELECT service, tenant, label, base, target, event, code_signature, base_share, share, "
		"base_cost, cost, " SPAN("base_during") " AS base_span, " SPAN("target_during") " AS span "
		"FROM profilex.select_findings($1, $2)");
	/* clang-format on */

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during")));
}

void
px_api_releases(px_request *request)
{
	/* clang-format off */
	const char *sql = PX_ROWS_OF(
		"SELECT target, " PX_MILLISECONDS("lower(target_during)") " AS time, "
		"bool_or(outcome = 'regression') AS has_findings "
		"FROM profilex.select_comparisons($1, $2) GROUP BY 1, 2 ORDER BY 2");
	/* clang-format on */

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during")));
}

void
px_api_function_users(px_request *request)
{
	const char *sql =
		PX_ROWS_OF("SELECT service, total, unit FROM profilex.find_function($1, $2, $3, $4)");

	px_api_send_rows(
		request, px_api_query(request, sql, PX_ARGUMENTS("pattern", "during", "event", "select")));
}
