/* The one place where errors of the database and of the core become statuses. */
#include "gateway/status.h"

#include "core/base/text.h"

/* The first match counts, so a code comes before its class. */
static const struct
{
	const char *prefix;
	px_status status;
} sqlstates[] = {
	{"22P03", PX_UNREADABLE},  /* a malformed recording */
	{"22003", PX_UNREADABLE},  /* weights that overflow */
	{"0A", PX_UNREADABLE},	   /* a format that is not read */
	{"22", PX_BAD_REQUEST},	   /* a bad argument */
	{"23", PX_CONFLICT},	   /* a constraint */
	{"42501", PX_FORBIDDEN},   /* the gateway's role may not do this */
	{"P0002", PX_NOT_FOUND},   /* no such row */
	{"54", PX_TOO_LARGE},	   /* a limit */
	{"57014", PX_TIMED_OUT},   /* statement_timeout */
	{"08", PX_UNAVAILABLE},	   /* a connection, perhaps a shard's */
	{"25006", PX_UNAVAILABLE}, /* a standby that has yet to be promoted */
	{"3F", PX_UNAVAILABLE},	   /* no extension yet */
	{"40", PX_UNAVAILABLE},	   /* a conflict that outlasted its retries */
	{"42883", PX_UNAVAILABLE}, /* an extension that has yet to be updated */
	{"53", PX_UNAVAILABLE},	   /* out of disk or memory */
	{"55", PX_UNAVAILABLE},	   /* no store yet, or lock_timeout */
	{"57", PX_UNAVAILABLE},	   /* the server is stopping */
};

px_status
px_status_of_sqlstate(const char *sqlstate)
{
	for (size_t i = 0; i < px_lengthof(sqlstates); i++)
		if (px_text_starts_with(px_text_of(sqlstate), px_text_of(sqlstates[i].prefix)))
			return sqlstates[i].status;
	return PX_INTERNAL;
}

/* The gateway parses only requests, so whatever the core rejects is the request's fault. */
px_status
px_status_of_error(px_error_code code)
{
	return code == PX_LIMIT ? PX_TOO_LARGE : PX_BAD_REQUEST;
}

px_rpc_code
px_rpc_code_of(px_status status)
{
	switch (status)
	{
		case PX_OK:
			return (px_rpc_code){0, "OK"};
		case PX_CUT_OFF:
			return (px_rpc_code){1, "CANCELLED"};
		case PX_PEER_FAILED:
			return (px_rpc_code){2, "UNKNOWN"};
		case PX_BAD_REQUEST:
		case PX_WRONG_MEDIA_TYPE:
		case PX_UNREADABLE:
			return (px_rpc_code){3, "INVALID_ARGUMENT"};
		case PX_TIMED_OUT:
			return (px_rpc_code){4, "DEADLINE_EXCEEDED"};
		case PX_NOT_FOUND:
			return (px_rpc_code){5, "NOT_FOUND"};
		case PX_FORBIDDEN:
			return (px_rpc_code){7, "PERMISSION_DENIED"};
		case PX_TOO_LARGE:
			return (px_rpc_code){8, "RESOURCE_EXHAUSTED"};
		case PX_CONFLICT:
			return (px_rpc_code){10, "ABORTED"};
		case PX_WRONG_METHOD:
		case PX_UNIMPLEMENTED:
			return (px_rpc_code){12, "UNIMPLEMENTED"};
		case PX_UNAVAILABLE:
		case PX_UNREACHABLE:
			return (px_rpc_code){14, "UNAVAILABLE"};
		case PX_UNAUTHENTICATED:
			return (px_rpc_code){16, "UNAUTHENTICATED"};
		case PX_INTERNAL:
			break;
	}
	return (px_rpc_code){13, "INTERNAL"};
}
