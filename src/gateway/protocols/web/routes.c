/* The routes behind the web page. */
#include "gateway/protocols/web/api.h"

#define MAX_TASK_SIZE (4 << 20)

static const px_route routes[] = {
	{"GET", "/api/services", PX_USER, px_api_services},
	{"GET", "/api/scope", PX_USER, px_api_scope},
	{"GET", "/api/span", PX_USER, px_api_span},
	{"GET", "/api/events", PX_USER, px_api_events},
	{"GET", "/api/keys", PX_USER, px_api_keys},
	{"GET", "/api/values", PX_USER, px_api_values},
	{"GET", "/api/series", PX_USER, px_api_series},
	{"GET", "/api/coverage", PX_USER, px_api_coverage},
	{"GET", "/api/flame", PX_USER, px_api_flame},
	{"GET", "/api/diff", PX_USER, px_api_diff},
	{"GET", "/api/search", PX_USER, px_api_search},
	{"GET", "/api/export/page", PX_USER, px_api_export_page},
	{"GET", "/api/export/pprof", PX_USER, px_api_export_pprof},
	{"GET", "/api/findings", PX_USER, px_api_findings},
	{"GET", "/api/releases", PX_USER, px_api_releases},
	{"GET", "/api/function/users", PX_USER, px_api_function_users},
	{"GET", "/api/recordings", PX_USER, px_api_recordings},
	{"GET", "/api/recording/series", PX_USER, px_api_sample_series},
	{"GET", "/api/recording/original", PX_USER, px_api_original},
	{"DELETE", "/api/recording", PX_USER, px_api_delete},
	{"POST", "/api/upload", PX_USER, px_api_upload, PX_UPLOAD_LIMIT},
	{"GET", "/api/instances", PX_USER, px_api_instances},
	{"GET", "/api/tasks", PX_USER, px_api_tasks},
	{"POST", "/api/tasks", PX_USER, px_api_create_task, MAX_TASK_SIZE},
	{"GET", "/api/task/status", PX_USER, px_api_task_status},
};

const px_protocol px_api_protocol = {routes, px_lengthof(routes)};
