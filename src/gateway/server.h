/* What main.c asks of a kind of listener, or of work that goes on unasked.  To add one, list it
 * there. */
#ifndef PX_GATEWAY_SERVER_H
#define PX_GATEWAY_SERVER_H

#include <stdbool.h>

/* All are called on the main thread, in this order. */
typedef struct px_server
{
	void (*start)(void);   /* listens, or calls px_die */
	void (*tick)(void);	   /* a few times a second until it is stopped; may be NULL */
	void (*drain)(void);   /* takes no new requests from now on */
	bool (*is_idle)(void); /* asked until it is, or --stop-timeout has passed */
	void (*stop)(void);	   /* the pool has stopped, and holds no job: closes and frees the rest */
} px_server;

extern const px_server px_http_server;
extern const px_server px_grpc_server;
extern const px_server px_android_collector;
extern const px_server px_maintenance;

#endif
