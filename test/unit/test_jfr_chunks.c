/* JFR's container: headers, records, clocks and unfinished recordings. */
#include "formats/parse.h"
#include "support/bytes.h"
#include "support/jfr.h"
#include "support/show.h"

#define SECOND_NS INT64_C(1000000000)
#define SIZE_OFFSET 8
#define METADATA_OFFSET 24

static test_jfr *
one_sample(test_host *test)
{
	test_jfr *jfr = test_jfr_create(test, NULL);

	test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=0");
	return jfr;
}

static px_sample
first_sample(px_profile *profile)
{
	px_sample_reader rows;
	px_sample sample;

	px_profile_samples(profile, 0, &rows);
	assert_true(px_next_sample(&rows, &sample));
	return sample;
}

static void
converts_ticks_exactly(void **state)
{
	static const int64_t rates[] = {1000,		24000000,	   SECOND_NS,
									2899999987, 4 * SECOND_NS, INT64_MAX};
	test_host *test = *state;
	test_random random = {1};

	for (int i = 0; i < 240; i++)
	{
		test_jfr *jfr = test_jfr_create(test, NULL);
		int64_t rate = rates[i % px_lengthof(rates)];
		int64_t ticks = (int64_t) (test_random_magnitude(&random) >> (rate < SECOND_NS ? 24 : 3));
		int64_t ns;
		px_sample sample;

		/* Whole seconds are where a product that is rounded down falls short. */
		if (i % 5 == 0)
			ticks -= ticks % rate;
		if (i % 7 == 0)
			ticks = -ticks;
		ns = (int64_t) ((__int128_t) ticks * SECOND_NS / rate);
		jfr->ticks_per_second = rate;
		jfr->start_ticks = test_random_below(&random, UINT32_MAX);
		test_jfr_event(jfr, "jdk.ThreadPark", "startTime=%" PRId64 " duration=%" PRId64,
					   jfr->start_ticks + ticks, ticks);
		sample = first_sample(test_jfr_parse(jfr));
		assert_int_equal(sample.weight, ns);
		assert_int_equal(sample.time_us, px_microseconds(TEST_JFR_START_NS + ns));
	}
}

static void
survives_absurd_clocks(void **state)
{
	static const int64_t extremes[] = {INT64_MIN, -1, INT64_MAX};
	static const int64_t starts_us[] = {INT64_C(-62135596800000000), INT64_C(253402300799999999)};
	test_host *test = *state;

	for (int i = 0; i < 2 * 27; i++)
	{
		test_jfr *jfr = test_jfr_create(test, NULL);
		px_parse_options moved = {.started_us = &starts_us[i % 2]};
		px_bytes recording;

		jfr->ticks_per_second = i < 27 ? 1 : INT64_MAX;
		jfr->start_ns = extremes[i % 3];
		jfr->start_ticks = extremes[i / 3 % 3];
		jfr->duration_ns = extremes[i / 9 % 3];
		for (size_t j = 0; j < px_lengthof(extremes); j++)
			test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=%" PRId64, extremes[j]);
		recording = test_jfr_finish(jfr);
		assert_string_equal(test_show_stacks(test_parse(test, recording), NULL), "[no stack] 3\n");
		assert_int_equal(
			test_open(test, px_parse(&test->arena, recording, &moved))->summary.started_us,
			*moved.started_us);
	}
}

static void
refuses_a_clock_that_does_not_run(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = one_sample(test);

	jfr->ticks_per_second = 0;
	assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED, "At byte 56, the clock runs at 0 ticks");
	jfr->ticks_per_second = -1;
	assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED, "the clock runs at -1 ticks");
}

static void
counts_the_time_that_chunks_cover(void **state)
{
	static const int starts_ms[] = {5000, 500, 0};
	test_host *test = *state;
	px_bytes recording = TEST_BYTES("");
	px_profile *profile;

	for (size_t i = 0; i < px_lengthof(starts_ms); i++)
	{
		test_jfr *jfr = one_sample(test);

		jfr->start_ns += starts_ms[i] * INT64_C(1000000);
		recording = test_join(test, recording, test_jfr_finish(jfr));
	}
	profile = test_parse(test, recording);
	assert_int_equal(profile->summary.started_us, TEST_JFR_START_NS / 1000);
	assert_int_equal(profile->summary.ended_us - profile->summary.started_us, 6000000);
	assert_int_equal(profile->summary.series[0].duration_us, 2500000);
	assert_int_equal(profile->summary.series[0].recordings, 1);
	assert_true(profile->summary.complete);
	assert_int_equal(test->warning_count, 0);
}

static void
names_the_versions_that_it_does_not_read(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = one_sample(test);

	jfr->major = 0;
	jfr->minor = 9;
	assert_fails(test, test_jfr_parse(jfr), PX_UNSUPPORTED, "JFR version 0.9 is not supported");
	jfr->major = 3;
	assert_fails(test, test_jfr_parse(jfr), PX_UNSUPPORTED, "JFR version 3.9 is not supported");
	jfr->major = 2;
	jfr->flags = 0;
	assert_fails(test, test_jfr_parse(jfr), PX_UNSUPPORTED, "uncompressed integers");
}

/* As async-profiler leaves a chunk until it closes it. */
static px_bytes
never_closed(test_host *test)
{
	static const uint8_t size_and_offsets[24] = {[4] = 0x40};

	return test_patch(test, test_jfr_finish(one_sample(test)), SIZE_OFFSET,
					  (px_bytes){size_and_offsets, sizeof(size_and_offsets)});
}

static void
keeps_the_chunks_before_an_unfinished_one(void **state)
{
	test_host *test = *state;
	px_bytes whole = test_jfr_finish(one_sample(test));
	px_bytes tails[] = {never_closed(test),
						{whole.data, whole.size - 1},
						{whole.data, 30},
						{whole.data, 5},
						TEST_BYTES("not a chunk at all")};

	for (size_t i = 0; i < px_lengthof(tails); i++)
	{
		px_profile *profile = test_parse(test, test_join(test, whole, tails[i]));

		assert_string_equal(test_show_stacks(profile, NULL), "[no stack] 1\n");
		assert_false(profile->summary.complete);
		assert_int_equal(test->warning_count, i + 1);
		assert_contains(test->warning, test_format(test, "unfinished: At byte %zu,", whole.size));
	}
	assert_fails(test, test_parse(test, never_closed(test)), PX_MALFORMED, "is unfinished");
}

static void
reads_a_killed_jvms_chunk_up_to_its_last_flush(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = one_sample(test);
	px_profile *profile;

	jfr->state = 7;
	profile = test_jfr_parse(jfr);
	assert_string_equal(test_show_stacks(profile, NULL), "[no stack] 1\n");
	assert_false(profile->summary.complete);
	assert_contains(test->warning, "never closed");
}

static void
goes_by_the_size_of_a_record(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = one_sample(test);

	px_put_text(&jfr->records, PX_TEXT("\4\2\xFF\xFF")); /* of an undeclared type */
	px_put_byte(&jfr->records, 9);
	px_put_byte(&jfr->records, test_jfr_type_id(jfr, "jdk.ExecutionSample"));
	px_put_text(&jfr->records, PX_TEXT("\0\0\0\0\xFF\xFF\xFF")); /* with bytes to spare */
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), NULL), "[no stack] 2\n");
}

static void
refuses_records_of_impossible_sizes(void **state)
{
	const struct
	{
		px_text record;
		const char *error;
	} cases[] = {
		{PX_TEXT("\0"), "impossible size 0"},
		{PX_TEXT("\1"), "impossible size 1"},
		{PX_TEXT("\x82\x80\0"), "impossible size 2"},
		{PX_TEXT("\xFF\xFF\x7F"), "cut short"},
		{PX_TEXT("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"), "cut short"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *jfr = one_sample(test);

		px_put_text(&jfr->records, cases[i].record);
		assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED, cases[i].error);
	}
}

static void
does_not_read_an_event_from_the_next_record(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);

	px_put_byte(&jfr->records, 3);
	px_put_byte(&jfr->records, test_jfr_type_id(jfr, "jdk.ExecutionSample"));
	px_put_byte(&jfr->records, 0);
	assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED, "cut short");
}

static void
refuses_checkpoints_that_do_not_link_backward(void **state)
{
	static const int64_t links[] = {1, 100, -1, -100000, INT64_MIN};
	const size_t link_offset = 7; /* after the size, the type, the time and the duration */
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(links); i++)
	{
		test_jfr *jfr = one_sample(test);
		px_buffer link = {&test->arena};
		px_bytes chunk = test_jfr_finish(jfr);

		test_jfr_put_varint(&link, links[i]);
		chunk = test_patch(test, chunk, jfr->last_checkpoint + link_offset, px_buffer_bytes(&link));
		assert_fails(test, test_parse(test, chunk), PX_MALFORMED,
					 links[i] == -1 ? "malformed JFR" : "does not link to an earlier one");
	}
}

static void
refuses_a_header_that_points_astray(void **state)
{
	test_host *test = *state;
	px_bytes chunk = test_jfr_finish(one_sample(test));
	px_bytes outside = test_patch(test, chunk, METADATA_OFFSET, TEST_BYTES("\1"));
	px_bytes at_event = test_patch(test, chunk, METADATA_OFFSET + 6, TEST_BYTES("\0\x44"));

	assert_fails(test, test_parse(test, outside), PX_MALFORMED, "points outside the chunk");
	assert_fails(test, test_parse(test, at_event), PX_MALFORMED, "metadata is not there");
}

/* Thousands of events of several types and periods, so that every batch of the reader fills. */
static void
keeps_each_sample_of_a_long_chunk(void **state)
{
	static const struct
	{
		const char *type;
		const char *weight_field;
		const char *event;
	} types[] = {
		{"jdk.ObjectAllocationSample", "weight", "OBJECT_ALLOCATION_SAMPLE"},
		{"jdk.ThreadPark", "duration", "LOCK"},
		{"jdk.JavaMonitorEnter", "duration", "LOCK"},
		{"datadog.ExecutionSample", "weight", "cpu"},
	};
	test_host *test = *state;
	test_random random = {1};
	test_jfr *jfr = test_jfr_create(test, &random);
	px_buffer expected[] = {{&test->arena}, {&test->arena}, {&test->arena}};
	px_buffer *expected_of[] = {&expected[0], &expected[1], &expected[1], &expected[2]};
	px_profile *profile;

	for (int id = 0; id < 50; id++)
	{
		test_jfr_stack(jfr, id, test_format(test, "A.f%d;A.g%d", id % 7, id));
		test_jfr_constant(jfr, "java.lang.Thread", id, "osName=t%d osThreadId=%d", id, id + 1);
		test_jfr_setting(jfr, id * 100000, "datadog.ExecutionSample", "interval",
						 id % 2 ? "5" : "7");
	}
	for (int i = 0; i < 5000; i++)
	{
		uint32_t type = test_random_below(&random, px_lengthof(types));
		uint32_t stack = test_random_below(&random, 50);
		uint32_t thread = test_random_below(&random, 1 + i % 50);
		uint64_t weight = test_random_magnitude(&random) >> 20;

		test_jfr_event(jfr, types[type].type,
					   "startTime=%d stackTrace=%u eventThread=%u %s=%" PRIu64, i * 1000, stack,
					   thread, types[type].weight_field, weight);
		px_put_format(expected_of[type], "%d %u/t%u A.f%u;A.g%u 1 %" PRIu64 "\n", i, thread + 1,
					  thread, stack % 7, stack, weight);
	}
	profile = test_jfr_parse(jfr);
	for (size_t i = 0; i < px_lengthof(types); i++)
		assert_text_equal(test, px_buffer_text(expected_of[i]),
						  test_show_samples(profile, types[i].event));
}

static void
limits_the_work_that_references_can_ask_for(void **state)
{
	const size_t name_size = 1 << 20;
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);
	char *name = memset(px_alloc(&test->arena, name_size, 1), 'x', name_size);

	test->host.limits.max_work = 100000000;

	/* A pooled string, which each of many threads has as its name. */
	test_jfr_constant(jfr, "java.lang.String", 1, "%s", "");
	px_put_byte(&jfr->pools, 3);
	px_put_sized(&jfr->pools, (px_text){name, name_size});
	for (int id = 0; id < 200; id++)
	{
		test_jfr_constant(jfr, "java.lang.Thread", id, "javaName=#0201");
		test_jfr_event(jfr, "jdk.ExecutionSample", "sampledThread=%d", id);
	}
	assert_fails(test, test_jfr_parse(jfr), PX_LIMIT, "too much work");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(converts_ticks_exactly),
		host_test(survives_absurd_clocks),
		host_test(refuses_a_clock_that_does_not_run),
		host_test(counts_the_time_that_chunks_cover),
		host_test(names_the_versions_that_it_does_not_read),
		host_test(keeps_the_chunks_before_an_unfinished_one),
		host_test(reads_a_killed_jvms_chunk_up_to_its_last_flush),
		host_test(goes_by_the_size_of_a_record),
		host_test(refuses_records_of_impossible_sizes),
		host_test(does_not_read_an_event_from_the_next_record),
		host_test(refuses_checkpoints_that_do_not_link_backward),
		host_test(refuses_a_header_that_points_astray),
		host_test(keeps_each_sample_of_a_long_chunk),
		host_test(limits_the_work_that_references_can_ask_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
