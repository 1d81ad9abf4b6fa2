/* How a request ended, in every protocol.  The values are HTTP's. */
#ifndef PX_GATEWAY_STATUS_H
#define PX_GATEWAY_STATUS_H

#include "core/base/host.h"

typedef enum px_status
{
	PX_OK = 200,
	PX_BAD_REQUEST = 400,
	PX_UNAUTHENTICATED = 401,
	PX_FORBIDDEN = 403,
	PX_NOT_FOUND = 404,
	PX_WRONG_METHOD = 405,
	PX_CONFLICT = 409,
	PX_TOO_LARGE = 413,
	PX_WRONG_MEDIA_TYPE = 415,
	PX_UNREADABLE = 422, /* a good request, with a recording that does not parse */
	PX_CUT_OFF = 499,	 /* as in nginx: the client was gone before the answer */
	PX_INTERNAL = 500,
	PX_UNIMPLEMENTED = 501,
	PX_PEER_FAILED = 502, /* a server that the gateway called */
	PX_UNAVAILABLE = 503, /* the same request may succeed later */
	PX_TIMED_OUT = 504,
	PX_UNREACHABLE = 523, /* a server that the gateway called; the number is Cloudflare's */
} px_status;

/* The codes that gRPC, Connect and Google's REST errors share. */
typedef struct px_rpc_code
{
	int number;
	const char *name; /* such as "INVALID_ARGUMENT" */
} px_rpc_code;

extern px_rpc_code px_rpc_code_of(px_status status);
extern px_status px_status_of_sqlstate(const char *sqlstate);
extern px_status px_status_of_error(px_error_code code);

#endif
