/*
 * Open connections, watched from the main thread for what libmicrohttpd does not see: a client that
 * trickles bytes so as never to be idle, and one that hangs up while its request is suspended.
 */
#ifndef PX_GATEWAY_CLIENTS_H
#define PX_GATEWAY_CLIENTS_H

#include "gateway/job.h"

typedef struct px_client px_client;

/* NULL if memory has run out.  The socket must stay open until the client is removed. */
extern px_client *px_add_client(int socket);
extern void px_remove_client(px_client *client);
extern int px_socket_of(const px_client *client);

/* It is the client's turn, which lasts --client-timeout. */
extern void px_await_client(px_client *client);

/* Lengthens its turn by what so many bytes may take. */
extern void px_allow_for_bytes(px_client *client, size_t size);

/* The same for the bytes of a refused body.  Returns false once that has gone on for too long. */
extern bool px_drop_bytes(px_client *client, size_t size);

/* It is answered before its body, so it may still be sending when the connection closes. */
extern void px_expect_unread_body(px_client *client);
extern bool px_has_unread_body(const px_client *client);

/* It is the gateway's turn.  The job must live until the next px_await_client. */
extern void px_serve_client(px_client *client, px_job *job);

extern bool px_has_hung_up(const px_client *client);

/* Cuts off the clients whose turn is over, and abandons the jobs of those that have hung up. */
extern void px_sweep_clients(void);

#endif
