/* Some of a request's profiles, read as one recording. */
#ifndef PX_OTLP_RECORDING_H
#define PX_OTLP_RECORDING_H

#include "core/builder.h"
#include "formats/otlp/layout.h"

typedef struct otlp_choice
{
	otlp_request *request;
	otlp_layout layout;
	const uint32_t *profiles; /* their places in the request, rising; none has a fault */
	uint32_t count;
	bool keeps_resource; /* see otlp_contexts */
} otlp_choice;

/* As px_format.read. */
extern int64_t px_otlp_read_recording(px_builder *builder, const otlp_choice *choice);

#endif
