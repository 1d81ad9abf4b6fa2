/* The steps of which chains of references are made: a class's fields, each with a frame. */
#ifndef PX_HPROF_STEPS_H
#define PX_HPROF_STEPS_H

#include "core/builder.h"
#include "formats/hprof/dump.h"

/* A step that has no frame. */
#define HPROF_NO_STEP PX_NONE

/* The references that no field holds.  Every class has these steps, before those of its fields. */
typedef enum hprof_hidden_field
{
	HPROF_TO_CLASS,
	HPROF_TO_SUPERCLASS,
	HPROF_TO_LOADER,
	HPROF_HIDDEN_FIELD_COUNT,
} hprof_hidden_field;

typedef struct hprof_step
{
	px_text field;		  /* in modified UTF-8 */
	uint32_t owner_frame; /* of the instances of the class that declares it */
	uint32_t frame;		  /* PX_NONE until a chain needs it */
} hprof_step;

typedef struct hprof_steps
{
	px_builder *builder;
	hprof_step *steps;
	uint32_t count;
	px_buffer name;
} hprof_steps;

/* Both return the number of the first step that they add. */
extern uint32_t px_hprof_add_step(hprof_steps *steps, uint32_t owner_frame, px_text field);
extern uint32_t px_hprof_add_hidden_steps(hprof_steps *steps, uint32_t owner_frame);

/* Whether this is a class of the nodes within one of the JDK's collections. */
extern bool px_hprof_is_collection_node(const hprof_steps *steps, uint32_t owner_frame);

/* Makes the frame "shop.Cart.items". */
extern void px_hprof_name_step(hprof_steps *steps, hprof_step *step);

#endif
