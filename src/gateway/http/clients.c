/* A list under one lock, which is taken before the pool's. */
#include "gateway/http/clients.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "gateway/clock.h"
#include "gateway/metrics.h"
#include "gateway/options.h"
#include "gateway/pool.h"

#define HANG_UP_CHECK_US PX_SECOND
#define MAX_DROPPED_BYTES (1024 * PX_MIB)

struct px_client
{
	LIST_ENTRY(px_client) link;
	int socket;
	px_job *job;			/* NULL in the client's turn */
	_Atomic int64_t due_us; /* the end of that turn; or else, when to look for a hang-up */
	size_t dropped_bytes;
	bool has_unread_body;
};

static const px_metric clients_metric = {"http_connections", "gauge", "Open HTTP connections."};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, px_client) clients;

static void
set_turn(px_client *client, px_job *job, int64_t duration_us)
{
	pthread_mutex_lock(&lock);
	client->job = job;
	client->due_us = px_now_us() + duration_us;
	pthread_mutex_unlock(&lock);
}

px_client *
px_add_client(int socket)
{
	px_client *client = malloc(sizeof(px_client));

	if (client == NULL)
		return NULL;
	*client = (px_client){.socket = socket, .due_us = px_now_us() + px_options.client_timeout_us};
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&clients, client, link);
	pthread_mutex_unlock(&lock);
	px_metric_add(&clients_metric, "", 1);
	return client;
}

void
px_remove_client(px_client *client)
{
	pthread_mutex_lock(&lock);
	LIST_REMOVE(client, link);
	pthread_mutex_unlock(&lock);
	px_metric_add(&clients_metric, "", -1);
	free(client);
}

void
px_await_client(px_client *client)
{
	client->dropped_bytes = 0;
	set_turn(client, NULL, px_options.client_timeout_us);
}

void
px_allow_for_bytes(px_client *client, size_t size)
{
	client->due_us += size * PX_SECOND / PX_MIN_BYTES_PER_SECOND;
}

/* Unlike bytes that are wanted, these earn no time to be spent in silence. */
bool
px_drop_bytes(px_client *client, size_t size)
{
	int64_t latest_us = px_now_us() + px_options.client_timeout_us;

	px_allow_for_bytes(client, size);
	if (client->due_us > latest_us)
		client->due_us = latest_us;
	client->dropped_bytes += size;
	return client->dropped_bytes <= MAX_DROPPED_BYTES;
}

void
px_expect_unread_body(px_client *client)
{
	client->has_unread_body = true;
}

bool
px_has_unread_body(const px_client *client)
{
	return client->has_unread_body;
}

int
px_socket_of(const px_client *client)
{
	return client->socket;
}

void
px_serve_client(px_client *client, px_job *job)
{
	set_turn(client, job, HANG_UP_CHECK_US);
}

bool
px_has_hung_up(const px_client *client)
{
	return poll(&(struct pollfd){client->socket, POLLRDHUP}, 1, 0) > 0;
}

void
px_sweep_clients(void)
{
	int64_t now_us = px_now_us();

	pthread_mutex_lock(&lock);
	for (px_client *client = LIST_FIRST(&clients); client; client = LIST_NEXT(client, link))
	{
		if (client->due_us > now_us)
			continue;
		client->due_us = now_us + HANG_UP_CHECK_US;
		if (client->job == NULL)
			shutdown(client->socket, SHUT_RDWR);
		else if (px_has_hung_up(client))
			px_abandon(client->job);
	}
	pthread_mutex_unlock(&lock);
}
