/* Properties of the comparisons, on random recordings. */
#include <math.h>

#include "core/views/compare.h"
#include "core/views/flame.h"
#include "core/views/match.h"
#include "support/rewriting.h"

#define SEEDS 24

static px_profile *
random_profile(test_host *test, test_random *random)
{
	test_recording recording =
		test_random_recording(test, random, 30 + test_random_below(random, 200));

	return test_open(test, test_store(test, &recording));
}

static px_selection *
select_sides(test_host *test, px_profile *base, px_profile *target)
{
	return px_select_sides(&test->arena, (px_profile *[]){base, target}, PX_SIDES, &PX_TEXT("lock"),
						   PX_MEASURE_WEIGHT);
}

/* The rows in which one side has any weight, as that side's own flame tree would list them. */
static const char *
show_side(test_host *test, const px_selection *sides, int count, int side,
		  px_granularity granularity, uint32_t max_nodes)
{
	px_view *view = px_view_create(&test->arena);
	px_flame flame = px_flame_rows(view, sides, count, granularity, max_nodes);
	px_buffer out = {&test->arena};

	for (const px_flame_row *row = flame.rows; row < flame.rows + flame.count; row++)
	{
		if (row->total[side] == 0)
			continue;
		px_put_text(&out, px_view_signature(view, row->node));
		px_put_format(&out, " %d %" PRId64 " %" PRId64 "\n", row->depth, row->total[side],
					  row->self[side]);
	}
	px_put_byte(&out, '\0');
	return (const char *) out.data;
}

static void
a_profile_does_not_differ_from_itself(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *profile = random_profile(test, &random);
		px_selection *sides = select_sides(test, profile, profile);
		px_granularity granularity = seed % 4;
		uint32_t max_nodes = seed % 3 ? 2 + test_random_below(&random, 40) : PX_ALL_NODES;
		const char *alone = show_side(test, sides, 1, 0, granularity, max_nodes);
		px_changes changes = px_compare_functions(&test->arena, sides, granularity);

		for (int side = 0; side < PX_SIDES; side++)
			assert_string_equal(show_side(test, sides, PX_SIDES, side, granularity, max_nodes),
								alone);
		assert_true(changes.has_shares && px_distance(&test->host, &changes) == 0);
		for (uint32_t i = 0; i < changes.count; i++)
			assert_true(changes.rows[i].self_change == 0 && changes.rows[i].total_change == 0);
	}
}

static void
each_side_of_a_diff_is_its_own_tree(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *base = random_profile(test, &random);
		px_selection *sides = select_sides(test, base, random_profile(test, &random));

		for (int side = 0; side < PX_SIDES; side++)
			assert_string_equal(show_side(test, sides, PX_SIDES, side, seed % 4, PX_ALL_NODES),
								show_side(test, &sides[side], 1, 0, seed % 4, PX_ALL_NODES));
	}
}

static void
a_cut_keeps_the_weight_of_both_sides(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *base = random_profile(test, &random);
		px_selection *sides = select_sides(test, base, random_profile(test, &random));
		uint32_t max_nodes = 2 + seed;
		px_flame flame =
			px_flame_rows(px_view_create(&test->arena), sides, PX_SIDES, PX_BY_LINE, max_nodes);

		assert_in_range(flame.count, max_nodes - 1, max_nodes);
		for (int side = 0; side < PX_SIDES; side++)
			assert_int_equal(flame.rows[0].total[side],
							 px_matching_weight(&sides[side], NULL, PX_BY_LINE));
	}
}

static void
changes_are_ranked_and_agree_with_weight(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *profiles[] = {random_profile(test, &random), random_profile(test, &random)};

		/* A pattern also matches below the site of a wait, where the rows end. */
		px_text event = px_text_of(seed % 4 == PX_BY_SITE ? "alloc" : "lock");
		px_selection *sides =
			px_select_sides(&test->arena, profiles, PX_SIDES, &event, PX_MEASURE_WEIGHT);
		px_changes changes = px_compare_functions(&test->arena, sides, seed % 4);

		assert_true(changes.count > 1);
		for (const px_change *row = changes.rows; row < changes.rows + changes.count; row++)
		{
			const px_pattern *name =
				test_pattern(test, px_text_copy(&test->arena, row->signature).data);

			assert_true(row == changes.rows || fabs(row[-1].self_change) >= fabs(row->self_change));
			for (int side = 0; side < PX_SIDES; side++)
				assert_int_equal(row->total[side],
								 px_matching_weight(&sides[side], name, seed % 4));
		}
	}
}

static double
distance(test_host *test, px_profile *a, px_profile *b)
{
	px_changes changes = px_compare_functions(&test->arena, select_sides(test, a, b), PX_BY_SITE);

	return px_distance(&test->host, &changes);
}

static void
distance_is_a_metric(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *a = random_profile(test, &random);
		px_profile *b = random_profile(test, &random);
		px_profile *c = random_profile(test, &random);

		assert_true(distance(test, a, b) > 0 && distance(test, a, b) == distance(test, b, a));
		assert_true(distance(test, a, c) <= distance(test, a, b) + distance(test, b, c) + 1e-12);
		assert_true(distance(test, a, test_profile_of(test, "other 3\nanother 4")) == 1);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_profile_does_not_differ_from_itself),
		host_test(each_side_of_a_diff_is_its_own_tree),
		host_test(a_cut_keeps_the_weight_of_both_sides),
		host_test(changes_are_ranked_and_agree_with_weight),
		host_test(distance_is_a_metric),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
