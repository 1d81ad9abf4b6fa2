/* SelectSeries, and what render and Series share with it. */
#include "gateway/protocols/grafana/series.h"

#include <math.h>
#include <time.h>

#include "gateway/protocols/grafana/units.h"

#define MAX_STEP_SECONDS 1e10
#define MAX_GROUP_KEYS 256
#define MIN_KNOWN_MS (PX_HOUR_MS / 6)

typedef struct lines_query
{
	px_question *question;
	int64_t bucket_ms;
	const char *group_by; /* in JSON */
	const PGresult *rows;
	bool is_in_hours;
} lines_query;

/*
 * Only among groups does each unit have its own lines, so with $7 there is a group for each
 * service. The events of one type are added, or if they are levels, averaged over their recordings.
 */
static void
ask_store(void *subject)
{
	lines_query *self = subject;
	const px_question *question = self->question;
	px_job *job = question->job;
	px_query query = {
		"WITH lines AS (SELECT s.*, count(*) OVER (PARTITION BY key, labels, bucket_start) AS units,"
		" CASE WHEN is_mean THEN greatest(recordings, 1) END::numeric AS share"
		" FROM json_each_text($4) e,"
		" profilex.select_series($1, $2, $3::bigint * interval '1 ms', e.key, e.value,"
		" group_by => coalesce(nullif(ARRAY(SELECT json_array_elements_text($5)), '{}'),"
		" CASE WHEN $7::text IS NOT NULL THEN ARRAY['service_name'] END),"
		" origin => 'epoch'::timestamptz + $6::bigint * interval '1 ms') s"
		" WHERE unit = coalesce($7, nullif(e.value, 'samples'), unit))"
		" SELECT * FROM (SELECT CASE json_array_length($5) WHEN 0 THEN '{}' ELSE labels END AS labels,"
		" profilex.epoch_ms(bucket_start) AS start_ms,"
		" coalesce(sum(weight * share) / sum(share), sum(weight))::bigint AS weight,"
		" sum(recordings) AS recordings, bool_and(is_mean)::int AS is_mean,"
		" bool_and(weight IS NOT NULL AND units = 1)::int AS adds_up"
		" FROM lines GROUP BY 1, bucket_start) points"
		" ORDER BY sum(weight) OVER (PARTITION BY labels) DESC, labels::text COLLATE \"C\", 2",
		{px_limited_selector(job, question->selector),
		 {px_range_text(job, question->range)},
		 px_integer_parameter(job, self->bucket_ms),
		 {px_json_text(job, question->events).data},
		 {self->group_by},
		 px_integer_parameter(job, question->range.from_ms),
		 {question->only_unit}}};

	self->rows = px_execute(job, &query);
}

static void
run(void *subject)
{
	lines_query *self = subject;

	if (!self->question->has_other_units &&
		px_run_unless(self->question->job, PX_UNANSWERABLE, ask_store, self))
		return;
	px_keep_to_unit(self->question);
	ask_store(self);
}

static int64_t
whole_hours_ms(int64_t length_ms)
{
	return (length_ms + PX_HOUR_MS - 1) / PX_HOUR_MS * PX_HOUR_MS;
}

/* Rollups serve no bucket that ends within an hour, even after the end of the range. */
static void
run_as_one_bucket(void *subject)
{
	lines_query *self = subject;

	self->bucket_ms =
		whole_hours_ms(self->question->range.until_ms - self->question->range.from_ms);
	run(self);
}

/* What is given up is first the step before the start, and only then the length of a step. */
static void
run_after_expiry(lines_query *self)
{
	px_question *question = self->question;
	px_range *range = &question->range;

	if (range->from_ms < question->asked.from_ms &&
		range->until_ms - range->from_ms > self->bucket_ms)
	{
		range->from_ms += self->bucket_ms;
		if (px_run_unless(question->job, PX_EXPIRED, run, self))
			return;
	}
	if (range->until_ms - range->from_ms <= self->bucket_ms)
	{
		px_run_for_total(question, run_as_one_bucket, self);
		return;
	}
	*range = px_hours_around(*range);
	self->bucket_ms = whole_hours_ms(self->bucket_ms);
	self->is_in_hours = true;
	run(self);
}

static void
add_row(px_job *job, px_lines *lines, const PGresult *rows, int row)
{
	const char *labels = px_get_text(rows, row, "labels");
	px_bucket bucket = {px_get_integer(rows, row, "start_ms"), px_get_integer(rows, row, "weight"),
						px_get_integer(rows, row, "recordings"),
						px_get_integer(rows, row, "is_mean")};

	if (!px_get_integer(rows, row, "adds_up"))
		px_refuse(job, PX_BAD_REQUEST, "the weights of %s overflow, or have unlike units", labels);
	if (row == 0 || strcmp(labels, px_get_text(rows, row - 1, "labels")) != 0)
	{
		lines->items = px_reserve(&job->arena, lines->items, lines->count + 1, sizeof(px_line));
		lines->items[lines->count++] = (px_line){
			px_parse_json_object(job, px_get_bytes(rows, row, "labels"), "a row's labels")};
	}
	PX_APPEND(job, &lines->items[lines->count - 1], buckets, bucket);
}

px_lines
px_select_lines(px_question *question, int64_t bucket_ms, char **group_by, size_t count)
{
	px_job *job = question->job;
	lines_query query = {question, bucket_ms};
	px_lines lines = {.bucket_ms = bucket_ms};
	json_t *keys = json_array();

	px_check_ceiling(&job->host, "number of labels to group by", count, MAX_GROUP_KEYS);
	if (question->is_empty)
		return lines;
	for (size_t i = 0; i < count; i++)
		if (!px_is_label_of_type(px_text_of(group_by[i])))
			json_array_append_new(keys, json_string(group_by[i]));
	query.group_by = px_json_text(job, keys).data;
	if (!px_run_unless(job, PX_EXPIRED, run, &query))
		run_after_expiry(&query);
	lines.bucket_ms = query.bucket_ms;
	lines.is_in_hours = query.is_in_hours;
	for (int row = 0; row < PQntuples(query.rows); row++)
		add_row(job, &lines, query.rows, row);
	return lines;
}

double
px_bucket_value(const px_bucket *bucket, bool wants_average)
{
	bool divides = wants_average && !bucket->is_mean && bucket->recordings > 0;

	return (double) bucket->weight / (double) (divides ? bucket->recordings : 1);
}

json_t *
px_pick_labels(char **keys, size_t count, const json_t *of_type, const json_t *stored)
{
	json_t *labels = json_object();

	for (size_t i = 0; i < count; i++)
	{
		json_t *value =
			json_object_get(px_is_label_of_type(px_text_of(keys[i])) ? of_type : stored, keys[i]);

		if (json_string_length(value) > 0)
			json_object_set(labels, keys[i], value);
	}
	return labels;
}

Querier__Label **
px_label_pairs(px_job *job, json_t *labels, size_t *count)
{
	char **names = px_sorted_keys(job, labels);
	Querier__Label **pairs = px_alloc(&job->arena, json_object_size(labels), sizeof(void *));

	*count = json_object_size(labels);
	for (size_t i = 0; i < *count; i++)
	{
		pairs[i] = px_new_message(job, &querier__label__descriptor);
		pairs[i]->name = names[i];
		pairs[i]->value = (char *) json_string_value(json_object_get(labels, names[i]));
	}
	return pairs;
}

static int64_t
read_step_ms(px_job *job, const Querier__SeriesRequest *request)
{
	const Querier__StackSelector *stacks = request->stack_trace_selector;

	if (stacks && (stacks->n_call_site > 0 || stacks->go_pgo))
		px_refuse(job, PX_UNIMPLEMENTED, "a series cannot be narrowed by stack_trace_selector");
	if ((unsigned) request->aggregation >
		QUERIER__AGGREGATION__TIME_SERIES_AGGREGATION_TYPE_AVERAGE)
		px_refuse(job, PX_UNIMPLEMENTED, "the aggregation is neither a sum nor an average");
	if (!(request->step >= 0.001 && request->step <= MAX_STEP_SECONDS))
		px_refuse(job, PX_BAD_REQUEST, "the step must be from 0.001 to %.0f seconds",
				  MAX_STEP_SECONDS);
	return llround(request->step * 1000);
}

/*
 * Grafana divides a flow by the step that it asked for, so whole hours are scaled to that.  The
 * last of them may be known only up to "read_until_ms".  If it has just begun, the uploads that are
 * still under way would show as a dip.
 */
static void
add_points(px_job *job, Querier__Series *series, const Querier__SeriesRequest *request,
		   const px_lines *lines, const px_line *line, int64_t read_until_ms)
{
	for (const px_bucket *bucket = line->buckets; bucket < line->buckets + line->n_buckets;
		 bucket++)
	{
		int64_t last_ms = bucket->start_ms + lines->bucket_ms - 1;
		int64_t known_ms =
			(last_ms < read_until_ms ? last_ms + 1 : read_until_ms) - bucket->start_ms;
		bool is_scaled = lines->is_in_hours && !bucket->is_mean && !request->aggregation;
		Querier__Point *point;

		if (is_scaled && known_ms < MIN_KNOWN_MS)
			continue;
		point = px_new_message(job, &querier__point__descriptor);
		point->timestamp = last_ms < request->end ? last_ms : request->end;
		point->value = px_bucket_value(bucket, request->aggregation);
		if (is_scaled)
			point->value *= request->step * 1000 / (double) known_ms;
		PX_APPEND(job, series, points, point);
	}
}

/* Points lie at start + k * step, and each has the step that ends with it. */
const void *
px_answer_series(px_call *call)
{
	const Querier__SeriesRequest *request = call->request;
	px_job *job = call->job;
	px_range asked = px_read_range(job, request->start, request->end);
	int64_t step_ms = read_step_ms(job, request);
	px_range range = {asked.from_ms + 1 - step_ms,
					  asked.until_ms - (request->end - request->start) % step_ms};
	px_question question =
		px_ask_beyond(job, request->profile_typeid, request->label_selector, asked, range);
	px_lines lines = px_select_lines(&question, step_ms, request->group_by, request->n_group_by);
	int64_t now_ms = (int64_t) time(NULL) * 1000;
	int64_t read_until_ms = question.range.until_ms < now_ms ? question.range.until_ms : now_ms;
	Querier__SeriesList *answer = px_new_message(job, &querier__series_list__descriptor);

	for (size_t i = 0; i < lines.count && (request->limit <= 0 || i < (size_t) request->limit); i++)
	{
		Querier__Series *series = px_new_message(job, &querier__series__descriptor);
		json_t *labels = px_pick_labels(request->group_by, request->n_group_by,
										question.type_labels, lines.items[i].labels);

		series->labels = px_label_pairs(job, labels, &series->n_labels);
		add_points(job, series, request, &lines, &lines.items[i], read_until_ms);
		PX_APPEND(job, answer, series, series);
	}
	return answer;
}
