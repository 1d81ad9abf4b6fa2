/* What every query shares. */
#include "gateway/protocols/grafana/question.h"

#include <time.h>

#include "wire/selector.h"

#define YEAR_10000_MS INT64_C(253402300800000)
#define NO_DATA_FOUND "P0002"

px_range
px_read_range(px_job *job, int64_t start_ms, int64_t end_ms)
{
	if (start_ms <= 0 || end_ms <= 0 || end_ms >= YEAR_10000_MS)
		px_refuse(job, PX_BAD_REQUEST, "the start and the end must be Unix times in milliseconds");
	if (start_ms > end_ms)
		px_refuse(job, PX_BAD_REQUEST, "the range ends before it starts");
	return (px_range){start_ms, end_ms + 1};
}

static void
put_time(px_buffer *out, int64_t time_ms)
{
	time_t seconds = time_ms / 1000;
	struct tm parts;
	char text[32];

	px_put(out, text,
		   strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &parts)));
	px_put_format(out, ".%03dZ", (int) (time_ms % 1000));
}

const char *
px_range_text(px_job *job, px_range range)
{
	px_buffer text = {&job->arena};

	px_put_byte(&text, '[');
	put_time(&text, range.from_ms > 0 ? range.from_ms : 0);
	px_put_byte(&text, ',');
	put_time(&text, range.until_ms);
	px_put(&text, ")", sizeof(")"));
	return (const char *) text.data;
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
	px_put_byte(&text, '\0');
	return (const char *) text.data;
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

/* Recorders name one thing differently, and to the store a name that it lacks is an error. */
static void
find_event(px_question *question, const char *id)
{
	px_job *job = question->job;
	json_t *events = json_object_get(
		px_list_types(job, question->selector, px_range_text(job, question->range)), id);
	void *first = json_object_iter(events);

	question->is_empty = first == NULL;
	if (first == NULL)
		return;
	question->event = json_object_iter_key(first);
	question->measure = px_measure_of_event(id, question->event);
	if (json_object_size(events) > 1)
		px_refuse(job, PX_BAD_REQUEST,
				  "the type stands for both \"%s\" and \"%s\" here: select services that have one",
				  question->event, json_object_iter_key(json_object_iter_next(events, first)));
}

/*
 * Objects and waits are counted as the samples of their kind, which leaves out a baseline.  But
 * folded text brings them in an upload of their own, and tells Go's two waits apart by a label.
 * A rollup has no format: there that shows in counts that are not the samples of the weights.
 */
static void
count_as_sent(px_question *question, const px_profile_type *type)
{
	px_job *job = question->job;
	px_query query = {
		"SELECT WHERE EXISTS (SELECT FROM profilex.select_recordings($1, $2, true)"
		" WHERE format = 'collapsed' AND $3 = ANY (events))"
		" OR (SELECT sum(e.weight) FILTER (WHERE e.event = $3)"
		" <> coalesce(sum(e.samples) FILTER (WHERE e.event = $4), 0)"
		" FROM profilex.service_span(NULL) s, profilex.events(profilex.select_profile($1,"
		" $5::tstzrange * tstzrange(NULL, coalesce(s.recordings_from, '-infinity')))) e)",
		{px_limited_selector(job, question->selector),
		 {px_range_text(job, question->range)},
		 {type->count_event},
		 {type->event},
		 {px_range_text(job, px_hours_around(question->asked))}}};

	if (PQntuples(px_execute(job, &query)) == 0)
		return;
	if (strcmp(question->event, "alloc") != 0)
	{
		px_selector selector = px_parse_selector(&job->arena, px_text_of(question->selector));
		px_selector named = {0};

		for (uint32_t i = 0; i < selector.count; i++)
			add_condition(job, &named, selector.conditions[i]);
		add_condition(job, &named,
					  (px_condition){PX_TEXT("__name__"),
									 strcmp(question->event, "wait") == 0 ? PX_EQUALS : PX_DIFFERS,
									 PX_TEXT("block")});
		question->selector = text_of(job, named);
	}
	question->event = type->count_event;
	question->measure = NULL;
}

px_question
px_ask_beyond(px_job *job, const char *type_id, char *selector, px_range asked, px_range range)
{
	px_profile_type type = px_find_type(job, type_id);
	px_matchers matchers = px_read_matchers(job, &selector, 1);
	px_question question = {job,
							matchers.of_store,
							.asked = asked,
							.range = range,
							.event = type.kind,
							.measure = type.measure,
							.type_labels = px_labels_of_type(job, type_id)};

	if (!px_type_matches(job, matchers, type_id))
		question.is_empty = true;
	else if (type.kind == NULL)
		find_event(&question, type.id);
	else if (type.count_event)
		count_as_sent(&question, &type);
	return question;
}

px_question
px_ask(px_job *job, const char *type_id, char *selector, px_range range)
{
	return px_ask_beyond(job, type_id, selector, range, range);
}

bool
px_run_unless_expired(px_job *job, void (*run)(void *), void *subject)
{
	if (px_job_try_on(job, run, subject))
		return true;
	if (strcmp(job->failure.sqlstate, NO_DATA_FOUND) != 0)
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

/* The end is moved last, as its recordings are the likelier to be left. */
void
px_run_for_total(px_question *question, void (*run)(void *), void *subject)
{
	px_range *range = &question->range;
	px_range hours = px_hours_around(*range);
	bool is_on_the_hour = range->from_ms - hours.from_ms <= 1 && hours.until_ms <= range->until_ms;

	if (is_on_the_hour || range->until_ms - range->from_ms >= 24 * PX_HOUR_MS)
	{
		if (px_run_unless_expired(question->job, run, subject))
			return;
		range->from_ms = hours.from_ms;
		if (px_run_unless_expired(question->job, run, subject))
			return;
		*range = hours;
	}
	run(subject);
}
