/* Android's legacy allocation files. */
#include "formats/format.h"
#include "formats/parse.h"
#include "support/bytes.h"
#include "support/show.h"

/* Where the parts of one_entry's file are. */
#define COUNT_AT 3
#define STRINGS_OFFSET_AT 5
#define ENTRY_AT 15
#define FRAME_AT 24

typedef struct alloc_file
{
	int padding; /* after the header, each entry and each frame */
	uint32_t entry_count;
	uint32_t string_counts[3];
	px_buffer entries;
	px_buffer strings;
} alloc_file;

static alloc_file
start_file(test_host *test, int padding)
{
	return (alloc_file){padding, .entries = {&test->arena}, .strings = {&test->arena}};
}

/* All the classes must come first, then the methods, then the files. */
static void
put_string(alloc_file *file, int table, const char *ascii)
{
	file->string_counts[table]++;
	test_put_big_endian(&file->strings, strlen(ascii), 4);
	for (; *ascii; ascii++)
		test_put_big_endian(&file->strings, *ascii, 2);
}

/* Each frame is four numbers: class, method, file and line. */
static void
put_entry(alloc_file *file, uint32_t size, int class, const uint64_t *frames, size_t count)
{
	file->entry_count++;
	test_put_big_endian(&file->entries, size, 4);
	test_put_big_endian(&file->entries, 1, 2);
	test_put_big_endian(&file->entries, class, 2);
	px_put_byte(&file->entries, count / 4);
	test_put_big_endian(&file->entries, UINT64_MAX, file->padding);
	for (size_t i = 0; i < count; i++)
	{
		test_put_big_endian(&file->entries, frames[i], 2);
		test_put_big_endian(&file->entries, UINT64_MAX, i % 4 == 3 ? file->padding : 0);
	}
}

static px_bytes
finish_file(const alloc_file *file)
{
	px_buffer out = {file->entries.arena};

	px_put_byte(&out, 15 + file->padding);
	px_put_byte(&out, 9 + file->padding);
	px_put_byte(&out, 8 + file->padding);
	test_put_big_endian(&out, file->entry_count, 2);
	test_put_big_endian(&out, 15 + file->padding + file->entries.size, 4);
	for (int table = 0; table < 3; table++)
		test_put_big_endian(&out, file->string_counts[table], 2);
	test_put_big_endian(&out, UINT64_MAX, file->padding);
	px_put_text(&out, px_buffer_text(&file->entries));
	px_put_text(&out, px_buffer_text(&file->strings));
	return px_buffer_bytes(&out);
}

static alloc_file
one_entry(test_host *test, int padding)
{
	alloc_file file = start_file(test, padding);

	put_string(&file, 0, "La/Feed;");
	put_string(&file, 0, "[[B");
	put_string(&file, 1, "load");
	put_string(&file, 1, "B");
	put_string(&file, 2, "Feed.java");
	put_entry(&file, UINT32_MAX, 1, TEST_NUMBERS(0, 1, 0, 0xFFFE, 0, 0, 0, 32767));
	return file;
}

static px_bytes
parse_as_alloc(test_host *test, px_bytes bytes)
{
	return px_parse(&test->arena, test_exact_copy(test, bytes),
					&(px_parse_options){.format = &PX_TEXT("alloc")});
}

static void
reads_stacks_whatever_the_padding(void **state)
{
	test_host *test = *state;

	for (int padding = 0; padding < 240; padding += 17)
	{
		alloc_file file = one_entry(test, padding);
		px_profile *profile;

		put_entry(&file, 2, 1, TEST_NUMBERS(0, 1, 0, 0xFFFF, 0, 0, 0, 32767));
		put_entry(&file, 16, 0, NULL, 0);
		profile = test_parse(test, finish_file(&file));
		assert_text_equal(test, profile->summary.format, "alloc");
		assert_string_equal(test_show_events(profile), "ALLOCATION alloc bytes 3 4294967313\n");
		assert_string_equal(
			test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_LINE),
			"[no stack];a.Feed 16\na.Feed.load:32767;a.Feed.B;byte[][] 4294967297\n");
		assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_SAMPLES, PX_BY_SITE),
							"[no stack] 1\na.Feed.load;a.Feed.B 2\n");
		assert_contains(test_show_stacks_by(profile, NULL, PX_MEASURE_SAMPLES, PX_BY_MODULE),
						"\na 2\n");
	}
}

static void
spells_descriptors(void **state)
{
	static const char *const cases[][2] = {
		{"I", "int"},
		{"LI;", "I"},
		{"[[La/B$C;", "a.B$C[][]"},
		{"V", "V"},
		{"a/B", "a/B"},
		{"[La/B", "La/B[]"},
		{"La/B$$Lambda$1;", "a.B$$Lambda$1"},
		{"", "<unknown class>"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		alloc_file file = start_file(test, 0);

		put_string(&file, 0, cases[i][0]);
		put_entry(&file, 8, 0, NULL, 0);
		assert_string_equal(test_show_stacks(test_parse(test, finish_file(&file)), NULL),
							test_format(test, "[no stack];%s 8\n", cases[i][1]));
	}
}

static void
reads_a_count_that_wrapped(void **state)
{
	test_host *test = *state;
	alloc_file file = start_file(test, 0);

	assert_string_equal(test_show_events(test_parse(test, finish_file(&file))),
						"ALLOCATION alloc bytes 0 0\n");
	put_string(&file, 0, "[I");
	while (file.entry_count < 65536)
		put_entry(&file, 2, 0, NULL, 0);
	assert_string_equal(test_show_events(test_parse(test, finish_file(&file))),
						"ALLOCATION alloc bytes 65535 131070\n");
}

static void
refuses_what_breaks_the_rules(void **state)
{
	const struct
	{
		size_t at;
		px_bytes patch;
		const char *words;
	} cases[] = {
		{0, TEST_BYTES("\x0E"), "leave no room"},
		{1, TEST_BYTES("\x08"), "leave no room"},
		{2, TEST_BYTES("\x07"), "leave no room"},
		{STRINGS_OFFSET_AT, TEST_BYTES("\0\0\0\x0E"), "leave no room"},
		{STRINGS_OFFSET_AT, TEST_BYTES("\xFF"), "At byte 15"},
		{COUNT_AT, TEST_BYTES("\0\2"), "At byte 40"},
		{COUNT_AT, TEST_BYTES("\0\0"), "At byte 40"},
		{ENTRY_AT + 6, TEST_BYTES("\0\2"), "At byte 21, class 2 is not among the 2"},
		{ENTRY_AT + 8, TEST_BYTES("\3"), "At byte 24"},
		{FRAME_AT, TEST_BYTES("\0\2"), "class 2"},
		{FRAME_AT + 2, TEST_BYTES("\0\2"), "method 2"},
		{FRAME_AT + 4, TEST_BYTES("\0\1"), "file 1"},
		{FRAME_AT + 16, TEST_BYTES("\xFF\xFF\xFF\xFF"), "8589934590"},
	};
	test_host *test = *state;
	alloc_file file = one_entry(test, 0);
	px_bytes good = finish_file(&file);

	for (size_t i = 0; i < px_lengthof(cases); i++)
		assert_fails(test,
					 parse_as_alloc(test, test_patch(test, good, cases[i].at, cases[i].patch)),
					 PX_MALFORMED, cases[i].words);
	for (size_t size = 3; size < good.size; size++)
		assert_fails(test, test_parse(test, (px_bytes){good.data, size}), PX_MALFORMED,
					 "malformed allocation file");
	test->host.limits.max_stack_depth = 1;
	assert_fails(test, test_parse(test, good), PX_LIMIT, "profilex.max_stack_depth");
}

static void
detects_unusual_sizes_only_in_a_whole_file(void **state)
{
	test_host *test = *state;
	alloc_file file = one_entry(test, 3);
	px_bytes good = finish_file(&file);
	px_bytes longer = test_join(test, good, TEST_BYTES("\0"));

	for (size_t size = 0; size < good.size; size++)
		assert_false(px_alloc_format.detect(test_exact_copy(test, (px_bytes){good.data, size})));
	assert_false(px_alloc_format.detect(longer));
	assert_contains(test_show_events(test_open(test, parse_as_alloc(test, longer))), "bytes 1 ");
	assert_false(px_alloc_format.detect(test_read_file(test, "test/data/go-heap.pb")));
	assert_false(px_alloc_format.detect(test_read_file(test, "test/data/pyspy-threads.txt")));
}

static void
limits_the_names_that_a_small_file_spells(void **state)
{
	test_host *test = *state;
	alloc_file file = start_file(test, 0);
	const size_t size = 100000;

	put_string(&file, 0, memset(px_alloc_zeroed(&test->arena, size + 1, 1), '.', size));
	for (uint64_t method = 0; method < 1000; method++)
	{
		put_string(&file, 1, "m");
		put_entry(&file, 1, 0, TEST_NUMBERS(0, method, 0, 1));
	}
	put_string(&file, 2, "");
	test->host.limits.max_work = 100000000;
	assert_fails(test, test_parse(test, finish_file(&file)), PX_LIMIT, "profilex.max_work");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(reads_stacks_whatever_the_padding),
		host_test(spells_descriptors),
		host_test(reads_a_count_that_wrapped),
		host_test(refuses_what_breaks_the_rules),
		host_test(detects_unusual_sizes_only_in_a_whole_file),
		host_test(limits_the_names_that_a_small_file_spells),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
