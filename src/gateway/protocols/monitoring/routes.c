/* /healthz and /metrics.  Neither shows stored data, so neither needs a token. */
#include "gateway/health.h"
#include "gateway/http/route.h"
#include "gateway/maintenance.h"
#include "gateway/metrics.h"
#include "gateway/pool.h"

static const px_metric memory_metric = {"request_memory_bytes", "gauge",
										"Memory that requests hold, out of --max-memory."};

/* A backlog is no failure: answers are right all the same, and a restart would not lessen it. */
static void
show_health(px_request *request)
{
	px_buffer text = {&request->job.arena};
	px_backlog backlog = px_last_backlog();

	px_check_health(&request->job);
	px_put_text(&text, PX_TEXT("ok\n"));
	if (backlog.recordings > 0)
		px_put_format(&text, "backlog: %" PRId64 " recordings, %" PRId64 " seconds behind\n",
					  backlog.recordings, backlog.behind_s);
	px_respond(request, PX_OK, PX_PLAIN_TEXT, px_buffer_text(&text));
}

static void
show_metrics(px_request *request)
{
	px_buffer text = {&request->job.arena};

	px_measure_pool();
	px_metric_set(&memory_metric, "", px_job_memory_bytes());
	px_put_metrics(&text);
	px_respond(request, PX_OK, "text/plain; version=0.0.4; charset=utf-8", px_buffer_text(&text));
}

static const px_route routes[] = {
	{"GET", "/healthz", PX_ANYONE, show_health},
	{"GET", "/ready", PX_ANYONE, show_health}, /* as Pyroscope calls it */
	{"GET", "/metrics", PX_ANYONE, show_metrics, .is_immediate = true},
};

const px_protocol px_monitoring_protocol = {routes, px_lengthof(routes)};
