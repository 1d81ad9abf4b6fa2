/* The settings are named as async-profiler's options are, and hold bytes or nanoseconds. */
#include "formats/jfr/intervals.h"

#define DEFAULT_LIVE_INTERVAL_BYTES 524287

/* Before it, "lock" is a threshold: shorter waits leave no trace, and longer ones are all there. */
#define FIRST_VERSION_TO_SAMPLE_LOCKS 4

static const char *const setting_names[JFR_COUNTER_COUNT] = {
	[JFR_LOCK_COUNTER] = "lock",		[JFR_NATIVE_LOCK_COUNTER] = "nativelock",
	[JFR_MALLOC_COUNTER] = "nativemem", [JFR_TLAB_COUNTER] = "alloc",
	[JFR_LIVE_COUNTER] = "alloc",
};

void
px_jfr_note_interval(jfr_intervals *intervals, px_text name, px_text value)
{
	uint64_t number;

	if (px_text_is(name, "live"))
		intervals->tracks_live_objects = px_text_is(value, "true");
	if (!px_text_to_number(px_text_before(value, '.'), &number) || number > INT64_MAX)
		return;
	if (px_text_is(name, "version"))
		intervals->major_version = number;
	for (jfr_counter counter = JFR_NO_COUNTER + 1; counter < JFR_COUNTER_COUNT; counter++)
		if (px_text_is(name, setting_names[counter]))
			intervals->stated[counter] = counter == JFR_LIVE_COUNTER && number == 0
											 ? DEFAULT_LIVE_INTERVAL_BYTES
											 : (int64_t) number;
}

int64_t
px_jfr_interval(const jfr_intervals *intervals, jfr_counter counter)
{
	if (counter == JFR_LOCK_COUNTER && intervals->major_version < FIRST_VERSION_TO_SAMPLE_LOCKS)
		return 0;
	return intervals->stated[counter] > 1 ? intervals->stated[counter] : 0;
}
