/* Whether an upload could be stored now. */
#ifndef PX_GATEWAY_HEALTH_H
#define PX_GATEWAY_HEALTH_H

#include "gateway/job.h"

/* Fails, with the reason, unless the database answers, has a store, takes writes and has room. */
extern void px_check_health(px_job *job);

#endif
