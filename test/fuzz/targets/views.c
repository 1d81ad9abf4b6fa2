/* The operations that give rows or a document.  What they show adds up to the summary's total. */
#include <jansson.h>

#include "core/transforms/arithmetic.h"
#include "core/transforms/frames.h"
#include "core/views/compare.h"
#include "core/views/flame.h"
#include "core/views/match.h"
#include "core/views/regressions.h"
#include "core/views/samples.h"
#include "formats/export.h"
#include "formats/html/page.h"
#include "formats/parse.h"
#include "support/rewriting.h"
#include "targets/operations.h"

#define MAX_RECORDINGS 5

static px_arena *
arena_of(const fuzz_call *call)
{
	return &call->run.test->arena;
}

static px_selection
select_one(const fuzz_call *call)
{
	return px_select(call->profiles[PX_BASE], call->event, call->measure);
}

static px_selection *
select_both(const fuzz_call *call)
{
	return px_select_sides(arena_of(call), call->profiles, PX_SIDES, call->event, call->measure);
}

static int64_t
total_of(const px_selection *selection)
{
	return px_matching_weight(selection, NULL, PX_BY_FUNCTION);
}

static void
list_events(fuzz_call *call)
{
	assert_true(px_utf8_is_valid(px_text_of(test_show_events(call->profiles[PX_BASE]))));
}

static void
check_flame(fuzz_call *call, const px_selection *sides, int side_count)
{
	px_view *view = px_view_create(arena_of(call));
	px_flame flame = px_flame_rows(view, sides, side_count, call->granularity, call->max_nodes);

	assert_in_range(flame.count, 1, call->max_nodes);
	for (int side = 0; side < side_count; side++)
	{
		uint64_t *below = px_alloc_zeroed(arena_of(call), flame.count, sizeof(uint64_t));

		for (uint32_t i = flame.count; i-- > 0;)
		{
			const px_flame_row *row = &flame.rows[i];

			assert_true(px_utf8_is_valid(px_view_signature(view, row->node)));
			fuzz_expect_equal(call, row->total[side], below[i] + row->self[side]);
			if (i == 0)
				break;
			assert_in_range(row->parent, 0, i - 1);
			below[row->parent] += row->total[side];
		}
		fuzz_expect_equal(call, flame.rows[0].total[side], total_of(&sides[side]));
	}
}

static void
stack_elements(fuzz_call *call)
{
	px_selection selection = select_one(call);

	check_flame(call, &selection, 1);
}

static void
task_elements(fuzz_call *call)
{
	static const px_group_member members[] = {{"EXECUTION_SAMPLE"}, {"LOCK", true}, {NULL}};
	px_selection selection = px_select_group(call->profiles[PX_BASE], members);

	check_flame(call, &selection, 1);
}

static void
diff(fuzz_call *call)
{
	px_selection *sides = select_both(call);

	px_align_units(sides, PX_SIDES);
	check_flame(call, sides, PX_SIDES);
}

static void
top_functions(fuzz_call *call)
{
	px_selection selection = select_one(call);
	const px_pattern *module = fuzz_one_in(&call->run, 4) ? call->pattern : NULL;
	px_top top = px_top_functions(&selection, call->granularity, module);
	uint64_t sum = 0;

	for (uint32_t i = 0; i < top.count; i++)
	{
		assert_true(px_utf8_is_valid(top.rows[i].signature));
		sum += top.rows[i].self;
	}
	if (module == NULL)
		fuzz_expect_equal(call, sum, total_of(&selection));
}

static void
diff_functions(fuzz_call *call)
{
	px_selection *sides = select_both(call);
	px_changes changes = px_compare_functions(arena_of(call), sides, call->granularity);
	double distance = px_distance(&call->run.test->host, &changes);

	assert_true(!changes.has_shares || (distance >= 0 && distance <= 1));
	for (int side = 0; side < PX_SIDES; side++)
	{
		uint64_t sum = 0;

		for (uint32_t i = 0; i < changes.count; i++)
			sum += changes.rows[i].self[side];
		fuzz_expect_equal(call, sum, total_of(&sides[side]));
	}
}

/* Each side is a few times its value, or that value without some stacks, or with more samples. */
static void
regressions(fuzz_call *call)
{
	static const double thresholds[] = {0, PX_DEFAULT_MIN_CHANGE, 0.5};
	fuzz_case *run = &call->run;
	px_profile *recordings[PX_SIDES * MAX_RECORDINGS];
	px_regression_query query = {recordings,
								 .event = call->event,
								 .measure = call->measure,
								 .granularity = call->granularity,
								 .min_change = fuzz_choose(run, thresholds),
								 .fdr = fuzz_one_in(run, 2) ? PX_DEFAULT_FDR : 0.9,
								 .per = test_random_below(&run->choices, PX_PER_UNSTATED + 1)};
	px_profile **next = recordings;
	px_regressions found;

	for (int side = 0; side < PX_SIDES; side++)
	{
		px_profile *own = call->profiles[side];
		px_profile *other = test_written(
			run->test, side == PX_BASE ? px_ignore(own, call->pattern, call->granularity)
									   : px_scale(own, 1000));

		query.counts[side] = MAX_RECORDINGS - test_random_below(&run->choices, 3);
		for (uint32_t i = 0; i < query.counts[side]; i++)
			*next++ = fuzz_one_in(run, 4) ? own : other;
	}
	found = px_find_regressions(arena_of(call), &query);
	for (const px_regression *row = found.rows; row < found.rows + found.count; row++)
	{
		assert_true(px_utf8_is_valid(row->signature));
		assert_true(row->q_value >= 0 && row->q_value <= query.fdr);
		assert_true(row->cost[PX_TARGET] >= row->cost[PX_BASE]);
	}
}

static void
stacks(fuzz_call *call)
{
	px_selection selection = select_one(call);
	px_view *view = px_view_create(arena_of(call));
	px_placed_stacks placed =
		px_view_distinct_stacks(view, px_view_add(view, &selection, call->granularity));
	uint64_t sum = 0;

	for (size_t i = 0; i < placed.count; i++)
		sum += placed.items[i].value;
	fuzz_expect_equal(call, sum, total_of(&selection));
}

static void
samples(fuzz_call *call)
{
	px_selection selection = px_select(call->profiles[PX_BASE], call->event, PX_MEASURE_AS_STORED);
	px_sample_list list = px_list_samples(px_view_create(arena_of(call)), &selection);
	uint64_t sum = 0;

	for (uint32_t i = 0; i < list.count; i++)
		sum += list.items[list.order[i]].sample.weight;
	fuzz_expect_equal(call, sum, total_of(&selection));
}

static void
threads(fuzz_call *call)
{
	px_selection selection = select_one(call);
	px_threads list = px_list_threads(&selection);
	uint64_t sum = 0;

	for (uint32_t i = 0; i < list.count; i++)
	{
		assert_true(px_utf8_is_valid(list.rows[i].context->thread_name));
		sum += list.rows[i].weight;
	}
	fuzz_expect_equal(call, sum, total_of(&selection));
}

static void
labels(fuzz_call *call)
{
	px_selection selection = select_one(call);
	px_label_list list = px_list_labels(&selection);

	for (uint32_t i = 1; i < list.count; i++)
		assert_true(px_text_compare(list.rows[list.order[i - 1]].label.key,
									list.rows[list.order[i]].label.key) <= 0);
}

static void
timeline(fuzz_call *call)
{
	static const int64_t widths_us[] = {1, 1000, 86400000000, INT64_MAX};
	px_selection selection = select_one(call);
	px_timeline list = px_list_buckets(&selection, fuzz_choose(&call->run, widths_us));
	uint64_t sum = 0;

	for (uint32_t i = 0; i < list.count; i++)
	{
		assert_true(i == 0 || list.buckets[list.order[i - 1]].start_us <
								  list.buckets[list.order[i]].start_us);
		sum += list.buckets[i].weight;
	}
	fuzz_expect_equal(call, sum, total_of(&selection));
}

/* The JSON goes into a script element as it is. */
static void
flame_data(fuzz_call *call)
{
	px_text data = px_write_flame_data(arena_of(call), select_both(call),
									   fuzz_one_in(&call->run, 2) ? 1 : PX_SIDES, call->max_nodes);
	json_t *json = json_loadb(data.data, data.size, JSON_DECODE_INT_AS_REAL, NULL);

	assert_non_null(json);
	json_decref(json);
	assert_true(px_text_is_ascii(data));
	assert_null(memchr(data.data, '<', data.size));
}

static void
flamegraph(fuzz_call *call)
{
	assert_true(px_write_page(arena_of(call), select_both(call),
							  fuzz_one_in(&call->run, 2) ? 1 : PX_SIDES,
							  call->event ? *call->event : PX_EMPTY_TEXT)
					.size > 0);
}

/* Of the default event, once the export is read again. */
static int64_t
exported_total(fuzz_call *call, px_bytes exported, px_text format)
{
	px_bytes value = px_parse(arena_of(call), exported, &(px_parse_options){&format});
	px_profile *export = test_open(call->run.test, value);
	uint32_t chief = 0;
	px_selection selection;

	/* Not px_select: if the event has samples and no weight, that would take their count. */
	for (uint32_t i = 0; i < export->summary.series_count; i++)
		if (px_text_equal(export->summary.series[i].event, export->summary.default_event))
			chief = i;
	selection = px_select_listed(export, &chief, 1, false);
	return total_of(&selection);
}

static void
to_pprof(fuzz_call *call)
{
	px_selection selection = select_one(call);

	if (fuzz_one_in(&call->run, 2))
		exported_total(call, px_export_whole_pprof(selection.profile), PX_TEXT("pprof"));
	else
	{
		int64_t total = exported_total(call, px_export_pprof(&selection), PX_TEXT("pprof"));

		fuzz_expect_equal(call, total, total_of(&selection));
	}
}

/* A line goes before the export, which may be empty or start as another format does. */
static void
to_collapsed(fuzz_call *call)
{
	px_selection selection = select_one(call);
	px_buffer text = {arena_of(call)};
	int64_t total;

	px_put_text(&text, PX_TEXT("first 0\n"));
	px_put_text(&text, px_export_collapsed(&selection));
	total = exported_total(call, px_buffer_bytes(&text), PX_TEXT("collapsed"));
	fuzz_expect_equal(call, total, total_of(&selection));
}

const fuzz_operation fuzz_views[] = {
	{"events", list_events},
	{"stack_elements", stack_elements},
	{"task_elements", task_elements},
	{"diff", diff},
	{"top_functions", top_functions},
	{"diff_functions", diff_functions},
	{"regressions", regressions},
	{"stacks", stacks},
	{"samples", samples},
	{"threads", threads},
	{"labels", labels},
	{"timeline", timeline},
	{"flame_data", flame_data},
	{"flamegraph", flamegraph},
	{"to_pprof", to_pprof},
	{"to_collapsed", to_collapsed},
	{NULL},
};
