/* Whose request a job is. */
#ifndef PX_GATEWAY_CALLER_H
#define PX_GATEWAY_CALLER_H

#include "gateway/job.h"

/* For the servers, with the header X-Scope-OrgID. */
extern void px_set_tenant(px_job *job, px_text header);

#endif
