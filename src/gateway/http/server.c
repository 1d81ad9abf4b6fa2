/* The HTTP and HTTPS listeners, each a libmicrohttpd daemon with one event thread. */
#include <errno.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gateway/clock.h"
#include "gateway/http/clients.h"
#include "gateway/http/exchange.h"
#include "gateway/http/lingering.h"
#include "gateway/log.h"
#include "gateway/options.h"
#include "gateway/server.h"

/* Files that clients must leave free, besides one for each database connection. */
#define SPARE_FILES 64

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

typedef struct listener
{
	const char *protocol;
	const px_address *address;
	bool uses_tls;
	int socket;
	struct MHD_Daemon *daemon;
} listener;

static listener listeners[] = {
	{"http", &px_options.http},
	{"https", &px_options.https, true},
};

static int
open_socket(const px_address *address)
{
	struct addrinfo *found = px_resolve_address(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
		bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
		px_die("could not listen on port %d of %s: %s", address->port, address->host,
			   strerror(errno));
	freeaddrinfo(found);
	return fd;
}

/* For each listener, and once more for the sockets that linger. */
static unsigned
client_limit(void)
{
	rlim_t spare = SPARE_FILES + px_options.pool_size;
	struct rlimit files;
	rlim_t share;

	if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur < 2 * spare)
		px_die("the limit on open files is too low");
	share = (files.rlim_cur - spare) / (px_options.http.is_set + px_options.https.is_set + 1);
	return share < (rlim_t) px_options.max_clients ? share : (rlim_t) px_options.max_clients;
}

static void
track_connection(void *unused, struct MHD_Connection *connection, void **client,
				 enum MHD_ConnectionNotificationCode event)
{
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		*client = px_add_client(
			MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
	else if (*client)
	{
		if (px_has_unread_body(*client))
			px_linger(px_socket_of(*client));
		px_remove_client(*client);
	}
}

/* libmicrohttpd's own log stays off: it quotes URLs, which may hold a token. */
static void
start_listener(listener *self)
{
	unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME;
	unsigned idle_seconds = (px_options.client_timeout_us + PX_SECOND - 1) / PX_SECOND;
	struct MHD_OptionItem tls[] = {
		{self->uses_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
		 (void *) px_options.tls_cert},
		{MHD_OPTION_HTTPS_MEM_KEY, 0, (void *) px_options.tls_key},
		{MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
		{MHD_OPTION_END},
	};

	if (self->uses_tls && px_options.tls_cert == NULL)
		px_die("--https needs --tls-cert and --tls-key");
	self->socket = open_socket(self->address);
	/* clang-format off */
	self->daemon = MHD_start_daemon(
		flags | (self->uses_tls ? MHD_USE_TLS : 0), 0, NULL, NULL, px_continue_exchange, NULL,
		MHD_OPTION_LISTEN_SOCKET, self->socket,
		MHD_OPTION_CONNECTION_LIMIT, client_limit(),
		MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
		MHD_OPTION_NOTIFY_CONNECTION, track_connection, NULL,
		MHD_OPTION_NOTIFY_COMPLETED, px_end_exchange, NULL,
		MHD_OPTION_ARRAY, tls,
		MHD_OPTION_END);
	/* clang-format on */
	if (self->daemon == NULL)
		px_die("could not serve %s%s", self->protocol,
			   self->uses_tls ? "; are --tls-cert and --tls-key a pair, in PEM?" : "");
	px_announce_listener(self->protocol, self->address,
						 MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
}

static void
start(void)
{
	px_start_lingering(client_limit());
	for (size_t i = 0; i < px_lengthof(listeners); i++)
		if (listeners[i].address->is_set)
			start_listener(&listeners[i]);
}

/* The socket may not be closed yet, but shutting it down refuses new clients just as well. */
static void
drain(void)
{
	for (size_t i = 0; i < px_lengthof(listeners); i++)
		if (listeners[i].daemon)
			shutdown(MHD_quiesce_daemon(listeners[i].daemon), SHUT_RDWR);
}

static bool
is_idle(void)
{
	return px_open_exchanges() == 0;
}

static void
stop(void)
{
	for (size_t i = 0; i < px_lengthof(listeners); i++)
	{
		if (listeners[i].daemon == NULL)
			continue;
		MHD_stop_daemon(listeners[i].daemon);
		close(listeners[i].socket);
	}
}

const px_server px_http_server = {start, px_sweep_clients, drain, is_idle, stop};
