/* The gRPC listeners: one server of libgrpc's C core, and the thread that empties its queue. */
#include "gateway/server.h"

#include <grpc/grpc_security.h>
#include <pthread.h>
#include <stdio.h>

#include "gateway/clock.h"
#include "gateway/grpc/call.h"
#include "gateway/log.h"
#include "gateway/options.h"

#define SWEEP_US (250 * PX_MILLISECOND)
#define MAX_CALLS_PER_CONNECTION 100
#define MAX_IDLE_MS (10 * 60 * 1000)
#define KEEPALIVE_MS (2 * 60 * 1000)
#define MIN_PING_INTERVAL_MS 5000

/* The call that libgrpc is to fill in next. */
static struct
{
	grpc_call *handle;
	grpc_call_details details;
	grpc_metadata_array metadata;
} next_call;

static grpc_server *server;
static grpc_completion_queue *queue;
static pthread_t event_thread;
static atomic_bool is_cut_off;

/* The event thread's. */
static bool is_accepting;
static bool has_shut_down;

static void accept_call(void);

/* The first value counts, so that one call cannot try many tokens. */
static px_text
find_header(const char *key)
{
	const grpc_metadata *items = next_call.metadata.metadata;

	for (size_t i = 0; i < next_call.metadata.count; i++)
		if (px_text_is(px_text_of_slice(&items[i].key), key))
			return px_text_of_slice(&items[i].value);
	return (px_text){0};
}

/* It fails only when the server is shutting down. */
static void
after_accepting(void *unused, bool has_succeeded)
{
	if (has_succeeded)
		px_begin_call(next_call.handle,
					  &(px_call_headers){px_text_of_slice(&next_call.details.method),
										 find_header("authentication"),
										 find_header("authorization"), find_header("origin"),
										 find_header("x-scope-orgid")});
	grpc_call_details_destroy(&next_call.details);
	grpc_metadata_array_destroy(&next_call.metadata);
	is_accepting = false;
	if (has_succeeded)
		accept_call();
}

static void
accept_call(void)
{
	static px_completion accepting = {after_accepting};

	grpc_call_details_init(&next_call.details);
	grpc_metadata_array_init(&next_call.metadata);
	is_accepting =
		grpc_server_request_call(server, &next_call.handle, &next_call.details, &next_call.metadata,
								 queue, queue, &accepting) == GRPC_CALL_OK;
}

static void *
run_events(void *unused)
{
	int64_t sweep_us = 0;

	accept_call();
	while (is_accepting || !has_shut_down || px_open_calls() > 0)
	{
		gpr_timespec wait = gpr_time_from_micros(sweep_us - px_now_us(), GPR_TIMESPAN);
		grpc_event event = grpc_completion_queue_next(queue, wait, NULL);

		if (event.type == GRPC_OP_COMPLETE)
		{
			const px_completion *completion = event.tag;

			completion->run(completion->owner, event.success);
		}
		if (px_now_us() >= sweep_us)
		{
			px_sweep_calls(is_cut_off);
			sweep_us = px_now_us() + SWEEP_US;
		}
	}
	return NULL;
}

static grpc_server *
create_server(void)
{
	grpc_resource_quota *quota = px_create_quota();
	grpc_arg settings[] = {
		PX_MEMORY_SETTINGS(quota, GRPC_COMPRESS_GZIP),
		px_grpc_setting(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, -1),
		px_grpc_setting(GRPC_ARG_ALLOW_REUSEPORT, false),
		px_grpc_setting(GRPC_ARG_MAX_CONCURRENT_STREAMS, MAX_CALLS_PER_CONNECTION),
		px_grpc_setting(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
						px_options.client_timeout_us / PX_MILLISECOND),
		px_grpc_setting(GRPC_ARG_MAX_CONNECTION_IDLE_MS, MAX_IDLE_MS),
		px_grpc_setting(GRPC_ARG_KEEPALIVE_TIME_MS, KEEPALIVE_MS),
		/* By default, a client's own keepalive pings would get it disconnected. */
		px_grpc_setting(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, true),
		px_grpc_setting(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
						MIN_PING_INTERVAL_MS),
	};
	grpc_server *created;

	created = grpc_server_create(&(grpc_channel_args){px_lengthof(settings), settings}, NULL);
	grpc_resource_quota_unref(quota);
	return created;
}

static void
listen_on(const char *protocol, const px_address *address, bool uses_tls)
{
	grpc_ssl_pem_key_cert_pair pair = {px_options.tls_key, px_options.tls_cert};
	grpc_server_credentials *credentials;
	char target[sizeof(address->host) + 16];
	int port;

	if (!address->is_set)
		return;
	if (uses_tls && px_options.tls_cert == NULL)
		px_die("--grpc-tls needs --tls-cert and --tls-key");
	credentials = uses_tls ? grpc_ssl_server_credentials_create(NULL, &pair, 1, false, NULL)
						   : grpc_insecure_server_credentials_create();
	snprintf(target, sizeof(target), strchr(address->host, ':') ? "[%s]:%d" : "%s:%d",
			 address->host, address->port);
	port = grpc_server_add_http2_port(server, target, credentials);
	grpc_server_credentials_release(credentials);
	if (port == 0)
		px_die("could not serve %s on port %d of %s", protocol, address->port, address->host);
	px_announce_listener(protocol, address, port);
}

static void
start(void)
{
	if (!px_options.grpc.is_set && !px_options.grpc_tls.is_set)
		return;
	px_start_libgrpc();
	queue = grpc_completion_queue_create_for_next(NULL);
	server = create_server();
	grpc_server_register_completion_queue(server, queue, NULL);
	listen_on("grpc", &px_options.grpc, false);
	listen_on("grpc-tls", &px_options.grpc_tls, true);
	grpc_server_start(server);
	if (pthread_create(&event_thread, NULL, run_events, NULL) != 0)
		px_die("could not start a thread");
}

static void
after_shutdown(void *unused, bool has_succeeded)
{
	has_shut_down = true;
}

static void
drain(void)
{
	static px_completion shutdown = {after_shutdown};

	if (server)
		grpc_server_shutdown_and_notify(server, queue, &shutdown);
}

static bool
is_idle(void)
{
	return px_open_calls() == 0;
}

static void
stop(void)
{
	if (server == NULL)
		return;
	is_cut_off = true;
	grpc_server_cancel_all_calls(server);
	pthread_join(event_thread, NULL);
	grpc_server_destroy(server);
	grpc_completion_queue_destroy(queue);
	grpc_shutdown_blocking();
}

const px_server px_grpc_server = {start, NULL, drain, is_idle, stop};
