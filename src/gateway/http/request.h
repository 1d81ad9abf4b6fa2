/* An HTTP request as its handler sees it, and the ways to answer.  See job.h for how to fail. */
#ifndef PX_GATEWAY_REQUEST_H
#define PX_GATEWAY_REQUEST_H

#include "gateway/http/protocol.h"
#include "gateway/json.h"

#define PX_MAX_WILDCARDS 4
#define PX_PLAIN_TEXT "text/plain; charset=utf-8"

struct px_request
{
	px_job job;
	const px_protocol *protocol;
	const px_route *route;
	px_text wildcards[PX_MAX_WILDCARDS]; /* what each * of the route's path matched; valid UTF-8 */
	px_rights rights;
	px_bytes body; /* inflated, if its Content-Encoding was gzip; data is never NULL */
	void *state;   /* the handler's, from one run to the next: NULL, or something in job.kept */

	/* The rest is private to this folder. */
	struct MHD_Connection *connection;
	struct MHD_Response *response;
	size_t response_size;
	int status;
};

/* NULL if it is absent.  The name may be in any case. */
extern const char *px_header(px_request *request, const char *name);

/* From the query string, decoded.  NULL if it is absent or empty; refused if it is not UTF-8. */
extern const char *px_argument(px_request *request, const char *name);

/* Whether Content-Type, less its parameters, is this. */
extern bool px_has_media_type(px_request *request, const char *media_type);

/* The body is not copied: it must be static, or the job's.  "content_type" may be NULL. */
extern void px_respond(px_request *request, int status, const char *content_type, px_text body);
extern void px_respond_json(px_request *request, int status, const json_t *body);

/* After responding.  It replaces a default, such as "Cache-Control: no-store". */
extern void px_set_header(px_request *request, const char *name, const char *value);

/* For the server: replaces any response by one that tells of job.failure.  It does not fail. */
extern void px_respond_to_failure(px_request *request);

#endif
