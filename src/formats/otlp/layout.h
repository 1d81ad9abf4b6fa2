/* A sample's fields were renumbered in 1.10, and nothing in a request gives its version. */
#ifndef PX_OTLP_LAYOUT_H
#define PX_OTLP_LAYOUT_H

#include "formats/otlp/request.h"

typedef enum otlp_layout
{
	OTLP_1_9,  /* and 1.8 */
	OTLP_1_10, /* and 1.11 */
} otlp_layout;

typedef struct otlp_sample
{
	uint64_t stack;
	uint64_t link;
	const otlp_numbers *attributes;
	const otlp_numbers *values;
	const otlp_numbers *times_ns;
} otlp_sample;

/* Holds the lists of the last sample that it read, by the number of their field. */
typedef struct otlp_sample_reader
{
	otlp_numbers lists[6];
	bool is_packed[6];
} otlp_sample_reader;

extern void px_otlp_sample_reader_init(otlp_sample_reader *reader, px_arena *arena);
extern otlp_sample px_otlp_read_sample(otlp_sample_reader *reader, px_cursor bytes,
									   otlp_layout layout);

/* Decides once, from all samples, or refuses.  It also sets each profile's fault and has_times. */
extern otlp_layout px_otlp_check_profiles(otlp_request *request);

#endif
