/*
 * What a caller is limited to: its token's selector and, on a user's route, its tenant.
 *
 * No handler can forget the limit.  While a job has one, px_execute refuses every statement that
 * has no parameter from one of the functions below.  So a route that cannot tell does nothing.
 */
#ifndef PX_GATEWAY_CALLER_H
#define PX_GATEWAY_CALLER_H

#include "gateway/query.h"
#include "gateway/tokens.h"

#define PX_TENANT_LABEL "tenant"

/* For the servers: sets the job's tenant and limit, for a route that needs this role. */
extern void px_limit_job(px_job *job, px_rights rights, px_role needed, px_text tenant_header);

/* For the select_ functions: what is both asked for and within the limit.  "asked" may be NULL. */
extern px_parameter px_limited_selector(px_job *job, const char *asked);

/* Returns the service, if an upload with these is within the limit.  The last two may be NULL. */
extern px_parameter px_permit_upload(px_job *job, px_parameter service, px_parameter instance,
									 px_parameter labels);

/* The rest are for functions that know only whole services.  They refuse any narrower limit. */
extern bool px_is_limited_to_whole_services(px_job *job);

/* To filter by, with profilex.selector_matches(). */
extern px_parameter px_service_limit(px_job *job);

/* These return their argument. */
extern px_parameter px_permit_service(px_job *job, px_parameter service);
extern px_parameter px_permit_task(px_job *job, px_parameter task_id);

#endif
