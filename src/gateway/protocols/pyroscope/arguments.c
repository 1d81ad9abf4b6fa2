/* Names, types, times and rates, as Pyroscope's clients write them. */
#include "gateway/protocols/pyroscope/arguments.h"

#include "core/base/times.h"
#include "gateway/clock.h"

#define DAY_US (86400 * PX_SECOND)
#define YEAR_2000_US (946684800 * PX_SECOND)

/* The first is the default.  An event has the name by which the extension knows its kind. */
static const px_count_type count_types[] = {
	{"cpu", "cpu", "samples"},
	{"itimer", "cpu", "samples"},
	{"wall", "wall", "samples"},
	{"alloc_objects", "alloc_objects", "count"},
	{"alloc_space", "alloc_space", "bytes"},
	{"inuse_objects", "inuse_objects", "count"},
	{"inuse_space", "inuse_space", "bytes"},
	{"alloc_in_new_tlab_objects", "alloc_in_new_tlab_objects", "count"},
	{"alloc_in_new_tlab_bytes", "OBJECT_ALLOCATION_IN_NEW_TLAB", "bytes"},
	{"alloc_outside_tlab_objects", "alloc_outside_tlab_objects", "count"},
	{"alloc_outside_tlab_bytes", "OBJECT_ALLOCATION_OUTSIDE_TLAB", "bytes"},
	{"lock_count", "lock_count", "count"},
	{"lock_duration", "LOCK", "nanoseconds"},
	{"mutex_count", "contentions", "count", "mutex"},
	{"mutex_duration", "delay", "nanoseconds", "mutex"},
	{"block_count", "contentions", "count", "block"},
	{"block_duration", "delay", "nanoseconds", "block"},
	{"goroutines", "goroutine", "count"},
	{"exceptions", "exceptions", "count"},
	{"live", "live", "count"},
};

static px_text
trimmed(px_text text)
{
	while (px_text_starts_with(text, PX_TEXT(" ")))
		text = px_text_from(text, 1);
	while (px_text_ends_with(text, PX_TEXT(" ")))
		text.size--;
	return text;
}

static void
read_labels(px_job *job, px_text list, json_t *labels)
{
	while (list.size > 0)
	{
		px_text pair = px_text_before(list, ',');
		px_text key = px_text_before(pair, '=');

		list = px_text_from(list, pair.size + (pair.size < list.size));
		if (key.size < pair.size)
			px_add_label(job, labels, trimmed(key), trimmed(px_text_from(pair, key.size + 1)));
		else if (trimmed(pair).size > 0)
			px_refuse(job, PX_BAD_REQUEST, "a label in \"name\" is not KEY=VALUE");
	}
}

px_text
px_read_name_argument(px_request *request, json_t *labels)
{
	const char *argument = px_argument(request, "name");
	px_text name = trimmed(px_text_of(argument ? argument : ""));
	px_text app = px_text_before(name, '{');

	if (name.size == 0)
		px_refuse(&request->job, PX_BAD_REQUEST,
				  "the argument \"name\" is missing; give the service, as in /ingest?name=shop");
	if (app.size == name.size)
		return app;
	if (!px_text_ends_with(name, PX_TEXT("}")))
		px_refuse(&request->job, PX_BAD_REQUEST, "the labels in \"name\" do not end with }");
	name.size--;
	read_labels(&request->job, px_text_from(name, app.size + 1), labels);
	return trimmed(app);
}

const px_count_type *
px_find_count_type(px_text suffix)
{
	for (size_t i = 0; i < px_lengthof(count_types); i++)
		if (px_text_is(suffix, count_types[i].suffix))
			return &count_types[i];
	return NULL;
}

const px_count_type *
px_take_count_type(px_text *app)
{
	px_text suffix = px_text_after_last(*app, '.');
	const px_count_type *type = suffix.size < app->size ? px_find_count_type(suffix) : NULL;

	if (type == NULL)
		return &count_types[0];
	app->size -= suffix.size + 1;
	return type;
}

/* Eight digits that can be a date are one: as seconds they would be in 1970. */
static uint64_t
seconds_of(uint64_t number, size_t digit_count)
{
	struct tm date = {.tm_year = number / 10000 - 1900,
					  .tm_mon = number / 100 % 100 - 1,
					  .tm_mday = number % 100};

	if (digit_count == 8 && date.tm_year >= 70 && date.tm_mon >= 0 && date.tm_mon < 12 &&
		date.tm_mday >= 1 && date.tm_mday <= 31)
		return timegm(&date);
	return number;
}

int64_t
px_read_time_us(px_request *request, const char *name)
{
	const char *argument = px_argument(request, name);
	px_text digits = px_text_of(argument ? argument : "now");
	uint64_t number;

	if (px_text_is(digits, "now"))
		return 0;
	if (px_text_to_number(digits, &number))
	{
		if (digits.size == 19)
			return number / 1000;
		if (digits.size == 16)
			return number;
		if (digits.size == 13)
			return number * PX_MILLISECOND;
		if (number < PX_YEAR_10000_SECONDS)
			return seconds_of(number, digits.size) * PX_SECOND;
	}
	px_refuse(&request->job, PX_BAD_REQUEST,
			  "the argument \"%s\" is not a Unix time in seconds, ms, us or ns", name);
}

/* A sender's clock is believed within the bounds that the store sets for a recording's own. */
px_span
px_read_span(px_request *request)
{
	int64_t from_us = px_read_time_us(request, "from");
	int64_t until_us = px_read_time_us(request, "until");
	int64_t now_us = time(NULL) * PX_SECOND;
	int64_t latest_us = now_us + DAY_US;
	px_span span = {0};

	if (from_us >= YEAR_2000_US && from_us <= latest_us)
		span.start_us = from_us;
	else if (from_us > 0)
		span.wrong_start = px_argument(request, "from");
	if (from_us > 0 && until_us > from_us &&
		until_us - from_us <= latest_us - (span.start_us ? span.start_us : now_us))
		span.duration_us = until_us - from_us;
	return span;
}

/* Clients send 0 for profiles that have no rate. */
int64_t
px_read_period_ns(px_request *request)
{
	const char *argument = px_argument(request, "sampleRate");
	uint64_t rate = 0;

	if (argument && (!px_text_to_number(px_text_of(argument), &rate) || rate > PX_NS_PER_SECOND))
		px_refuse(&request->job, PX_BAD_REQUEST,
				  "the argument \"sampleRate\" is not a whole number of samples a second");
	return rate == 0 ? 0 : (PX_NS_PER_SECOND + rate / 2) / rate;
}

/* Clients send "samples" with every type, so the argument can only correct a count of samples. */
px_count_type
px_read_units_argument(px_request *request, const px_count_type *type)
{
	static const struct
	{
		const char *units;
		const char *summed;
		const char *averaged;
	} types[] = {
		{"bytes", "alloc_space", "inuse_space"},
		{"objects", "alloc_objects", "inuse_objects"},
		{"goroutines", "goroutines", "goroutines"},
		{"exceptions", "exceptions", "exceptions"},
		{"lock_samples", "lock_count", "lock_count"},
		{"lock_nanoseconds", "lock_duration", "lock_duration"},
	};
	const char *units = px_argument(request, "units");
	const char *aggregation = px_argument(request, "aggregationType");
	bool is_average = aggregation && strcmp(aggregation, "average") == 0;

	if (strcmp(type->unit, "samples") != 0 || units == NULL || *units == '\0' ||
		strcmp(units, "samples") == 0 || strcmp(units, "count") == 0)
		return *type;
	for (size_t i = 0; i < px_lengthof(types); i++)
		if (strcmp(units, types[i].units) == 0)
			return *px_find_count_type(
				px_text_of(is_average ? types[i].averaged : types[i].summed));
	if (px_text_ends_with(px_text_of(units), PX_TEXT("seconds")))
		return (px_count_type){.event = type->event, .unit = units};
	return (px_count_type){.event = units, .unit = units};
}
