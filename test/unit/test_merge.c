/* Adding profiles together, and choosing among the events of the sum. */
#include "core/merge.h"
#include "core/write.h"
#include "support/recording.h"
#include "support/show.h"

#define SEEDS 20
#define PARTS 6

static px_profile *
merge_all(test_host *test, px_profile *const *profiles, uint32_t count)
{
	px_builder *merged = px_merge_start(&test->arena, profiles[0]);

	for (uint32_t i = 1; i < count; i++)
		px_merge_add(merged, profiles[i]);
	return test_open(test, px_write_profile(&test->arena, merged));
}

static px_profile *
merge_two(test_host *test, px_profile *a, px_profile *b)
{
	return merge_all(test, (px_profile *[]){a, b}, 2);
}

static px_profile *
merge_in_random_groups(test_host *test, test_random *random, px_profile **profiles, uint32_t count)
{
	uint32_t half = test_random_below(random, count);
	px_profile *first;

	if (half == 0)
		return merge_all(test, profiles, count);
	first = merge_in_random_groups(test, random, profiles, half);
	return merge_two(test, first,
					 merge_in_random_groups(test, random, profiles + half, count - half));
}

/* They differ in their periods, and some are empty or cancel out a part of another. */
static void
draw_parts(test_host *test, test_random *random, px_profile *parts[PARTS], test_recording *all)
{
	for (int part = 0; part < PARTS; part++)
	{
		test_recording recording =
			test_random_recording(test, random, test_random_below(random, 5) * 10);
		int64_t factor = 1 + test_random_below(random, 2);

		for (uint32_t i = 0; i < recording.count; i++)
		{
			test_sample *sample = &recording.samples[i];

			sample->period_ns *= factor;
			if (i < 3 && i < all->count)
			{
				*sample = all->samples[test_random_below(random, all->count)];
				sample->samples = -sample->samples;
				sample->weight = -sample->weight;
			}
			all->samples =
				px_reserve(&test->arena, all->samples, all->count + 1, sizeof(test_sample));
			all->samples[all->count++] = *sample;
		}
		parts[part] = test_open(test, test_store(test, &recording));
	}
}

static void
ignores_order_and_grouping(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		px_profile *parts[PARTS];
		const char *expected;

		draw_parts(test, &random, parts, &(test_recording){0});
		expected = test_show_digest(merge_all(test, parts, PARTS));
		for (int round = 0; round < 4; round++)
		{
			test_shuffle(&random, parts, PARTS, sizeof(px_profile *));
			assert_string_equal(
				test_show_digest(merge_in_random_groups(test, &random, parts, PARTS)), expected);
		}
	}
}

static void
equals_one_recording_of_all_the_samples(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_recording all = {0};
		px_profile *parts[PARTS];
		px_profile *merged;
		px_profile *whole;

		draw_parts(test, &(test_random){seed}, parts, &all);
		merged = merge_all(test, parts, PARTS);
		whole = test_open(test, test_store(test, &all));
		whole = merge_all(test, &whole, 1);
		assert_string_equal(test_show_events(merged), test_show_events(whole));
		for (px_granularity by = PX_BY_FUNCTION; by <= PX_BY_FILE; by++)
		{
			assert_string_equal(test_show_stacks_by(merged, "cpu", PX_MEASURE_NANOSECONDS, by),
								test_show_stacks_by(whole, "cpu", PX_MEASURE_NANOSECONDS, by));
			assert_string_equal(test_show_stacks_by(merged, "alloc", PX_MEASURE_WEIGHT, by),
								test_show_stacks_by(whole, "alloc", PX_MEASURE_WEIGHT, by));
		}
	}
}

/* "events" is a list of "event unit", and the nth has one stack, named after it, of weight 2^n. */
static px_profile *
profile_with(test_host *test, const char *events)
{
	char *rest = (char *) test_format(test, "%s", events);
	test_sample samples[8];
	test_recording recording = {samples, 0, 1000, 3000};

	while (rest)
	{
		const char *event = strsep(&rest, " ");

		samples[recording.count] = (test_sample){event, strsep(&rest, " "), .stack = {{event}},
												 1,		.samples = 1,		1 << recording.count};
		recording.count++;
	}
	return test_open(test, test_store(test, &recording));
}

static void
the_best_event_stands_for_each_kind(void **state)
{
	static const char *const cases[][3] = {
		{"CPU_TIME_SAMPLE samples EXECUTION_SAMPLE samples", "cpu", "CPU_TIME_SAMPLE 1\n"},
		{"DATADOG_EXECUTION_SAMPLE samples CPU_TIME_SAMPLE samples", "cpu", "CPU_TIME_SAMPLE 2\n"},
		{"hw-cpu-cycles count sw-cpu-clock ns", "cpu", "sw-cpu-clock 2\n"},
		{"EXECUTION_SAMPLE samples cpu ns", "cpu", "cpu 2\n"},
		{"samples count delay ns", "cpu", ""},
		{"OBJECT_ALLOCATION_SAMPLE bytes OBJECT_ALLOCATION_IN_NEW_TLAB bytes "
		 "OBJECT_ALLOCATION_OUTSIDE_TLAB bytes",
		 "alloc", "OBJECT_ALLOCATION_IN_NEW_TLAB 2\nOBJECT_ALLOCATION_OUTSIDE_TLAB 4\n"},
		{"MALLOC bytes DATADOG_OBJECT_SAMPLE bytes", "alloc", "DATADOG_OBJECT_SAMPLE 2\n"},
		{"MALLOC_LEAK bytes PROFILER_LIVE_OBJECT bytes", "heap", "PROFILER_LIVE_OBJECT 2\n"},
		{"NATIVE_LOCK ns LOCK ns", "lock", "LOCK 2\n"},
		{"NATIVE_LOCK ns", "lock", "NATIVE_LOCK 1\n"},
		{"NATIVE_LOCK ns", "LOCK", ""},
		{"faults count Faults count", "Faults", "Faults 2\n"},
		{"faults count", "FAULTS", "faults 1\n"},
		{"faults count LOCK ns MALLOC bytes", NULL, "MALLOC 4\n"},
		{"faults count", NULL, "faults 1\n"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(test_show_stacks(profile_with(*state, cases[i][0]), cases[i][1]),
							cases[i][2]);
}

static void
a_kind_counts_each_recording_once(void **state)
{
	test_host *test = *state;
	px_profile *merged = merge_two(
		test, profile_with(test, "OBJECT_ALLOCATION_SAMPLE bytes"),
		profile_with(test,
					 "a b OBJECT_ALLOCATION_SAMPLE bytes OBJECT_ALLOCATION_IN_NEW_TLAB bytes"));

	assert_string_equal(test_show_stacks(merged, "alloc"),
						"OBJECT_ALLOCATION_IN_NEW_TLAB 4\nOBJECT_ALLOCATION_SAMPLE 1\n");
	assert_string_equal(test_show_stacks(merged, "OBJECT_ALLOCATION_SAMPLE"),
						"OBJECT_ALLOCATION_SAMPLE 3\n");
}

static void
units_that_clash_fail_only_when_they_are_added(void **state)
{
	test_host *test = *state;
	px_profile *times = merge_two(test, profile_with(test, "delay seconds"),
								  profile_with(test, "LOCK microseconds"));
	px_profile *clash = merge_two(test, times, profile_with(test, "delay bytes"));

	assert_string_equal(test_show_stacks(times, "lock"), "LOCK 1\ndelay 1000000\n");
	assert_string_equal(test_show_stacks_by(times, "lock", PX_MEASURE_NANOSECONDS, PX_BY_FUNCTION),
						"LOCK 1000\ndelay 1000000000\n");
	assert_fails(test, test_show_stacks(clash, "lock"), PX_BAD_ARGUMENT, "unlike units");
	assert_string_equal(test_show_stacks_by(clash, "lock", PX_MEASURE_SAMPLES, PX_BY_FUNCTION),
						"LOCK 1\ndelay 2\n");
}

static px_profile *
sampled_every(test_host *test, const char *event, int64_t period_ns)
{
	test_recording recording = test_recording_of(test, event, "samples", "a 1");

	recording.samples[0].period_ns = period_ns;
	return test_open(test, test_store(test, &recording));
}

static const char *
nanoseconds_of_both(test_host *test, const char *event, int64_t first_ns, int64_t second_ns)
{
	px_profile *first = sampled_every(test, event, first_ns);

	return test_show_stacks_by(merge_two(test, first, sampled_every(test, event, second_ns)), event,
							   PX_MEASURE_NANOSECONDS, PX_BY_FUNCTION);
}

static void
only_cpu_and_wall_keep_unlike_periods(void **state)
{
	test_host *test = *state;

	assert_string_equal(nanoseconds_of_both(test, "EXECUTION_SAMPLE", 10, 20), "a 30\n");
	assert_string_equal(nanoseconds_of_both(test, "WALL_CLOCK_SAMPLE", 10, 20), "a 30\n");
	assert_string_equal(nanoseconds_of_both(test, "NATIVE_METHOD_SAMPLE", 10, 10), "a 20\n");
	assert_fails(test, nanoseconds_of_both(test, "NATIVE_METHOD_SAMPLE", 10, 20), PX_BAD_ARGUMENT,
				 "no known sampling period");
	assert_fails(test, nanoseconds_of_both(test, "EXECUTION_SAMPLE", 10, 0), PX_BAD_ARGUMENT,
				 "no known sampling period");
}

static void
a_default_event_lasts_while_all_share_it(void **state)
{
	test_host *test = *state;
	px_profile *with = profile_with(test, "LOCK ns faults count");
	px_profile *without = profile_with(test, "LOCK ns faults count");

	with->summary.default_event = PX_TEXT("faults");
	assert_string_equal(test_show_stacks(merge_two(test, with, with), NULL), "faults 4\n");
	assert_string_equal(test_show_stacks(merge_two(test, with, without), NULL), "LOCK 2\n");
}

static void
adds_up_the_summaries(void **state)
{
	test_host *test = *state;
	px_pair first_metadata[] = {
		{PX_TEXT("a"), PX_TEXT("1")}, {PX_TEXT("b"), PX_TEXT("2")}, {PX_TEXT("c"), PX_TEXT("3")}};
	px_pair second_metadata[] = {{PX_TEXT("b"), PX_TEXT("9")}, {PX_TEXT("c"), PX_TEXT("3")}};
	px_profile *first = profile_with(test, "e u");
	px_profile *second = profile_with(test, "e u");
	const px_summary *sum;

	first->summary.metadata = first_metadata;
	first->summary.metadata_count = px_lengthof(first_metadata);
	first->summary.lost = 2;
	second->summary.metadata = second_metadata;
	second->summary.metadata_count = px_lengthof(second_metadata);
	second->summary.lost = 3;
	second->summary.started_us = 500;
	second->summary.ended_us = 2500;
	second->summary.complete = false;
	second->summary.format = PX_TEXT("another");
	sum = &merge_two(test, first, second)->summary;
	assert_true(sum->started_us == 500 && sum->ended_us == 3000 && sum->lost == 5);
	assert_true(sum->series[0].recordings == 2 && sum->series[0].duration_us == 4000);
	assert_true(!sum->complete && !sum->has_samples && sum->format.size == 0);
	assert_int_equal(sum->metadata_count, 1);
	assert_text_equal(test, sum->metadata[0].key, "c");
}

static px_profile *
profile_of(test_host *test, const char *unit, const char *collapsed)
{
	test_recording recording = test_recording_of(test, "e", unit, collapsed);

	return test_open(test, test_store(test, &recording));
}

static void
overflow_is_an_error(void **state)
{
	test_host *test = *state;
	px_profile *half = profile_of(test, "ms", "a 4611686018427387904");
	px_profile *other_half = profile_of(test, "ms", "b 4611686018427387904");

	assert_fails(test, merge_two(test, half, half), PX_OVERFLOW, "out of range");
	assert_fails(test, merge_two(test, half, other_half), PX_OVERFLOW, "out of range");
	assert_fails(test, test_show_stacks_by(half, NULL, PX_MEASURE_NANOSECONDS, PX_BY_FUNCTION),
				 PX_OVERFLOW, "out of range");
}

static void
memory_follows_the_merged_tree(void **state)
{
	test_host *test = *state;
	test_recording recording = test_random_recording(test, &(test_random){1}, 100);
	px_source source = px_source_of(test_store(test, &recording));
	px_builder *merged = px_merge_start(&test->arena, px_profile_open(&test->arena, &source));
	size_t after_two = 0;

	for (int count = 2; count <= 100; count++)
	{
		px_arena row = {&test->host};

		px_merge_add(merged, px_profile_open(&row, &source));
		px_arena_reset(&row);
		if (count == 2)
			after_two = test->host.memory_used;
	}
	assert_int_equal(test->host.memory_used, after_two);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(ignores_order_and_grouping),
		host_test(equals_one_recording_of_all_the_samples),
		host_test(the_best_event_stands_for_each_kind),
		host_test(a_kind_counts_each_recording_once),
		host_test(units_that_clash_fail_only_when_they_are_added),
		host_test(only_cpu_and_wall_keep_unlike_periods),
		host_test(a_default_event_lasts_while_all_share_it),
		host_test(adds_up_the_summaries),
		host_test(overflow_is_an_error),
		host_test(memory_follows_the_merged_tree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
