/* Which series answer a question, what they add up to, and the site of a wait. */
#include "core/merge.h"
#include "core/recording.h"
#include "core/transforms/arithmetic.h"
#include "core/transforms/frames.h"
#include "core/views/match.h"
#include "formats/named_stacks.h"
#include "support/rewriting.h"

#define SEEDS 40

/* A series with one stack, which is named after its event.  A NULL event ends a list. */
typedef struct part
{
	const char *event;
	int64_t weight;
	px_role role;
	const px_kind *kind;	 /* NULL for the name's own */
	const px_nature *nature; /* the same */
	const char *unit;		 /* NULL for bytes */
	int64_t period_ns;
} part;

#define PARTS(...) ((const part[]){__VA_ARGS__, {NULL}})

static const px_kind waiting = PX_KIND_WAIT;
static const px_nature flow = PX_FLOW;
static const px_nature running = PX_RUNNING_TOTAL;

static px_profile *
recording_of(test_host *test, const char *default_event, const part *parts)
{
	px_builder *builder = px_builder_create(&test->arena, false);

	builder->summary.default_event = px_text_of(default_event);
	for (const part *one = parts; one->event; one++)
	{
		px_text event = px_text_of(one->event);
		px_series key = px_describe_event(event, px_text_of(one->unit ? one->unit : "bytes"),
										  one->period_ns, true);
		uint32_t node = px_tree_child(&builder->tree, PX_ROOT, px_named_frame(builder, event), 0);

		key.role = one->role;
		key.kind = one->kind ? *one->kind : key.kind;
		key.nature = one->nature ? *one->nature : key.nature;
		px_builder_add_stack(builder, px_builder_series(builder, &key), node, one->weight,
							 one->weight);
	}
	px_recording_finish(builder, 1000);
	return test_written(test, builder);
}

static px_profile *
merged(test_host *test, px_profile *a, px_profile *b)
{
	px_builder *sum = px_merge_start(&test->arena, a);

	px_merge_add(sum, b);
	return test_written(test, sum);
}

static int64_t
weight_by(px_profile *profile, const char *event, px_measure measure)
{
	px_selection selection = test_select(profile, event, measure);

	return px_matching_weight(&selection, NULL, PX_BY_FUNCTION);
}

static int64_t
weight_of(px_profile *profile, const char *event)
{
	return weight_by(profile, event, PX_MEASURE_DEFAULT);
}

static void
a_name_is_what_was_written_and_a_kind_the_estimate(void **state)
{
	test_host *test = *state;
	px_profile *one =
		recording_of(test, "LOCK",
					 PARTS({"LOCK", 1, PX_FOR_NAME_ONLY}, {"LOCK", 50, PX_FOR_KIND_ONLY},
						   {"LOCK", 700, .kind = &waiting}));
	px_profile *two = merged(test, one, one);

	assert_int_equal(weight_of(two, "LOCK"), 1402);
	assert_int_equal(weight_of(two, "lock"), 100);
	assert_int_equal(weight_of(two, "wait"), 1400);
	assert_int_equal(weight_of(two, NULL), 100);
	assert_string_equal(test_show_events(two), "LOCK lock bytes 1402 1402\n");
	for (const char *const *event = (const char *[]){"LOCK", "lock", "wait", NULL}; *event; event++)
	{
		assert_int_equal(test_select(two, *event, PX_MEASURE_DEFAULT).recordings, 2);
		assert_int_equal(test_select(two, *event, PX_MEASURE_DEFAULT).duration_us, 2000);
	}
}

static void
no_event_means_the_best_that_has_weight(void **state)
{
	const struct
	{
		const char *default_event;
		const part *parts;
		const char *stacks;
	} cases[] = {
		{"MALLOC", PARTS({"MALLOC", 1}, {"alloc_space", 2}, {"cpu", 4}), "alloc_space 2\n"},
		{"delay", PARTS({"delay", 1, .kind = &waiting}, {"cpu", 4}), "delay 1\n"},
		{"faults", PARTS({"errors", 1}, {"faults", 2}, {"cpu", 4}), "faults 2\n"},
		{"alloc_space", PARTS({"alloc_space", 1, PX_FOR_NAME_ONLY}, {"cpu", 4}), "alloc_space 1\n"},
		{"inuse_space", PARTS({"inuse_space", 1, .nature = &flow}, {"cpu", 4}), "inuse_space 1\n"},
		{"alloc_space", PARTS({"alloc_space", 0}, {"cpu", 0}, {"LOCK", 4}), "LOCK 4\n"},
		{"", PARTS({"errors", 1}, {"delay", 2, .kind = &waiting}), "delay 2\n"},
		{"", PARTS({"errors", 0}, {"faults", 2}), "faults 2\n"},
		{"", PARTS({"EXECUTION_SAMPLE", 1, PX_FOR_NAME_ONLY}), "EXECUTION_SAMPLE 1\n"},
		{"", PARTS({"CPU", 1}, {"ALLOC_SPACE", 2}), "CPU 1\n"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(
			test_show_stacks(recording_of(*state, cases[i].default_event, cases[i].parts), NULL),
			cases[i].stacks);
}

static void
a_change_is_no_part_of_a_level(void **state)
{
	test_host *test = *state;
	px_profile *change = recording_of(test, "", PARTS({"inuse_space", -5, .nature = &flow}));
	px_profile *both = merged(test, change, recording_of(test, "", PARTS({"inuse_space", 100})));

	assert_int_equal(weight_of(merged(test, change, change), "inuse_space"), -10);
	assert_int_equal(weight_of(change, "heap"), 0);
	assert_int_equal(weight_of(both, "heap"), 100);
	assert_int_equal(weight_of(both, "inuse_space"), 100);
	assert_int_equal(weight_by(both, "inuse_space", PX_MEASURE_SUM), 95);
}

static void
the_default_is_found_again_by_its_choice(void **state)
{
	px_profile *change = recording_of(*state, "heap", PARTS({"heap", -7, .nature = &flow}));
	px_selection chosen = test_select(change, NULL, PX_MEASURE_DEFAULT);
	px_selection again = px_select(change, &chosen.choice, PX_MEASURE_DEFAULT);

	assert_int_equal(px_matching_weight(&chosen, NULL, PX_BY_FUNCTION), -7);
	assert_int_equal(px_matching_weight(&again, NULL, PX_BY_FUNCTION), -7);
	assert_int_equal(weight_of(change, "heap"), 0);
}

static void
running_totals_are_added_only_when_asked(void **state)
{
	test_host *test = *state;
	px_profile *first = recording_of(test, "", PARTS({"alloc_space", 10, .nature = &running}));
	px_profile *second = recording_of(test, "", PARTS({"alloc_space", 14, .nature = &running}));
	px_profile *both = merged(test, first, second);
	px_profile *rise = test_written(test, px_subtract_profiles(second, first));

	assert_int_equal(weight_of(second, "alloc"), 14);
	assert_fails(test, weight_of(both, "alloc"), PX_BAD_ARGUMENT, "running totals");
	assert_fails(test, weight_by(both, "alloc_space", PX_MEASURE_SAMPLES), PX_BAD_ARGUMENT,
				 "running totals");
	assert_int_equal(weight_by(both, "alloc", PX_MEASURE_SUM), 24);
	assert_int_equal(weight_of(merged(test, rise, rise), "alloc"), 8);
	assert_fails(test, weight_of(test_written(test, px_subtract_profiles(second, both)), "alloc"),
				 PX_BAD_ARGUMENT, "running totals");
	assert_fails(test, weight_of(test_written(test, px_subtract_profiles(both, first)), "alloc"),
				 PX_BAD_ARGUMENT, "running totals");
}

static void
unlike_units_add_as_time_or_as_samples(void **state)
{
	test_host *test = *state;
	px_profile *fast =
		recording_of(test, "", PARTS({"EXECUTION_SAMPLE", 1, .unit = "samples", .period_ns = 10}));
	px_profile *slow =
		recording_of(test, "", PARTS({"samples", 2, .unit = "count", .period_ns = 100}));
	px_profile *bare = recording_of(test, "", PARTS({"samples", 4, .unit = "count"}));
	px_profile *timed = recording_of(test, "", PARTS({"cpu", 8, .unit = "microseconds"}));
	px_selection *sides = px_select_sides(&test->arena, (px_profile *[]){fast, slow}, PX_SIDES,
										  NULL, PX_MEASURE_DEFAULT);

	assert_int_equal(weight_of(merged(test, fast, fast), NULL), 2);
	assert_int_equal(weight_of(merged(test, fast, slow), NULL), 210);
	assert_int_equal(weight_of(merged(test, fast, timed), NULL), 8010);
	assert_int_equal(weight_of(merged(test, fast, bare), NULL), 5);
	assert_fails(test, weight_of(merged(test, timed, bare), NULL), PX_BAD_ARGUMENT, "unlike units");
	assert_fails(test, weight_of(merged(test, merged(test, fast, slow), bare), NULL),
				 PX_BAD_ARGUMENT, "unlike units");
	assert_int_equal(px_matching_weight(&sides[PX_BASE], NULL, PX_BY_FUNCTION), 10);
	assert_int_equal(px_matching_weight(&sides[PX_TARGET], NULL, PX_BY_FUNCTION), 200);
}

/* The same samples as a flow, scaled, are the model.  Powers of two are exact as a factor. */
static void
a_mean_rounds_as_scale_does(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_random random = {seed};
		int count = 2 << seed % 3;
		px_profile *sum = NULL;
		px_profile *model;

		for (int i = 0; i < count; i++)
		{
			test_recording recording = test_random_recording(test, &random, 30);
			px_profile *reading;

			for (test_sample *sample = recording.samples;
				 sample < recording.samples + recording.count; sample++)
			{
				sample->event = "inuse_space";
				sample->unit = "bytes";
				sample->weight *= seed % 2 ? 1 : -1;
			}
			reading = test_open(test, test_store(test, &recording));
			sum = sum ? merged(test, sum, reading) : reading;
		}
		model = test_written(test, px_scale(sum, 1.0 / count));
		assert_int_equal(weight_of(sum, "heap"), weight_by(model, "heap", PX_MEASURE_SUM));
		assert_string_equal(test_show_stacks_by(sum, "heap", PX_MEASURE_DEFAULT, PX_BY_LINE),
							test_show_stacks_by(model, "heap", PX_MEASURE_SUM, PX_BY_LINE));
	}
}

static const char *
sites_of(test_host *test, const char *event, const char *collapsed)
{
	test_recording recording = test_recording_of(test, event, "count", collapsed);

	return test_show_stacks_by(test_open(test, test_store(test, &recording)), NULL,
							   PX_MEASURE_DEFAULT, PX_BY_SITE);
}

static void
the_site_of_a_wait_is_the_programs_own_call(void **state)
{
	static const char *const cases[][3] = {
		{"LOCK",
		 "java.lang.Thread.run;io.shop.Cart.add;java.util.concurrent.locks.ReentrantLock.lock;jdk.internal.misc.Unsafe.park 1",
		 "java.lang.Thread.run;io.shop.Cart.add 1\n"},
		{"LOCK", "Shop.log;java/io/PrintStream.println 1", "Shop.log 1\n"},
		{"LOCK",
		 "java.lang.Thread.run;java.util.concurrent.LinkedBlockingQueue.take;"
		 "java.util.concurrent.ForkJoinPool.unmanagedBlock;jdk.internal.misc.Unsafe.park 1",
		 "java.lang.Thread.run;java.util.concurrent.LinkedBlockingQueue.take 1\n"},
		{"delay",
		 "main.a;sync.(*Once).Do;main.b;sync.(*Mutex).Unlock 1\nmain.a;sync.(*Once).Do;sync.(*Mutex).Unlock 2",
		 "main.a 2\nmain.a;sync.(*Once).Do;main.b 1\n"},
		{"goroutine", "main.get;net/http.(*Client).Do;runtime.selectgo;runtime.gopark 1",
		 "main.get 1\n"},
		{"goroutine", "runtime.bgsweep;runtime.goparkunlock;runtime.gopark 1",
		 "runtime.bgsweep 1\n"},
		{"NATIVE_LOCK", "main;__gthread_mutex_lock;pthread_mutex_lock 1", "main 1\n"},
		{"cpu", "main.a;sync.(*Mutex).Unlock 1", "main.a;sync.(*Mutex).Unlock 1\n"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(sites_of(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

static void
a_pattern_matches_below_the_site_of_a_wait(void **state)
{
	px_profile *profile = test_profile_of(*state, "main.a;sync.(*Mutex).Unlock 1\nmain.b 2");
	px_selection selection = test_select(profile, NULL, PX_MEASURE_DEFAULT);
	const px_pattern *pattern = test_pattern(*state, "sync.%");

	assert_int_equal(px_matching_weight(&selection, pattern, PX_BY_SITE), 1);
	assert_int_equal(weight_of(test_written(*state, px_focus(profile, pattern, PX_BY_SITE)), NULL),
					 1);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_name_is_what_was_written_and_a_kind_the_estimate),
		host_test(no_event_means_the_best_that_has_weight),
		host_test(a_change_is_no_part_of_a_level),
		host_test(the_default_is_found_again_by_its_choice),
		host_test(running_totals_are_added_only_when_asked),
		host_test(unlike_units_add_as_time_or_as_samples),
		host_test(a_mean_rounds_as_scale_does),
		host_test(the_site_of_a_wait_is_the_programs_own_call),
		host_test(a_pattern_matches_below_the_site_of_a_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
