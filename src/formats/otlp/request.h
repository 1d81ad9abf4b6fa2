/* An export request or a file, which have the same fields: its resources, and their profiles. */
#ifndef PX_OTLP_REQUEST_H
#define PX_OTLP_REQUEST_H

#include "formats/otlp/dictionary.h"
#include "formats/sender.h"

typedef struct otlp_profile
{
	px_cursor bytes;
	uint32_t resource;
	otlp_labels scope_labels;
	otlp_numbers attributes;
	px_pair type; /* these two are a name and a unit */
	px_pair period_type;
	int64_t period;
	int64_t started_us; /* 0 if unknown */
	int64_t duration_us;
	px_counting counting; /* only 1.8 says */

	/* These are set later, by px_otlp_check_profiles and px_otlp_rank_events. */
	const char *fault; /* why it cannot be read, or NULL */
	const uint8_t *fault_at;
	bool has_times;
	bool is_outranked; /* its resource has a better event of the same kind */
} otlp_profile;

typedef struct otlp_resource
{
	otlp_labels attributes; /* in byte order of key, each key once */
	uint32_t first_profile;
	uint32_t profile_count;
} otlp_resource;

typedef struct otlp_request
{
	px_arena *arena;
	otlp_dictionary dictionary;
	otlp_resource *resources;
	uint32_t resource_count;
	otlp_profile *profiles;
	uint32_t profile_count;
	bool has_fields_of_1_8;
} otlp_request;

/* The format has no magic number: this looks at whether the first field could be a request's. */
extern bool px_otlp_detect(px_bytes bytes);

/* Refuses the layouts before 1.8.  No sample is read yet. */
extern void px_otlp_read_request(otlp_request *request, px_arena *arena, const px_input *input);

/* Of a resource.  Empty if it has none. */
extern px_text px_otlp_resource_value(const otlp_resource *resource, const char *key);

#define OTLP_SAMPLES_FIELD 2
#define OTLP_UPGRADE_HINT \
	"Layouts 1.8 to 1.11 are read. Upgrade the sender: the Collector writes 1.10 from version " \
	"0.148, and async-profiler from 4.5."

#endif
