/* Where the gateway listens, and who can reach it there. */
#ifndef PX_GATEWAY_ADDRESS_H
#define PX_GATEWAY_ADDRESS_H

#include "core/base/text.h"

/* HOST:PORT, [IPV6]:PORT, or a bare PORT on loopback.  Port 0 is any free one. */
typedef struct px_address
{
	bool is_set; /* false for "off" */
	char host[256];
	int port;
} px_address;

/* Sets the host and the port, or returns false. */
extern bool px_parse_address(px_text text, px_address *address);

/* For freeaddrinfo.  Refuses to start if the host is unknown. */
extern struct addrinfo *px_resolve_address(const px_address *address);

/* Whether only this machine can reach it, whatever its name looks like. */
extern bool px_is_loopback(const px_address *address);

/* Logs "listening for PROTOCOL on HOST:PORT", which is how a caller learns what port 0 became. */
extern void px_announce_listener(const char *protocol, const px_address *address, int port);

#endif
