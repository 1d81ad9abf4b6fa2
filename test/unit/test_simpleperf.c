/* What a SIMPLEPERF report does otherwise than hiperf's. */
#include "formats/parse.h"
#include "support/bytes.h"
#include "support/show.h"

static void
put_record(px_buffer *file, uint32_t field, px_buffer *message)
{
	px_buffer record = {file->arena};

	test_put_message_field(&record, field, message);
	px_put_fixed(file, record.size, 4);
	px_put_text(file, px_buffer_text(&record));
}

static void
put_frame(px_buffer *sample, uint64_t address, int32_t function)
{
	px_buffer frame = {sample->arena};

	test_put_varint_field(&frame, 1, address);
	test_put_varint_field(&frame, 2, 0);
	test_put_varint_field(&frame, 3, function);
	test_put_varint_field(&frame, 4, 2); /* how the code ran */
	test_put_message_field(sample, 3, &frame);
}

static void
put_sample(px_buffer *file, uint64_t time_ns, uint32_t event, uint64_t weight)
{
	px_buffer sample = {file->arena};

	test_put_varint_field(&sample, 1, time_ns);
	test_put_varint_field(&sample, 2, 7);
	put_frame(&sample, 0xAB, -1);
	put_frame(&sample, 0x10, 0);
	test_put_varint_field(&sample, 4, weight);
	test_put_varint_field(&sample, 5, event);
	test_put_string_field(&sample, 6, "\x08\x01"); /* a failed unwind */
	put_record(file, 1, &sample);
}

/* Info, samples, a context switch, totals, and only then the file and the thread. */
static px_bytes
report(test_host *test, int version)
{
	px_buffer file = {&test->arena};
	px_buffer message = {&test->arena};

	px_put_text(&file, PX_TEXT("SIMPLEPERF"));
	px_put_fixed(&file, version, 2);
	test_put_string_field(&message, 1, "task-clock:u");
	test_put_string_field(&message, 1, "sched:sched_switch");
	test_put_string_field(&message, 2, "com.example.shop");
	test_put_varint_field(&message, 6, true);
	put_record(&file, 5, &message);
	put_sample(&file, 9000, 0, 250000);
	put_sample(&file, 4000, 1, 1);
	test_put_varint_field(&message, 2, 5000);
	put_record(&file, 6, &message);
	test_put_varint_field(&message, 2, 3);
	put_record(&file, 2, &message);
	test_put_varint_field(&message, 1, 0);
	test_put_string_field(&message, 2, "/system/lib64/libshop.so");
	test_put_string_field(&message, 3, "shop::run()");
	test_put_string_field(&message, 4, "_ZN4shop5otherEv");
	put_record(&file, 3, &message);
	test_put_varint_field(&message, 1, 7);
	test_put_varint_field(&message, 2, 6);
	test_put_string_field(&message, 3, "RenderThread");
	put_record(&file, 4, &message);
	px_put_fixed(&file, 0, 4);
	return px_buffer_bytes(&file);
}

static void
resolves_tables_that_follow_the_samples(void **state)
{
	test_host *test = *state;
	px_profile *profile = test_parse(test, report(test, 1));

	assert_text_equal(test, profile->summary.format, "simpleperf");
	assert_int_equal(profile->summary.lost, 3);
	assert_text_equal(test, profile->summary.metadata[0].key, "app_package");
	assert_text_equal(test, profile->summary.metadata[0].value, "com.example.shop");
	assert_string_equal(test_show_samples(profile, NULL),
						"5 7/RenderThread pid=6 shop::run();libshop.so+0xab 1 250000\n");
}

static void
does_not_take_switches_for_time(void **state)
{
	test_host *test = *state;
	px_profile *profile = test_parse(test, report(test, 1));

	assert_string_equal(test_show_events(profile), "sched:sched_switch other count 1 1\n"
												   "task-clock:u cpu nanoseconds 1 250000\n");
	assert_fails(test, test_select(profile, "sched:sched_switch", PX_MEASURE_NANOSECONDS),
				 PX_BAD_ARGUMENT, "cannot be measured in nanoseconds");
}

static void
put_switch(px_buffer *file, uint64_t time_ns, uint32_t tid, bool is_return)
{
	px_buffer message = {file->arena};

	test_put_varint_field(&message, 1, is_return);
	test_put_varint_field(&message, 2, time_ns);
	test_put_varint_field(&message, 3, tid);
	put_record(file, 6, &message);
}

static void
waits_until_the_thread_is_back(void **state)
{
	test_host *test = *state;
	px_bytes start = report(test, 1);
	px_buffer file = {&test->arena};

	px_put(&file, start.data, start.size - 4);
	put_switch(&file, 30000, 7, true);
	put_switch(&file, 4500, 8, true); /* another thread */
	put_switch(&file, 4600, 7, false);
	put_switch(&file, 7000, 7, true);
	put_switch(&file, 8000, 7, true); /* its departure was lost */
	put_sample(&file, 20000, 1, 1);
	put_sample(&file, 12000, 1, 1); /* its return was lost */
	put_sample(&file, 40000, 1, 1); /* the thread ends */
	px_put_fixed(&file, 0, 4);
	assert_string_equal(test_show_samples(test_parse(test, px_buffer_bytes(&file)), "wait"),
						"0 7/RenderThread pid=6 shop::run();libshop.so+0xab 1 3000\n"
						"16 7/RenderThread pid=6 shop::run();libshop.so+0xab 1 10000\n");
}

static void
refuses_every_cut_and_other_versions(void **state)
{
	test_host *test = *state;
	px_bytes whole = report(test, 1);

	for (size_t size = strlen("SIMPLEPERF"); size < whole.size; size++)
		assert_fails(test, test_parse(test, (px_bytes){whole.data, size}), PX_MALFORMED,
					 "malformed simpleperf report");
	assert_fails(test, test_parse(test, report(test, 2)), PX_UNSUPPORTED,
				 "simpleperf report-sample");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(resolves_tables_that_follow_the_samples),
		host_test(does_not_take_switches_for_time),
		host_test(waits_until_the_thread_is_back),
		host_test(refuses_every_cut_and_other_versions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
