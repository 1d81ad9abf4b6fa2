/* Where a kind differs from what the recorder wrote: sampled sizes, first samples, parks, batches.
 */
#include "formats/jfr/parks.h"
#include "support/bytes.h"
#include "support/jfr.h"
#include "support/show.h"

#define SECOND_NS INT64_C(1000000000)

#define assert_stacks(profile, event, stacks) \
	assert_string_equal(test_show_stacks(profile, event), stacks)

/* Its stacks 1 to 4 are A.a to A.d. */
static test_jfr *
chunk_at(test_host *test, int64_t start_ns)
{
	test_jfr *jfr = test_jfr_create(test, NULL);

	jfr->start_ns += start_ns;
	jfr->start_ticks = start_ns;
	for (int i = 0; i < 4; i++)
		test_jfr_stack(jfr, i + 1, test_format(test, "A.%c", 'a' + i));
	return jfr;
}

static test_jfr *
profiler_chunk(test_host *test, int64_t start_ns, const char *version, const char *name,
			   const char *value)
{
	test_jfr *jfr = chunk_at(test, start_ns);

	test_jfr_as_async_profiler(jfr);
	if (version)
	{
		test_jfr_setting(jfr, 0, "jdk.ActiveRecording", "version", version);
		test_jfr_setting(jfr, 0, "jdk.ActiveRecording", name, value);
	}
	return jfr;
}

static px_profile *
parse_both(test_jfr *first, test_jfr *second)
{
	return test_parse(first->test,
					  test_join(first->test, test_jfr_finish(first), test_jfr_finish(second)));
}

static void
scales_up_what_was_sampled_at_an_interval(void **state)
{
	static const char *const cases[][5] = {
		{"lock", "jdk.JavaMonitorEnter", "duration", "LOCK", "lock"},
		{"lock", "jdk.ThreadPark", "duration", "LOCK", "wait"},
		{"nativelock", "profiler.NativeLock", "duration", "NATIVE_LOCK", "lock"},
		{"nativemem", "profiler.Malloc", "size", "MALLOC", "alloc"},
		{"alloc", "profiler.LiveObject", "allocationSize", "PROFILER_LIVE_OBJECT", "heap"},
		{"alloc", "jdk.ObjectAllocationInNewTLAB", "tlabSize", "OBJECT_ALLOCATION_IN_NEW_TLAB",
		 "alloc"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *first = profiler_chunk(test, 0, "4.5", cases[i][0], "1000");
		test_jfr *next = profiler_chunk(test, SECOND_NS, NULL, NULL, NULL);
		px_profile *profile;

		test_jfr_event(first, cases[i][1], "stackTrace=1 %s=30", cases[i][2]);
		test_jfr_event(first, cases[i][1], "stackTrace=2 %s=2500", cases[i][2]);
		test_jfr_event(next, cases[i][1], "stackTrace=1 %s=999", cases[i][2]);
		profile = parse_both(first, next);
		assert_stacks(profile, cases[i][3], "A.a 1029\nA.b 2500\n");
		assert_stacks(profile, cases[i][4], "A.a 2000\nA.b 2500\n");
	}
}

/* By then, samples are recalled from the cache of repeats. */
static void
scales_up_a_late_small_sample(void **state)
{
	test_jfr *jfr = profiler_chunk(*state, 0, "2.9", "alloc", "10");

	for (int i = 0; i < 18000; i++)
		test_jfr_event(jfr, "jdk.ObjectAllocationOutsideTLAB", "stackTrace=%d allocationSize=%d",
					   1 + (i == 17000), i == 17000 ? 1 : 10);
	assert_stacks(test_jfr_parse(jfr), "alloc", "A.a 179990\nA.b 10\n");
}

static void
takes_an_interval_only_where_it_applies(void **state)
{
	test_host *test = *state;
	test_jfr *threshold = profiler_chunk(test, 0, "3.0", "lock", "1000");
	test_jfr *sampled = profiler_chunk(test, 0, "4.0", "lock", "1000");
	test_jfr *restarted = profiler_chunk(test, SECOND_NS, "4.0", "nativemem", "1000");
	test_jfr *by_default = profiler_chunk(test, 0, "4.0", "alloc", "0");

	test_jfr_event(threshold, "jdk.JavaMonitorEnter", "stackTrace=1 duration=30");
	assert_stacks(test_jfr_parse(threshold), "lock", "A.a 30\n");
	test_jfr_event(restarted, "jdk.JavaMonitorEnter", "stackTrace=1 duration=30");
	assert_stacks(parse_both(sampled, restarted), "lock", "A.a 30\n");
	test_jfr_event(by_default, "profiler.LiveObject", "stackTrace=1 allocationSize=16");
	assert_stacks(test_jfr_parse(by_default), "heap", "A.a 524287\n");
}

static void
counts_a_heap_with_nothing_in_it(void **state)
{
	test_host *test = *state;
	test_jfr *freed = profiler_chunk(test, 0, "4.5", "nativemem", "0");

	assert_string_equal(
		test_show_events(test_jfr_parse(profiler_chunk(test, 0, "4.5", "live", "true"))),
		"PROFILER_LIVE_OBJECT heap bytes 0 0\n");
	test_jfr_event(freed, "profiler.Malloc", "startTime=1 address=8 size=5");
	test_jfr_event(freed, "profiler.Free", "startTime=2 address=8");
	assert_contains(test_show_events(test_jfr_parse(freed)), "MALLOC_LEAK heap bytes 0 0\n");
}

static void
tells_locks_from_other_things_to_park_on(void **state)
{
	static const char *const locks[] = {
		"java/util/concurrent/locks/ReentrantLock$NonfairSync",
		"java/util/concurrent/locks/ReentrantReadWriteLock$FairSync",
		"java/util/concurrent/locks/StampedLock",
		"java/util/concurrent/Semaphore$NonfairSync",
		"shop/Stock$Mutex$Sync",
	};
	static const char *const others[] = {
		"java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject",
		"java/util/concurrent/ForkJoinPool",
		"java/util/concurrent/CountDownLatch$Sync",
		"java/util/concurrent/CompletableFuture$Signaller",
		"shop/LockFreeQueue",
		"shop/StockLock$NotEmptyCondition",
		"",
	};

	for (size_t i = 0; i < px_lengthof(locks); i++)
		assert_true(px_jfr_is_lock_class(px_text_of(locks[i])));
	for (size_t i = 0; i < px_lengthof(others); i++)
		assert_false(px_jfr_is_lock_class(px_text_of(others[i])));
}

static void
takes_the_recorders_own_monitors_for_waits(void **state)
{
	test_jfr *jfr = chunk_at(*state, 0);
	px_profile *profile;

	test_jfr_class(jfr, 101, "jdk/jfr/internal/PlatformRecorder");
	test_jfr_class(jfr, 102, "shop/Stock");
	test_jfr_event(jfr, "jdk.JavaMonitorEnter", "stackTrace=1 monitorClass=101 duration=900");
	test_jfr_event(jfr, "jdk.JavaMonitorEnter", "stackTrace=2 monitorClass=102 duration=30");
	profile = test_jfr_parse(jfr);
	assert_stacks(profile, "lock", "A.b;shop.Stock 30\n");
	assert_stacks(profile, "wait", "A.a;jdk.jfr.internal.PlatformRecorder 900\n");
	assert_contains(test_show_events(profile), "LOCK lock nanoseconds 2 930\n");
}

static void
gives_execution_samples_the_kind_of_their_event(void **state)
{
	static const char *const cases[][2] = {
		{"itimer", "cpu"},	  {"cycles", "cpu"},		{"wall", "wall"},
		{"a.B.run", "other"}, {"page-faults", "other"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_jfr *first = profiler_chunk(test, 0, "2.9", "event", cases[i][0]);
		test_jfr *next = profiler_chunk(test, SECOND_NS, NULL, NULL, NULL);
		px_profile *profile;

		test_jfr_event(next, "jdk.ExecutionSample", "stackTrace=1");
		profile = parse_both(first, next);
		assert_stacks(profile, cases[i][1], "A.a 1\n");
		assert_stacks(profile, "cpu", strcmp(cases[i][1], "cpu") == 0 ? "A.a 1\n" : "");
		assert_stacks(profile, NULL, "A.a 1\n");
	}
}

/* The writer gives each constant a pool of its own, so only the first thread is an old one. */
static test_jfr *
chunk_with_thread(test_host *test, int64_t start_ns, const char *thread)
{
	test_jfr *jfr = chunk_at(test, start_ns);

	test_jfr_declare(jfr, "jdk.types.ThreadGroup", "name:java.lang.String");
	test_jfr_declare(jfr, "java.lang.Thread",
					 "javaName:java.lang.String virtual:boolean group:*jdk.types.ThreadGroup");
	test_jfr_constant(jfr, "jdk.types.ThreadGroup", 1, "name=CarrierThreads");
	test_jfr_constant(jfr, "java.lang.Thread", 1, "%s", thread);
	test_jfr_constant(jfr, "java.lang.Thread", 2, "javaName=new");
	test_jfr_constant(jfr, "java.lang.Thread", 3, "virtual=1");
	return jfr;
}

static void
allocate(test_jfr *jfr, int thread, int time, int stack, int weight)
{
	test_jfr_event(jfr, "jdk.ObjectAllocationSample",
				   "startTime=%" PRId64 " eventThread=%d stackTrace=%d weight=%d",
				   jfr->start_ticks + time, thread, stack, weight);
}

/* A.a is the first sample in time, though not in the file. */
static test_jfr *
allocating_thread(test_host *test, int64_t start_ns, const char *thread)
{
	test_jfr *jfr = chunk_with_thread(test, start_ns, thread);

	allocate(jfr, 1, 20, 2, 7);
	allocate(jfr, 1, 10, 1, 1000);
	return jfr;
}

static void
leaves_out_the_earlier_life_of_an_old_thread(void **state)
{
	test_host *test = *state;
	test_jfr *jfr = allocating_thread(test, 0, "javaName=old");
	px_profile *profile;

	allocate(jfr, 2, 5, 3, 50);
	profile = test_jfr_parse(jfr);
	assert_stacks(profile, "alloc", "A.b 7\nA.c 50\n");
	assert_stacks(profile, "OBJECT_ALLOCATION_SAMPLE", "A.a 1000\nA.b 7\nA.c 50\n");

	jfr = allocating_thread(test, 0, "javaName=main");
	test_jfr_event(jfr, "jdk.ThreadStart", "thread=1");
	assert_stacks(test_jfr_parse(jfr), "alloc", "A.b 7\n");

	/* It was idle throughout the first chunk. */
	assert_stacks(
		parse_both(chunk_with_thread(test, 0, ""), allocating_thread(test, SECOND_NS, "")), "alloc",
		"A.b 7\n");

	/* The second is another recording. */
	assert_stacks(
		parse_both(allocating_thread(test, 0, ""), allocating_thread(test, 3 * SECOND_NS / 2, "")),
		"alloc", "A.b 14\n");
}

static void
keeps_a_first_sample_that_is_sound(void **state)
{
	test_host *test = *state;
	test_jfr *started = allocating_thread(test, 0, "javaName=worker");
	test_jfr *later = allocating_thread(test, 0, "");

	assert_stacks(
		parse_both(allocating_thread(test, 0, ""), allocating_thread(test, SECOND_NS, "")), "alloc",
		"A.a 1000\nA.b 14\n");
	test_jfr_event(started, "jdk.ThreadStart", "thread=1");
	assert_stacks(test_jfr_parse(started), "alloc", "A.a 1000\nA.b 7\n");
	test_jfr_event(later, "jdk.ActiveRecording", "recordingStart=%" PRId64,
				   TEST_JFR_START_NS / 1000000 - 60000);
	assert_stacks(test_jfr_parse(later), "alloc", "A.a 1000\nA.b 7\n");
}

static void
keeps_the_part_that_readings_show_to_be_recent(void **state)
{
	test_host *test = *state;
	test_jfr *never_sampled = allocating_thread(test, 0, "");
	test_jfr *sampled_before = allocating_thread(test, 0, "");
	test_jfr *carried = chunk_with_thread(test, 0, "group=1");

	test_jfr_event(never_sampled, "jdk.ThreadAllocationStatistics", "thread=1 allocated=990");
	assert_stacks(test_jfr_parse(never_sampled), "alloc", "A.a 10\nA.b 7\n");

	test_jfr_event(sampled_before, "jdk.ThreadAllocationStatistics", "thread=1 allocated=5020");
	test_jfr_event(sampled_before, "jdk.ThreadAllocationStatistics", "thread=1 allocated=5000");
	assert_stacks(test_jfr_parse(sampled_before), "alloc", "A.a 13\nA.b 7\n");

	test_jfr_event(carried, "jdk.ThreadAllocationStatistics", "thread=1 allocated=990");
	allocate(carried, 3, 1, 1, 20);
	allocate(carried, 2, 2, 2, 2000);
	allocate(carried, 3, 3, 3, 1000);
	allocate(carried, 3, 4, 4, 3000);
	assert_stacks(test_jfr_parse(carried), "alloc", "A.a 20\nA.b 2000\nA.c 10\nA.d 3000\n");
}

static void
trace(test_jfr *jfr, int thread, int64_t start, int64_t duration, int stack)
{
	test_jfr_event(jfr, "jdk.MethodTrace",
				   "eventThread=%d startTime=%" PRId64 " duration=%" PRId64 " stackTrace=%d",
				   thread, start, duration, stack);
}

static void
counts_nested_calls_once(void **state)
{
	test_host *test = *state;
	test_jfr *first = chunk_with_thread(test, 0, "javaName=old");
	test_jfr *next = chunk_with_thread(test, SECOND_NS, "javaName=old");

	trace(first, 1, 100, 30, 3);
	trace(first, 1, 100, 30, 2);
	trace(first, 1, 130, 5, 2);
	trace(first, 2, 110, 7, 4);
	trace(next, 1, 100, SECOND_NS, 1);
	trace(next, 1, SECOND_NS + 100, 2, 4);
	assert_stacks(parse_both(first, next), "METHOD_TRACE", "A.a 999999965\nA.b 5\nA.c 30\nA.d 9\n");
}

static void
spreads_a_batch_over_its_time(void **state)
{
	test_host *test = *state;
	test_jfr *stated = profiler_chunk(test, 0, "4.5", "event", "wall");
	test_jfr *older = profiler_chunk(test, 0, "4.0", "event", "wall");
	test_jfr *vast = profiler_chunk(test, 0, "4.0", "event", "wall");
	px_profile *profile;

	test_jfr_declare(stated, "profiler.WallClockSample",
					 "startTime:long samples:int timeSpan:long");
	test_jfr_event(stated, "profiler.WallClockSample", "startTime=1000 samples=3 timeSpan=8000");
	assert_string_equal(test_show_samples(test_jfr_parse(stated), "wall"),
						"1 -1/[unknown] [no stack] 1 1\n5 -1/[unknown] [no stack] 1 1\n"
						"9 -1/[unknown] [no stack] 1 1\n");

	test_jfr_setting(older, 0, "jdk.ExecutionSample", "interval", "20000");
	test_jfr_event(older, "profiler.WallClockSample", "samples=2");
	assert_contains(test_show_samples(test_jfr_parse(older), "wall"), "\n20 ");

	test_jfr_setting(vast, 0, "jdk.ExecutionSample", "interval", "20000");
	test_jfr_event(vast, "profiler.WallClockSample", "stackTrace=1 samples=2000000000");
	profile = test_jfr_parse(vast);
	assert_stacks(profile, "wall", "A.a 2000000000\n");
	assert_in_range(profile->summary.series->row_count, 100, 10000);
}

static void
estimates_the_samples_in_lost_bytes(void **state)
{
	test_jfr *jfr = chunk_at(*state, 0);
	size_t start = jfr->records.size;

	for (int i = 0; i < 1000; i++)
		test_jfr_event(jfr, "jdk.ExecutionSample", "stackTrace=1");
	test_jfr_event(jfr, "jdk.DataLoss", "amount=%zu total=1", 2 * (jfr->records.size - start));
	assert_in_range(test_jfr_parse(jfr)->summary.lost, 1990, 2001);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(scales_up_what_was_sampled_at_an_interval),
		host_test(scales_up_a_late_small_sample),
		host_test(takes_an_interval_only_where_it_applies),
		host_test(counts_a_heap_with_nothing_in_it),
		host_test(tells_locks_from_other_things_to_park_on),
		host_test(takes_the_recorders_own_monitors_for_waits),
		host_test(gives_execution_samples_the_kind_of_their_event),
		host_test(leaves_out_the_earlier_life_of_an_old_thread),
		host_test(keeps_a_first_sample_that_is_sound),
		host_test(keeps_the_part_that_readings_show_to_be_recent),
		host_test(counts_nested_calls_once),
		host_test(spreads_a_batch_over_its_time),
		host_test(estimates_the_samples_in_lost_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
