/*
 * A side is one merge.  A selector cannot name a call site: that is cut out of an export, which
 * goes back to the store to be drawn.  So does a type that stands for several events.
 */
#include "gateway/protocols/grafana/stacks.h"

#include <stdlib.h>

#include "gateway/protocols/grafana/flame.h"
#include "gateway/protocols/grafana/pprof.h"
#include "gateway/protocols/grafana/units.h"

#define ROOT_NAME "total"
#define DEFAULT_NODES 8192
#define MAX_NODES 1048576
#define SPAN_DIGITS 16
#define TRACE_DIGITS 32

/* $1 is the event, $2 the measure and $3 the number of nodes.  Each side has five more. */
#define SIDE_PARAMETERS 5
#define FIRST_SIDE_PARAMETER 3
#define MERGE(selector, during, ids, event) \
	"profilex.select_profile(profilex.selector_and(" selector ", " ids "), " during ", " event ")"
#define IN_UNIT(merge, unit) \
	"CASE WHEN " unit "::text IS NULL THEN " merge " ELSE profilex.only_unit(" merge ", " unit \
	") END"
#define PROFILE(selector, during, ids, pprof, unit) \
	"CASE WHEN " pprof "::bytea IS NOT NULL THEN profilex.parse(" pprof ", 'pprof')" \
	" ELSE " IN_UNIT(MERGE(selector, during, ids, "$1"), unit) " END"
#define LEFT PROFILE("$4", "$5", "$6", "$7", "$8")
#define RIGHT PROFILE("$9", "$10", "$11", "$12", "$13")
#define OF_EACH_EVENT IN_UNIT(MERGE("$4", "$5", "$6", "e.key"), "$8")

/*
 * $1 is a question's events.  Only their stacks can be joined, without lines.  A level counts by
 * its share of the recordings.
 */
#define JOINED_EXPORT \
	"WITH merges AS MATERIALIZED (SELECT e.key, e.value, " OF_EACH_EVENT " AS p" \
	" FROM json_each_text($1) e)," \
	" parts AS MATERIALIZED (SELECT m.*, CASE WHEN s.nature = 'level'" \
	" THEN s.recordings / sum(s.recordings) OVER () ELSE 1 END AS share" \
	" FROM merges m, profilex.selection(m.p, m.key, m.value) s)" \
	" SELECT profilex.to_pprof(profilex.from_stacks(s.stack, s.weight, 'joined', 'units'))" \
	" AS pprof, $2::text, $3::int, $7::bytea" \
	" FROM parts, profilex.stacks(profilex.scale(p, share), key, measure => value) s"

typedef struct side
{
	px_question question;
	const Querier__StackSelector *stacks; /* NULL if it keeps all */
	const char *ids;					  /* a selector of spans or traces */
	px_bytes pprof;						  /* in place of the store */
} side;

typedef struct merging
{
	const char *sql;
	side *sides;
	int side_count;
	int64_t max_nodes;
	const PGresult *rows;
} merging;

/* A selector for any of them.  Hex digits need no quoting. */
static const char *
any_id(px_job *job, const char *key, char **ids, size_t count, size_t digits)
{
	px_buffer any = {&job->arena};

	px_put_format(&any, "{%s=~\"(?i)", key);
	for (size_t i = 0; i < count; i++)
	{
		if (strlen(ids[i]) != digits || strspn(ids[i], "0123456789abcdefABCDEF") != digits)
			px_refuse(job, PX_BAD_REQUEST, "\"%.100s\" is not an id of %zu hex digits", ids[i],
					  digits);
		px_put_format(&any, "%s%s", i > 0 ? "|" : "", ids[i]);
	}
	px_put_text(&any, PX_TEXT("\"}"));
	return px_buffer_string(&any);
}

static const char *
read_ids(px_job *job, const Querier__StacksRequest *request)
{
	size_t spans = request->n_span_selector;
	size_t traces = request->n_trace_id_selector;

	if (request->n_profile_id_selector > 0)
		px_refuse(job, PX_UNIMPLEMENTED,
				  "profile_id_selector is not served, as no exemplar gives such an id");
	if (spans > 0 && traces > 0)
		px_refuse(job, PX_BAD_REQUEST, "span_selector and trace_id_selector exclude each other");
	if (spans > 0)
		return any_id(job, "span_id", request->span_selector, spans, SPAN_DIGITS);
	return traces > 0 ? any_id(job, "trace_id", request->trace_id_selector, traces, TRACE_DIGITS)
					  : "{}";
}

static side
read_side(px_job *job, const Querier__StacksRequest *request)
{
	const Querier__StackSelector *stacks = request->stack_trace_selector;
	px_range range = px_read_range(job, request->start, request->end);
	const char *ids = read_ids(job, request);

	if (request->max_nodes < 0 || request->max_nodes > MAX_NODES)
		px_refuse(job, PX_BAD_REQUEST, "max_nodes must be from 0 to %d", MAX_NODES);
	return (side){px_ask(job, request->profile_typeid, request->label_selector, range),
				  stacks && (stacks->n_call_site > 0 || stacks->go_pgo) ? stacks : NULL, ids};
}

static bool
has_several_events(const side *one)
{
	return json_object_size(one->question.events) > 1;
}

static bool
needs_export(const side *one)
{
	return one->stacks || has_several_events(one);
}

static void
ask_store(void *subject)
{
	merging *self = subject;
	px_job *job = self->sides[0].question.job;
	px_query query = {
		self->sql, {[2] = px_integer_parameter(job, self->max_nodes)}, .wants_binary = true};

	for (int i = 0; i < self->side_count; i++)
	{
		const side *one = &self->sides[i];
		px_parameter *own = &query.parameters[FIRST_SIDE_PARAMETER + i * SIDE_PARAMETERS];
		void *event = json_object_iter(one->question.events);

		own[0] = px_limited_selector(job, one->question.selector);
		own[1].text = one->question.is_empty ? "empty" : px_range_text(job, one->question.range);
		own[2].text = one->ids;
		own[3].bytes = one->pprof;
		own[4].text = one->question.only_unit;
		if (one->question.is_empty || one->pprof.data)
			continue;
		query.parameters[0].text = has_several_events(one)
									   ? px_json_text(job, one->question.events).data
									   : json_object_iter_key(event);
		query.parameters[1].text = json_string_value(json_object_iter_value(event));
	}
	self->rows = px_execute(job, &query);
}

static void
run(void *subject)
{
	merging *self = subject;
	bool has_other_units = false;

	for (int i = 0; i < self->side_count; i++)
		has_other_units |= self->sides[i].question.has_other_units;
	if (!has_other_units &&
		px_run_unless(self->sides[0].question.job, PX_UNANSWERABLE, ask_store, self))
		return;
	for (int i = 0; i < self->side_count; i++)
		px_keep_to_unit(&self->sides[i].question);
	ask_store(self);
}

static const PGresult *
merge_one(const char *sql, side *only, int64_t max_nodes)
{
	merging self = {sql, only, 1, max_nodes};

	px_run_for_total(&only->question, run, &self);
	return self.rows;
}

static Exported__Profile *export(side *only)
{
	const char *sql = has_several_events(only) ? JOINED_EXPORT
											   : "SELECT profilex.to_pprof(" LEFT
												 ", $1, $2) AS pprof, $3::int";
	Exported__Profile *profile =
		px_read_export(&only->question, px_get_bytes(merge_one(sql, only, 0), 0, "pprof"));

	px_select_stacks(only->question.job, profile, only->stacks);
	return profile;
}

static void
replace_by_export(side *only)
{
	px_buffer packed = {&only->question.job->arena};

	px_put_as_protobuf(&packed, &export(only)->base);
	only->pprof = px_buffer_bytes(&packed);
}

/* The store's least is the root and one child. */
static int64_t
nodes_for(int64_t asked)
{
	return asked == 0 ? DEFAULT_NODES : asked + (asked == 1);
}

static const PGresult *
list_nodes(side *only, int64_t max_nodes)
{
	if (needs_export(only))
		replace_by_export(only);
	return merge_one("SELECT " PX_NODE_COLUMNS ", total, self"
					 " FROM profilex.stack_elements(" LEFT ", $1, $2, max_nodes => $3)",
					 only, nodes_for(max_nodes));
}

static void
put_whole_hours(px_buffer *root, const side *sides, int count)
{
	for (int i = 0; i < count; i++)
	{
		px_put_text(root, i == 0 ? PX_TEXT(" of ") : PX_TEXT(" and of "));
		px_put_minute(root, sides[i].question.range.from_ms);
		px_put_text(root, PX_TEXT(" to "));
		px_put_minute(root, sides[i].question.range.until_ms);
	}
	px_put_text(root, PX_TEXT(" UTC, as only whole hours are left"));
}

/* The root says if whole hours stand for a much shorter range, and what is in another unit. */
static Querier__FlameGraph *
draw(const side *sides, int count, const PGresult *nodes)
{
	px_job *job = sides[0].question.job;
	px_buffer root = {&job->arena};
	bool is_near = true;

	px_put_text(&root, PX_TEXT(ROOT_NAME));
	for (int i = 0; i < count; i++)
		is_near = is_near && px_is_near(sides[i].question.asked, sides[i].question.range);
	if (!is_near)
		put_whole_hours(&root, sides, count);
	for (int i = 0; i < count; i++)
		if (sides[i].question.left_out)
			px_put_format(&root, ", without %s", sides[i].question.left_out);
	return px_flame_graph_of(job, nodes, (char *) px_buffer_string(&root));
}

Querier__Stacks *
px_merge_stacks(px_job *job, const Querier__StacksRequest *request)
{
	Querier__Stacks *answer = px_new_message(job, &querier__stacks__descriptor);
	side only = read_side(job, request);

	switch (request->format)
	{
		case QUERIER__FORMAT__PROFILE_FORMAT_UNSPECIFIED:
		case QUERIER__FORMAT__PROFILE_FORMAT_FLAMEGRAPH:
			only.question.tells_range = true;
			answer->flamegraph = draw(&only, 1, list_nodes(&only, request->max_nodes));
			break;
		case QUERIER__FORMAT__PROFILE_FORMAT_TREE:
			answer->tree = px_tree_of(job, list_nodes(&only, request->max_nodes));
			break;
		case QUERIER__FORMAT__PROFILE_FORMAT_PPROF:
			answer->pprof = px_new_message(job, &querier__pprof__descriptor);
			answer->pprof->profile = export(&only);
			break;
		default:
			px_refuse(job, PX_UNIMPLEMENTED, "the formats are flame graph, tree and pprof");
	}
	return answer;
}

/* An export leaves each side its own event, and its own way back to whole hours. */
static bool
compares_in_store(merging *self)
{
	const px_question *left = &self->sides[0].question;
	const px_question *right = &self->sides[1].question;

	if (needs_export(&self->sides[0]) || needs_export(&self->sides[1]) ||
		!(left->is_empty || right->is_empty || json_equal(left->events, right->events)))
		return false;
	return px_run_unless(left->job, PX_EXPIRED, run, self);
}

Querier__Stacks *
px_compare_stacks(px_job *job, const Querier__StacksRequest *left,
				  const Querier__StacksRequest *right)
{
	Querier__Stacks *answer = px_new_message(job, &querier__stacks__descriptor);
	side sides[] = {read_side(job, left), read_side(job, right)};
	merging self = {
		"SELECT " PX_NODE_COLUMNS ", base_total, base_self, total, self"
		" FROM profilex.diff(" LEFT ", " RIGHT ", $1, $2, max_nodes => $3)",
		sides, px_lengthof(sides),
		nodes_for(left->max_nodes > right->max_nodes ? left->max_nodes : right->max_nodes)};

	if (strcmp(left->profile_typeid, right->profile_typeid) != 0)
		px_refuse(job, PX_BAD_REQUEST, "the two sides are not of one profile type");
	if (!compares_in_store(&self))
	{
		sides[0].question.tells_range = sides[1].question.tells_range = true;
		replace_by_export(&sides[0]);
		replace_by_export(&sides[1]);
		run(&self);
	}
	answer->flamegraph = draw(sides, px_lengthof(sides), self.rows);
	return answer;
}

const void *
px_answer_stacks(px_call *call)
{
	return px_merge_stacks(call->job, call->request);
}

const void *
px_answer_spans(px_call *call)
{
	const Querier__SpansRequest *given = call->request;

	if (given->n_span_selector == 0)
		px_refuse(call->job, PX_BAD_REQUEST, "the request names no span");
	return px_merge_stacks(call->job, &(Querier__StacksRequest){
										  .profile_typeid = given->profile_typeid,
										  .label_selector = given->label_selector,
										  .start = given->start,
										  .end = given->end,
										  .max_nodes = given->max_nodes,
										  .format = given->format,
										  .n_span_selector = given->n_span_selector,
										  .span_selector = given->span_selector,
									  });
}

const void *
px_answer_profile(px_call *call)
{
	const Querier__ProfileRequest *given = call->request;
	Querier__StacksRequest request = {
		.profile_typeid = given->profile_typeid,
		.label_selector = given->label_selector,
		.start = given->start,
		.end = given->end,
		.max_nodes = given->max_nodes,
		.format = QUERIER__FORMAT__PROFILE_FORMAT_PPROF,
		.stack_trace_selector = given->stack_trace_selector,
		.n_profile_id_selector = given->n_profile_id_selector,
		.n_trace_id_selector = given->n_trace_id_selector,
		.trace_id_selector = given->trace_id_selector,
	};

	return px_merge_stacks(call->job, &request)->pprof->profile;
}

const void *
px_answer_diff(px_call *call)
{
	const Querier__DiffRequest *request = call->request;

	if (request->left == NULL || request->right == NULL)
		px_refuse(call->job, PX_BAD_REQUEST, "the request lacks a side");
	return px_compare_stacks(call->job, request->left, request->right);
}
