/* From the bytes of a recording to a stored value. */
#ifndef PX_PARSE_H
#define PX_PARSE_H

#include "formats/sender.h"

/*
 * What collapsed text cannot say about itself.  Zero is unknown.  Other formats ignore it, except
 * that a pprof without a duration takes this one.
 */
typedef struct px_count_meaning
{
	const px_text *event;
	const px_text *unit;
	int64_t period_ns;
	int64_t duration_us;
} px_count_meaning;

typedef struct px_parse_options
{
	const px_text *format;	   /* NULL to detect it */
	const int64_t *started_us; /* NULL to keep the recording's own times */
	px_bytes jfr_labels;
	px_count_meaning counts;
	px_sender_word sender;
} px_parse_options;

/* The result belongs to "arena", and nothing else is left allocated. */
extern px_bytes px_parse(px_arena *arena, px_bytes data, const px_parse_options *options);

#endif
