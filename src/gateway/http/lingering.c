/* One thread reads them all.  The sweep of clients ends those that fall silent or trickle. */
#include "gateway/http/lingering.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gateway/http/clients.h"
#include "gateway/log.h"

static int epoll;
static atomic_int places_left;

static void
let_go(px_client *client)
{
	int socket = px_socket_of(client);

	px_remove_client(client);
	close(socket);
	places_left++;
}

static bool
read_some(px_client *client)
{
	static char dropped[1 << 16];
	ssize_t size = recv(px_socket_of(client), dropped, sizeof(dropped), MSG_DONTWAIT);

	return size > 0 ? px_drop_bytes(client, size) : size < 0 && errno == EAGAIN;
}

static void *
read_all(void *unused)
{
	for (;;)
	{
		struct epoll_event event;

		if (epoll_wait(epoll, &event, 1, -1) != 1 || read_some(event.data.ptr))
			continue;
		epoll_ctl(epoll, EPOLL_CTL_DEL, px_socket_of(event.data.ptr), NULL);
		let_go(event.data.ptr);
	}
	return NULL;
}

void
px_start_lingering(unsigned max_sockets)
{
	pthread_t thread;

	places_left = max_sockets;
	if ((epoll = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
		pthread_create(&thread, NULL, read_all, NULL) != 0)
		px_die("could not start a thread");
	pthread_detach(thread);
}

void
px_linger(int socket)
{
	int copy = places_left > 0 ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
	px_client *client;

	if (copy < 0)
		return;
	if ((client = px_add_client(copy)) == NULL)
	{
		close(copy);
		return;
	}
	places_left--;
	shutdown(copy, SHUT_WR);
	if (epoll_ctl(epoll, EPOLL_CTL_ADD, copy, &(struct epoll_event){EPOLLIN, {client}}) != 0)
		let_go(client);
}
