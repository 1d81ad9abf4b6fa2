/* Files that are not read: each is told what it is, and what to do. */
#include "formats/parse.h"
#include "support/show.h"

static px_bytes
bytes_of(const char *text)
{
	return (px_bytes){(const uint8_t *) text, strlen(text)};
}

static void
names_other_formats(void **state)
{
	static const char *const cases[][3] = {
		{"[{\"args\":{},\"ph\":\"B\"},", "Chrome trace", "speedscope"},
		{"{\"metadata\":{\"ph\":1},\"traceEvents\":[]}", "Chrome trace", "speedscope"},
		{"{\"meta\":{},\"threads\":[{\"stackTable\":{}}]}", "Gecko", "speedscope"},
		{"{\"profile\":{\"libs\":[]}}", "Gecko", "speedscope"},
		{"Weight\tSelf Weight\t\tSymbol Name\n", "Instruments", "speedscope"},
		{"{\"nodes\":[1,2],\"snapshot\":{}}", "V8 heap snapshot", "--heap-prof"},
		{"{\"head\":{\"hitCount\":0}}", "old layout", "speedscope"},
		{"version: 1\ncreator: xdebug 3\nevents: Time\nfn=a\n1 2\n", "callgrind", "speedscope"},
		{"<?xml version=\"1.0\"?>\n<trace-query-result>\n", "Instruments", "collapse-xctrace"},
		{"<?xml version=\"1.0\"?><!-- a --><!DOCTYPE svg>", "SVG flame graph", "the recording"},
		{"<?xml version=\"1.0\"?><project/>", "XML is not", "profiler"},
		{"\n\6\x32\2\x10\6\x50\1\n\2\x40\7", "Perfetto", "traceconv profile"},
		{"\n\5\xE2\3\2\x08\1\n\4\x40\7\x50\1", "Perfetto", "traceconv profile"},
		{"PERFILE2", "perf.data", "\"perf script -i"},
		{"v8-version,11,3,244,8,-node.38,0\n", "--prof", "--cpu-prof"},
		{"# Samples: 2\n# Overhead  Command\n 50.00%  a  7\n", "perf report", "perf script"},
		{"12:\n2030-01-01 10:00:00\nFull thread dump OpenJDK:\n", "thread dump", "jstack"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		assert_fails(test, test_parse(test, bytes_of(cases[i][0])), PX_UNSUPPORTED, cases[i][1]);
		assert_contains(test->error, cases[i][2]);
	}
	assert_fails(test, test_parse(test, TEST_BYTES("Nettrace\x14\0\0\0!Fast")), PX_UNSUPPORTED,
				 "dotnet-trace convert");
}

static void
takes_no_other_text_for_stacks(void **state)
{
	static const char *const cases[][2] = {
		{"# HELP up Whether it is.\n# TYPE up gauge\nup 1\n", "Prometheus"},
		{"hits{code=\"200\"} 7\nhits{code=\"500\"} 1\n", "Prometheus"},
		{"up 1\nopen_fds 9\nrequests_total 1027\nthreads 4\nheap_bytes 2.5e+07\n", "Prometheus"},
		{"2030-01-01T10:00:00Z INFO done; took 12\n", "a log"},
		{"Jan  1 10:00:00 host sshd[7]: port 22\n", "a log"},
		{"worker started on port 80\nrequest took about 12\n", "sentences"},
		{"port: 80\nworkers: 4\n", "sentences"},
		{"{\"level\":\"info\"}\n{\"level\":\"warn\"}\n", "JSON, but"},
		{"Hello, world.\n", "starts with \"Hello, world.\""},
		{"\1\2\3", "binary data"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_fails(test, test_parse(test, bytes_of(cases[i][0])), PX_MALFORMED, cases[i][1]);
	test_open(test, px_parse(&test->arena, bytes_of(cases[0][0]),
							 &(px_parse_options){&PX_TEXT("collapsed")}));
}

static void
still_takes_odd_stacks(void **state)
{
	static const char *const cases[] = {
		"{main};run 3\n",
		"[unknown];f 3\n",
		"operator new(unsigned long, int) 3\n",
		"GC Thread 1;block in run 3\n",
		"events: loop;poll 3\n",
		"f 3\n",
		"read_bytes 3\n",
		"copy_bytes 1\nf 1\ng 1\nh 1\nmain 1\nmemcpy 1\nread_bytes 3\n",
		"main;copy_bytes 1\nmain;read_bytes 3\n",
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_string_equal(test_show_stacks(test_parse(*state, bytes_of(cases[i])), NULL),
							cases[i]);

	/* As protobuf, this is a packet of Perfetto. */
	assert_string_equal(test_show_stacks(test_parse(*state, bytes_of("\n Parse 3\n")), NULL),
						"Parse 3\n");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(names_other_formats),
		host_test(takes_no_other_text_for_stacks),
		host_test(still_takes_odd_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
