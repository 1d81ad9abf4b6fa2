/* What Pyroscope's two routes share. */
#ifndef PX_GATEWAY_PYROSCOPE_H
#define PX_GATEWAY_PYROSCOPE_H

#include "gateway/caller.h"
#include "gateway/http/route.h"

/* The label that tells apart profiles whose events have the same names, as Go's block and mutex. */
#define PX_PROFILE_NAME_LABEL "__name__"

/* Whose a profile is, as the store wants it. */
typedef struct px_sender
{
	px_parameter service; /* found to be within the caller's limit */
	const char *instance;
	json_t *labels;
} px_sender;

/* As in Prometheus, a label with an empty value is no label. */
extern void px_add_label(px_job *job, json_t *labels, px_text name, px_text value);

/* Takes the service and the instance out of the labels, and adds the request's tenant to them.
 * Refuses a sender that the token does not cover. */
extern px_sender px_identify_sender(px_job *job, json_t *labels, px_text default_service);

#endif
