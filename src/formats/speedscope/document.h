/*
 * A speedscope file as it is written: shared frames, and profiles that refer to them by number.
 * The frames and a profile's unit may come last, so all of it is read before any is understood.
 */
#ifndef PX_SPEEDSCOPE_DOCUMENT_H
#define PX_SPEEDSCOPE_DOCUMENT_H

#include "formats/json/outline.h"

typedef struct speedscope_frame
{
	uint32_t name; /* in "texts", as is the next */
	uint32_t file;
	uint32_t line;
} speedscope_frame;

/*
 * A sampled profile has stacks, each with its weight.  An evented one opens and closes frames, and
 * is kept as the stack after each event, with the event's moment.
 */
typedef struct speedscope_profile
{
	uint32_t name; /* in "texts", as is the next */
	uint32_t unit;
	bool is_evented;
	double start;
	double end;
	size_t first; /* in "stacks" and "values" */
	size_t count;
} speedscope_profile;

typedef struct speedscope_document
{
	px_outline outline;
	px_dict texts;
	uint32_t exporter;
	speedscope_frame *frames;
	uint32_t frame_count;
	speedscope_profile *profiles;
	size_t profile_count;
	px_tree calls;	  /* whose frames are places in "frames" */
	uint32_t *stacks; /* nodes of "calls" */
	double *values;
} speedscope_document;

/* Checks that every frame exists, and leaves the outline's builder and callbacks to the caller. */
extern void px_speedscope_read(speedscope_document *document, px_arena *arena, px_bytes bytes);

#endif
