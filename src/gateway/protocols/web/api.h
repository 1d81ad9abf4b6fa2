/*
 * What the routes behind the web page share.  Each binds arguments of the query string to a
 * constant statement, and passes on what the database makes of them.  The database also checks
 * them.
 */
#ifndef PX_GATEWAY_WEB_API_H
#define PX_GATEWAY_WEB_API_H

#include "gateway/caller.h"
#include "gateway/database.h"
#include "gateway/http/route.h"

/* One row more than px_api_send_rows takes, so that a part is never passed off as the whole. */
#define PX_ROWS_OF(query) "SELECT to_json(r) AS json FROM (" query " LIMIT 50001) r"

#define PX_MILLISECONDS(time) "round(extract(epoch FROM " time ") * 1000)"

/*
 * The names of the arguments that are $1, $2 and so on.  Some have the caller's limit in them:
 *
 *	select, base_select		that selector, with "service" as a further condition
 *	service, task			the argument, for a function that knows only whole services
 */
#define PX_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern px_query px_api_query(px_request *request, const char *sql, const char *const *arguments);

/* These run a query and respond: with its column "json", as an array of all rows or as it is. */
extern void px_api_send_rows(px_request *request, px_query query);
extern void px_api_send_value(px_request *request, px_query query);

/* With its column "file", to be saved.  Fails if there is none. */
extern void px_api_send_file(px_request *request, px_query query);

/* Responds, and passes on any warning of the last statement. */
extern void px_api_send(px_request *request, const char *media_type, px_text body);

/* choices.c */
extern void px_api_services(px_request *request);
extern void px_api_scope(px_request *request);
extern void px_api_span(px_request *request);
extern void px_api_events(px_request *request);
extern void px_api_keys(px_request *request);
extern void px_api_values(px_request *request);

/* series.c */
extern void px_api_series(px_request *request);
extern void px_api_coverage(px_request *request);
extern void px_api_sample_series(px_request *request);

/* graphs.c */
extern void px_api_flame(px_request *request);
extern void px_api_diff(px_request *request);
extern void px_api_search(px_request *request);
extern void px_api_export_page(px_request *request);
extern void px_api_export_pprof(px_request *request);

/* findings.c */
extern void px_api_findings(px_request *request);
extern void px_api_releases(px_request *request);
extern void px_api_function_users(px_request *request);

/* recordings.c */
extern void px_api_recordings(px_request *request);
extern void px_api_original(px_request *request);
extern void px_api_delete(px_request *request);
extern void px_api_upload(px_request *request);

/* tasks.c */
extern void px_api_instances(px_request *request);
extern void px_api_tasks(px_request *request);
extern void px_api_task_status(px_request *request);
extern void px_api_create_task(px_request *request);

#endif
