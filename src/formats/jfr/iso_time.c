/*
 * The least and the greatest long stand for "none" and "forever".  Ticks are converted in floating
 * point, as the JDK does, so that the text equals that of "jfr print" to the last digit.
 */
#include "formats/jfr/iso_time.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/times.h"

#define NO_TIMESTAMP PX_TEXT("-999999999-01-01T00:00+18:00")
#define NO_TIMESPAN PX_TEXT("PT-2562047788015215H-30M-8S")
#define FOREVER PX_TEXT("PT2562047788015215H30M7.999999999S")

static int64_t
ticks_as_ns(const jfr_clock *clock, __int128_t ticks)
{
	double ns = (double) ticks / ((double) clock->ticks_per_second / PX_NS_PER_SECOND);

	return ns >= 0x1p63 ? INT64_MAX : ns <= -0x1p63 ? INT64_MIN : (int64_t) ns;
}

/* Leaves out the zeros at its end, "step" at a time. */
static void
put_fraction(px_buffer *out, int ns, int step)
{
	if (ns == 0)
		return;
	px_put_format(out, ".%09d", ns);
	while (memcmp(out->data + out->size - step, "000", step) == 0)
		out->size -= step;
}

static void
put_timespan(px_buffer *out, __int128_t ns)
{
	const char *sign = ns < 0 ? "-" : "";
	__uint128_t magnitude = ns < 0 ? -ns : ns;
	uint64_t seconds = (uint64_t) (magnitude / PX_NS_PER_SECOND);
	int fraction = (int) (magnitude % PX_NS_PER_SECOND);

	px_put_text(out, PX_TEXT("PT"));
	if (seconds >= 3600)
		px_put_format(out, "%s%" PRIu64 "H", sign, seconds / 3600);
	if (seconds / 60 % 60 > 0)
		px_put_format(out, "%s%" PRIu64 "M", sign, seconds / 60 % 60);
	if (seconds % 60 == 0 && fraction == 0 && seconds > 0)
		return;
	px_put_format(out, "%s%" PRIu64, sign, seconds % 60);
	put_fraction(out, fraction, 1);
	px_put_byte(out, 'S');
}

static void
put_utc_offset(px_buffer *out, int offset_s)
{
	int magnitude = abs(offset_s);

	if (offset_s == 0)
		px_put_byte(out, 'Z');
	else
		px_put_format(out, "%c%02d:%02d", offset_s < 0 ? '-' : '+', magnitude / 3600,
					  magnitude / 60 % 60);
	if (magnitude % 60 != 0)
		px_put_format(out, ":%02d", magnitude % 60);
}

static void
put_timestamp(px_buffer *out, __int128_t ns, int offset_s)
{
	int fraction = (int) ((ns % PX_NS_PER_SECOND + PX_NS_PER_SECOND) % PX_NS_PER_SECOND);
	time_t seconds = (time_t) ((ns - fraction) / PX_NS_PER_SECOND + offset_s);
	struct tm parts;
	int64_t year;

	if (gmtime_r(&seconds, &parts) == NULL)
	{
		px_put_text(out, NO_TIMESTAMP);
		return;
	}
	year = parts.tm_year + INT64_C(1900);
	px_put_format(out, "%s%04" PRIu64 "-%02d-%02dT%02d:%02d",
				  year < 0 ? "-" : (year > 9999 ? "+" : ""), px_magnitude(year), parts.tm_mon + 1,
				  parts.tm_mday, parts.tm_hour, parts.tm_min);
	if (parts.tm_sec != 0 || fraction != 0)
		px_put_format(out, ":%02d", parts.tm_sec);
	put_fraction(out, fraction, 3);
	put_utc_offset(out, offset_s);
}

void
px_jfr_put_time(px_buffer *out, const jfr_chunk *chunk, const jfr_field *field, int64_t number)
{
	const jfr_clock *clock = &chunk->clock;
	__int128_t ns = (__int128_t) number * field->unit_ns;

	if (number == INT64_MIN)
		px_put_text(out, field->sense == JFR_TIMESPAN ? NO_TIMESPAN : NO_TIMESTAMP);
	else if (field->sense == JFR_TIMESPAN && number == INT64_MAX)
		px_put_text(out, FOREVER);
	else if (field->sense == JFR_TIMESPAN)
		put_timespan(out, field->unit_ns ? ns : ticks_as_ns(clock, number));
	else if (field->unit_ns)
		put_timestamp(out, ns, chunk->utc_offset_s);
	else
		put_timestamp(out,
					  (__int128_t) clock->start_ns +
						  ticks_as_ns(clock, (__int128_t) number - clock->start_ticks),
					  chunk->utc_offset_s);
}
