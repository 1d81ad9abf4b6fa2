/* Sending one statement and waiting for its end, for as long as somebody wants it. */
#ifndef PX_GATEWAY_ROUND_TRIP_H
#define PX_GATEWAY_ROUND_TRIP_H

#include <libpq-fe.h>

#include "gateway/job.h"
#include "gateway/query.h"

/* The result, which may be an error, lasts as long as job->arena. */
extern const PGresult *px_round_trip(px_job *job, const px_query *query);

/* Makes every wait for the database fail, now and from now on. */
extern void px_give_up_on_database(void);

#endif
