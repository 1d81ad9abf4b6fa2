/* Collapsed stacks, as tools write them and as people save them. */
#include <uchar.h>

#include "formats/parse.h"
#include "support/bytes.h"
#include "support/random.h"
#include "support/show.h"

#define CLEAN "a;b 2 5\na;\u00E9\U0001F525 3\n"

#define assert_reads(test, text, stacks) \
	assert_string_equal(test_show_stacks(test_parse(test, TEST_BYTES(text)), NULL), stacks)
#define assert_refuses(test, text, words) \
	assert_fails(test, test_parse(test, TEST_BYTES(text)), PX_MALFORMED, words)

static void
takes_the_last_word_for_the_count(void **state)
{
	assert_reads(*state, "run (a.py:1);step 2 \t 7\n", "run (a.py:1);step 2 7\n");
	assert_reads(*state, "b 1\na; x_[k] 2\nb 4\n", "a; x_[k] 2\nb 5\n");
	assert_reads(*state, "a;;b; 1\n6\n", "[no stack] 6\na;[unknown];b;[unknown] 1\n");
	assert_reads(*state, "goroutine 1 [running];main 2\n", "goroutine 1 [running];main 2\n");
	assert_string_equal(test_show_events(test_parse(*state, TEST_BYTES("a 2"))),
						"samples cpu count 2 2\n");
}

static void
skips_comments(void **state)
{
	test_host *test = *state;

	assert_reads(test, "#interval 100\njob;load 30\n", "job;load 30\n");
	assert_reads(test, "#\n# a;b 2\n#made by a;b\n#runs: 1; hz: 99\n##;\n  #x 1\na 1", "a 1\n");
	assert_int_equal(test->warning_count, 0);
	assert_reads(test, "a 1\n#private;b 2\n", "#private;b 2\na 1\n");
	assert_contains(test->warning, "Line 2");
}

static void
counts_what_its_writer_measured(void **state)
{
#define AUSTIN(mode) "# austin: 3.3.0\n# interval: 100\n# mode: " mode "\n\nP1;T1;a.py:f:2 "
#define assert_counts(text, events) \
	assert_string_equal(test_show_events(test_parse(*state, TEST_BYTES(text))), events)

	assert_counts(AUSTIN("wall") "103\n", "wall wall microseconds 1 103\n");
	assert_counts(AUSTIN("cpu") "103\n", "cpu cpu microseconds 1 103\n");
	assert_counts(AUSTIN("memory") "4096\n", "memory other bytes 1 4096\n");
	assert_fails((test_host *) *state, test_parse(*state, TEST_BYTES(AUSTIN("full") "103,0,0\n")),
				 PX_UNSUPPORTED, "several metrics");
	assert_counts("<main> - bin/rails:4;Kernel#sleep [c function] - (unknown) 3",
				  "wall wall count 3 3\n");
	assert_counts("Kernel#require [c function] - (unknown) 3", "wall wall count 3 3\n");
	assert_counts("pool - db:5432;run (a.py:2) 3", "samples cpu count 3 3\n");
	assert_counts("# mode: wall\na.py:2 - f;a.py:5 - g 3", "samples cpu count 3 3\n");
}

static void
keeps_rust_arrays_whole(void **state)
{
	static const struct
	{
		const char *stack;
		uint32_t frames;
	} cases[] = {
		{"app;main;digest::<[u8; 32]>", 3},
		{"app;<[f32; 4] as Norm>::len;sqrt", 3},
		{"f<[[u8; 4]; N], [u8;2]>;g", 2},
		{"f([Ljava/lang/String;)V;g", 3},
		{"f[;[unknown];g]", 3},
		{"[a]; b]", 2},
		{"f[; g;h]", 3},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		const char *line = test_format(test, "%s 9\n", cases[i].stack);
		px_bytes bytes = {(const uint8_t *) line, strlen(line)};

		test->host.limits.max_stack_depth = cases[i].frames;
		assert_string_equal(test_show_stacks(test_parse(test, bytes), NULL), line);
		test->host.limits.max_stack_depth--;
		assert_fails(test, test_parse(test, bytes), PX_LIMIT, "max_stack_depth");
	}
}

static void
refuses_two_counts_on_every_line(void **state)
{
	test_host *test = *state;

	assert_refuses(test, "job;load 30 10\njob;save 5 25\njob 2 2\n", "difffolded.pl");
	assert_refuses(test, "# diff\r\n 1 2\r\na\t0.5\t1e3\r\nb 0 1", "All 2 stacks");
	assert_reads(test, "a 1 2\nb 3\n", "a 1 2\nb 3\n");
	assert_reads(test, "a 1\t2\nb 2 3\n", "a 1 2\nb 2 3\n");
	assert_reads(test, "101 2\n102 3\n", "101 2\n102 3\n");
	assert_int_equal(test->warning_count, 0);
	assert_reads(test, "a 1 2", "a 1 2\n");
	assert_contains(test->warning, "two counts");
}

static void
reads_counts_exactly(void **state)
{
	test_host *test = *state;

	assert_reads(test, "job;load 1e+06\njob;save 2.5e3\n", "job;load 1000000\njob;save 2500\n");
	assert_reads(test, "a 1200E-2\nb -.5e1\nc 0e999\nd 3.\n", "a 12\nb -5\nd 3\n");
	assert_reads(test, "a 1.5\na 0.5\nb -2.5\nc 9000.4999\nd .1\n", "a 2\nb -3\nc 9000\nd 1\n");
	assert_reads(test, "a 9007199254740993.2", "a 9007199254740993\n");
	assert_reads(test, "a -9223372036854775808", "a -9223372036854775808\n");
	assert_fails(test, test_parse(test, TEST_BYTES("a 9223372036854775807.5")), PX_OVERFLOW, "");
	assert_fails(test, test_parse(test, TEST_BYTES("a 1\nb 1e19")), PX_OVERFLOW, "line 2");
	assert_fails(test, test_parse(test, TEST_BYTES("a 99999999999999999999")), PX_OVERFLOW,
				 "line 1");
}

static const char *
show_as(test_host *test, px_bytes text, px_parse_options options)
{
	px_profile *profile = test_open(test, px_parse(&test->arena, text, &options));

	return test_format(test, "%s%s", test_show_events(profile), test_show_stacks(profile, NULL));
}

static void
keeps_fractions_in_a_finer_unit(void **state)
{
	test_host *test = *state;
	px_bytes text = TEST_BYTES("load 0.4\nload 0.4\nload 0.4\nload 0.4\nload 0.4\nsave 0.6\n");

	assert_string_equal(show_as(test, text, (px_parse_options){0}),
						"samples cpu count/1000 3 2600\nload 2000\nsave 600\n");
	assert_string_equal(show_as(test, text, (px_parse_options){.counts.unit = &PX_TEXT("ms")}),
						"samples cpu nanoseconds 6 2600000\nload 2000000\nsave 600000\n");
	assert_string_equal(show_as(test, text, (px_parse_options){.counts.period_ns = 50}),
						"samples cpu nanoseconds 3 130\nload 100\nsave 30\n");
	assert_reads(test, "a 1.5e-05\nb 0.000005\n", "a 15\nb 5\n");
	assert_reads(test, "a 1e-30", "a 1\n");
}

static void
reads_lines_without_counts_if_asked(void **state)
{
	assert_string_equal(show_as(*state, TEST_BYTES("\uFEFF# c\na;b 7\r\n\na;b 7 \rc"),
								(px_parse_options){&PX_TEXT("lines")}),
						"samples cpu count 3 3\na;b 7 2\nc 1\n");
}

static void
takes_any_line_ends_and_blank_lines(void **state)
{
	assert_reads(*state, "a;b 2 5\r\na;\u00E9\U0001F525 3\r\n", CLEAN);
	assert_reads(*state, "# old Mac\ra;b 2 5\r\ra;\u00E9\U0001F525 3\r", CLEAN);
	assert_reads(*state, "a;b 2 4\ra;b 2 1\r\r\na;\u00E9\U0001F525 3", CLEAN);
	assert_reads(*state, "\n \t\n  a;b 2 5 \n\n\ta;\u00E9\U0001F525 3\t\n\n\n", CLEAN);
	assert_reads(*state, "\uFEFFa;b 2 5\n\uFEFFa;\u00E9\U0001F525 3\n", CLEAN);
	assert_reads(*state, "a\rb 1\n", "a\rb 1\n");
}

static px_bytes
utf16(test_host *test, const char16_t *units, bool is_big_endian)
{
	px_buffer out = {&test->arena};

	for (; *units; units++)
		px_put_fixed(&out, is_big_endian ? __builtin_bswap16(*units) : *units, 2);
	return px_buffer_bytes(&out);
}

static void
takes_utf16_by_its_mark(void **state)
{
	test_host *test = *state;
	const char16_t *marked = u"\uFEFFa;b 2 5\r\na;\u00E9\U0001F525 3\r\n";
	px_bytes cut = utf16(test, u"\uFEFFa 12", false);

	for (int order = 0; order < 2; order++)
	{
		assert_string_equal(test_show_stacks(test_parse(test, utf16(test, marked, order)), NULL),
							CLEAN);
		assert_fails(test, test_parse(test, utf16(test, marked + 1, order)), PX_MALFORMED, "");
	}
	assert_fails(test, test_parse(test, utf16(test, u"\uFEFFa\xD800;b 1", true)), PX_MALFORMED,
				 "At byte 4, a character is invalid");
	cut.size--;
	assert_fails(test, test_parse(test, cut), PX_MALFORMED, "At byte 8, a character");
	assert_fails(test, test_parse(test, TEST_BYTES("\xFF\xFE\0\0a\0\0\0")), PX_UNSUPPORTED,
				 "UTF-32");
}

/* A pair of surrogates lies across the end of the first step. */
static void
converts_long_utf16(void **state)
{
	test_host *test = *state;
	px_buffer text = {&test->arena};

	px_put_text(&text, PX_TEXT("\xFF\xFE#\0 \0;\0"));
	for (int i = 0; i < 300000; i++)
		px_put_text(&text, PX_TEXT("\x3D\xD8\x25\xDD"));
	px_put_text(&text, px_as_text(utf16(test, u"\na 1", false)));
	assert_string_equal(test_show_stacks(test_parse(test, px_buffer_bytes(&text)), NULL), "a 1\n");
}

static void
warns_of_another_encoding(void **state)
{
	test_host *test = *state;

	assert_reads(test, "a;b 1\ncaf\xE9 2\nz\0 3\n", "a;b 1\ncaf\uFFFD 2\nz\uFFFD 3\n");
	assert_int_equal(test->warning_count, 1);
	assert_contains(test->warning, "line 2");
}

static void
names_the_line_that_has_no_count(void **state)
{
	test_host *test = *state;

	assert_refuses(test, "My profile\na 1\n", "Line 1 ends in \"profile\"");
	assert_refuses(test, "a 1\r\n\r\na;b\r\n", "Line 3 ends in \"a;b\"");
	assert_refuses(test, "a 1\rb 1,234\r", "Line 2 ends in \"1,234\"");
	assert_refuses(test, "```\na 1\n```\n", "Line 1 ends in \"```\"");
	assert_refuses(test, "", "has no bytes");
	assert_refuses(test, "a;b 1e", "Line 1 ends in \"1e\"");
	assert_refuses(test, "a;b -", "Line 1 ends in \"-\"");
	assert_refuses(test, "a;b 1.2.3", "Line 1 ends in \"1.2.3\"");
	assert_refuses(test, "a;\u00E9012345678901234567890123456789012345678", "\"...0123");
	assert_refuses(test, "# a;b 1\n\n", "at line 2 without a stack");
}

static void
does_not_take_other_files_for_stacks(void **state)
{
	test_host *test = *state;

	assert_refuses(test, "Hello, world.\n", "not a recording in a known format");
	assert_refuses(test, "{\"shared\": {\"frames\": []}}", "not a recording in a known format");
	assert_refuses(test, "\177XYZ\2\1\1\0;\n", "not a recording in a known format");
	assert_refuses(test, "\x89MNG\r\n\x1A\n\0\0\0\rIHDR2\0", "not a recording in a known format");
}

static void
limits_the_depth(void **state)
{
	test_host *test = *state;

	test->host.limits.max_stack_depth = 2;
	assert_reads(test, "a;b 1", "a;b 1\n");
	assert_fails(test, test_parse(test, TEST_BYTES("a;b;c 1")), PX_LIMIT, "max_stack_depth");
}

static void
survives_cuts_and_corruption(void **state)
{
	static const char pieces[] = "; \t\r\n#-.e[]059\0\xFF\xFE\xC3";
	px_bytes whole = TEST_BYTES("\uFEFF# c\nmain;\u00E9;f 12.5\r\nmain;g 2 -3\n 4\n");
	test_random random = {6};
	volatile int refused = 0;

	for (volatile int round = 0; round < 2000; round++)
	{
		test_host *test = test_host_create();
		px_bytes cut = test_exact_copy(
			test, (px_bytes){whole.data, 1 + test_random_below(&random, whole.size)});
		px_bytes value = {0};

		for (int i = 0; i < round % 4; i++)
			((uint8_t *) cut.data)[test_random_below(&random, cut.size)] =
				pieces[test_random_below(&random, sizeof(pieces) - 1)];
		if (test_fails(test, value = px_parse(&test->arena, cut, &(px_parse_options){0})))
		{
			assert_true(px_utf8_is_valid(px_text_of(test->error)));
			refused++;
		}
		else
			test_open(test, value);
		test_host_destroy(test);
	}
	assert_in_range(refused, 100, 1900);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(takes_the_last_word_for_the_count),
		host_test(skips_comments),
		host_test(counts_what_its_writer_measured),
		host_test(keeps_rust_arrays_whole),
		host_test(refuses_two_counts_on_every_line),
		host_test(reads_counts_exactly),
		host_test(keeps_fractions_in_a_finer_unit),
		host_test(reads_lines_without_counts_if_asked),
		host_test(takes_any_line_ends_and_blank_lines),
		host_test(takes_utf16_by_its_mark),
		host_test(converts_long_utf16),
		host_test(warns_of_another_encoding),
		host_test(names_the_line_that_has_no_count),
		host_test(does_not_take_other_files_for_stacks),
		host_test(limits_the_depth),
		host_test(survives_cuts_and_corruption),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
