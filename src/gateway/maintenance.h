/* Calls profilex.maintain(), and keeps an eye on how far behind the store is. */
#ifndef PX_GATEWAY_MAINTENANCE_H
#define PX_GATEWAY_MAINTENANCE_H

#include "core/base/host.h"

typedef struct px_backlog
{
	int64_t recordings; /* 0 also if it is not known */
	int64_t behind_s;	/* how long the first of them has been due */
} px_backlog;

/* As last measured.  From any thread. */
extern px_backlog px_last_backlog(void);

#endif
