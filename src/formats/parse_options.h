/* What a caller tells a reader, and how it takes the parts of a file. */
#ifndef PX_PARSE_OPTIONS_H
#define PX_PARSE_OPTIONS_H

#include "core/base/buffer.h"
#include "core/model.h"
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

/* The dumps of one running JFR recording share chunks, and the last of them may have grown. */
typedef struct px_chunk_outline
{
	int64_t offset_us; /* from the recording's start */
	int64_t duration_us;
	int64_t events;
	int64_t start_ns; /* these two as its header has them */
	int64_t start_ticks;
} px_chunk_outline;

/* The start of a chunk that is to be left out, since another recording has it. */
typedef struct px_counted_part
{
	int64_t events;
	int64_t duration_us;
} px_counted_part;

typedef struct px_parse_options
{
	const px_text *format;	   /* NULL to detect it */
	const int64_t *started_us; /* NULL to keep the recording's own times */
	px_bytes jfr_labels;
	px_count_meaning counts;
	px_sender_word sender;
	bool adds_totals; /* a pprof's running totals become flows */

	/* For JFR, by chunk.  Unless it is NULL, "outlines" is filled with a px_chunk_outline for each.
	 */
	const px_counted_part *counted;
	size_t counted_count;
	px_buffer *outlines;
} px_parse_options;

/* One of the recordings in a file that says whose they are. */
typedef struct px_part
{
	px_text service; /* these two are empty if it does not say */
	px_text instance;
	const px_pair *labels;
	uint32_t label_count;
	uint32_t profile_count; /* how many of the file's own profiles it joins */
	const char *fault;		/* why it cannot be read, or NULL */
	px_bytes value;			/* unless it has a fault */
} px_part;

typedef struct px_part_taker
{
	void (*take)(void *argument, const px_part *part); /* the part lasts only for the call */
	void *argument;
	bool takes_faults; /* otherwise a part that has one is an error */
} px_part_taker;

#endif
