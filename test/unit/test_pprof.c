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
	assert_int_equal(period_of(state, "samples", "nanoseconds", 1), 0);
	assert_int_equal(period_of(state, "samples", "seconds", INT64_MAX), 0);
}

static void
takes_the_module_from_a_slashed_java_name(void **state)
{
	static const char *const names[] = {
		"java/lang/Thread.run", "shop/v2/Cart$$Lambda$7/0x01.apply", "scala/math/package$.max",
		"net/http.serve",		"github.com/shop/Cart.add",			 "/lib/Ld.so"};
	draft *to = start_simple(state);

	for (size_t i = 0; i < px_lengthof(names); i++)
		put_function(to, 2 + i, names[i], "", 0);
	put_location(to, 2, 0, 0, NUMBERS(4, 0, 7, 0, 6, 0, 5, 0, 3, 0, 2, 0));
	put_sample(to, NUMBERS(2), NUMBERS(1));
	assert_string_equal(stacks_by(to, PX_BY_MODULE), "java.lang;shop.v2;[unknown];scala.math 1\n");
	assert_non_null(strstr(stacks_by(to, PX_BY_FUNCTION), "java/lang/Thread.run;"));
}

/* "types" is like "samples/count cpu/nanoseconds". */
static draft *
start_with_types(void **state, const char *types)
{
	draft *to = start(state);
	char *rest = (char *) px_text_copy(&to->test->arena, px_text_of(types)).data;

	while (rest)
	{
		char *unit = strsep(&rest, " ");
		const char *name = strsep(&unit, "/");

		put_type(to, PPROF_SAMPLE_TYPES, name, unit);
	}
	return to;
}

static void
put_leaf(draft *to, uint64_t id, const char *name, const char *path, const uint64_t *values,
		 size_t count)
{
	put_function(to, id, name, path, 0);
	put_location(to, id, 0, 0, NUMBERS(id, 0));
	put_sample(to, NUMBERS(id), values, count);
}

static const char *
events_of(void **state, const char *types, const uint64_t *values, size_t count)
{
	draft *to = start_with_types(state, types);

	put_sample(to, NULL, 0, values, count);
	return test_show_events(parse(to));
}

static void
pairs_each_type_with_at_most_one_other(void **state)
{
	assert_string_equal(
		events_of(state, "a/count b/count c/count d/count", NUMBERS(2, 2000, 3, 3000)),
		"a other count 2 2\nb other count 2 2000\nc other count 3 3\nd other count 3 3000\n");
	assert_string_equal(events_of(state,
								  "cpu/nanoseconds cpu_samples/count exception/count "
								  "alloc_samples/count alloc_size/bytes",
								  NUMBERS(900, 9, 5, 4, 4096)),
						"alloc_samples other count 4 4\nalloc_size alloc bytes 4 4096\n"
						"cpu cpu nanoseconds 9 900\ncpu_samples other count 9 9\n"
						"exception other count 5 5\n");
}

static int64_t
samples_by_period(void **state, int64_t period, const uint64_t *values, size_t count, int repeats)
{
	draft *to = start_with_types(state, "CPU/microseconds");

	put_type(to, PPROF_PERIOD_TYPE, "CPU", "nanoseconds");
	test_put_varint_field(&to->fields, PPROF_PERIOD, period);
	for (size_t i = 0; i < count * repeats; i++)
		put_sample(to, NULL, 0, &values[i % count], 1);
	return parse(to)->summary.series[0].samples;
}

static void
counts_samples_by_a_period_that_is_real(void **state)
{
	assert_int_equal(samples_by_period(state, 10000000, NUMBERS(500000, 20000), 1), 52);
	assert_int_equal(samples_by_period(state, 10000000, NUMBERS(24999, 25000, 7, -30000), 1), 3);
	assert_int_equal(samples_by_period(state, 1, NUMBERS(500000, 20000), 1), 2);

	/* Many multiples of one value show the period, whatever is stated. */
	assert_int_equal(samples_by_period(state, 0, NUMBERS(10000, 40000), 8), 40);
	assert_int_equal(samples_by_period(state, 1000000000, NUMBERS(10000, 40000), 8), 40);
	assert_int_equal(samples_by_period(state, 0, NUMBERS(10000, 40001), 8), 16);
}

static void
knows_the_kinds_of_known_clients(void **state)
{
	static const char *const cases[][2] = {
		{"CPU/nanoseconds", "cpu"},
		{"Wall/nanoseconds", "wall"},
		{"time/nanoseconds", "wall"},
		{"time/count", "other"},
		{"alloc_size/bytes", "alloc"},
		{"alloc_in_new_tlab_bytes/bytes", "alloc"},
		{"alloc_outside_tlab_bytes/bytes", "alloc"},
		{"LOCK_TIME/nanoseconds", "lock"},
		{"off_cpu/nanoseconds", "wait"},
	};

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		draft *to = start_with_types(state, cases[i][0]);

		put_sample(to, NULL, 0, NUMBERS(7));
		assert_string_equal(test_show_stacks(parse(to), cases[i][1]), "[no stack] 7\n");
	}
}

static px_kind
kind_of_delay(void **state, const char *period_type, const char *leaf, const char *other_leaf)
{
	draft *to = start_with_types(state, "delay/nanoseconds");

	put_type(to, PPROF_PERIOD_TYPE, period_type, "count");
	put_leaf(to, 1, leaf, "", NUMBERS(1));
	put_leaf(to, 2, other_leaf, "", NUMBERS(1));
	return parse(to)->summary.series[0].kind;
}

static void
tells_contention_from_waiting(void **state)
{
	const char *lock = "java/util/concurrent/locks/ReentrantLock.lock";
	const char *take = "java/util/concurrent/LinkedBlockingQueue.take";

	assert_int_equal(kind_of_delay(state, "", "runtime.chanrecv1", "sync.(*Mutex).Lock"),
					 PX_KIND_WAIT);
	assert_int_equal(kind_of_delay(state, "", "", "runtime.selectgo"), PX_KIND_WAIT);
	assert_int_equal(kind_of_delay(state, "", "", "sync.(*RWMutex).RUnlock"), PX_KIND_LOCK);
	assert_int_equal(kind_of_delay(state, "", "runtime._LostContendedRuntimeLock", ""),
					 PX_KIND_LOCK);
	assert_int_equal(kind_of_delay(state, "", "absl::Mutex::Unlock", "main"), PX_KIND_LOCK);
	assert_int_equal(kind_of_delay(state, "block", lock, lock), PX_KIND_LOCK);
	assert_int_equal(kind_of_delay(state, "block", take, take), PX_KIND_WAIT);
}

/* A letter for the nature of each of two types, in the order of their names. */
static const char *
natures_of(void **state, const char *types, const char *path, int64_t duration_ns, int64_t value)
{
	draft *to = start_with_types(state, types);
	char *letters = px_alloc_zeroed(&to->test->arena, 3, 1);

	test_put_varint_field(&to->fields, PPROF_DURATION, duration_ns);
	put_leaf(to, 1, "main", path, NUMBERS(1, value));
	for (int i = 0; i < 2; i++)
		letters[i] = "FLT"[parse(to)->summary.series[i].nature];
	return letters;
}

static void
tells_flows_levels_and_totals_apart(void **state)
{
	const char *heap = "alloc_space/bytes inuse_space/bytes";

	assert_string_equal(natures_of(state, heap, "a.go", 0, 1), "TL");
	assert_string_equal(natures_of(state, heap, "a.go", 3000, 1), "FF");
	assert_string_equal(natures_of(state, heap, "a.go", 0, -1), "FF");
	assert_string_equal(natures_of(state, heap, "a.py", 0, 1), "FL");
	assert_string_equal(natures_of(state, heap, "a.py", 3000, 1), "FL");
	assert_string_equal(natures_of(state, "alloc_size/bytes inuse_space/bytes", "", 3000, 1), "FL");
	assert_string_equal(natures_of(state, "contentions/count delay/nanoseconds", "", 0, 1), "TT");
	assert_string_equal(natures_of(state, "contentions/count delay/nanoseconds", "", 3000, 1),
						"FF");
}

static void
obeys_only_whole_notes(void **state)
{
	static const char *const ignored[] = {
		"#profilex level",
		"#profilex level cpu kind alone 0",
		"#profilex level cpu kind alone 0 absent",
		"#profilex level gpu kind alone 0 cpu",
		"#profilex level cpu kind alone 9223372036854775808 cpu",
	};
	draft *to = start_simple(state);

	test_put_varint_field(&to->fields, PPROF_COMMENTS, 999);
	for (size_t i = 0; i < px_lengthof(ignored); i++)
		test_put_varint_field(&to->fields, PPROF_COMMENTS, text(to, ignored[i]));
	assert_int_equal(parse(to)->summary.series[0].nature, PX_FLOW);
	test_put_packed_field(&to->fields, PPROF_COMMENTS,
						  NUMBERS(0, text(to, "#profilex level cpu kind counted 0 cpu")));
	assert_int_equal(parse(to)->summary.series[0].nature, PX_LEVEL);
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
		host_test(takes_the_module_from_a_slashed_java_name),
		host_test(pairs_each_type_with_at_most_one_other),
		host_test(counts_samples_by_a_period_that_is_real),
		host_test(knows_the_kinds_of_known_clients),
		host_test(tells_contention_from_waiting),
		host_test(tells_flows_levels_and_totals_apart),
		host_test(obeys_only_whole_notes),
		host_test(keeps_labels_as_valid_text),
		host_test(reads_the_range_if_there_is_one),
		host_test(refuses_bad_tables),
		host_test(refuses_bad_samples),
		host_test(refuses_references_that_expand_out_of_all_proportion),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
