/* What JFR's events mean: weights, labels, sampling periods and leaks. */
#include "formats/parse.h"
#include "support/archive.h"
#include "support/bytes.h"
#include "support/jfr.h"
#include "support/show.h"

#define SECOND_NS INT64_C(1000000000)

static px_profile *
parse_chunks(test_jfr *first, test_jfr *second)
{
	return test_parse(first->test,
					  test_join(first->test, test_jfr_finish(first), test_jfr_finish(second)));
}

static const char *
nanoseconds_of(px_profile *profile, const char *event)
{
	return test_show_stacks_by(profile, event, PX_MEASURE_NANOSECONDS, PX_BY_FUNCTION);
}

static void
weighs_every_event(void **state)
{
	static const struct
	{
		const char *type;
		const char *value;
		const char *event;
		const char *totals; /* kind, unit, samples and weight */
		const char *stack;
	} cases[] = {
		{"jdk.ExecutionSample", "", "EXECUTION_SAMPLE", "cpu samples 1 1", " 1"},
		{"jdk.NativeMethodSample", "", "NATIVE_METHOD_SAMPLE", "other samples 1 1", " 1"},
		{"profiler.WallClockSample", "samples=7", "WALL_CLOCK_SAMPLE", "wall samples 7 7", " 7"},
		{"jdk.CPUTimeSample", "samplingPeriod=8", "CPU_TIME_SAMPLE", "cpu samples 1 1", " 1"},
		{"jdk.ObjectAllocationInNewTLAB", "objectClass=1 allocationSize=16 tlabSize=4096",
		 "OBJECT_ALLOCATION_IN_NEW_TLAB", "alloc bytes 1 4096", ";a.B[] 4096"},
		{"jdk.ObjectAllocationInNewTLAB", "objectClass=1 allocationSize=16",
		 "OBJECT_ALLOCATION_IN_NEW_TLAB", "alloc bytes 1 16", ";a.B[] 16"},
		{"jdk.ObjectAllocationOutsideTLAB", "objectClass=1 allocationSize=5000000000",
		 "OBJECT_ALLOCATION_OUTSIDE_TLAB", "alloc bytes 1 5000000000", ";a.B[] 5000000000"},
		{"jdk.ObjectAllocationSample", "objectClass=1 weight=99", "OBJECT_ALLOCATION_SAMPLE",
		 "alloc bytes 1 99", ";a.B[] 99"},
		{"profiler.LiveObject", "objectClass=1 allocationSize=24 allocationTime=5",
		 "PROFILER_LIVE_OBJECT", "heap bytes 1 24", ";a.B[] 24"},
		{"jdk.JavaMonitorEnter", "monitorClass=1 duration=101", "LOCK", "lock nanoseconds 1 50",
		 ";a.B[] 50"},
		{"jdk.ThreadPark", "parkedClass=1 duration=8", "LOCK", "lock nanoseconds 1 4", ";a.B[] 4"},
		{"profiler.NativeLock", "duration=6", "NATIVE_LOCK", "lock nanoseconds 1 3", " 3"},
		{"jdk.MethodTrace", "method=1 duration=4", "METHOD_TRACE", "other nanoseconds 1 2",
		 ";a.C.traced 2"},
		{"jdk.MethodTrace", "duration=4", "METHOD_TRACE", "other nanoseconds 1 2", " 2"},
		{"datadog.ExecutionSample", "weight=3", "DATADOG_EXECUTION_SAMPLE", "cpu samples 1 3",
		 " 3"},
		{"datadog.ObjectSample", "objectClass=1 size=10 weight=2.56", "DATADOG_OBJECT_SAMPLE",
		 "alloc bytes 1 26", ";a.B[] 26"},
	};
	test_host *test = *state;
	test_random random = {1};

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *jfr = test_jfr_create(test, &random);
		px_profile *profile;

		jfr->ticks_per_second = 2 * SECOND_NS;
		test_jfr_class(jfr, 1, "[La/B;");
		test_jfr_method(jfr, 1, "a/C", "traced");
		test_jfr_stack(jfr, 1, "Main.run");
		test_jfr_event(jfr, cases[i].type, "stackTrace=1 %s", cases[i].value);
		profile = test_jfr_parse(jfr);
		assert_string_equal(test_show_events(profile),
							test_format(test, "%s %s\n", cases[i].event, cases[i].totals));
		assert_string_equal(test_show_stacks(profile, cases[i].event),
							test_format(test, "Main.run%s\n", cases[i].stack));
	}
}

static void
refuses_weights_that_do_not_fit(void **state)
{
	static const char *const cases[][2] = {
		{"datadog.ObjectSample", "size=1 weight=nan"},
		{"datadog.ObjectSample", "size=1000 weight=1e30"},
		{"jdk.ThreadPark", "duration=4611686018427387904"},
		{"jdk.ObjectAllocationSample", "weight=4611686018427387904"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *jfr = test_jfr_create(test, NULL);

		jfr->ticks_per_second = 1000;
		test_jfr_event(jfr, cases[i][0], "%s", cases[i][1]);
		test_jfr_event(jfr, cases[i][0], "%s", cases[i][1]);
		assert_fails(test, test_jfr_parse(jfr), PX_OVERFLOW, "out of range");
	}
}

static test_jfr *
sample_each_state(test_host *test, bool is_async_profiler)
{
	test_jfr *jfr = test_jfr_create(test, NULL);

	if (is_async_profiler)
		test_jfr_as_async_profiler(jfr);
	for (int id = TEST_JFR_RUNNABLE; id <= TEST_JFR_DEFAULT_STATE; id++)
		test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=%d000 state=%d", id, id);
	return jfr;
}

static void
knows_wall_samples_by_their_state(void **state)
{
	px_profile *profile = test_jfr_parse(sample_each_state(*state, true));

	assert_string_equal(test_show_samples(profile, "wall"),
						"1 -1/[unknown] state=STATE_RUNNABLE [no stack] 1 1\n"
						"2 -1/[unknown] state=STATE_SLEEPING [no stack] 1 1\n");
	assert_string_equal(test_show_samples(profile, "cpu"),
						"3 -1/[unknown] state=STATE_DEFAULT [no stack] 1 1\n");
	assert_string_equal(test_show_events(test_jfr_parse(sample_each_state(*state, false))),
						"EXECUTION_SAMPLE cpu samples 3 3\n");
}

static void
follows_a_period_that_changes(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);
	px_profile *profile;

	test_jfr_stack(jfr, 1, "A.early");
	test_jfr_stack(jfr, 2, "A.late");
	test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=500 stackTrace=2");
	test_jfr_setting(jfr, 500, "jdk.ExecutionSample", "period", "1 s");
	test_jfr_setting(jfr, 100, "jdk.ExecutionSample", "period", "20 ms");
	test_jfr_setting(jfr, 200, "jdk.ExecutionSample", "period", "everyChunk");
	test_jfr_setting(jfr, 200, "jdk.NativeMethodSample", "period", "7 us");
	test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=50 stackTrace=1");
	test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=499 stackTrace=1");
	test_jfr_event(jfr, "jdk.NativeMethodSample", "startTime=300");
	profile = test_jfr_parse(jfr);
	assert_string_equal(nanoseconds_of(profile, "cpu"), "A.early 40000000\nA.late 1000000000\n");
	assert_string_equal(nanoseconds_of(profile, "NATIVE_METHOD_SAMPLE"), "[no stack] 7000\n");
	assert_int_equal(test->warning_count, 0);
	assert_string_equal(test_show_stacks(profile, "cpu"), "A.early 2\nA.late 1\n");
	assert_contains(test->warning, "unlike periods");
}

static void
reads_async_profilers_intervals(void **state)
{
	static const struct
	{
		const char *engine;
		const char *interval;
		const char *wall;
		int64_t cpu_ns; /* 0 if unknown */
		int64_t wall_ns;
	} cases[] = {
		{"cpu", "0", NULL, 10000000, 0},	  {"itimer", "5000", "0", 5000, 50000000},
		{"ctimer", "5000", "70", 5000, 70},	  {"cpu-clock", "9", NULL, 9, 0},
		{"wall", "0", NULL, -1, 50000000},	  {"wall", "2000", NULL, -1, 2000},
		{"cycles", "1000000", "300", 0, 300}, {"java.lang.Thread.start", "0", NULL, 0, 0},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *jfr = sample_each_state(test, true);
		px_profile *profile;

		test_jfr_setting(jfr, 0, "jdk.ExecutionSample", "interval", cases[i].interval);
		if (cases[i].wall)
			test_jfr_setting(jfr, 0, "jdk.ExecutionSample", "wall", cases[i].wall);
		test_jfr_setting(jfr, 0, "jdk.ActiveRecording", "event", cases[i].engine);
		profile = test_jfr_parse(jfr);
		if (cases[i].cpu_ns >= 0)
			assert_int_equal(profile->summary.series[0].period_ns, cases[i].cpu_ns);
		assert_int_equal(profile->summary.series[1].period_ns, cases[i].wall_ns);
	}
}

static px_profile *
parse_with_gap(test_host *test, int64_t gap_ns)
{
	test_jfr *first = sample_each_state(test, true);
	test_jfr *second = sample_each_state(test, true);

	test_jfr_setting(first, 0, "jdk.ExecutionSample", "interval", "3000");
	second->start_ns += first->duration_ns + gap_ns;
	return parse_chunks(first, second);
}

static void
hands_a_period_on_to_the_next_chunk_of_the_same_run(void **state)
{
	test_host *test = *state;
	px_profile *another_run = parse_with_gap(test, 60 * SECOND_NS);

	assert_string_equal(nanoseconds_of(parse_with_gap(test, 1000), "cpu"), "[no stack] 6000\n");
	assert_fails(test, nanoseconds_of(another_run, "cpu"), PX_BAD_ARGUMENT, "no known sampling");
}

static void
takes_other_samplers_periods(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);
	px_profile *profile;

	jfr->ticks_per_second = 2 * SECOND_NS;
	test_jfr_event(jfr, "jdk.CPUTimeSample", "samplingPeriod=8000");
	test_jfr_event(jfr, "jdk.CPUTimeSample", "samplingPeriod=16000");
	test_jfr_event(jfr, "jdk.CPUTimeSamplesLost", "lostSamples=3");
	test_jfr_event(jfr, "jdk.CPUTimeSamplesLost", "lostSamples=4");
	test_jfr_setting(jfr, 0, "datadog.ExecutionSample", "interval", "500");
	test_jfr_event(jfr, "datadog.ExecutionSample", "weight=3");
	profile = test_jfr_parse(jfr);
	assert_string_equal(nanoseconds_of(profile, "cpu"), "[no stack] 12000\n");
	assert_string_equal(nanoseconds_of(profile, "DATADOG_EXECUTION_SAMPLE"), "[no stack] 1500\n");
	assert_int_equal(profile->summary.lost, 7);
}

static void
labels_datadogs_samples(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, &(test_random){3});

	test_jfr_constant(jfr, "profiler.types.AttributeValue", 4, "value=servlet.request");
	test_jfr_event(jfr, "datadog.ExecutionSample",
				   "weight=1 spanId=-1 localRootSpanId=12 _dd.trace.operation=4");
	test_jfr_event(jfr, "datadog.ExecutionSample", "startTime=1000 weight=1");
	assert_string_equal(test_show_samples(test_jfr_parse(jfr), NULL),
						"0 -1/[unknown] _dd.trace.operation=servlet.request localRootSpanId=12 "
						"spanId=18446744073709551615 [no stack] 1 1\n"
						"1 -1/[unknown] [no stack] 1 1\n");
}

static void
joins_the_halves_of_a_trace_id(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_declare(jfr, "jdk.ExecutionSample", "spanId:long traceIdHi:long traceIdLo:long");
	test_jfr_event(jfr, "jdk.ExecutionSample", "spanId=7 traceIdHi=-2 traceIdLo=255");
	test_jfr_event(jfr, "jdk.ExecutionSample", "spanId=8");
	assert_string_equal(
		test_show_samples(test_jfr_parse(jfr), NULL),
		"0 -1/[unknown] spanId=7 traceId=fffffffffffffffe00000000000000ff [no stack] 1 1\n"
		"0 -1/[unknown] spanId=8 [no stack] 1 1\n");
}

/* Context 5 has the label region=eu, and one whose value is not in the file. */
static px_bytes
label_file(test_host *test)
{
	static const char *const texts[] = {"region", "eu", "GET /\xFF"};
	px_buffer file = {&test->arena};
	px_buffer entry = {&test->arena};
	px_buffer labels = {&test->arena};

	for (int i = 0; i < 2; i++)
	{
		test_put_varint_field(&entry, 1, 1 + i);
		test_put_varint_field(&entry, 2, i == 0 ? 2 : 99);
		test_put_message_field(&labels, 1, &entry);
	}
	test_put_varint_field(&entry, 1, 5);
	test_put_message_field(&entry, 2, &labels);
	test_put_message_field(&file, 1, &entry);
	for (size_t i = 0; i < px_lengthof(texts); i++)
	{
		test_put_varint_field(&entry, 1, 1 + i);
		test_put_string_field(&entry, 2, texts[i]);
		test_put_message_field(&file, 2, &entry);
	}
	return px_buffer_bytes(&file);
}

static const char *
labelled_samples(test_host *test, px_bytes labels)
{
	test_jfr *jfr = test_jfr_create(test, NULL);
	px_parse_options options = {.jfr_labels = labels};

	test_jfr_declare(jfr, "jdk.ExecutionSample", "spanId:long spanName:long contextId:long");
	test_jfr_event(jfr, "jdk.ExecutionSample", "spanId=77 spanName=3 contextId=5");
	return test_show_samples(
		test_open(test, px_parse(&test->arena, test_jfr_finish(jfr), &options)), NULL);
}

static void
takes_label_text_from_the_label_file(void **state)
{
	test_host *test = *state;
	const char *named =
		"0 -1/[unknown] contextId=5 region=eu spanId=77 spanName=GET /\xEF\xBF\xBD [no stack] 1 1\n";

	assert_string_equal(labelled_samples(test, TEST_BYTES("")),
						"0 -1/[unknown] contextId=5 spanId=77 spanName=3 [no stack] 1 1\n");
	assert_string_equal(labelled_samples(test, label_file(test)), named);
	assert_string_equal(labelled_samples(test, test_gzip(test, label_file(test))), named);
	assert_fails(test, labelled_samples(test, TEST_BYTES("\x0A\x7F")), PX_MALFORMED, "label file");
}

static void
call_heap(test_jfr *jfr, int microseconds, int address, int size)
{
	if (size < 0)
		test_jfr_event(jfr, "profiler.Free", "startTime=%d000 address=%d", microseconds, address);
	else
		test_jfr_event(jfr, "profiler.Malloc", "startTime=%d000 address=%d size=%d stackTrace=1",
					   microseconds, address, size);
}

static void
finds_leaks_across_chunks(void **state)
{
	const int freed = -1;
	test_jfr *first = test_jfr_create(*state, NULL);
	test_jfr *second = test_jfr_create(*state, NULL);
	px_profile *profile;

	test_jfr_stack(first, 1, "A.first");
	test_jfr_stack(second, 1, "A.second");
	call_heap(first, 1, 10, 1); /* never freed */
	call_heap(first, 2, 20, 2); /* freed in the next chunk, at an earlier tick */
	call_heap(second, 1, 20, freed);
	call_heap(first, 4, 30, freed); /* written before its malloc */
	call_heap(first, 3, 30, 4);
	call_heap(first, 5, 40, 8); /* replaced */
	call_heap(second, 6, 40, 16);
	call_heap(first, 7, 50, 32); /* cleared by a malloc of nothing */
	call_heap(first, 8, 50, 0);
	call_heap(second, 9, 60, freed); /* a tie goes by the order in the file */
	call_heap(second, 9, 60, 64);
	profile = parse_chunks(first, second);
	assert_string_equal(test_show_events(profile),
						"MALLOC alloc bytes 8 127\nMALLOC_LEAK heap bytes 3 81\n");
	assert_string_equal(test_show_samples(profile, "heap"), "1 -1/[unknown] A.first 1 1\n"
															"6 -1/[unknown] A.second 1 16\n"
															"9 -1/[unknown] A.second 1 64\n");
}

static void
keeps_the_jvms_name_but_not_its_arguments(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);
	const px_summary *summary;

	test_jfr_event(jfr, "jdk.JVMInformation", "jvmName=VM jvmVersion=25 jvmArguments=-Dsecret=1");
	summary = &test_jfr_parse(jfr)->summary;
	assert_int_equal(summary->metadata_count, 2);
	assert_text_equal(test, summary->metadata[0].value, "VM");
	assert_text_equal(test, summary->metadata[1].value, "25");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(weighs_every_event),
		host_test(refuses_weights_that_do_not_fit),
		host_test(knows_wall_samples_by_their_state),
		host_test(follows_a_period_that_changes),
		host_test(reads_async_profilers_intervals),
		host_test(hands_a_period_on_to_the_next_chunk_of_the_same_run),
		host_test(takes_other_samplers_periods),
		host_test(labels_datadogs_samples),
		host_test(joins_the_halves_of_a_trace_id),
		host_test(takes_label_text_from_the_label_file),
		host_test(finds_leaks_across_chunks),
		host_test(keeps_the_jvms_name_but_not_its_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
