/* What the resolvers share. */
#include "gateway/protocols/skywalking/resolvers.h"

#include <time.h>

#define TIME_SIZE 32

typedef struct time_step
{
	const char *name;
	const char *format;
	const char *example;
	time_t seconds;
} time_step;

static const time_step steps[] = {
	{"DAY", "%Y-%m-%d", "2026-01-31", 86400},
	{"HOUR", "%Y-%m-%d %H", "2026-01-31 09", 3600},
	{"MINUTE", "%Y-%m-%d %H%M", "2026-01-31 0905", 60},
	{"SECOND", "%Y-%m-%d %H%M%S", "2026-01-31 090507", 1},
};

gql_value
px_scalar_member(const char *name, const char *text)
{
	return gql_named(name, gql_scalar(text));
}

gql_value
px_read_rows(gql_call *call, const PGresult *rows, px_row_reader read)
{
	gql_value list = gql_new(call->job, GQL_LIST, PQntuples(rows));

	for (uint32_t i = 0; i < list.count; i++)
		list.items[i] = read(call, rows, i);
	return list;
}

/* strptime takes missing digits and the 30th of February, so the time must print as it was read. */
static time_t
read_time(px_job *job, const char *text, const time_step *step)
{
	struct tm parts = {0};
	char printed[TIME_SIZE];

	if (strptime(text, step->format, &parts) && parts.tm_year + 1900 >= 1000)
	{
		time_t time = timegm(&parts);

		strftime(printed, sizeof(printed), step->format, &parts);
		if (strcmp(printed, text) == 0)
			return time;
	}
	px_refuse(job, PX_BAD_REQUEST, "\"%.100s\" is not a time for the step %s, as \"%s\" would be",
			  text, step->name, step->example);
}

static void
put_time(px_buffer *out, time_t time)
{
	struct tm parts;
	char printed[TIME_SIZE];

	px_put(out, printed,
		   strftime(printed, sizeof(printed), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts)));
}

px_parameter
px_duration_parameter(px_job *job, gql_value duration)
{
	const time_step *step = steps;
	px_buffer range = {&job->arena};
	time_t start;
	time_t end;

	if (duration.kind == GQL_NULL)
		return (px_parameter){0};

	/* The schema has these steps and no others. */
	while (strcmp(step->name, gql_member_text(duration, "step")) != 0)
		step++;
	start = read_time(job, gql_member_text(duration, "start"), step);
	end = read_time(job, gql_member_text(duration, "end"), step);
	if (start > end)
		px_refuse(job, PX_BAD_REQUEST, "the duration ends before it starts");

	px_put_byte(&range, '[');
	put_time(&range, start);
	px_put_byte(&range, ',');
	put_time(&range, end + step->seconds);
	px_put_byte(&range, ')');
	return (px_parameter){.text = px_text_copy(&job->arena, px_buffer_text(&range)).data};
}
