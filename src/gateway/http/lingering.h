/*
 * Closing a socket on which a client is still sending resets it, and the client then sees a broken
 * pipe in place of its answer.  So what it sends is read and dropped until it closes its own side.
 */
#ifndef PX_GATEWAY_LINGERING_H
#define PX_GATEWAY_LINGERING_H

/* Beyond so many sockets at once, the others are simply closed. */
extern void px_start_lingering(unsigned max_sockets);

/* For a connection that has sent its last answer.  The caller still closes its own descriptor. */
extern void px_linger(int socket);

#endif
