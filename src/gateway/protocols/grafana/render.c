/* /pyroscope/render and render-diff: the same answers, in the plain JSON of Pyroscope's own page.
 */
#include <math.h>
#include <time.h>

#include "wire/json.h"
#include "gateway/clock.h"
#include "gateway/protocols/grafana/series.h"
#include "gateway/protocols/grafana/stacks.h"
#include "gateway/protocols/pyroscope/arguments.h"

#define MIN_STEP_MS 10000
#define MAX_POINTS 1000

/* As in now-90m; 0 if it is not that. */
static int64_t
seconds_ago(const char *text)
{
	static const char units[] = "smhdwMy";
	static const int64_t seconds[] = {1, 60, 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400};
	px_text whole = px_text_of(text);
	size_t prefix = strlen("now-");
	const char *unit;
	uint64_t number;

	if (!px_text_starts_with(whole, PX_TEXT("now-")) ||
		(unit = strchr(units, text[whole.size - 1])) == NULL ||
		!px_text_to_number((px_text){text + prefix, whole.size - prefix - 1}, &number) ||
		number > INT32_MAX)
		return 0;
	return (int64_t) number * seconds[unit - units];
}

static int64_t
read_time_ms(px_request *request, const char *name, int64_t default_seconds_ago)
{
	const char *text = px_argument(request, name);
	int64_t ago = text ? seconds_ago(text) : default_seconds_ago;
	struct timespec now;

	if (text && ago == 0 && strcmp(text, "now") != 0)
		return px_read_time_us(request, name) / PX_MILLISECOND;
	clock_gettime(CLOCK_REALTIME, &now);
	return (now.tv_sec - ago) * 1000 + now.tv_nsec / 1000000;
}

/* The query is ID{selector}. */
static Querier__StacksRequest
read_side(px_request *request, const char *query_name, const char *from_name,
		  const char *until_name)
{
	const char *query = px_argument(request, query_name);
	const char *nodes = px_argument(request, "max-nodes");
	const char *format = px_argument(request, "format");
	Querier__StacksRequest side = QUERIER__STACKS_REQUEST__INIT;
	uint64_t max_nodes = 0;
	px_text id;

	if (query == NULL)
		px_refuse(&request->job, PX_BAD_REQUEST, "the argument \"%s\" is missing", query_name);
	if (format && strcmp(format, "json") != 0)
		px_refuse(&request->job, PX_UNIMPLEMENTED, "the only format is json");
	if (nodes == NULL)
		nodes = px_argument(request, "maxNodes");
	if (nodes && !px_text_to_number(px_text_of(nodes), &max_nodes))
		px_refuse(&request->job, PX_BAD_REQUEST, "the argument \"max-nodes\" is not a number");
	id = px_text_before(px_text_of(query), '{');
	side.label_selector = (char *) query + id.size;
	while (px_text_ends_with(id, PX_TEXT(" ")))
		id.size--;
	side.profile_typeid = (char *) px_text_copy(&request->job.arena, id).data;
	side.start = read_time_ms(request, from_name, 3600);
	side.end = read_time_ms(request, until_name, 0);
	side.max_nodes = (int64_t) max_nodes;
	return side;
}

static void
put_numbers(px_buffer *out, const int64_t *numbers, size_t count)
{
	px_put_byte(out, '[');
	for (size_t i = 0; i < count; i++)
		px_put_format(out, "%s%" PRId64, i > 0 ? "," : "", numbers[i]);
	px_put_byte(out, ']');
}

static json_t *
describe(px_job *job, const char *id, const char *format)
{
	static const char *const of_objects[] = {"samples", "alloc_objects", "inuse_objects",
											 "goroutine"};
	const json_t *labels = px_labels_of_type(job, id);
	const char *name = json_string_value(json_object_get(labels, "__type__"));
	bool is_cpu = strcmp(name, "cpu") == 0;
	const char *units = is_cpu ? "samples" : json_string_value(json_object_get(labels, "__unit__"));

	for (size_t i = 0; i < px_lengthof(of_objects); i++)
		if (strcmp(name, of_objects[i]) == 0)
			units = "objects";
	return json_pack("{s:s, s:s, s:s, s:i, s:s}", "format", format, "name", name, "units", units,
					 "sampleRate", is_cpu ? 1000000000 : 100, "spyName", "");
}

/* Leaves the object open. */
static void
put_graph(px_buffer *out, const Querier__FlameGraph *graph, px_text metadata)
{
	px_put_text(out, PX_TEXT("{\"version\":1,\"flamebearer\":{\"names\":["));
	for (size_t i = 0; i < graph->n_names; i++)
	{
		px_put_json_comma(out);
		px_put_json_string(out, px_text_of(graph->names[i]));
	}
	px_put_text(out, PX_TEXT("],\"levels\":["));
	for (size_t i = 0; i < graph->n_levels; i++)
	{
		px_put_json_comma(out);
		put_numbers(out, graph->levels[i]->values, graph->levels[i]->n_values);
	}
	px_put_format(out,
				  "],\"numTicks\":%" PRId64 ",\"maxSelf\":%" PRId64 "},\"metadata\":", graph->total,
				  graph->max_self);
	px_put_text(out, metadata);
}

/* "line" may be NULL. */
static void
put_timeline(px_buffer *out, px_range range, int64_t bucket_ms, const px_line *line,
			 bool wants_average)
{
	size_t count = (range.until_ms - range.from_ms + bucket_ms - 1) / bucket_ms;
	int64_t *samples = px_alloc_zeroed(out->arena, count, sizeof(int64_t));

	for (size_t i = 0; line && i < line->n_buckets; i++)
	{
		const px_bucket *bucket = &line->buckets[i];
		size_t place = (bucket->start_ms - range.from_ms) / bucket_ms;

		if (place < count)
			samples[place] =
				wants_average ? llround(px_bucket_value(bucket, true)) : bucket->weight;
	}
	px_put_format(out, "{\"startTime\":%" PRId64 ",\"durationDelta\":%" PRId64 ",\"samples\":",
				  range.from_ms / 1000, bucket_ms / 1000);
	put_numbers(out, samples, count);
	px_put_byte(out, '}');
}

static void
put_timelines(px_buffer *out, px_request *request, const Querier__StacksRequest *side)
{
	px_job *job = &request->job;
	char *key = (char *) px_argument(request, "groupBy");
	const char *aggregation = px_argument(request, "aggregation");
	bool wants_average = aggregation && strcmp(aggregation, "avg") == 0;
	int64_t step_ms = ((side->end - side->start) / MAX_POINTS / MIN_STEP_MS + 1) * MIN_STEP_MS;
	px_question question = px_ask(job, side->profile_typeid, side->label_selector,
								  px_read_range(job, side->start, side->end));
	px_lines lines = px_select_lines(&question, step_ms, NULL, 0);

	if (aggregation && !wants_average && strcmp(aggregation, "sum") != 0)
		px_refuse(job, PX_BAD_REQUEST, "the aggregation is neither sum nor avg");
	px_put_text(out, PX_TEXT(",\"timeline\":"));
	put_timeline(out, question.range, lines.bucket_ms, lines.items, wants_average);
	if (key == NULL)
		return;
	lines = px_select_lines(&question, lines.bucket_ms, &key, 1);
	px_put_text(out, PX_TEXT(",\"groups\":{"));
	for (size_t i = 0; i < lines.count; i++)
	{
		const json_t *labels = px_pick_labels(&key, 1, question.type_labels, lines.items[i].labels);
		const char *value = json_string_value(json_object_get(labels, key));

		px_put_text(out, px_text_of(i > 0 ? "," : ""));
		px_put_json_string(out, px_text_of(value ? value : "*"));
		px_put_byte(out, ':');
		put_timeline(out, question.range, lines.bucket_ms, &lines.items[i], wants_average);
	}
	px_put_byte(out, '}');
}

static void
render(px_request *request)
{
	px_job *job = &request->job;
	Querier__StacksRequest side = read_side(request, "query", "from", "until");
	px_buffer out = {&job->arena};

	put_graph(&out, px_merge_stacks(job, &side)->flamegraph,
			  px_json_text(job, describe(job, side.profile_typeid, "single")));
	put_timelines(&out, request, &side);
	px_put_byte(&out, '}');
	px_respond(request, PX_OK, "application/json", px_buffer_text(&out));
}

static void
render_diff(px_request *request)
{
	px_job *job = &request->job;
	Querier__StacksRequest left = read_side(request, "leftQuery", "leftFrom", "leftUntil");
	Querier__StacksRequest right = read_side(request, "rightQuery", "rightFrom", "rightUntil");
	const Querier__FlameGraph *graph = px_compare_stacks(job, &left, &right)->flamegraph;
	px_buffer out = {&job->arena};

	put_graph(&out, graph, px_json_text(job, describe(job, left.profile_typeid, "double")));
	px_put_format(&out, ",\"leftTicks\":%" PRId64 ",\"rightTicks\":%" PRId64 "}", graph->leftticks,
				  graph->rightticks);
	px_respond(request, PX_OK, "application/json", px_buffer_text(&out));
}

static const px_route routes[] = {
	{"GET", "/pyroscope/render", PX_USER, render},
	{"GET", "/pyroscope/render-diff", PX_USER, render_diff},
};

const px_protocol px_pyroscope_render_protocol = {routes, px_lengthof(routes)};
