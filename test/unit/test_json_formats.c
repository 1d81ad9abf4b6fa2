/* V8's profiles and speedscope, in cases that the recorded fixtures lack. */
#include "support/show.h"

#define FRAMES "'shared': {'frames': [{'name': 'a', 'file': 'x/m.rb', 'line': 3}, {'name': 'b'}]}"
#define NODES \
	"'nodes': [{'id': 7, 'parent': 1, 'hitCount': 3, 'callFrame': {'functionName': '', 'lineNumber': 4, 'url': 'file:///node_modules/@s/p/i.js'}}," \
	"{'id': 1, 'callFrame': {'functionName': '(root)'}, 'children': [2]}," \
	"{'id': 2, 'hitCount': 1, 'callFrame': {'functionName': '(idle)'}}]"
#define ANONYMOUS "(anonymous) /node_modules/@s/p/i.js:5"

#define assert_refuses(json, words) \
	assert_fails((test_host *) *state, parsed(*state, json), PX_MALFORMED, words)

/* The JSON is written with ' for ". */
static px_profile *
parsed(test_host *test, const char *json)
{
	px_text text = px_text_copy(&test->arena, px_text_of(json));

	for (char *c = (char *) text.data; *c; c++)
		if (*c == '\'')
			*c = '"';
	return test_parse(test, (px_bytes){(const uint8_t *) text.data, text.size});
}

static void
puts_samples_in_order_of_time(void **state)
{
	px_profile *profile = parsed(
		*state,
		"{'samples': [7, 2, 7], 'timeDeltas': [10, 30, -5], 'endTime': 1100, 'startTime': 1e3, " NODES
		"}");

	assert_string_equal(test_show_stacks(profile, NULL), ANONYMOUS " 30000\n");
	assert_string_equal(test_show_stacks_by(profile, "wall", PX_MEASURE_WEIGHT, PX_BY_MODULE),
						"(idle) 60000\n@s/p 30000\n");
}

static void
counts_hits_only_without_samples(void **state)
{
	assert_string_equal(
		test_show_events(parsed(*state, "{" NODES ", 'startTime': 0, 'endTime': 8}")),
		"cpu cpu nanoseconds 3 6000\nwall wall nanoseconds 4 8000\n");
	assert_string_equal(
		test_show_events(parsed(*state, "{'profile': {" NODES ", 'samples': [7], 'endTime': 8}}")),
		"cpu cpu nanoseconds 1 8000\nwall wall nanoseconds 1 8000\n");
}

static void
refuses_broken_trees(void **state)
{
	assert_refuses("{" NODES ", 'samples': [9], 'timeDeltas': [1]}", "No node has the id 9");
	assert_refuses("{" NODES ", 'samples': [7], 'timeDeltas': [1, 1]}", "1 \"samples\" and 2");
	assert_refuses("{" NODES "," NODES "}", "Two nodes have the id 7");
	assert_refuses("{'timeDeltas': [1], 'samples': [1], 'nodes': [{'id': 1, 'children': [1]}]}",
				   "its own callers");
	assert_refuses("{" NODES ", 'samples': [-1]}", "an element of \"samples\" is not an index");
	assert_refuses("{" NODES ", 'endTime': 1e999}", "\"endTime\" is not a number in range");
	assert_refuses("{" NODES ", 'endTime': 1e300}", "out of range");
	assert_refuses("{" NODES, "cut short");
	assert_refuses("{" NODES "}{}", "trailing garbage");
}

static void
reads_events_as_wall_time(void **state)
{
	px_profile *profile = parsed(
		*state,
		"{'profiles': [{'events': [{'at': 1, 'frame': 0, 'type': 'O'}, {'type': 'O', 'frame': 1, 'at': 1.5},"
		"{'type': 'C', 'frame': 1, 'at': 4}], 'endValue': '5', 'name': 'Thread (9)', 'unit': 'milliseconds'}], " FRAMES
		"}");

	assert_string_equal(
		test_show_samples(profile, "wall"),
		"1000 9/Thread (9) a 1 500000\n1500 9/Thread (9) a;b 1 2500000\n4000 9/Thread (9) a 1 1000000\n");
	assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_FILE),
						"a (x/m.rb) 1500000\na (x/m.rb);b 2500000\n");
	assert_refuses(
		"{'profiles': [{'unit': 'none', 'events': [{'type': 'C', 'frame': 0, 'at': 1}]}]}",
		"Event 1 of profile 1 closes");
}

static void
tells_running_from_waiting_in_dotnet(void **state)
{
	px_profile *profile = parsed(
		*state,
		"{'shared': {'frames': [{'name': 'Process64 app (7) Args: secret'}, {'name': 'Thread (8)'},"
		"{'name': 'App!Shop.Run()'}, {'name': 'CPU_TIME'}, {'name': 'UNMANAGED_CODE_TIME'}]},"
		"'profiles': [{'unit': 'nanoseconds', 'samples': [[0, 1, 2, 3], [0, 1, 2, 4]], 'weights': [2, 90]}]}");

	assert_string_equal(test_show_stacks(profile, NULL), "App!Shop.Run() 2\n");
	assert_string_equal(test_show_stacks_by(profile, "wall", PX_MEASURE_WEIGHT, PX_BY_MODULE),
						"App 2\nApp;UNMANAGED_CODE_TIME 90\n");
}

static void
keeps_ids_of_processes_out_of_stacks(void **state)
{
	px_profile *python = parsed(
		*state,
		"{'exporter': 'py-spy@0.4.2', 'shared': {'frames': [{'name': 'process 6:python a.py'},"
		"{'name': 'process 7:python a.py'}, {'name': '<module>'}, {'name': 'process'}]},"
		"'profiles': [{'name': 'Process 7 Thread 8', 'unit': 'nanoseconds',"
		"'samples': [[0, 1, 2, 3], [0]], 'weights': [2, 3]}]}");
	px_profile *ruby = parsed(
		*state,
		"{'exporter': 'rbspy@0.45.0', 'shared': {'frames': [{'name': 'f'}]}, 'profiles': [{'name':"
		"'rbspy profile - pid 7', 'unit': 'nanoseconds', 'samples': [[0]], 'weights': [2]}]}");

	assert_string_equal(test_show_stacks(python, NULL), "<module>;process 2\n[no stack] 3\n");
	assert_contains(test_show_samples(ruby, NULL), " pid=7 f 1 2\n");
}

static void
keeps_each_unit(void **state)
{
	static const char *const cases[][4] = {
		{"rbspy@0.1", "seconds", "0.01", "wall wall nanoseconds 1 10000000\n"},
		{"", "microseconds", "3", "cpu cpu nanoseconds 1 3000\n"},
		{"", "none", "3", "cpu cpu samples 3 3\n"},
		{"", "none", "0.25", "cpu cpu count/1000000 1 250000\n"},
		{"", "bytes", "64", "bytes other bytes 1 64\n"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(
			test_show_events(parsed(
				*state,
				test_format(*state,
							"{'exporter': '%s', " FRAMES
							", 'profiles': [{'unit': '%s', 'samples': [[0]], 'weights': [%s]}]}",
							cases[i][0], cases[i][1], cases[i][2]))),
			cases[i][3]);
	assert_refuses("{" FRAMES ", 'profiles': [{'unit': 'none', 'samples': [[2]], 'weights': [1]}]}",
				   "has the frame 2");
	assert_refuses("{" FRAMES ", 'profiles': [{'unit': 'none', 'samples': [[0]]}]}",
				   "0 \"weights\"");
	assert_refuses("{" FRAMES ", 'profiles': [{'unit': 'furlongs'}]}", "\"unit\" of profile 1");
}

/* JavaScript's strings may hold a NUL or half a pair of surrogates.  Older yajl overran at those.
 */
static void
repairs_escapes_that_are_no_text(void **state)
{
	static const char *const escapes[] = {"\\u0000", "\\ud800", "\\udc00", "\\ud800\\ud800"};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(escapes); i++)
	{
		const char *json = test_format(
			test, "{'head': {'selfSize': 8, 'callFrame': {'functionName': 'f%s'}}}", escapes[i]);
		px_text shown = px_text_of(test_show_stacks(parsed(test, json), NULL));

		assert_true(px_utf8_is_valid(shown));
		assert_true(shown.data[0] == 'f' && px_text_ends_with(shown, PX_TEXT(" 8\n")));
	}
}

static void
limits_nesting_and_can_be_cancelled(void **state)
{
	test_host *test = *state;
	px_buffer json = {&test->arena};

	px_put_text(&json, PX_TEXT("{\"x\":"));
	for (int i = 0; i < 200000; i++)
		px_put_byte(&json, '[');
	assert_fails(test, test_parse(test, px_buffer_bytes(&json)), PX_LIMIT, "stack depth");
	test_cancel_at(test, 1000);
	assert_true(test_fails(test, test_parse(test, px_buffer_bytes(&json))) && test->was_cancelled);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(puts_samples_in_order_of_time),
		host_test(counts_hits_only_without_samples),
		host_test(refuses_broken_trees),
		host_test(reads_events_as_wall_time),
		host_test(tells_running_from_waiting_in_dotnet),
		host_test(keeps_ids_of_processes_out_of_stacks),
		host_test(keeps_each_unit),
		host_test(repairs_escapes_that_are_no_text),
		host_test(limits_nesting_and_can_be_cancelled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
