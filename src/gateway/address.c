/* Reading, resolving and showing addresses. */
#include "gateway/address.h"

#include <netdb.h>
#include <stdio.h>

#include "gateway/log.h"

bool
px_parse_address(px_text text, px_address *address)
{
	px_text port = px_text_after_last(text, ':');
	px_text host = {text.data, port.size < text.size ? text.size - port.size - 1 : 0};
	uint64_t number;

	if (host.size > 2 && host.data[0] == '[' && host.data[host.size - 1] == ']')
		host = (px_text){host.data + 1, host.size - 2};
	if (host.size == 0)
		host = PX_TEXT("127.0.0.1");
	if (!px_text_to_number(port, &number) || number > 65535 || host.size >= sizeof(address->host))
		return false;
	snprintf(address->host, sizeof(address->host), "%.*s", (int) host.size, host.data);
	address->port = number;
	return true;
}

struct addrinfo *
px_resolve_address(const px_address *address)
{
	struct addrinfo *found;
	char port[16];
	int error;

	snprintf(port, sizeof(port), "%d", address->port);
	error =
		getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
	if (error != 0)
		px_die("could not find the address of \"%s\": %s", address->host, gai_strerror(error));
	return found;
}

static bool
is_loopback(const struct sockaddr *address)
{
	const struct in6_addr *ipv6;

	if (address->sa_family == AF_INET)
		return ntohl(((const struct sockaddr_in *) address)->sin_addr.s_addr) >> 24 ==
			   IN_LOOPBACKNET;
	ipv6 = &((const struct sockaddr_in6 *) address)->sin6_addr;
	return IN6_IS_ADDR_LOOPBACK(ipv6) ||
		   (IN6_IS_ADDR_V4MAPPED(ipv6) && ipv6->s6_addr[12] == IN_LOOPBACKNET);
}

/* libgrpc listens on every address of a name. */
bool
px_is_loopback(const px_address *address)
{
	struct addrinfo *found = px_resolve_address(address);
	bool all_are = true;

	for (const struct addrinfo *each = found; each; each = each->ai_next)
		all_are &= is_loopback(each->ai_addr);
	freeaddrinfo(found);
	return all_are;
}

void
px_announce_listener(const char *protocol, const px_address *address, int port)
{
	bool is_ipv6 = strchr(address->host, ':') != NULL;

	px_log(PX_INFO, "listening for %s on %s%s%s:%d", protocol, is_ipv6 ? "[" : "", address->host,
		   is_ipv6 ? "]" : "", port);
}
