/* From a request's arguments to a statement, and from its rows to the response. */
#include "gateway/protocols/web/api.h"

#include "wire/selector.h"

#define MAX_ROWS 50000

static px_parameter
read_selector(px_request *request, const char *name)
{
	px_arena *arena = &request->job.arena;
	const char *given = px_argument(request, name);
	const char *service = px_argument(request, "service");
	px_condition of_service = {PX_TEXT("service_name"), PX_EQUALS,
							   px_text_of(service ? service : "")};
	px_selector selector;

	if (given == NULL)
		given = px_argument(request, "select");
	selector = px_parse_selector(arena, px_text_of(given ? given : ""));
	return px_limited_selector(
		&request->job,
		px_join_selectors(arena, selector, (px_selector){&of_service, service != NULL}));
}

static px_parameter
read_parameter(px_request *request, const char *name)
{
	px_parameter given = {px_argument(request, name)};

	if (strcmp(name, "select") == 0 || strcmp(name, "base_select") == 0)
		return read_selector(request, name);
	if (strcmp(name, "service") == 0)
		return px_permit_service(&request->job, given);
	return strcmp(name, "task") == 0 ? px_permit_task(&request->job, given) : given;
}

px_query
px_api_query(px_request *request, const char *sql, const char *const *arguments)
{
	px_query query = {sql};

	for (int i = 0; arguments[i]; i++)
		query.parameters[i] = read_parameter(request, arguments[i]);
	return query;
}

/* The warning is percent-encoded, since it may quote a user's text. */
void
px_api_send(px_request *request, const char *media_type, px_text body)
{
	px_buffer warning = {&request->job.arena};

	for (const char *at = px_last_warning(&request->job); *at; at++)
		px_put_format(&warning, "%%%02X", (unsigned char) *at);
	px_respond(request, PX_OK, media_type, body);
	if (warning.size > 0)
		px_set_header(request, "Profilex-Warning", px_buffer_string(&warning));
}

void
px_api_send_value(px_request *request, px_query query)
{
	const PGresult *rows = px_execute(&request->job, &query);

	px_api_send(request, "application/json", px_text_of(px_get_text(rows, 0, "json")));
}

void
px_api_send_rows(px_request *request, px_query query)
{
	const PGresult *rows = px_execute(&request->job, &query);
	px_buffer array = {&request->job.arena};

	if (PQntuples(rows) > MAX_ROWS)
		px_refuse(&request->job, PX_TOO_LARGE, "the answer has more than %d rows", MAX_ROWS);
	px_put_byte(&array, '[');
	for (int row = 0; row < PQntuples(rows); row++)
		px_put_format(&array, "%s%s", row > 0 ? "," : "", px_get_text(rows, row, "json"));
	px_put_byte(&array, ']');
	px_api_send(request, "application/json", px_buffer_text(&array));
}

/* Never under its own type, or an uploaded page could run in the gateway's origin. */
void
px_api_send_file(px_request *request, px_query query)
{
	const PGresult *rows;
	px_bytes file = {0};

	query.wants_binary = true;
	rows = px_execute(&request->job, &query);
	if (PQntuples(rows) > 0)
		file = px_get_bytes(rows, 0, "file");
	if (file.data == NULL)
		px_refuse(&request->job, PX_NOT_FOUND, "there is nothing to download");
	px_api_send(request, "application/octet-stream",
				(px_text){(const char *) file.data, file.size});
	px_set_header(request, "Content-Disposition", "attachment");
}
