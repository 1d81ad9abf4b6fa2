/* The query string of /ingest.  Whatever is wrong with it is PX_BAD_REQUEST. */
#ifndef PX_GATEWAY_PYROSCOPE_ARGUMENTS_H
#define PX_GATEWAY_PYROSCOPE_ARGUMENTS_H

#include "gateway/protocols/pyroscope/pyroscope.h"

/* What the counts of folded text are. */
typedef struct px_count_type
{
	const char *suffix;
	const char *event;
	const char *unit;
	const char *profile_name; /* for PX_PROFILE_NAME_LABEL, or NULL */
} px_count_type;

typedef struct px_span
{
	int64_t start_us; /* from 1970 */
	int64_t duration_us;
	const char *wrong_start; /* "from" if it is not believed, which still tells uploads apart */
} px_span;

/* Reads name=APP{KEY=VALUE,...}: adds the labels, and returns APP. */
extern px_text px_read_name_argument(px_request *request, json_t *labels);

/* Takes a known ".type" off the end of APP.  Without one, the type is cpu. */
extern const px_count_type *px_take_count_type(px_text *app);

/* NULL if there is no such type. */
extern const px_count_type *px_find_count_type(px_text suffix);

/* Microseconds from 1970; 0 if the argument is absent, or "now". */
extern int64_t px_read_time_us(px_request *request, const char *name);

/* By "from" and "until".  What is absent, or comes from a clock that is clearly wrong, is 0. */
extern px_span px_read_span(px_request *request);

/* The time that one sample stands for, by sampleRate; 0 if it is not given. */
extern int64_t px_read_period_ns(px_request *request);

/* The type, as the arguments "units" and "aggregationType" correct it. */
extern px_count_type px_read_units_argument(px_request *request, const px_count_type *type);

#endif
