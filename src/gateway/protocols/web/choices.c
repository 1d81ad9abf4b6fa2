/* What the page can offer: services, times, events and labels. */
#include "gateway/protocols/web/api.h"

/* The services in the selector $1.  Only the catalogue can tell if it is narrower than those: $2.
 */
#define SERVICES \
	"(SELECT service FROM profilex.list_services() " \
	"WHERE NOT $2 AND profilex.selector_matches($1, service) UNION ALL " \
	"SELECT value FROM profilex.select_labels($1, NULL, 'service_name', exact => true) WHERE $2) s"

/* The same, but one that is named is not looked for, as that would need every shard to be up. */
#define NAMED_SERVICES \
	"(WITH named AS (SELECT DISTINCT value AS service FROM profilex.selector_conditions($1) " \
	"WHERE NOT $2 AND key = 'service_name' AND operator = '=') " \
	"SELECT service FROM named WHERE profilex.selector_matches($1, service) UNION ALL " \
	"SELECT service FROM " SERVICES " WHERE NOT EXISTS (TABLE named)) s"

/* $1 and $2 for SERVICES. */
static px_query
query_of_services(px_request *request, const char *sql, bool is_narrow)
{
	px_query query = px_api_query(request, sql, PX_ARGUMENTS("select"));

	is_narrow |= !px_is_limited_to_whole_services(&request->job);
	query.parameters[1].text = is_narrow ? "true" : "false";
	return query;
}

void
px_api_services(px_request *request)
{
	const char *sql = PX_ROWS_OF("SELECT service FROM " SERVICES);

	px_api_send_rows(request,
					 query_of_services(request, sql, px_argument(request, "select") != NULL));
}

/*
 * The conditions of "filter", so that the page needs no parser; the services that it names; and
 * from when those have single recordings, and from when anything.
 */
void
px_api_scope(px_request *request)
{
	const char *sql =
		"SELECT to_json(r) AS json FROM (SELECT "
		"ARRAY(SELECT c FROM profilex.selector_conditions($3) c) AS conditions, "
		"coalesce(json_agg(service), '[]') AS services, "
		"max(recordings_from) AS recordings_from, max(rollups_from) AS rollups_from FROM " NAMED_SERVICES
		", profilex.service_span(service) WHERE profilex.selector_matches("
		"(SELECT profilex.selector_and(VARIADIC array_agg(profilex.selector(key, value, operator)))"
		" FROM profilex.selector_conditions($3) WHERE key = 'service_name'), service)) r";
	px_query query = query_of_services(request, sql, false);

	query.parameters[2].text = px_argument(request, "filter");
	px_api_send_value(request, query);
}

/* When the first and the last recording start. */
void
px_api_span(px_request *request)
{
	const char *sql =
		"SELECT to_json(r) AS json FROM (SELECT min(first_start) AS first_start, "
		"max(last_start) AS last_start, max(recordings_from) AS recordings_from, "
		"max(rollups_from) AS rollups_from FROM ("
		"SELECT span.* FROM " NAMED_SERVICES ", profilex.service_span(service) span WHERE NOT $2 "
		"UNION ALL SELECT started_at, started_at, NULL, NULL "
		"FROM profilex.select_recordings($1, NULL, true) WHERE $2) spans) r";

	px_api_send_value(request,
					  query_of_services(request, sql, px_argument(request, "select") != NULL));
}

void
px_api_events(px_request *request)
{
	const char *sql =
		PX_ROWS_OF("SELECT DISTINCT event, kind, unit, is_level, has_time "
				   "FROM profilex.select_events($1, $2, exact => true) ORDER BY 1, 2, 3");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during")));
}

void
px_api_keys(px_request *request)
{
	const char *sql = PX_ROWS_OF(
		"SELECT key, count(*) AS count FROM profilex.select_labels($1, $2, exact => true) "
		"GROUP BY key ORDER BY key");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during")));
}

void
px_api_values(px_request *request)
{
	const char *sql =
		PX_ROWS_OF("SELECT value FROM profilex.select_labels($1, $2, $3, exact => true)");

	px_api_send_rows(request, px_api_query(request, sql, PX_ARGUMENTS("select", "during", "key")));
}
