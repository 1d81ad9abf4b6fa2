/* The JSON of Cloud Profiler's messages, and of Google's errors. */
#ifndef PX_GATEWAY_CLOUD_MESSAGES_H
#define PX_GATEWAY_CLOUD_MESSAGES_H

#include "gateway/database.h"
#include "gateway/http/request.h"

typedef struct px_deployment
{
	px_parameter project;
	px_parameter target;
	px_parameter labels;
	json_t *json; /* as it was sent, with the project filled in */
} px_deployment;

/* The body, with the fields that it spelled as the .proto file does renamed to camel case. */
extern json_t *px_read_cloud_message(px_request *request);

/* Refuses one of another project than the path's.  All other rules are the database's. */
extern px_deployment px_read_deployment(px_request *request, const json_t *message);

/* The member "labels"; NULL if there is none. */
extern px_parameter px_read_cloud_labels(px_job *job, const json_t *message);

/* A type is sent as its name or its number. */
extern const char *px_read_profile_type(px_job *job, const json_t *value);

/* If "retry_us" is not 0, the agent sleeps that long, in place of its own growing backoff. */
extern void px_respond_cloud_error(px_request *request, px_status status, const char *message,
								   int64_t retry_us);

/* From half of a time to all of it, so that those who were told together do not return so. */
extern int64_t px_spread_us(int64_t us);

#endif
