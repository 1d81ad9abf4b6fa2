/* Parsing an export gives back the tree. */
#include <stdio.h>

#include "core/write.h"
#include "formats/export.h"
#include "wire/inflate.h"
#include "formats/named_stacks.h"
#include "formats/unwrap.h"
#include "support/recording.h"
#include "support/show.h"

#define SEEDS 40

/* Counts beside times and bytes, since a count is taken for the samples of what follows it. */
static const struct
{
	const char *name;
	const char *unit;
} events[] = {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"cpu", "microseconds"},
			  {"cycles", "count"},		  {"goroutine", "count"},	{"samples", "bytes"}};

static px_profile *
random_profile(test_host *test, uint64_t seed)
{
	test_random random = {seed};
	test_recording recording = test_random_recording(test, &random, 1 + 2 * seed);

	for (uint32_t i = 0; seed % 2 == 1 && i < recording.count; i++)
	{
		test_sample *sample = &recording.samples[i];
		uint32_t event = test_random_below(&random, px_lengthof(events));

		sample->event = events[event].name;
		sample->unit = events[event].unit;
		sample->weight = (int64_t) test_random_below(&random, 2000) - 500;
		if (event == 0 || event == 4)
			sample->samples = sample->weight;
	}
	return test_open(test, test_store(test, &recording));
}

static void
assert_same_trees(px_profile *profile, const char *event, px_profile *export)
{
	for (px_measure measure = PX_MEASURE_WEIGHT; measure <= PX_MEASURE_SAMPLES; measure++)
		assert_string_equal(test_show_stacks_by(export, event, measure, PX_BY_LINE),
							test_show_stacks_by(profile, event, measure, PX_BY_LINE));
}

static void
pprof_gives_back_every_event(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		px_profile *profile = random_profile(test, seed);
		px_profile *whole = test_parse(test, px_export_whole_pprof(profile));

		for (uint32_t i = 0; i < profile->summary.series_count; i++)
		{
			const char *event = px_text_copy(&test->arena, profile->summary.series[i].event).data;
			px_selection selection = test_select(profile, event, PX_MEASURE_WEIGHT);

			assert_same_trees(profile, event, whole);
			assert_same_trees(profile, event, test_parse(test, px_export_pprof(&selection)));
		}
	}
}

static void
work_follows_the_number_of_events(void **state)
{
	const uint32_t count = 4000;
	test_host *test = *state;
	px_builder *builder = px_builder_create(&test->arena, false);
	px_profile *profile;
	char name[16];

	for (uint32_t i = 0; i < count; i++)
		px_add_named_stack(builder, NULL, 0, 1,
						   (px_text){name, snprintf(name, sizeof(name), "e%u", i)},
						   PX_TEXT("bytes"));
	px_settle_named_stacks(builder);
	profile = test_open(test, px_write_profile(&test->arena, builder));
	test_cancel_at(test, 500 * (uint64_t) count);
	assert_false(test_fails(test, px_export_whole_pprof(profile)));
}

/* The format has no place for a stack whose weights cancel, so these are all above 0. */
static void
collapsed_text_gives_back_the_default_event(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed += 2)
	{
		px_profile *profile = random_profile(test, seed);
		px_selection selection = test_select(profile, NULL, PX_MEASURE_WEIGHT);
		px_text text = px_export_collapsed(&selection);
		px_profile *export = test_parse(test, (px_bytes){(const uint8_t *) text.data, text.size});

		assert_string_equal(test_show_stacks(export, NULL), test_show_stacks(profile, NULL));
	}
}

static void
gzip_holds_any_number_of_steps(void **state)
{
	test_host *test = *state;
	const size_t sizes[] = {0, 1, PX_INFLATE_STEP, PX_INFLATE_STEP + 1, 3 * PX_INFLATE_STEP};
	test_random random = {7};
	px_buffer noise = {&test->arena};

	while (noise.size < 3 * PX_INFLATE_STEP)
		px_put_fixed(&noise, test_random_word(&random), 8);
	for (size_t i = 0; i < px_lengthof(sizes); i++)
	{
		px_bytes original = {noise.data, sizes[i]};
		px_buffer gzipped = {&test->arena};

		px_put_gzipped(&gzipped, original);
		assert_true(px_text_equal(px_as_text(px_unwrap(&test->arena, px_buffer_bytes(&gzipped))),
								  px_as_text(original)));
	}
}

static void
no_collapsed_line_is_taken_for_a_comment(void **state)
{
	static const char *const names[] = {"#", "# a", " \t#\ra", "\xEF\xBB\xBF# a", "\xEF\xBB\xBF #"};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(names); i++)
	{
		test_recording recording = test_recording_of(test, "LOCK", "nanoseconds", "a 3\nb 4\n");
		px_selection selection;
		px_text text;

		recording.samples[0].stack[0].name = names[i];
		selection =
			test_select(test_open(test, test_store(test, &recording)), NULL, PX_MEASURE_WEIGHT);
		text = px_export_collapsed(&selection);
		assert_string_equal(
			test_show_events(test_parse(test, (px_bytes){(const uint8_t *) text.data, text.size})),
			"samples cpu count 7 7\n");
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(pprof_gives_back_every_event),
		host_test(work_follows_the_number_of_events),
		host_test(collapsed_text_gives_back_the_default_event),
		host_test(no_collapsed_line_is_taken_for_a_comment),
		host_test(gzip_holds_any_number_of_steps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
