/* Times and durations in ISO 8601, spelled as Java's OffsetDateTime and Duration spell them. */
#ifndef PX_JFR_ISO_TIME_H
#define PX_JFR_ISO_TIME_H

#include "core/base/buffer.h"
#include "formats/jfr/metadata.h"

/* "number" is the value of a field that is a timespan or a timestamp. */
extern void px_jfr_put_time(px_buffer *out, const jfr_chunk *chunk, const jfr_field *field,
							int64_t number);

#endif
