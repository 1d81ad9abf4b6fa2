/*
 * EXCEPTION: each Throwable that was made, once.
 *
 * The JDK notes one in the constructor of Throwable, and an Error again in that of Error.  So an
 * Error is written as two jdk.JavaExceptionThrow and one jdk.JavaErrorThrow, and counts twice in
 * jdk.ExceptionStatistics.  By default jdk.JavaExceptionThrow is off, or from JDK 25 on throttled
 * to 100 a second; the statistics then give the rest.
 */
#ifndef PX_JFR_EXCEPTIONS_H
#define PX_JFR_EXCEPTIONS_H

#include "formats/jfr/held.h"
#include "formats/jfr/meter.h"

/* The last of the statistics, which the next chunk's first is compared with.  Starts as zeros. */
typedef struct jfr_exception_count
{
	bool is_known;
	int64_t time_us;
	int64_t throwables;
	int64_t recorded_since;
} jfr_exception_count;

/* For one chunk. */
typedef struct jfr_exceptions
{
	jfr_meter meter;
	jfr_held_list statistics; /* keyed by time, with the count as the subject */
	px_map error_classes;	  /* by frame */
	bool is_off;
	bool is_throttled;
} jfr_exceptions;

extern void px_jfr_exceptions_init(jfr_exceptions *exceptions, const jfr_chunk *chunk);
extern void px_jfr_note_exception_setting(jfr_exceptions *exceptions, px_text name, px_text value);

/* Call between the last of the statistics and the first Error. */
extern void px_jfr_settle_statistics(jfr_exceptions *exceptions, jfr_exception_count *last);

/* Every Error must be noted before any exception is.  The latter returns false for a repeat. */
extern void px_jfr_note_error(jfr_exceptions *exceptions, const px_builder *builder,
							  const px_sample *sample);
extern bool px_jfr_note_exception(jfr_exceptions *exceptions, const px_builder *builder,
								  const px_sample *sample);

extern void px_jfr_add_unsampled_exceptions(const jfr_exceptions *exceptions, px_builder *builder,
											jfr_exception_count *last);

#endif
