/* What perf script prints in cases that the recorded fixtures lack. */
#include "support/show.h"

#define parsed(text) test_parse(*state, TEST_BYTES(text))
#define assert_refuses(text, words) \
	assert_fails((test_host *) *state, parsed(text), PX_MALFORMED, words)

static void
reads_headings_of_any_command(void **state)
{
	assert_string_equal(
		test_show_samples(
			parsed(
				"V8 Worker 2  70/71 [003] U  5.000001: 9 cycles:P:\n\t1 f (/a)\n"
				":-1    -1 [000]  5.5: 8 cycles:P:\n\n"
				"#1 kworker/0:1    12  6.000001999: 7 cycles:P:  ffffffff81000000 g+0x1 ([kernel.kallsyms])\n"),
			"cpu"),
		"0 71/V8 Worker 2 cpu=3 pid=70 f 1 9\n"
		"499999 -1/:-1 cpu=0 [no stack] 1 8\n"
		"1000000 12/#1 kworker/0:1 g 1 7\n");
}

static void
reads_names_with_spaces_and_parentheses(void **state)
{
	px_profile *profile = parsed(
		"a 1 1.0: cpu-clock:\n"
		"\t1 std::function<void (int)>::operator()(int) const+0x1f (/opt/A (x86)/b c.so (deleted))\n"
		"\t2 JS:*fib /app/a.js:1:2+0x3 (/tmp/perf-77.map)\n"
		"\t3 [unknown] (/lib/libc.so.6)\n"
		"\t4 _ZN4shop3runEv (/bin/shop+0x10)\n"
		"\t5 [unknown] ([unknown])\n");

	assert_string_equal(
		test_show_stacks(profile, NULL),
		"[unknown];shop::run();[libc.so.6];JS:*fib /app/a.js:1:2;std::function<void (int)>::operator()(int) const 1\n");
	assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_MODULE),
						"[unknown];shop;libc.so.6;[JIT];b c.so 1\n");
}

static void
gives_idle_processors_no_cpu_time(void **state)
{
	px_profile *profile =
		parsed("swapper 0 [000] 1.0: 50 cpu-clock:\n\t1 native_safe_halt (k)\n"
			   "swapper 0 [001] 1.1: 7 cpu-clock:\n\t1 net_rx (k)\n\t2 do_idle (k)\n"
			   "app 5 [001] 1.2: 3 cpu-clock:\n\t1 on_idle (a)\n");

	assert_string_equal(test_show_stacks(profile, NULL), "do_idle;net_rx 7\non_idle 3\n");
	assert_contains(test_show_stacks(profile, "cpu-clock"), "native_safe_halt 50\n");
}

static void
gives_events_their_kinds(void **state)
{
	px_profile *profile =
		parsed("a 1 1.0: 5 cpu_core/cycles/P:\n\t1 f (a)\n"
			   "a 1 2.0: 6 cpu_atom/cycles/P:\n\t1 f (a)\n"
			   "a 1 [001] 3.0: sched:sched_switch: prev_comm=a 4.0: x\n\t1 g (a)\n"
			   "a 1 3.0: PERF_RECORD_LOST lost 12\n"
			   "a 1 18446744069.414584: 900 offcpu-time:\n\t1 h (a)\n");

	assert_string_equal(test_show_stacks(profile, "cpu"), "f 11\n");
	assert_string_equal(test_show_stacks(profile, "sched:sched_switch"), "g 1\n");
	assert_contains(test_show_events(profile), "offcpu-time wait nanoseconds 1 900\n");
	assert_int_equal(profile->summary.ended_us - profile->summary.started_us, 2000000);
	assert_int_equal(profile->summary.lost, 12);
}

static void
adds_user_code_to_the_kernel(void **state)
{
#define PARTS "a 1 1.0: 5 cycles:k:\n\t1 k (a)\na 1 2.0: 6 cycles:u:\n\t1 u (a)\n"
	assert_string_equal(test_show_stacks(parsed(PARTS), NULL), "k 5\nu 6\n");
	assert_string_equal(test_show_stacks(parsed(PARTS "a 1 3.0: 7 cycles:upp:\n\t1 u (a)\n"), NULL),
						"k 5\nu 6\n");
	assert_string_equal(test_show_stacks(parsed(PARTS "a 1 3.0: 11 cycles:pp:\n\t1 f (a)\n"), NULL),
						"f 11\n");
}

static void
takes_no_command_for_a_time_or_a_comment(void **state)
{
	assert_string_equal(
		test_show_samples(parsed("redis 6.2: io    70  5.000001: 9 cycles:\n\t1 f (/a)\n"
								 "# 2 worker    71  5.000002: 8 cycles:\n\t1 g (/a)\n"),
						  NULL),
		"0 70/redis 6.2: io f 1 9\n1 71/# 2 worker g 1 8\n");
}

static void
reads_frames_without_headings(void **state)
{
	assert_string_equal(
		test_show_stacks(
			parsed(
				"\n\t            11b7 f\n\t            11c0 main\n\n\n\t            11c8 main\n"),
			NULL),
		"main 1\nmain;f 1\n");
}

static void
ignores_the_fields_after_frames(void **state)
{
	static const char *const texts[] = {
		"a 1 1.0: cycles:      562472d3ec5f f(int)+0x8f (/x (1)/a) ilen: 3 insn: 48 01 c2\n",
		"a 1 1.0: cycles:      562472d3ec5f f(int) ABI:2    AX:0xeb95 \n",
		"a 1 1.0: cycles:      562472d3ec5f f(int)+0x8f (/a)               0 4K\n",
		"a 1 1.0: cycles:  ffffffff81000000 f(int) ([kernel.kallsyms]) 0x1/0x2/P/-/-/0\n",
		"a 1 1.0: cycles:      562472d3ec5f f(int) (/a)\n|13       sum += i;\n",
		"a 1 1.0: cycles:\n\t1 f(int) (/a)\n ABI:2    AX:0xeb95 \n",
		"a\n\t1 f(int) (/a)\n insn: 48 01 c2\n",
	};

	for (size_t i = 0; i < px_lengthof(texts); i++)
		assert_string_equal(
			test_show_stacks(
				test_parse(*state, (px_bytes){(const uint8_t *) texts[i], strlen(texts[i])}), NULL),
			"f(int) 1\n");
}

static void
keeps_the_time_of_day_out_of_commands(void **state)
{
	assert_string_equal(
		test_show_samples(
			parsed(
				"pool 7  8652 [001] 2024-03-01 13:18:24.541781 5.263028: 9 cycles:\n\t1 f (/a)\n"),
			NULL),
		"0 8652/pool 7 cpu=1 f 1 9\n");
}

static void
detects_one_frame_without_a_library(void **state)
{
	assert_string_equal(
		test_show_stacks(parsed("   pool 1 [io] 7      562472d3ec5f step 2\n"), NULL),
		"step 2 1\n");
	assert_string_equal(test_show_stacks(parsed("[000] 5.285970:      562472d3ec5f add\n"), NULL),
						"add 1\n");
}

static void
names_the_line_that_it_cannot_read(void **state)
{
	assert_refuses("a 1 1.0: cycles:\n\t1 f (a)\nWarning:\n", "Line 3, \"Warning:\", is neither");
	assert_refuses("a 1 1.0: cycles:\n\tmain (a)\n",
				   "Line 2, \"main (a)\", does not start with an address");
	assert_refuses("a 1 1.0: cycles:\n\t1 f (a)\n\t2 main (/bi", "cut short");
	assert_refuses("\t1 f (a)\n\na 1 1.0: cycles:\n", "the frames above it");
	assert_refuses("# event : name = cycles, \n# event : name = faults, \na 1 1.0: 5\n\t1 f (a)\n",
				   "has 2 events, and the sample on line 3");
	((test_host *) *state)->host.limits.max_stack_depth = 1;
	assert_fails((test_host *) *state, parsed("a 1 1.0: cycles:\n\t1 f (a)\n\t1 f (a)"), PX_LIMIT,
				 "stack depth");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(reads_headings_of_any_command),
		host_test(reads_names_with_spaces_and_parentheses),
		host_test(gives_idle_processors_no_cpu_time),
		host_test(gives_events_their_kinds),
		host_test(adds_user_code_to_the_kernel),
		host_test(takes_no_command_for_a_time_or_a_comment),
		host_test(reads_frames_without_headings),
		host_test(ignores_the_fields_after_frames),
		host_test(keeps_the_time_of_day_out_of_commands),
		host_test(detects_one_frame_without_a_library),
		host_test(names_the_line_that_it_cannot_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
