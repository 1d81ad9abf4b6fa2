/* What a protocol over HTTP provides. */
#ifndef PX_GATEWAY_PROTOCOL_H
#define PX_GATEWAY_PROTOCOL_H

#include "gateway/tokens.h"

typedef struct px_request px_request;

/* For max_body: whatever --max-upload allows. */
#define PX_UPLOAD_LIMIT SIZE_MAX

typedef struct px_route
{
	const char *method; /* GET serves HEAD too */
	const char *path;	/* a * stands for one segment; logs and metrics show this, not the URL */
	px_role role;		/* the least that may call it, checked before the body is read */

	/* Runs on a worker, with the whole body.  It responds, fails, or calls px_run_again. */
	void (*handle)(px_request *request);

	size_t max_body;   /* a user's route that takes no upload is a query: see px_job.is_query */
	bool is_immediate; /* runs on the event thread, so must not block or use the database */
	bool takes_turns;  /* see px_job.takes_turns */
} px_route;

typedef struct px_protocol
{
	const px_route *routes;
	size_t route_count;

	/* Responds with request->job.failure, on any thread.  NULL sends the message as plain text. */
	void (*respond_to_failure)(px_request *request);

	bool takes_token_in_path; /* as in /t/TOKEN/rest/of/path */
	bool never_says_401;	  /* but 403 */

	/* In place of "routes": each in turn, and then NULL. */
	const px_route *(*route_at)(size_t index);
} px_protocol;

#endif
