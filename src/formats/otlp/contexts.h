/* From a sample's attributes and its link to its thread and its labels. */
#ifndef PX_OTLP_CONTEXTS_H
#define PX_OTLP_CONTEXTS_H

#include "core/builder.h"
#include "formats/otlp/layout.h"

typedef struct otlp_contexts
{
	otlp_request *request;
	px_builder *builder;
	bool keeps_resource; /* all its attributes become labels, and not just those of the process */
	otlp_labels labels;
	px_dict keys; /* of what has been asked */
	uint32_t *answers;
	px_buffer key;
	px_buffer ids[2];
} otlp_contexts;

extern void px_otlp_contexts_init(otlp_contexts *contexts, px_arena *arena, otlp_request *request,
								  px_builder *builder, bool keeps_resource);

/* The number that the builder has for it. */
extern uint32_t px_otlp_context(otlp_contexts *from, const otlp_profile *profile,
								const otlp_sample *sample);

/* Whether an attribute of a resource differs between the processes of one instance. */
extern bool px_otlp_describes_process(px_text key);

#endif
