/* hiperf's reports: names, threads, events and framing, and the hand-written decoder of samples. */
#include "wire/protobuf.h"
#include "proto/hiperf.pb-c.h"
#include "support/hiperf.h"
#include "support/random.h"
#include "support/show.h"

#define FFFD "\xEF\xBF\xBD"

static px_profile *
parse_report(test_host *test, px_buffer *report)
{
	return test_parse(test, test_hiperf_finish(report));
}

static void
names_frames(void **state)
{
	static const struct
	{
		test_hiperf_frame frame;
		const char *name;
		const char *module;
	} cases[] = {
		{{0, 0, 0x10}, "main", "shop"},
		{{0, 1, 0}, "shop::pay()@@V1", "shop"},
		{{0, 3, 0}, "caf" FFFD, "shop"},
		{{0, 2, 0}, "[shop]", "shop"},
		{{0, 4, 0}, "[shop]", "shop"},
		{{0, -1, TEST_ABSENT}, "[shop]", "shop"},
		{{0, TEST_ABSENT, 0}, "[shop]", "shop"},
		{{0, -1, 0xAB0}, "shop+0xab0", "shop"},
		{{TEST_ABSENT, TEST_ABSENT, 0}, "[unknown]", "[unknown]"},
		{{TEST_ABSENT, 0, 0}, "[unknown]", "[unknown]"},
		{{99, 0, 0}, "[unknown]", "[unknown]"},
		{{7, -1, 0}, "[kernel.kallsyms]", "[kernel.kallsyms]"},
		{{8, -1, 0x10}, "[unknown]", "[unknown]"},
		{{UINT32_MAX, 0, 0}, "draw:[url:entry|a.ts:3:1]", "entry.hap"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		px_buffer report = test_hiperf_start(test);
		px_profile *profile;

		test_hiperf_file(&report, 0, "/bin/shop", "main,_ZN4shop3payEv@@V1,,caf\xC3,");
		test_hiperf_add(&report, &(test_hiperf_sample){0, 1, 5, 0, 1, {cases[i].frame}});
		test_hiperf_file(&report, 7, "[kernel.kallsyms]", "");
		test_hiperf_file(&report, 8, "/folder/", "");
		test_hiperf_file(&report, UINT32_MAX, "/app/entry.hap", "draw:[url:entry|a.ts:3:1],");
		profile = parse_report(test, &report);
		assert_string_equal(test_show_stacks(profile, NULL),
							test_format(test, "%s 5\n", cases[i].name));
		assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_MODULE),
							test_format(test, "%s 5\n", cases[i].module));
	}
}

static void
joins_frames_by_name_and_keeps_recursion(void **state)
{
	test_host *test = *state;
	px_buffer report = test_hiperf_start(test);

	test_hiperf_file(&report, 0, "/a", "main,walk,walk,");
	test_hiperf_file(&report, 1, "/b", "walk,");
	test_hiperf_add(&report, &(test_hiperf_sample){1, 1, 1, 0, 3, {{0, 1}, {0, 1}, {0, 0}}});
	test_hiperf_add(&report, &(test_hiperf_sample){2, 1, 2, 0, 3, {{1, 0}, {0, 2}, {0, 0}}});
	test_hiperf_add(&report, &(test_hiperf_sample){3, 1, 4});
	assert_string_equal(test_show_stacks(parse_report(test, &report), NULL),
						"[no stack] 4\nmain;walk;walk 3\n");
	test->host.limits.max_stack_depth = 2;
	assert_fails(test, test_parse(test, px_buffer_bytes(&report)), PX_LIMIT, "stack depth");
}

static void
names_threads(void **state)
{
	test_host *test = *state;
	px_buffer report = test_hiperf_start(test);

	test_hiperf_thread(&report, 1, 100, "/bin/shop");
	test_hiperf_thread(&report, 2, 100, "");
	test_hiperf_thread(&report, 3, 300, "cut\xE5\xB7");
	for (uint32_t tid = 5; tid-- > 0;)
		test_hiperf_add(&report, &(test_hiperf_sample){7000 + 1000 * tid, tid, 1});
	test_hiperf_thread(&report, 1, 100, "worker");
	test_hiperf_thread(&report, 1, 100, "");
	assert_string_equal(test_show_samples(parse_report(test, &report), NULL),
						"0 0/swapper [no stack] 1 1\n"
						"1 1/worker pid=100 [no stack] 1 1\n"
						"2 2/tid 2 pid=100 [no stack] 1 1\n"
						"3 3/cut" FFFD " pid=300 [no stack] 1 1\n"
						"4 4/tid 4 [no stack] 1 1\n");
}

static void
describes_events_and_the_recording(void **state)
{
	test_host *test = *state;
	px_buffer report = test_hiperf_start(test);
	px_buffer message = {&test->arena};
	px_profile *profile;

	test_hiperf_info(&report, "hw-cpu-cycles,sw-task-clock:u,sw-page-faults,,unused,", "shop -v");
	for (uint32_t event = 0; event < 6; event++)
		if (event != 4)
			test_hiperf_add(&report,
							&(test_hiperf_sample){9000 - 1000 * event, 1, 10 + event, event});
	for (int lost = 2; lost <= 3; lost++)
	{
		test_put_varint_field(&message, 2, lost);
		test_hiperf_record(&report, TEST_HIPERF_TOTALS, &message);
	}
	test_hiperf_record(&report, 6, &message); /* a kind of record from the future */
	profile = parse_report(test, &report);
	assert_string_equal(test_show_events(profile), "event 3 other count 1 13\n"
												   "event 5 other count 1 15\n"
												   "hw-cpu-cycles cpu count 1 10\n"
												   "sw-page-faults other count 1 12\n"
												   "sw-task-clock:u cpu nanoseconds 1 11\n");
	assert_string_equal(test_show_stacks(profile, "cpu"), "[no stack] 11\n");
	assert_int_equal(profile->summary.lost, 5);
	assert_int_equal(profile->summary.started_us, 4);
	assert_int_equal(profile->summary.ended_us, 9);
	assert_text_equal(test, profile->summary.metadata[0].key, "workload_cmd");
	assert_text_equal(test, profile->summary.metadata[0].value, "shop -v");
}

static void
insists_on_its_framing(void **state)
{
	test_host *test = *state;
	px_buffer report = test_hiperf_start(test);
	px_bytes empty = test_hiperf_finish(&report);

	assert_string_equal(test_show_events(test_parse(test, empty)), "");
	assert_fails(test, test_parse(test, (px_bytes){empty.data, empty.size - 4}), PX_MALFORMED,
				 "malformed hiperf report: At byte 12, the data is cut short");
	assert_fails(test, test_parse(test, test_patch(test, empty, 12, TEST_BYTES("\1"))),
				 PX_MALFORMED, "cut short");
	assert_fails(test, test_parse(test, test_join(test, empty, TEST_BYTES("x"))), PX_MALFORMED,
				 "1 bytes follow");
	assert_fails(test, test_parse(test, test_patch(test, empty, 10, TEST_BYTES("\2"))),
				 PX_UNSUPPORTED, "has version 2");
}

static void
refuses_weights_that_do_not_fit(void **state)
{
	static const uint64_t weights[] = {UINT64_MAX, INT64_MAX};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(weights); i++)
	{
		px_buffer report = test_hiperf_start(test);

		test_hiperf_add(&report, &(test_hiperf_sample){.weight = 1});
		test_hiperf_add(&report, &(test_hiperf_sample){.weight = weights[i]});
		assert_fails(test, parse_report(test, &report), PX_OVERFLOW, "out of range");
	}
}

/* Sometimes padded, and sometimes with bits that a 32-bit field drops. */
static void
put_odd_varint_field(test_random *random, px_buffer *message, uint32_t field, uint64_t value)
{
	if (test_random_below(random, 16) == 0)
		value |= UINT64_C(1) << 32;
	test_put_varint_field(message, field, value);
	if (value < UINT32_MAX && test_random_below(random, 8) == 0)
	{
		message->data[message->size - 1] |= 0x80;
		px_put_byte(message, 0);
	}
}

static void
put_unknown_field(test_random *random, px_buffer *message)
{
	uint32_t field = 6 + test_random_below(random, 3000);
	uint32_t wire_type = test_random_below(random, 4);

	if (wire_type == 0)
		test_put_varint_field(message, field, test_random_magnitude(random));
	else if (wire_type == 1)
		test_put_string_field(message, field, "\x1A\xFF");
	else
		test_put_fixed_field(message, field, test_random_word(random), wire_type == 2 ? 4 : 8);
}

static void
put_random_frame(test_random *random, px_buffer *sample)
{
	px_buffer frame = {sample->arena};
	bool is_in_order = test_random_below(random, 2);
	uint32_t count = is_in_order ? 4 : test_random_below(random, 7);

	for (uint32_t i = 0; i < count; i++)
	{
		uint32_t field = 1 + (is_in_order ? i : test_random_below(random, 5));

		if (field == 5)
			put_unknown_field(random, &frame);
		else if (field == 1 || field == 4)
			put_odd_varint_field(random, &frame, field, test_random_magnitude(random));
		else
			put_odd_varint_field(random, &frame, field, (int64_t) test_random_below(random, 5) - 1);
	}
	test_put_message_field(sample, 3, &frame);
}

/* Fields come in any order, any number of times. */
static px_buffer
random_sample(test_host *test, test_random *random)
{
	px_buffer sample = {&test->arena};

	for (uint32_t left = test_random_below(random, 14); left > 0; left--)
	{
		uint32_t field = 1 + test_random_below(random, 9);

		if (field == 3 || field > 6)
			put_random_frame(random, &sample);
		else if (field == 6)
			put_unknown_field(random, &sample);
		else
			put_odd_varint_field(random, &sample, field,
								 field == 5 ? test_random_below(random, 3)
											: test_random_magnitude(random) >> 8);
	}
	return sample;
}

/* What protobuf-c makes of the sample, in a report whose files 0 and 1 have three functions each.
 */
static void
put_expected_stack(px_buffer *out, const Hiperf__Sample *sample)
{
	for (size_t i = sample->n_frames; i-- > 0;)
	{
		const Hiperf__Frame *frame = sample->frames[i];

		if (!frame->has_file_id || frame->file_id > 1)
			px_put_format(out, "[unknown]");
		else if (frame->has_function && frame->function >= 0 && frame->function < 3)
			px_put_format(out, "f%u%d", frame->file_id, frame->function);
		else if (frame->address_in_file != 0)
			px_put_format(out, "lib%u+0x%" PRIx64, frame->file_id, frame->address_in_file);
		else
			px_put_format(out, "[lib%u]", frame->file_id);
		px_put_format(out, "%s", i > 0 ? ";" : "");
	}
	if (sample->n_frames == 0)
		px_put_format(out, "[no stack]");
}

static void
put_expected_sample(px_buffer *out, const Hiperf__Sample *sample)
{
	px_put_format(out, "%" PRIu64 " event %u, thread %u: ", sample->time_ns / 1000, sample->event,
				  sample->tid);
	put_expected_stack(out, sample);
	px_put_format(out, " %" PRIu64 "\n", sample->weight);
}

static const char *
show_only_sample(test_host *test, px_profile *profile)
{
	px_text event = profile->summary.series[0].event;

	return test_format(test, "%" PRId64 " %.*s, thread %" PRId64 ": %s",
					   profile->summary.started_us, (int) event.size, event.data,
					   px_profile_contexts(profile)->items[0].thread_id,
					   test_show_stacks(profile, NULL));
}

static void
decodes_samples_as_protobuf_c_does(void **state)
{
	test_host *test = *state;
	test_random random = {1};

	for (int i = 0; i < 1500; i++)
	{
		px_buffer report = test_hiperf_start(test);
		px_buffer sample = random_sample(test, &random);
		px_input input = {&test->host, "malformed sample", PX_MALFORMED, px_buffer_bytes(&sample)};
		px_buffer expected = {&test->arena};

		put_expected_sample(&expected, px_unpack_message(&test->arena, &hiperf__sample__descriptor,
														 px_cursor_of(&input)));
		test_hiperf_file(&report, 0, "/lib0", "f00,f01,f02,");
		test_hiperf_file(&report, 1, "/lib1", "f10,f11,f12,");
		test_hiperf_record(&report, TEST_HIPERF_SAMPLE, &sample);
		assert_text_equal(test, px_buffer_text(&expected),
						  show_only_sample(test, parse_report(test, &report)));
	}
}

/* A frame, or an unknown field whose content looks like one. */
static void
put_frame_or_decoy(test_random *random, px_buffer *sample)
{
	px_buffer frame = {sample->arena};
	px_buffer decoy = {sample->arena};

	test_put_varint_field(&frame, 2, test_random_below(random, 2));
	test_put_varint_field(&frame, 3, test_random_below(random, 2));
	if (test_random_below(random, 4) > 0)
		test_put_message_field(sample, 3, &frame);
	else
	{
		test_put_message_field(&decoy, 3, &frame);
		test_put_message_field(sample, 9, &decoy);
	}
}

/* Neighbours often end in the same bytes, which need not be the same frames. */
static void
decodes_each_stack_whatever_came_before(void **state)
{
	test_host *test = *state;
	test_random random = {2};
	px_buffer report = test_hiperf_start(test);
	px_buffer expected = {&test->arena};

	test_hiperf_file(&report, 0, "/lib0", "f00,f01,f02,");
	test_hiperf_file(&report, 1, "/lib1", "f10,f11,f12,");
	for (int i = 0; i < 5000; i++)
	{
		px_buffer sample = {&test->arena};
		Hiperf__Sample *decoded;

		test_put_varint_field(&sample, 1, 1000 * i);
		for (uint32_t left = test_random_below(&random, 7); left > 0; left--)
			put_frame_or_decoy(&random, &sample);
		decoded = hiperf__sample__unpack(NULL, sample.size, sample.data);
		px_put_format(&expected, "%d 0/swapper ", i);
		put_expected_stack(&expected, decoded);
		px_put_format(&expected, " 1 0\n");
		hiperf__sample__free_unpacked(decoded, NULL);
		test_hiperf_record(&report, TEST_HIPERF_SAMPLE, &sample);
	}
	assert_text_equal(test, px_buffer_text(&expected),
					  test_show_samples(parse_report(test, &report), NULL));
}

static void
refuses_samples_that_protobuf_c_refuses(void **state)
{
	const px_bytes samples[] = {
		TEST_BYTES("\x08"),				/* a time with no value */
		TEST_BYTES("\x08\x80"),			/* or half of one */
		TEST_BYTES("\x0A\0"),			/* or of the wrong wire type */
		TEST_BYTES("\x18\1"),			/* a frame that is a number */
		TEST_BYTES("\x1A\3\x10\0"),		/* or is too long */
		TEST_BYTES("\x1A\1\x10\x08\1"), /* or ends inside a field */
		TEST_BYTES("\x1A\2\x12\0"),		/* or has a file id that is text */
		TEST_BYTES("\x37"),				/* wire type 7 */
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(samples); i++)
	{
		px_buffer report = test_hiperf_start(test);
		px_buffer sample = {&test->arena};

		assert_null(hiperf__sample__unpack(NULL, samples[i].size, samples[i].data));
		px_put_text(&sample, px_as_text(samples[i]));
		test_hiperf_record(&report, TEST_HIPERF_SAMPLE, &sample);
		assert_fails(test, parse_report(test, &report), PX_MALFORMED, "malformed hiperf report");
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(names_frames),
		host_test(joins_frames_by_name_and_keeps_recursion),
		host_test(names_threads),
		host_test(describes_events_and_the_recording),
		host_test(insists_on_its_framing),
		host_test(refuses_weights_that_do_not_fit),
		host_test(decodes_samples_as_protobuf_c_does),
		host_test(decodes_each_stack_whatever_came_before),
		host_test(refuses_samples_that_protobuf_c_refuses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
