/* An export request in JSON. */
#ifndef PX_GATEWAY_OTLP_FROM_JSON_H
#define PX_GATEWAY_OTLP_FROM_JSON_H

#include "gateway/job.h"

/* Returns it in protobuf, in the layout 1.10.  Layouts before 1.8 are refused. */
extern px_bytes px_otlp_of_json(px_job *job, px_bytes json);

#endif
