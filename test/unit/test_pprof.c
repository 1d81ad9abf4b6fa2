/* The rules by which a pprof is read, on messages that are written here field by field. */
#include "formats/parse.h"
#include "formats/pprof/tables.h"
#include "support/bytes.h"
#include "support/show.h"

/* Its strings are written last, as Go does. */
typedef struct draft
{
	test_host *test;
	px_buffer fields;
	px_buffer inner;
	px_dict strings;
} draft;

#define NUMBERS(...) (const uint64_t[]){__VA_ARGS__}, px_lengthof(((uint64_t[]){__VA_ARGS__}))

static draft *
start(void **state)
{
	test_host *test = *state;
	draft *to = px_alloc(&test->arena, 1, sizeof(draft));

	*to = (draft){test, {&test->arena}, {&test->arena}};
	px_dict_init(&to->strings, &test->arena);
	px_dict_add(&to->strings, PX_EMPTY_TEXT);
	return to;
}

static uint64_t
text(draft *to, const char *string)
{
	return px_dict_add(&to->strings, px_text_of(string));
}

/* A message whose fields, from 1 on, are these numbers. */
static void
put_record(px_buffer *message, uint32_t field, const uint64_t *numbers, size_t count)
{
	px_buffer record = {message->arena};

	for (size_t i = 0; i < count; i++)
		test_put_varint_field(&record, i + 1, numbers[i]);
	test_put_message_field(message, field, &record);
}

static void
put_type(draft *to, pprof_field field, const char *name, const char *unit)
{
	put_record(&to->fields, field, NUMBERS(text(to, name), text(to, unit)));
}

static void
put_function(draft *to, uint64_t id, const char *name, const char *path, int64_t start_line)
{
	put_record(&to->fields, PPROF_FUNCTIONS,
			   NUMBERS(id, text(to, name), 0, text(to, path), start_line));
}

/* "lines" are pairs of function and line. */
static void
put_location(draft *to, uint64_t id, uint64_t mapping, uint64_t address, const uint64_t *lines,
			 size_t count)
{
	test_put_varint_field(&to->inner, 1, id);
	test_put_varint_field(&to->inner, 2, mapping);
	test_put_varint_field(&to->inner, 3, address);
	for (size_t i = 0; i < count; i += 2)
		put_record(&to->inner, 4, lines + i, 2);
	test_put_message_field(&to->fields, PPROF_LOCATIONS, &to->inner);
}

/* Takes with it the labels that were put in "inner". */
static void
put_sample(draft *to, const uint64_t *ids, size_t id_count, const uint64_t *values, size_t count)
{
	test_put_packed_field(&to->inner, 1, ids, id_count);
	test_put_packed_field(&to->inner, 2, values, count);
	test_put_message_field(&to->fields, PPROF_SAMPLES, &to->inner);
}

/* With the type cpu, and "main" as function and location 1. */
static draft *
start_simple(void **state)
{
	draft *to = start(state);

	put_type(to, PPROF_SAMPLE_TYPES, "cpu", "nanoseconds");
	put_function(to, 1, "main", "", 0);
	put_location(to, 1, 0, 0, NUMBERS(1, 0));
	return to;
}

static px_profile *
parse(draft *from)
{
	px_buffer file = {&from->test->arena};

	px_put_text(&file, px_buffer_text(&from->fields));
	for (uint32_t i = 0; i < from->strings.strings.count; i++)
	{
		px_text string = px_dict_get(&from->strings, i);

		test_put_bytes_field(&file, PPROF_STRINGS,
							 (px_bytes){(const uint8_t *) string.data, string.size});
	}
	return test_parse(from->test, px_buffer_bytes(&file));
}

static const char *
stacks_by(draft *from, px_granularity granularity)
{
	return test_show_stacks_by(parse(from), NULL, PX_MEASURE_WEIGHT, granularity);
}

#define assert_malformed(from, words) assert_fails((from)->test, parse(from), PX_MALFORMED, words)

static void
expands_inlined_calls_whatever_the_ids(void **state)
{
	draft *to = start_simple(state);

	put_sample(to, NUMBERS(UINT64_MAX, 1), NUMBERS(5));
	put_location(to, UINT64_MAX, 0, 0, NUMBERS(900, 12, UINT64_C(1) << 40, -3, 7, 2147483648));
	put_function(to, 900, "inner", "", 0);
	put_function(to, UINT64_C(1) << 40, "middle", "", 0);
	put_record(&to->fields, PPROF_FUNCTIONS, NUMBERS(7, 0, text(to, "_Z5outerv")));
	assert_string_equal(stacks_by(to, PX_BY_LINE), "main;_Z5outerv;middle;inner:12 5\n");
}

static void
joins_packed_and_unpacked_pieces_and_skips_unknown_fields(void **state)
{
	draft *to = start_simple(state);

	test_put_varint_field(&to->fields, PPROF_DROP_FRAMES, text(to, ".*"));
	test_put_packed_field(&to->fields, PPROF_COMMENTS, NUMBERS(1, 1));
	test_put_varint_field(&to->fields, PPROF_COMMENTS, 1);
	test_put_fixed_field(&to->fields, 99, 1, 4);
	test_put_fixed_field(&to->fields, 100, 1, 8);
	test_put_string_field(&to->fields, 101, "future");
	put_function(to, 2, "leaf", "", 0);
	put_location(to, 2, 0, 0, NUMBERS(2, 0));
	test_put_varint_field(&to->inner, 1, 2);
	put_sample(to, NUMBERS(1, 1), NUMBERS(-4));
	put_sample(to, NULL, 0, NUMBERS(9007199254740993));
	assert_string_equal(stacks_by(to, PX_BY_FUNCTION),
						"[no stack] 9007199254740993\nmain;main;leaf -4\n");
}

static void
names_anonymous_functions_by_file_and_line(void **state)
{
	draft *to = start_simple(state);

	put_function(to, 2, "(anonymous)", "a/index.js", 0);
	put_function(to, 3, "", "b/index.js", 30);
	put_function(to, 4, "(anonymous)", "", 0);
	put_location(to, 2, 0, 0, NUMBERS(4, 1, 3, 35, 2, 0, 2, 7));
	put_sample(to, NUMBERS(2), NUMBERS(1));
	assert_string_equal(stacks_by(to, PX_BY_FUNCTION),
						"(anonymous) a/index.js:7;(anonymous) a/index.js;"
						"(anonymous) b/index.js:30;(anonymous) 1\n");
}

static void
names_other_frames_by_address(void **state)
{
	draft *to = start_simple(state);

	put_record(&to->fields, PPROF_MAPPINGS,
			   NUMBERS(1, 0x1000, 0, 0x20, text(to, "/lib/a.so"), text(to, "4f2a")));
	put_record(&to->fields, PPROF_MAPPINGS, NUMBERS(2, 0, 0, 0, text(to, "C:\\bin\\b.dll")));
	put_record(&to->fields, PPROF_MAPPINGS, NUMBERS(3, 0x1000, 0, 0, 0, text(to, "77")));
	put_function(to, 2, "", "", 0);
	put_location(to, 2, 1, 0x10AB, NULL, 0);
	put_location(to, 3, 2, 0x5, NUMBERS(2, 0));
	put_location(to, 4, 1, 0xFFF, NULL, 0);
	put_location(to, 5, 3, 0x1001, NULL, 0);
	put_location(to, 6, 77, 0x6, NULL, 0);
	put_sample(to, NUMBERS(6, 5, 4, 3, 2), NUMBERS(1));
	assert_string_equal(stacks_by(to, PX_BY_FUNCTION), "a.so+0xcb;b.dll+0x5;0xfff;0x1001;0x6 1\n");
	assert_string_equal(stacks_by(to, PX_BY_MODULE), "a.so;b.dll;a.so;[unknown] 1\n");
	assert_string_equal(test_show_build_ids(parse(to)), "0x1001 77 1\na.so+0xcb 4f2a cb\n");
}

static void
finds_packages(void **state)
{
	draft *to = start_simple(state);

	put_record(&to->fields, PPROF_MAPPINGS, NUMBERS(1, 0, 0, 0, text(to, "/bin/server")));
	put_function(to, 2, "example.com/shop/cart.(*Cart).Add", "cart.go", 0);
	put_function(to, 3, "slices.Sort[example.com/shop.Item]", "sort.go", 0);
	put_function(to, 4, "aeshashbody", "asm_amd64.s", 0);
	put_function(to, 5, "java.util.Map.get(java.lang.Object)", "Map.java", 0);
	put_function(to, 6, "compute.cold", "compute.c", 0);
	put_location(to, 2, 1, 0, NUMBERS(6, 0, 5, 0, 4, 0, 3, 0, 2, 0));
	put_sample(to, NUMBERS(2), NUMBERS(1));
	assert_string_equal(stacks_by(to, PX_BY_MODULE),
						"example.com/shop/cart;slices;server;java.util;server 1\n");
}

static void
names_and_counts_events(void **state)
{
	draft *to = start(state);

	put_type(to, PPROF_SAMPLE_TYPES, "", "");
	put_type(to, PPROF_SAMPLE_TYPES, "cpu", "nanoseconds");
	put_type(to, PPROF_SAMPLE_TYPES, "cpu#2", "bytes");
	put_type(to, PPROF_SAMPLE_TYPES, "cpu", "cycles");
	put_sample(to, NULL, 0, NUMBERS(3, 30, 0, 900));
	put_sample(to, NULL, 0, NUMBERS(2, 20, 0, 100));
	assert_string_equal(test_show_events(parse(to)), "cpu cpu nanoseconds 5 50\n"
													 "cpu#2 other bytes 0 0\n"
													 "cpu#3 other cycles 2 1000\n"
													 "samples other count 5 5\n");
	assert_text_equal(to->test, parse(to)->summary.default_event, "cpu#3");
	test_put_varint_field(&to->fields, PPROF_DEFAULT_TYPE, text(to, "absent"));
	assert_text_equal(to->test, parse(to)->summary.default_event, "cpu#3");
	test_put_varint_field(&to->fields, PPROF_DEFAULT_TYPE, text(to, "cpu"));
	assert_text_equal(to->test, parse(to)->summary.default_event, "cpu");
}

static int64_t
period_of(void **state, const char *name, const char *period_unit, int64_t period)
{
	draft *to = start(state);

	put_type(to, PPROF_SAMPLE_TYPES, name, "count");
	put_type(to, PPROF_PERIOD_TYPE, "cpu", period_unit);
	test_put_varint_field(&to->fields, PPROF_PERIOD, period);
	return parse(to)->summary.series[0].period_ns;
}

static void
takes_a_period_only_for_samples_and_only_if_it_is_a_time(void **state)
{
	assert_int_equal(period_of(state, "samples", "nanoseconds", 50), 50);
	assert_int_equal(period_of(state, "sample", "microseconds", 50), 50000);
	assert_int_equal(period_of(state, "contentions", "nanoseconds", 50), 0);
	assert_int_equal(period_of(state, "samples", "bytes", 50), 0);
	assert_int_equal(period_of(state, "samples", "nanoseconds", -50), 0);
	assert_int_equal(period_of(state, "samples", "seconds", INT64_MAX), 0);
}

static void
keeps_labels_as_valid_text(void **state)
{
	draft *to = start_simple(state);

	put_record(&to->inner, 3,
			   NUMBERS(text(to, "route"), px_dict_add(&to->strings, PX_TEXT("a\xFF\0"))));
	put_record(&to->inner, 3, NUMBERS(text(to, "route"), text(to, "second")));
	put_record(&to->inner, 3, NUMBERS(text(to, "bytes"), 0, -16));
	put_record(&to->inner, 3, NUMBERS(text(to, "wait"), 0, 0, text(to, "ms")));
	put_record(&to->inner, 3, NUMBERS(text(to, "unset")));
	put_sample(to, NUMBERS(1), NUMBERS(7));
	assert_string_equal(test_show_samples(parse(to), NULL),
						"0 -1/ bytes=-16 route=a\uFFFD\uFFFD wait=0 main 1 7\n");
}

static void
reads_the_range_if_there_is_one(void **state)
{
	draft *to = start_simple(state);

	test_put_varint_field(&to->fields, PPROF_DURATION, -1);
	assert_true(parse(to)->summary.started_us == PX_NO_TIME);
	test_put_varint_field(&to->fields, PPROF_STARTED, INT64_MAX);
	test_put_varint_field(&to->fields, PPROF_DURATION, INT64_MAX);
	assert_int_equal(parse(to)->summary.ended_us, INT64_MAX / 1000 * 2);
	test_put_varint_field(&to->fields, PPROF_STARTED, 1);
	assert_malformed(to, "joined with cat");
}

static void
refuses_bad_tables(void **state)
{
	draft *to = start(state);

	put_function(to, 1, "main", "", 0);
	assert_malformed(to, "without a sample type");
	to = start_simple(state);
	test_put_string_field(&to->fields, PPROF_STRINGS, "x");
	assert_malformed(to, "the first string is not empty");
	to = start_simple(state);
	put_record(&to->fields, PPROF_SAMPLE_TYPES, NUMBERS(-1));
	assert_malformed(to, "string -1 is outside the table");
	for (volatile pprof_field field = PPROF_MAPPINGS; field <= PPROF_FUNCTIONS; field++)
	{
		to = start_simple(state);
		put_record(&to->fields, field, NUMBERS(0));
		assert_malformed(to, "the id 0, which is reserved");
		to = start_simple(state);
		put_record(&to->fields, field, NUMBERS(5));
		put_record(&to->fields, field, NUMBERS(5));
		assert_malformed(to, "the id 5, which is already taken");
	}
	to = start_simple(state);
	put_function(to, 1, "again", "", 0);
	assert_malformed(to, "the id 1, which is already taken");
	to = start_simple(state);
	put_location(to, 2, 0, 0, NUMBERS(9, 0));
	assert_malformed(to, "function 9 is not defined");
}

static void
refuses_bad_samples(void **state)
{
	draft *to = start_simple(state);

	put_sample(to, NUMBERS(1), NUMBERS(1, 2));
	assert_malformed(to, "2 values for 1 sample types");
	to = start_simple(state);
	put_sample(to, NUMBERS(2), NUMBERS(1));
	assert_malformed(to, "location 2 is not defined");
	to = start_simple(state);
	put_sample(to, NUMBERS(1), NUMBERS(INT64_MAX));
	put_sample(to, NUMBERS(1), NUMBERS(1));
	assert_fails(to->test, parse(to), PX_OVERFLOW, "out of range");

	/* Inlined frames count towards the depth. */
	to = start_simple(state);
	to->test->host.limits.max_stack_depth = 3;
	put_location(to, 2, 0, 0, NUMBERS(1, 0, 1, 0));
	put_sample(to, NUMBERS(2, 2), NUMBERS(1));
	assert_fails(to->test, parse(to), PX_LIMIT, "profilex.max_stack_depth");
}

static void
refuses_references_that_expand_out_of_all_proportion(void **state)
{
	const size_t size = 1 << 20;
	draft *to = start_simple(state);
	char *value = px_alloc_zeroed(&to->test->arena, size + 1, 1);
	uint64_t value_text = text(to, memset(value, 'x', size));

	for (int i = 0; i < 5000; i++)
		put_record(&to->inner, 3, NUMBERS(text(to, "key"), value_text));
	put_sample(to, NUMBERS(1), NUMBERS(1));
	to->test->host.limits.max_work = 100000000;
	assert_fails(to->test, parse(to), PX_LIMIT, "too much work");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(expands_inlined_calls_whatever_the_ids),
		host_test(joins_packed_and_unpacked_pieces_and_skips_unknown_fields),
		host_test(names_anonymous_functions_by_file_and_line),
		host_test(names_other_frames_by_address),
		host_test(finds_packages),
		host_test(names_and_counts_events),
		host_test(takes_a_period_only_for_samples_and_only_if_it_is_a_time),
		host_test(keeps_labels_as_valid_text),
		host_test(reads_the_range_if_there_is_one),
		host_test(refuses_bad_tables),
		host_test(refuses_bad_samples),
		host_test(refuses_references_that_expand_out_of_all_proportion),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
