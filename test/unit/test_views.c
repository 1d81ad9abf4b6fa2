/* Trees and tables of seeded recordings, against sums over their lists of samples. */
#include "core/views/flame.h"
#include "core/views/samples.h"
#include "core/views/top.h"
#include "support/recording.h"
#include "support/show.h"

#include <stdlib.h>

#define SEEDS 24

/* One question about one recording. */
typedef struct question
{
	test_host *test;
	test_recording recording;
	const char *event;
	px_granularity granularity;
	px_selection selection;
} question;

/* A sample's signatures, root first. */
typedef struct path
{
	const char *names[TEST_MAX_DEPTH];
	uint32_t depth;
} path;

/* Seeds take turns at events, measures, granularities and negative weights. */
static question
ask(test_host *test, uint64_t seed)
{
	static const char *const events[] = {"LOCK", "EXECUTION_SAMPLE", "OBJECT_ALLOCATION_SAMPLE"};
	test_random random = {seed};
	question asked = {test, test_random_recording(test, &random, 150), events[seed % 3], seed % 4};

	for (uint32_t i = 0; seed >= SEEDS / 2 && i < asked.recording.count; i++)
		asked.recording.samples[i].weight *= test_random_below(&random, 2) ? 1 : -1;
	asked.selection = test_select(test_open(test, test_store(test, &asked.recording)), asked.event,
								  seed % 5 == 0 ? PX_MEASURE_SAMPLES : PX_MEASURE_WEIGHT);
	return asked;
}

static int64_t
model_value(const question *asked, const test_sample *sample)
{
	if (strcmp(sample->event, asked->event) != 0)
		return 0;
	return asked->selection.measure == PX_MEASURE_SAMPLES ? sample->samples : sample->weight;
}

/* A wait's site is not in the kernel, if it has any other frame. */
static uint32_t
model_site_depth(const test_sample *sample)
{
	for (uint32_t depth = sample->depth; depth > 0 && strcmp(sample->event, "LOCK") == 0; depth--)
		if (sample->stack[depth - 1].type != PX_FRAME_KERNEL &&
			sample->stack[depth - 1].type != PX_FRAME_CLASS)
			return depth;
	return sample->depth;
}

static path
model_path(const question *asked, const test_sample *sample)
{
	px_granularity granularity = asked->granularity;
	path found = {{"[no stack]"}, sample->depth == 0};
	uint32_t depth = granularity == PX_BY_SITE ? model_site_depth(sample) : sample->depth;

	for (const test_frame *frame = sample->stack; frame < sample->stack + depth; frame++)
	{
		const char *name = frame->name;

		if (granularity == PX_BY_LINE && frame->line > 0)
			name = test_format(asked->test, "%s:%u", name, frame->line);
		if (granularity == PX_BY_MODULE)
			name = frame->module ? frame->module : "[unknown]";
		if (frame->type == PX_FRAME_CLASS &&
			(granularity == PX_BY_SITE || granularity == PX_BY_MODULE))
			continue;
		if (granularity != PX_BY_MODULE || found.depth == 0 ||
			strcmp(found.names[found.depth - 1], name) != 0)
			found.names[found.depth++] = name;
	}
	return found;
}

static bool
starts_with(const path *whole, const path *start)
{
	for (uint32_t i = 0; i < start->depth; i++)
		if (i == whole->depth || strcmp(whole->names[i], start->names[i]) != 0)
			return false;
	return true;
}

/* The value of the samples whose path is this one, or with "goes_on" starts with it. */
static int64_t
model_sum(const question *asked, const path *paths, const path *wanted, bool goes_on)
{
	int64_t sum = 0;

	for (uint32_t i = 0; i < asked->recording.count; i++)
		if (starts_with(&paths[i], wanted) && (goes_on || paths[i].depth == wanted->depth))
			sum += model_value(asked, &asked->recording.samples[i]);
	return sum;
}

static const path *
model_paths(const question *asked)
{
	path *paths = px_alloc(&asked->test->arena, asked->recording.count, sizeof(path));

	for (uint32_t i = 0; i < asked->recording.count; i++)
		paths[i] = model_path(asked, &asked->recording.samples[i]);
	return paths;
}

static path
path_to(const px_view *view, uint32_t node)
{
	path found = {0};

	if (node == PX_ROOT)
		return found;
	found = path_to(view, view->tree.nodes[node].parent);
	found.names[found.depth++] = px_text_copy(view->arena, px_view_signature(view, node)).data;
	return found;
}

/* Preorder, siblings in byte order, and total = self + the children's totals. */
static void
check_shape(const px_view *view, px_flame flame)
{
	for (uint32_t i = 0; i < flame.count; i++)
	{
		const px_flame_row *row = &flame.rows[i];
		const px_flame_row *sibling = NULL;
		int64_t total = row->self[0];

		assert_int_equal(row->parent < 0, i == 0);
		assert_int_equal(row->depth, i == 0 ? 0 : flame.rows[row->parent].depth + 1);
		for (uint32_t j = i + 1; j < flame.count && flame.rows[j].depth > row->depth; j++)
		{
			const px_flame_row *child = &flame.rows[j];

			if (child->depth != row->depth + 1)
				continue;
			assert_int_equal(child->parent, i);
			assert_true(sibling == NULL ||
						px_text_compare(px_view_signature(view, sibling->node),
										px_view_signature(view, child->node)) < 0);
			total += child->total[0];
			sibling = child;
		}
		assert_int_equal(row->total[0], total);
	}
}

static void
a_tree_has_the_sums_of_its_samples(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		const path *paths = model_paths(&asked);
		px_view *view = px_view_create(&asked.test->arena);
		px_flame flame = px_flame_rows(view, &asked.selection, 1, asked.granularity, PX_ALL_NODES);

		assert_true(flame.count > 10);
		check_shape(view, flame);
		for (uint32_t i = 0; i < flame.count; i++)
		{
			path node = path_to(view, flame.rows[i].node);

			assert_int_equal(flame.rows[i].total[0], model_sum(&asked, paths, &node, true));
			assert_int_equal(flame.rows[i].self[0], model_sum(&asked, paths, &node, false));
		}
	}
}

/* The absolute self weights in the row's subtree. */
static uint64_t
heft_of(px_flame flame, uint32_t row)
{
	uint64_t heft = px_magnitude(flame.rows[row].self[0]);

	for (uint32_t i = row + 1; i < flame.count && flame.rows[i].depth > flame.rows[row].depth; i++)
		heft += px_magnitude(flame.rows[i].self[0]);
	return heft;
}

/* Both are rows of one view, so a kept row has the same node in each. */
static void
check_cut(const px_view *view, px_flame whole, px_flame cut)
{
	uint64_t lightest_kept = UINT64_MAX;
	uint64_t heaviest_cut = 0;
	uint32_t others = 0;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < cut.count; i++)
		others += px_text_is(px_view_signature(view, cut.rows[i].node), "[other]");
	for (uint32_t i = 0; i < whole.count; i++)
	{
		const px_flame_row *row = cut.rows;
		uint64_t heft = heft_of(whole, i);

		while (row < cut.rows + cut.count && row->node != whole.rows[i].node)
			row++;
		if (row == cut.rows + cut.count)
		{
			heaviest_cut = heft > heaviest_cut ? heft : heaviest_cut;
			continue;
		}
		assert_int_equal(row->total[0], whole.rows[i].total[0]);
		assert_int_equal(row->self[0], whole.rows[i].self[0]);
		lightest_kept = heft < lightest_kept ? heft : lightest_kept;
		kept++;
	}
	assert_int_equal(kept + others, cut.count);
	assert_true(lightest_kept >= heaviest_cut);
}

static void
max_nodes_keeps_the_total_and_the_heaviest(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		px_view *view = px_view_create(&asked.test->arena);
		px_flame whole = px_flame_rows(view, &asked.selection, 1, asked.granularity, PX_ALL_NODES);

		for (uint32_t limit = 2; limit <= whole.count; limit += limit < 12 ? 1 : 7)
		{
			px_flame cut = px_flame_rows(view, &asked.selection, 1, asked.granularity, limit);

			/* One more node can cost two rows. */
			assert_in_range(cut.count, limit - 1, limit);
			assert_int_equal(cut.rows[0].total[0], whole.rows[0].total[0]);
			check_shape(view, cut);
			check_cut(view, whole, cut);
		}
		assert_int_equal(
			px_flame_rows(view, &asked.selection, 1, asked.granularity, whole.count).count,
			whole.count);
	}
}

static void
stacks_are_distinct_and_complete(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		const path *paths = model_paths(&asked);
		px_view *view = px_view_create(&asked.test->arena);
		px_placed_stacks stacks =
			px_view_distinct_stacks(view, px_view_add(view, &asked.selection, asked.granularity));
		int64_t samples = 0;

		for (size_t i = 0; i < stacks.count; i++)
		{
			path stack = path_to(view, stacks.items[i].node);

			assert_int_equal(stacks.items[i].value, model_sum(&asked, paths, &stack, false));
			samples += stacks.items[i].samples;
		}
		asked.selection.measure = PX_MEASURE_SAMPLES;
		assert_int_equal(samples, model_sum(&asked, paths, &(path){0}, true));
	}
}

static px_top_row
model_top_row(const question *asked, const path *paths, px_text signature)
{
	px_top_row row = {signature};

	for (uint32_t i = 0; i < asked->recording.count; i++)
	{
		int64_t value = model_value(asked, &asked->recording.samples[i]);
		bool is_on_path = false;

		for (uint32_t j = 0; j < paths[i].depth; j++)
			is_on_path |= px_text_is(signature, paths[i].names[j]);
		row.total += is_on_path ? value : 0;
		row.self += px_text_is(signature, paths[i].names[paths[i].depth - 1]) ? value : 0;
	}
	return row;
}

static void
top_functions_count_recursion_once(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		const path *paths = model_paths(&asked);
		px_top top = px_top_functions(&asked.selection, asked.granularity, NULL);
		int64_t selves = 0;

		for (uint32_t i = 0; i < top.count; i++)
		{
			px_top_row expected = model_top_row(&asked, paths, top.rows[i].signature);

			assert_int_equal(top.rows[i].self, expected.self);
			assert_int_equal(top.rows[i].total, expected.total);
			assert_true(i == 0 ||
						px_magnitude(top.rows[i - 1].self) >= px_magnitude(expected.self));
			selves += top.rows[i].self;
		}
		assert_int_equal(selves, model_sum(&asked, paths, &(path){0}, true));
	}
}

static bool
is_thread_of(const test_sample *sample, const px_context *thread)
{
	return sample->thread_id == thread->thread_id &&
		   px_text_is(thread->thread_name, sample->thread_name ? sample->thread_name : "");
}

static void
threads_have_the_sums_of_their_samples(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		px_threads threads = px_list_threads(&asked.selection);
		int64_t total = 0;

		for (const px_thread_row *row = threads.rows; row < threads.rows + threads.count; row++)
		{
			int64_t expected = 0;

			for (uint32_t i = 0; i < asked.recording.count; i++)
				if (is_thread_of(&asked.recording.samples[i], row->context))
					expected += model_value(&asked, &asked.recording.samples[i]);
			assert_int_equal(row->weight, expected);
			assert_true(row == threads.rows ||
						px_magnitude(row[-1].weight) >= px_magnitude(expected));
			total += expected;
		}
		assert_int_equal(total, model_sum(&asked, model_paths(&asked), &(path){0}, true));
	}
}

static int
compare_times(const void *a, const void *b)
{
	int64_t difference = ((const test_sample *) a)->time_us - ((const test_sample *) b)->time_us;

	return (difference > 0) - (difference < 0);
}

static void
put_model_sample(px_buffer *out, const question *asked, const test_sample *sample)
{
	path stack = model_path(asked, sample);

	px_put_format(out, "%" PRId64 " %" PRId64 "/%s", sample->time_us - asked->recording.started_us,
				  sample->thread_id, sample->thread_name ? sample->thread_name : "");
	for (int i = TEST_MAX_LABELS; i-- > 0;) /* spanId comes before state */
		if (sample->labels[i].key)
			px_put_format(out, " %s=%s", sample->labels[i].key, sample->labels[i].value);
	for (uint32_t i = 0; i < stack.depth; i++)
		px_put_format(out, "%c%s", i == 0 ? ' ' : ';', stack.names[i]);
	px_put_format(out, " %" PRId64 " %" PRId64 "\n", sample->samples, sample->weight);
}

static void
every_sample_comes_back_in_time_order(void **state)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		question asked = ask(*state, seed);
		test_sample *samples = asked.recording.samples;
		px_buffer expected = {&asked.test->arena};

		asked.granularity = PX_BY_FUNCTION;
		qsort(samples, asked.recording.count, sizeof(test_sample), compare_times);
		for (uint32_t i = 0; i < asked.recording.count; i++)
			if (strcmp(samples[i].event, asked.event) == 0)
				put_model_sample(&expected, &asked, &samples[i]);
		assert_text_equal(asked.test, px_buffer_text(&expected),
						  test_show_samples(asked.selection.profile, asked.event));
	}
}

static void
simultaneous_samples_have_one_order(void **state)
{
	test_host *test = *state;
	test_random random = {1};
	test_recording recording = test_random_recording(test, &random, 300);
	const char *before;

	for (uint32_t i = 0; i < recording.count; i++)
		recording.samples[i].time_us = recording.started_us;
	before = test_show_samples(test_open(test, test_store(test, &recording)), "lock");
	test_shuffle(&random, recording.samples, recording.count, sizeof(test_sample));
	assert_string_equal(test_show_samples(test_open(test, test_store(test, &recording)), "lock"),
						before);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_tree_has_the_sums_of_its_samples),
		host_test(max_nodes_keeps_the_total_and_the_heaviest),
		host_test(stacks_are_distinct_and_complete),
		host_test(top_functions_count_recursion_once),
		host_test(threads_have_the_sums_of_their_samples),
		host_test(every_sample_comes_back_in_time_order),
		host_test(simultaneous_samples_have_one_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
