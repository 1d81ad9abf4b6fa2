/* What every query shares. */
#include "gateway/protocols/grafana/question.h"

#include <time.h>

#include "core/base/times.h"
#include "wire/selector.h"

/* Whole hours add less than this part to a day, wherever it starts. */
#define NEAR_PART 12

px_range
px_read_range(px_job *job, int64_t start_ms, int64_t end_ms)
{
	if (start_ms <= 0 || end_ms <= 0 || end_ms >= PX_YEAR_10000_MS)
		px_refuse(job, PX_BAD_REQUEST, "the start and the end must be Unix times in milliseconds");
	if (start_ms > end_ms)
		px_refuse(job, PX_BAD_REQUEST, "the range ends before it starts");
	return (px_range){start_ms, end_ms + 1};
}

void
px_put_minute(px_buffer *out, int64_t time_ms)
{
	time_t seconds = time_ms / 1000;
	struct tm parts;
	char text[32];

	px_put(out, text, strftime(text, sizeof(text), "%Y-%m-%d %H:%M", gmtime_r(&seconds, &parts)));
}

static void
put_time(px_buffer *out, int64_t time_ms)
{
	px_put_minute(out, time_ms);
	px_put_format(out, ":%02d.%03dZ", (int) (time_ms / 1000 % 60), (int) (time_ms % 1000));
}

const char *
px_range_text(px_job *job, px_range range)
{
	px_buffer text = {&job->arena};

	px_put_byte(&text, '[');
	put_time(&text, range.from_ms > 0 ? range.from_ms : 0);
	px_put_byte(&text, ',');
	put_time(&text, range.until_ms);
	px_put_byte(&text, ')');
	return px_buffer_string(&text);
}

static void
add_condition(px_job *job, px_selector *selector, px_condition condition)
{
	px_check_ceiling(&job->host, "number of conditions", selector->count + 1, PX_MAX_CONDITIONS);
	selector->conditions =
		px_reserve(&job->arena, selector->conditions, selector->count + 1, sizeof(px_condition));
	selector->conditions[selector->count++] = condition;
}

static const char *
text_of(px_job *job, px_selector selector)
{
	px_buffer text = {&job->arena};

	px_put_selector(&text, selector);
	return px_buffer_string(&text);
}

px_matchers
px_read_matchers(px_job *job, char *const *selectors, size_t count)
{
	px_selector of_type = {0};
	px_selector of_store = {0};

	for (size_t i = 0; i < count; i++)
	{
		px_selector given = px_parse_selector(&job->arena, px_text_of(selectors[i]));

		for (uint32_t c = 0; c < given.count; c++)
			add_condition(job, px_is_label_of_type(given.conditions[c].key) ? &of_type : &of_store,
						  given.conditions[c]);
	}
	return (px_matchers){of_type.count > 0 ? text_of(job, of_type) : NULL, text_of(job, of_store)};
}

bool
px_type_matches(px_job *job, px_matchers matchers, const char *id)
{
	px_query query = {"SELECT profilex.selector_matches($1, '', '', $2)::int AS matches",
					  {{matchers.of_type}, {px_json_text(job, px_labels_of_type(job, id)).data}},
					  .shows_no_data = true};

	return matchers.of_type == NULL || px_get_integer(px_execute(job, &query), 0, "matches");
}

static void
add_event(px_question *question, const char *event, const char *measure)
{
	json_object_set_new(question->events, event, measure ? json_string(measure) : json_null());
}

/* Recorders name one thing differently, and to the store a name that it lacks is an error. */
static void
find_events(px_question *question, const char *id)
{
	px_job *job = question->job;
	json_t *events = json_object_get(
		px_list_types(job, question->selector, px_range_text(job, question->range)), id);

	question->is_empty = events == NULL;
	for (void *i = json_object_iter(events); i; i = json_object_iter_next(events, i))
		add_event(question, json_object_iter_key(i),
				  px_measure_of_event(id, json_object_iter_key(i)));
}

px_question
px_ask_beyond(px_job *job, const char *type_id, char *selector, px_range asked, px_range range)
{
	px_profile_type type = px_find_type(job, type_id);
	const char *choice = type.count ? type.count : type.kind;
	px_matchers matchers = px_read_matchers(job, &selector, 1);
	px_question question = {job,
							matchers.of_store,
							.asked = asked,
							.range = range,
							.events = json_object(),
							.type_labels = px_labels_of_type(job, type_id)};

	if (choice)
		add_event(&question, choice, type.measure);
	if (!px_type_matches(job, matchers, type_id))
		question.is_empty = true;
	else if (choice == NULL)
		find_events(&question, type.id);
	question.has_other_units =
		!question.is_empty &&
		px_has_other_units(job, question.selector, px_range_text(job, px_hours_around(range)),
						   type.id, question.events);
	return question;
}

px_question
px_ask(px_job *job, const char *type_id, char *selector, px_range range)
{
	return px_ask_beyond(job, type_id, selector, range, range);
}

bool
px_run_unless(px_job *job, const char *sqlstate, void (*run)(void *), void *subject)
{
	if (px_job_try_on(job, run, subject))
		return true;
	if (strcmp(job->failure.sqlstate, sqlstate) != 0)
		px_job_unwind(job);
	job->failure = (px_failure){PX_OK};
	return false;
}

/* A range that ends on the hour includes that instant, which is not worth an hour more. */
px_range
px_hours_around(px_range range)
{
	return (px_range){range.from_ms / PX_HOUR_MS * PX_HOUR_MS,
					  (range.until_ms + PX_HOUR_MS - 2) / PX_HOUR_MS * PX_HOUR_MS};
}

bool
px_is_near(px_range range, px_range wider)
{
	int64_t length_ms = range.until_ms - range.from_ms;

	return wider.until_ms - wider.from_ms - length_ms <= length_ms / NEAR_PART;
}

/* The end is moved last, as its recordings are the likelier to be left. */
void
px_run_for_total(px_question *question, void (*run)(void *), void *subject)
{
	px_range given = question->range;
	px_range hours = px_hours_around(given);
	px_range wider[] = {{hours.from_ms, given.until_ms}, hours};

	for (size_t i = 0; i < px_lengthof(wider); i++)
	{
		if (!question->tells_range && !px_is_near(given, wider[i]))
			break;
		if (px_run_unless(question->job, PX_EXPIRED, run, subject))
			return;
		question->range = wider[i];
	}
	run(subject);
}
