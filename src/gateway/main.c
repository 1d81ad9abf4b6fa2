/*
 * profilex-gateway turns wire protocols into calls of the store's functions.  It keeps no state and
 * has no rules of its own, so any number of gateways can serve one database.
 */
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "gateway/clock.h"
#include "gateway/health.h"
#include "gateway/log.h"
#include "gateway/options.h"
#include "gateway/pool.h"
#include "gateway/server.h"
#include "gateway/tokens.h"

#define TICK_US (250 * PX_MILLISECOND)
#define DRAINING_TICK_US (10 * PX_MILLISECOND)

/* They stop in reverse: gRPC calls use the collector's channels. */
static const px_server *const servers[] = {
	&px_android_collector,
	&px_http_server,
	&px_grpc_server,
	&px_maintenance,
};

static sigset_t stop_signals;

static void
set_up_process(void)
{
	struct rlimit files;

	/* Threads inherit the mask, so these signals reach only tick(). */
	sigemptyset(&stop_signals);
	sigaddset(&stop_signals, SIGINT);
	sigaddset(&stop_signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop_signals, NULL);
	signal(SIGPIPE, SIG_IGN);

	/* Names then resolve as they do for libpq, and not by c-ares 1.18, which leaks at each try. */
	setenv("GRPC_DNS_RESOLVER", "native", true);

	/* The usual soft limit is for programs that use select(), and too low for held polls. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

#ifdef M_MMAP_THRESHOLD
	/* What glibc takes from its heaps stays with the process, though no request holds it. */
	mallopt(M_MMAP_THRESHOLD, 256 * PX_KIB);
	mallopt(M_TRIM_THRESHOLD, PX_MIB);
#endif
}

static void
report_store(px_job *job)
{
	if (job->failure.status != PX_OK)
		px_log(PX_WARNING, "requests will be refused for now: %s", job->failure.message);
	px_job_free(job);
}

/* A missing database does not stop the gateway, which may well start first. */
static void
look_for_store(void)
{
	static px_job job;

	px_job_init(&job);
	px_submit(&job, px_check_health, report_store);
}

/* Returns false if a signal to stop came. */
static bool
tick(int64_t wait_us)
{
	struct timespec wait = px_timespec_of(wait_us);

	for (size_t i = 0; i < px_lengthof(servers); i++)
		if (servers[i]->tick)
			servers[i]->tick();
	return sigtimedwait(&stop_signals, NULL, &wait) < 0;
}

static bool
all_are_idle(void)
{
	for (size_t i = 0; i < px_lengthof(servers); i++)
		if (!servers[i]->is_idle())
			return false;
	return true;
}

/* A second signal ends the wait. */
static void
stop(void)
{
	int64_t deadline_us = px_now_us() + px_options.stop_timeout_us;

	px_drain_pool();
	for (size_t i = 0; i < px_lengthof(servers); i++)
		servers[i]->drain();
	px_log(PX_INFO, "stopping");
	while (!all_are_idle() && px_now_us() < deadline_us && tick(DRAINING_TICK_US))
		continue;
	if (!all_are_idle())
		px_log(PX_WARNING, "some requests are still open, and will be cut off");
	px_stop_pool();
	for (size_t i = px_lengthof(servers); i > 0; i--)
		servers[i - 1]->stop();
	px_log(PX_INFO, "stopped");
}

int
main(int argc, char **argv)
{
	px_read_options(argc, argv);
	px_set_up_jobs();
	px_load_tokens();
	set_up_process();
	px_start_pool();
	for (size_t i = 0; i < px_lengthof(servers); i++)
		servers[i]->start();
	px_log(PX_INFO, "ready");
	look_for_store();
	while (tick(TICK_US))
		continue;
	stop();
	return 0;
}
