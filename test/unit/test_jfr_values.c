/* JFR's types, pools and strings: all that an event refers to. */
#include "support/bytes.h"
#include "support/jfr.h"
#include "support/show.h"

#define SEEDS 40
#define FFFD "\xEF\xBF\xBD"

static const char *
lines_of(px_profile *profile, const char *event)
{
	return test_show_stacks_by(profile, event, PX_MEASURE_WEIGHT, PX_BY_LINE);
}

static void
goes_by_the_metadata_alone(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_jfr *jfr = test_jfr_create(test, &(test_random){seed});
		px_profile *profile;

		test_jfr_declare(jfr, "vendor.Point", "x:short y:double tag:java.lang.String c:char");
		test_jfr_declare(jfr, "vendor.Unwanted", "points:vendor.Point[] raw:byte[] f:float");
		test_jfr_declare(jfr, "jdk.ThreadPark",
						 "startTime:long duration:long eventThread:*java.lang.Thread "
						 "stackTrace:*jdk.types.StackTrace parkedClass:*java.lang.Class "
						 "extra:vendor.Unwanted more:*vendor.Point[] note:java.lang.String");
		test_jfr_event(jfr, "jdk.ThreadPark",
					   "startTime=7000 duration=55 eventThread=9 stackTrace=4 parkedClass=2 "
					   "extra={points=[{x=-1 tag=a} {y=0.5}] raw=[255 128]} more=[1 300] note=hi");
		test_jfr_event(jfr, "vendor.Unwanted", "f=1.5");
		test_jfr_constant(jfr, "vendor.Unwanted", 1, "points=[{x=-2 c=233}] raw=[200] f=-1");
		test_jfr_constant(jfr, "java.lang.Thread", 9, "osThreadId=77 javaName='pool;\"1\"'");
		test_jfr_checkpoint(jfr);
		test_jfr_class(jfr, 2, "java/util/concurrent/Phaser");
		test_jfr_stack(jfr, 4, "app/Main.main:3;app/Queue.take:70000@1");
		profile = test_jfr_parse(jfr);
		assert_string_equal(
			test_show_samples(profile, "wait"),
			"7 77/pool;\"1\" app.Main.main;app.Queue.take;java.util.concurrent.Phaser 1 55\n");
		assert_string_equal(
			lines_of(profile, "wait"),
			"app.Main.main:3;app.Queue.take:70000;java.util.concurrent.Phaser 55\n");
	}
}

static void
reads_the_names_of_version_1(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	jfr->major = 1;
	test_jfr_declare(jfr, "com.oracle.jdk.ExecutionSample", "stackTrace:*jdk.types.StackTrace");
	test_jfr_stack(jfr, 1, "Old.run");
	test_jfr_event(jfr, "com.oracle.jdk.ExecutionSample", "stackTrace=1");
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), "EXECUTION_SAMPLE"), "Old.run 1\n");
}

static void
decodes_every_string_encoding(void **state)
{
	static const char *const cases[][2] = {
		{"00", "os"},
		{"01", "os"},
		{"0263", "os"}, /* pooled, and not there */
		{"0304c3a9c3a8", "éè"},
		{"0304f09f9880", "😀"},
		{"0306eda0bdedb880", "😀"},
		{"030461c08062", "a" FFFD "b"},
		{"0303610062", "a" FFFD "b"},
		{"0304eda0bd61", FFFD "a"},
		{"0306edb880eda0bd", FFFD FFFD},
		{"0309eda0bdeda0bdedb880", FFFD "😀"},
		{"0304ff61e282", FFFD "a" FFFD},
		{"0402e901ac41", "é€"},
		{"0402bdb00380bc03", "😀"},
		{"0403bdb0036100", FFFD "a" FFFD},
		{"0401bdb003", FFFD},
		{"0503e900ff", "é" FFFD "ÿ"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *jfr = test_jfr_create(test, NULL);

		test_jfr_constant(jfr, "java.lang.Thread", 1, "osName=os osThreadId=5 javaName=#%s",
						  cases[i][0]);
		test_jfr_event(jfr, "jdk.ExecutionSample", "sampledThread=1");
		assert_string_equal(test_show_samples(test_jfr_parse(jfr), NULL),
							test_format(test, "0 5/%s [no stack] 1 1\n", cases[i][1]));
	}
}

static void
refuses_an_unknown_string_encoding(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);

	test_jfr_constant(jfr, "jdk.types.Symbol", 1, "string=#0600");
	assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED, "unknown encoding 6");
}

static void
names_threads(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_constant(jfr, "java.lang.Thread", 1, "osName=os javaName=java osThreadId=10");
	test_jfr_constant(jfr, "java.lang.Thread", 2, "osName=GC osThreadId=11");
	test_jfr_constant(jfr, "java.lang.Thread", 3, "virtual=1 javaThreadId=12");
	test_jfr_constant(jfr, "java.lang.Thread", 4, "osThreadId=13");
	for (int thread = 1; thread <= 5; thread++)
		test_jfr_event(jfr, "jdk.ExecutionSample", "startTime=%d000 sampledThread=%d", thread,
					   thread);
	assert_string_equal(test_show_samples(test_jfr_parse(jfr), NULL),
						"1 10/java [no stack] 1 1\n"
						"2 11/GC [no stack] 1 1\n"
						"3 12/[virtual] [no stack] 1 1\n"
						"4 13/[unknown] [no stack] 1 1\n"
						"5 -1/[unknown] [no stack] 1 1\n");
}

static void
keeps_the_weight_of_dangling_references(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_class(jfr, 1, "[[B");
	test_jfr_stack(jfr, 1, "");
	test_jfr_constant(jfr, "jdk.types.StackTrace", 2, "truncated=1 frames=[{method=99 type=99}]");
	test_jfr_stack(jfr, 3, ".alone;pkg/Alone.:-1");
	test_jfr_event(jfr, "jdk.ObjectAllocationSample", "weight=1 stackTrace=99 objectClass=1");
	test_jfr_event(jfr, "jdk.ObjectAllocationSample", "weight=2 stackTrace=1 objectClass=1");
	test_jfr_event(jfr, "jdk.ObjectAllocationSample", "weight=4 stackTrace=2 objectClass=99");
	test_jfr_event(jfr, "jdk.ObjectAllocationSample", "weight=8 stackTrace=3");
	assert_string_equal(lines_of(test_jfr_parse(jfr), "alloc"),
						"[no stack];byte[][] 3\n[truncated];unknown 4\nalone;pkg.Alone 8\n");
}

static void
takes_the_earliest_definition_of_an_id(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
	test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=2");
	test_jfr_stack(jfr, 1, "A.first");
	test_jfr_stack(jfr, 1, "A.second");
	test_jfr_checkpoint(jfr);
	test_jfr_checkpoint(jfr);
	test_jfr_stack(jfr, 1, "A.third");
	test_jfr_stack(jfr, 2, "A.later");
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), NULL), "A.first 1\nA.later 1\n");
}

static void
tells_apart_ids_that_share_their_low_bits(void **state)
{
	static const uint64_t ids[] = {0, UINT64_C(1) << 32, UINT64_C(1) << 63, UINT64_MAX};
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);

	test_jfr_stack(jfr, 1, "A.run");
	for (size_t i = 0; i < px_lengthof(ids); i++)
	{
		test_jfr_stack(jfr, ids[i], test_format(test, "B.f%zu", i));
		test_jfr_class(jfr, ids[i], test_format(test, "C%zu", i));
		test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=%" PRIu64, ids[i]);
		test_jfr_event(jfr, "jdk.ThreadPark", "duration=1 stackTrace=1 parkedClass=%" PRIu64,
					   ids[i]);
	}
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), "cpu"),
						"B.f0 1\nB.f1 1\nB.f2 1\nB.f3 1\n");
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), "LOCK"),
						"A.run;C0 1\nA.run;C1 1\nA.run;C2 1\nA.run;C3 1\n");
}

static void
starts_afresh_in_each_chunk(void **state)
{
	test_host *test = *state;
	test_random random = {1};
	px_bytes recording = TEST_BYTES("");

	for (int i = 0; i < 3; i++)
	{
		test_jfr *jfr = test_jfr_create(test, &random);

		if (i < 2)
			test_jfr_stack(jfr, 1, test_format(test, "Chunk.number%d", i));
		test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
		jfr->flags |= 2; /* "the JVM's final chunk" */
		recording = test_join(test, recording, test_jfr_finish(jfr));
	}
	assert_string_equal(test_show_stacks(test_parse(test, recording), NULL),
						"Chunk.number0 1\nChunk.number1 1\n[no stack] 1\n");
}

static void
reads_frames_that_are_kept_in_a_pool(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_declare(jfr, "jdk.types.StackTrace", "frames:*jdk.types.StackFrame[]");
	test_jfr_method(jfr, 1, "A", "outer");
	test_jfr_method(jfr, 2, "A", "inner");
	test_jfr_constant(jfr, "jdk.types.StackFrame", 5, "method=1 lineNumber=10");
	test_jfr_constant(jfr, "jdk.types.StackFrame", 6, "method=2 lineNumber=20");
	test_jfr_constant(jfr, "jdk.types.StackTrace", 1, "frames=[6 99 6 5]");
	test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
	assert_string_equal(lines_of(test_jfr_parse(jfr), NULL),
						"A.outer:10;A.inner:20;unknown;A.inner:20 1\n");
}

static void
reads_values_that_are_written_inline(void **state)
{
	test_host *test = *state;

	for (uint64_t seed = 0; seed < SEEDS; seed++)
	{
		test_jfr *jfr = test_jfr_create(test, &(test_random){seed});

		test_jfr_declare(jfr, "java.lang.Class", "name:java.lang.String");
		test_jfr_declare(jfr, "jdk.types.Method", "type:java.lang.Class name:java.lang.String");
		test_jfr_declare(jfr, "jdk.types.StackFrame",
						 "method:jdk.types.Method type:java.lang.String");
		test_jfr_declare(jfr, "jdk.ExecutionSample",
						 "startTime:long sampledThread:java.lang.Thread "
						 "stackTrace:jdk.types.StackTrace state:java.lang.String");
		for (int i = 1; i <= 2; i++)
			test_jfr_event(jfr, "jdk.ExecutionSample",
						   "startTime=%d000 sampledThread={javaName=t%d osThreadId=%d} state=S%d "
						   "stackTrace={frames=[{method={type={name=a/B} name=f%d} type=Inlined}]}",
						   i, i, i, i, i);
		assert_string_equal(test_show_samples(test_jfr_parse(jfr), NULL),
							"1 1/t1 state=S1 a.B.f1 1 1\n2 2/t2 state=S2 a.B.f2 1 1\n");
	}
}

static void
knows_whose_native_frames_are_c(void **state)
{
	test_host *test = *state;
	test_jfr *jdk = test_jfr_create(test, NULL);
	test_jfr *profiler = test_jfr_create(test, NULL);
	px_profile *profile;

	test_jfr_stack(jdk, 1, "java/io/File.read@3");
	test_jfr_event(jdk, "jdk.ExecutionSample", "stackTrace=1");
	test_jfr_as_async_profiler(profiler);
	test_jfr_stack(profiler, 1, "Main.run;libjvm.so.Heap::grow:0@4;/lib/libc.so.6.read@3;.sys@5");
	test_jfr_event(profiler, "jdk.ExecutionSample", "stackTrace=1");
	profile = test_parse(test, test_join(test, test_jfr_finish(profiler), test_jfr_finish(jdk)));
	assert_string_equal(test_show_stacks(profile, NULL),
						"Main.run;Heap::grow;read;sys 1\njava.io.File.read 1\n");
	assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_MODULE),
						"[default package];libjvm.so;libc.so.6;[kernel] 1\njava.io 1\n");
}

static void
refuses_types_that_cannot_be_skipped(void **state)
{
	static const char *const fields[] = {"next:Odd", "next:Empty", "next:Empty[]",
										 "next:Undeclared"};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(fields); i++)
	{
		test_jfr *jfr = test_jfr_create(test, NULL);

		test_jfr_declare(jfr, "Empty", "");
		test_jfr_declare(jfr, "Odd", fields[i]);
		test_jfr_constant(jfr, "Odd", 1, "next=#020000");
		assert_fails(test, test_jfr_parse(jfr), PX_MALFORMED,
					 "undeclared, empty or nested too deeply");
	}
}

static void
gives_up_on_a_name_that_refers_to_itself(void **state)
{
	test_jfr *jfr = test_jfr_create(*state, NULL);

	test_jfr_declare(jfr, "jdk.types.Symbol", "string:*jdk.types.Symbol");
	test_jfr_constant(jfr, "jdk.types.Symbol", 1, "string=1");
	test_jfr_constant(jfr, "jdk.types.Method", 1, "name=1");
	test_jfr_constant(jfr, "jdk.types.StackTrace", 1, "frames=[{method=1}]");
	test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), NULL), "unknown 1\n");
}

static void
limits_the_depth_of_a_stack(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = test_jfr_create(test, NULL);

	test_jfr_stack(jfr, 1, "A.a;A.b;A.c");
	test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
	test->host.limits.max_stack_depth = 3;
	assert_string_equal(test_show_stacks(test_jfr_parse(jfr), NULL), "A.a;A.b;A.c 1\n");
	test->host.limits.max_stack_depth = 2;
	assert_fails(test, test_jfr_parse(jfr), PX_LIMIT, "3; profilex.max_stack_depth allows 2");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(goes_by_the_metadata_alone),
		host_test(reads_the_names_of_version_1),
		host_test(decodes_every_string_encoding),
		host_test(refuses_an_unknown_string_encoding),
		host_test(names_threads),
		host_test(keeps_the_weight_of_dangling_references),
		host_test(takes_the_earliest_definition_of_an_id),
		host_test(tells_apart_ids_that_share_their_low_bits),
		host_test(starts_afresh_in_each_chunk),
		host_test(reads_frames_that_are_kept_in_a_pool),
		host_test(reads_values_that_are_written_inline),
		host_test(knows_whose_native_frames_are_c),
		host_test(refuses_types_that_cannot_be_skipped),
		host_test(gives_up_on_a_name_that_refers_to_itself),
		host_test(limits_the_depth_of_a_stack),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
