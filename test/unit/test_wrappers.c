/* gzip, zip and zstd, and the formats that are recognised only to be refused. */
#include "formats/unwrap.h"
#include "support/archive.h"
#include "support/bytes.h"
#include "support/random.h"
#include "support/show.h"

#define MEGABYTE ((size_t) 1 << 20)

/* Longer than one step of a decompressor, packed or not. */
static px_bytes
long_content(test_host *test)
{
	px_buffer content = {&test->arena};
	test_random random = {1};

	px_put_text(&content, PX_TEXT("content"));
	while (content.size < 600000)
		px_put_fixed(&content, test_random_word(&random) >> 24, 8);
	return px_buffer_bytes(&content);
}

static px_bytes
unwrapped(test_host *test, px_bytes bytes)
{
	return px_unwrap(&test->arena, test_exact_copy(test, bytes));
}

static void
assert_unwraps_to(test_host *test, px_bytes wrapped, px_bytes content)
{
	assert_true(px_text_equal(px_as_text(unwrapped(test, wrapped)), px_as_text(content)));
}

static px_bytes
zip_of(test_host *test, px_bytes content)
{
	return test_zip(test, &(test_zip_file){"a.jfr", content}, 1, 0);
}

static px_bytes (*const wrappers[])(test_host *, px_bytes) = {test_gzip, test_zstd, zip_of};

static void
unwraps_each_wrapper(void **state)
{
	test_host *test = *state;
	px_bytes contents[] = {TEST_BYTES(""), TEST_BYTES("x"), long_content(test)};

	for (size_t i = 0; i < px_lengthof(contents); i++)
	{
		assert_unwraps_to(test, contents[i], contents[i]);
		for (size_t j = 0; j < px_lengthof(wrappers); j++)
			assert_unwraps_to(test, wrappers[j](test, contents[i]), contents[i]);
	}
}

static void
joins_gzip_members(void **state)
{
	test_host *test = *state;
	px_bytes members =
		test_join(test, test_gzip(test, TEST_BYTES("one ")), test_gzip(test, TEST_BYTES("")));

	members = test_join(test, members, test_gzip(test, TEST_BYTES("two")));
	assert_unwraps_to(test, members, TEST_BYTES("one two"));
	assert_unwraps_to(test, test_join(test, members, TEST_BYTES("\0\0\0")), TEST_BYTES("one two"));
	assert_fails(test, unwrapped(test, test_join(test, members, TEST_BYTES("\0\0x"))), PX_MALFORMED,
				 "3 bytes follow");
	assert_fails(test,
				 unwrapped(test, test_patch(test, members, members.size - 8, TEST_BYTES("?"))),
				 PX_MALFORMED, "incorrect data check");
}

/* The size at the end of the file is then that of the first member too. */
static void
joins_gzip_members_of_one_size(void **state)
{
	test_host *test = *state;
	px_bytes member = test_gzip(test, TEST_BYTES("same "));

	assert_unwraps_to(test, test_join(test, member, member), TEST_BYTES("same same "));
	assert_fails(test, unwrapped(test, test_patch(test, member, member.size - 4, TEST_BYTES("\6"))),
				 PX_MALFORMED, "incorrect length check");
}

/* As "echo 'a;b 1' | zstd --long=31 --no-check" writes it. */
static void
needs_no_memory_for_a_long_zstd_window(void **state)
{
	test_host *test = *state;
	px_bytes frame = TEST_BYTES("\x28\xB5\x2F\xFD\x00\xA8\x31\x00\x00"
								"a;b 1\n");

	test->host.limits.max_memory = (size_t) 4 << 20;
	assert_string_equal(test_show_stacks(test_parse(test, frame), NULL), "a;b 1\n");
}

static void
joins_zstd_frames(void **state)
{
	test_host *test = *state;
	px_bytes skippable = TEST_BYTES("\x50\x2A\x4D\x18\2\0\0\0hi");
	px_bytes frames = test_join(test, skippable, test_zstd(test, TEST_BYTES("one ")));

	frames = test_join(test, frames, test_zstd(test, TEST_BYTES("two")));
	assert_unwraps_to(test, frames, TEST_BYTES("one two"));
	assert_fails(test, unwrapped(test, test_join(test, frames, TEST_BYTES("\x27\xB5\x2F\xFD old"))),
				 PX_MALFORMED, "no zstd frame starts");
}

static void
reads_every_variant_of_zip(void **state)
{
	test_host *test = *state;
	test_zip_file file = {"a.jfr", TEST_BYTES("holds PK\5\6 and PK\1\2 like any other bytes")};

	for (int options = 0; options < TEST_ZIP_ENCRYPTED; options++)
		assert_unwraps_to(test, test_zip(test, &file, 1, options), file.content);
	assert_int_equal(test->warning_count, 0);
	assert_fails(test, unwrapped(test, test_zip(test, &file, 1, TEST_ZIP_ENCRYPTED)),
				 PX_UNSUPPORTED, "encrypted");
	assert_fails(test,
				 unwrapped(test, test_patch(test, test_zip(test, &file, 1, TEST_ZIP_STORED), 40,
											TEST_BYTES("?"))),
				 PX_MALFORMED, "does not match its checksum");
}

static void
reads_the_first_file_of_a_zip_and_says_so(void **state)
{
	test_host *test = *state;
	test_zip_file files[] = {
		{"run/", TEST_BYTES("")},
		{"__MACOSX/run/._a.jfr", TEST_BYTES("attributes")},
		{"run/a.jfr", TEST_BYTES("first")},
		{"run/b.jfr", TEST_BYTES("second")},
	};

	assert_fails(test, unwrapped(test, test_zip(test, files, 2, 0)), PX_MALFORMED, "holds no file");
	assert_unwraps_to(test, test_zip(test, files, 3, 0), TEST_BYTES("first"));
	assert_int_equal(test->warning_count, 0);
	assert_unwraps_to(test, test_zip(test, files, 4, 0), TEST_BYTES("first"));
	assert_contains(test->warning, "holds 2 files");
}

static void
peels_four_wrappers_and_no_more(void **state)
{
	test_host *test = *state;
	px_bytes bytes = TEST_BYTES("core");

	for (size_t depth = 0; depth < 4; depth++)
	{
		bytes = wrappers[depth % px_lengthof(wrappers)](test, bytes);
		assert_unwraps_to(test, bytes, TEST_BYTES("core"));
	}
	assert_fails(test, unwrapped(test, test_gzip(test, bytes)), PX_LIMIT, "nested archives");
}

static void
never_takes_a_part_for_the_whole(void **state)
{
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(wrappers); i++)
	{
		px_bytes whole = wrappers[i](test, TEST_BYTES("some text, and then some text again"));

		for (size_t size = 8; size < whole.size; size++)
			assert_fails(test, unwrapped(test, (px_bytes){whole.data, size}), PX_MALFORMED,
						 "At byte");
	}
}

static void
stops_a_bomb_at_the_limits(void **state)
{
	test_host *test = *state;
	px_bytes zeros = {px_alloc_zeroed(&test->arena, 16, MEGABYTE), 16 * MEGABYTE};

	for (size_t i = 0; i < px_lengthof(wrappers); i++)
	{
		px_bytes bomb = wrappers[i](test, zeros);
		test_host *victim = test_host_create();

		/* Too little memory for the whole shows that it stops early. */
		victim->host.limits = (px_limits){.max_input_size = MEGABYTE, .max_memory = 8 * MEGABYTE};
		assert_fails(victim, unwrapped(victim, bomb), PX_LIMIT, "max_input_size allows 1048576");
		victim->host.limits.max_input_size = zeros.size;
		assert_fails(victim, unwrapped(victim, bomb), PX_LIMIT, "max_memory allows 8388608");
		test_host_destroy(victim);
	}
}

static void
allows_exactly_the_limit(void **state)
{
	test_host *test = *state;
	px_bytes content = long_content(test);

	for (size_t i = 0; i < px_lengthof(wrappers); i++)
	{
		px_bytes wrapped = wrappers[i](test, content);

		test->host.limits.max_input_size = content.size;
		assert_unwraps_to(test, wrapped, content);
		test->host.limits.max_input_size--;
		assert_fails(test, unwrapped(test, wrapped), PX_LIMIT, "input size");
	}
}

static void
names_foreign_formats_with_a_way_out(void **state)
{
	const struct
	{
		px_bytes start;
		const char *name;
		const char *way_out;
	} cases[] = {
		{TEST_BYTES("PERFILE2\x68\0"), "raw perf.data", "hiperf report --proto"},
		{TEST_BYTES("2ELIFREP\0\0"), "raw perf.data", "simpleperf report-sample"},
		{TEST_BYTES("FLR\0\0\0\0\x09\0\0"), "JFR version 0.9", "Record with JDK 11"},
		{TEST_BYTES("<!DOCTYPE html>\n<p>a 1"), "HTML flame graph", "jfrconv"},
		{TEST_BYTES("\xEF\xBB\xBF\r\n <HTML>"), "HTML flame graph", "-o jfr"},
		{TEST_BYTES("<?xml version=\"1.0\"?>\n<svg"), "SVG flame graph", "the recording"},
		{TEST_BYTES("\xFD\x37zXZ\0"), "xz compression", "xz -d"},
		{TEST_BYTES("BZh91AY&SY"), "bzip2 compression", "bzip2 -d"},
		{TEST_BYTES("\x04\x22\x4D\x18"), "LZ4 compression", "lz4 -d"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		assert_fails(test, test_parse(test, cases[i].start), PX_UNSUPPORTED, cases[i].name);
		assert_contains(test->error, cases[i].way_out);
		assert_fails(test, test_parse(test, test_gzip(test, cases[i].start)), PX_UNSUPPORTED,
					 cases[i].name);
	}
	assert_fails(test, test_parse(test, TEST_BYTES("\xFF\1\0")), PX_MALFORMED, "binary data");
	assert_fails(test, test_parse(test, test_gzip(test, TEST_BYTES(""))), PX_MALFORMED, "is empty");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(unwraps_each_wrapper),
		host_test(joins_gzip_members),
		host_test(joins_gzip_members_of_one_size),
		host_test(needs_no_memory_for_a_long_zstd_window),
		host_test(joins_zstd_frames),
		host_test(reads_every_variant_of_zip),
		host_test(reads_the_first_file_of_a_zip_and_says_so),
		host_test(peels_four_wrappers_and_no_more),
		host_test(never_takes_a_part_for_the_whole),
		host_test(stops_a_bomb_at_the_limits),
		host_test(allows_exactly_the_limit),
		host_test(names_foreign_formats_with_a_way_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
