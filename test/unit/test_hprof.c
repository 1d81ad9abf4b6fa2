/* The rules for heap dumps, and above all those that no recording at hand shows. */
#include "support/hprof.h"

#include "support/bytes.h"
#include "support/show.h"

#define HEADER_SIZE 31
#define REFERENCE_FIELD(name) \
	{ \
		name, HPROF_REFERENCE \
	}

/* The ids of classes are from here on, and those of other objects below it. */
enum
{
	A = 0x10000000,
	B = A + 8,
	C = A + 16,
	D = A + 24,
};

static const char *
retained(test_host *test, test_dump *dump)
{
	return test_show_stacks(test_parse(test, test_finish_dump(dump)), "HEAP_RETAINED");
}

static const char *
shallow(test_host *test, test_dump *dump)
{
	return test_show_stacks(test_parse(test, test_finish_dump(dump)), "HEAP_SHALLOW");
}

static void
put_bytes(test_dump *dump, uint64_t id, uint32_t length)
{
	test_put_primitive_array(dump, HPROF_PRIMITIVE_ARRAY, id, HPROF_BYTE, length);
}

static void
put_root_class(test_dump *dump, test_class class)
{
	test_put_class(dump, class);
	test_put_root(dump, class.id);
}

static void
shows_a_leak(void **state)
{
	test_host *test = *state;
	px_bytes bytes = test_android_leak(test);
	px_profile *profile = test_parse(test, bytes);

	assert_true(px_text_equal(px_as_text(bytes),
							  px_as_text(test_read_file(test, "test/data/android-leak.hprof"))));
	assert_text_equal(test, profile->summary.format, "hprof");
	assert_int_equal(profile->summary.started_us, INT64_C(1740823200000000));
	assert_false(profile->summary.has_samples);
	assert_string_equal(test_show_events(profile), "HEAP_PATHS other bytes 18 1200\n"
												   "HEAP_RETAINED heap bytes 18 1200\n"
												   "HEAP_SHALLOW other bytes 20 1336\n");
	assert_string_equal(test_show_stacks(profile, "HEAP_SHALLOW"),
						"byte[] 300\ncom.example.SyncService 108\n"
						"com.example.SyncService$Binder 72\njava.lang.Class 804\n"
						"java.lang.Object[] 8\njava.lang.ref.WeakReference 24\n"
						"java.util.ArrayList 20\n");
	assert_contains(test_show_stacks(profile, NULL),
					"\njava.lang.Class<com.example.SyncService>;java.util.ArrayList;"
					"java.lang.Object[];com.example.SyncService$Binder;com.example.SyncService;"
					"byte[] 100\n");
	assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_SITE),
						test_show_stacks(profile, NULL));
	assert_string_equal(
		test_show_stacks_by(profile, "HEAP_SHALLOW", PX_MEASURE_WEIGHT, PX_BY_MODULE),
		"com.example 180\njava.lang 1112\njava.lang.ref 24\njava.util 20\n");
	assert_contains(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_MODULE),
					"\ncom.example;java.util 20\n");
}

static void
takes_every_kind_of_root(void **state)
{
	test_host *test = *state;

	for (int id_size = 4; id_size <= 8; id_size += 4)
	{
		const int tags_and_sizes[][2] = {
			{0xFF, 0}, {0x05, 0}, {0x07, 0}, {0x89, 0},		  {0x8A, 0},
			{0x8B, 0}, {0x8C, 0}, {0x8D, 0}, {0x01, id_size}, {0x04, 4},
			{0x06, 4}, {0x02, 8}, {0x03, 8}, {0x08, 8},		  {0x8E, 8},
		};
		test_dump *dump = test_start_dump(test, id_size);

		for (size_t i = 0; i < px_lengthof(tags_and_sizes); i++)
		{
			test_put_tagged_id(dump, HPROF_HEAP_NAME, 'Z', 4);
			test_put_tagged_id(dump, tags_and_sizes[i][0], 1 + i, tags_and_sizes[i][1]);
			test_end_segment(dump);
			put_bytes(dump, 1 + i, 1);
		}
		put_bytes(dump, 100, 1000);
		test_put_tagged_id(dump, HPROF_UNREACHABLE, 100, 0);
		test_put_root(dump, 1);
		test_put_root(dump, 0);
		test_put_root(dump, 0x7777);
		assert_string_equal(retained(test, dump), "byte[] 15\n");
	}
}

static void
sizes_arrays_in_64_bits(void **state)
{
	test_dump *dump = test_start_dump(*state, 8);

	for (hprof_type type = HPROF_BOOLEAN; type <= HPROF_LONG; type++)
		test_put_primitive_array(dump, HPROF_PRIMITIVE_ARRAY, type, type, 3);
	test_put_primitive_array(dump, HPROF_ARRAY_WITHOUT_DATA, 100, HPROF_LONG, UINT32_MAX);
	test_put_class(dump, (test_class){A, "[[I"});
	test_put_object_array(dump, 101, A, TEST_NUMBERS(0, 0x7777, 101));
	assert_string_equal(shallow(*state, dump),
						"boolean[] 3\nbyte[] 3\nchar[] 6\ndouble[] 24\nfloat[] 12\nint[] 12\n"
						"int[][] 24\njava.lang.Class 0\nlong[] 34359738384\nshort[] 6\n");
}

static void
sizes_a_class_object_by_the_first_java_lang_class(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);

	put_root_class(dump, (test_class){A, "A",
									  .statics = {{"n", HPROF_LONG, 1},
												  {"$classOverhead", HPROF_REFERENCE, 3},
												  {"b", HPROF_BOOLEAN, 1}}});
	test_put_class(dump, (test_class){B, "java/lang/Class", UINT32_MAX});
	test_put_class(dump, (test_class){C, "java.lang.Class", 7});
	put_bytes(dump, 1, 50);
	put_bytes(dump, 3, 5);
	assert_string_equal(retained(*state, dump),
						"java.lang.Class<A> 4294967308\njava.lang.Class<A>;byte[] 5\n");
}

static void
follows_classes_superclasses_and_loaders(void **state)
{
	test_dump *dump = test_start_dump(*state, 8);

	test_put_root(dump, 1);
	test_put_instance(dump, 1, A, NULL, 0);
	test_put_instance(dump, 2, C, NULL, 0);
	test_put_class(dump, (test_class){A, "Plugin", 16, B, 2});
	test_put_class(dump, (test_class){B, "Base"});
	put_root_class(dump, (test_class){C, "Loader", 90});
	assert_string_equal(retained(*state, dump),
						"Plugin 16\nPlugin;java.lang.Class<Plugin> 0\n"
						"Plugin;java.lang.Class<Plugin>;Loader 90\n"
						"Plugin;java.lang.Class<Plugin>;java.lang.Class<Base> 0\n"
						"java.lang.Class<Loader> 0\n");
}

/* Only the field of Reference itself is weak.  Each array's size is a bit of the sum. */
static void
finds_inherited_fields_but_not_the_referent(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);

	put_root_class(dump, (test_class){A, "A", 1, B,
									  .fields = {{"n", HPROF_INT}, REFERENCE_FIELD("referent")}});
	put_root_class(dump,
				   (test_class){B, "B", 1, C, .fields = {{"x", HPROF_SHORT}, {"y", HPROF_CHAR}}});
	put_root_class(dump,
				   (test_class){C, "java/lang/ref/Reference", 1, D,
								.fields = {REFERENCE_FIELD("referent"), REFERENCE_FIELD("queue")}});
	put_root_class(dump, (test_class){D, "D", 1, 0x7777, .fields = {REFERENCE_FIELD("last")}});
	for (int i = 0; i < 7; i++)
		put_bytes(dump, 1 + i, 1 << i);
	test_put_instance(dump, 100, A, TEST_NUMBERS(1, 2, 3, 4, 5, 6, 7));
	test_put_root(dump, 100);
	assert_contains(retained(*state, dump), "A 1\nA;byte[] 50\n");
}

static void
reads_only_the_fields_that_an_instance_has(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);

	put_root_class(
		dump,
		(test_class){A, "A", 12,
					 .fields = {REFERENCE_FIELD("a"), {"b", HPROF_BYTE}, REFERENCE_FIELD("c")}});
	test_put_instance(dump, 100, A, TEST_NUMBERS(1, 0));

	/* The last byte of "c" would be this tag. */
	test_put_root(dump, 100);
	put_bytes(dump, 1, 1);
	put_bytes(dump, HPROF_ROOT_UNKNOWN, 2);
	assert_string_equal(retained(*state, dump), "A 12\nA;byte[] 1\njava.lang.Class<A> 0\n");
}

static void
lets_the_first_of_an_id_win(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);

	test_put_class(dump, (test_class){A, "First", 10});
	test_put_class(dump, (test_class){A, "Second", 20});
	dump->string_count = 0;
	test_put_dump_string(dump, PX_TEXT("Third"));
	test_put_instance(dump, 1, A, NULL, 0);
	put_bytes(dump, 1, 500);
	put_bytes(dump, 0, 600);
	put_bytes(dump, B, 7);
	test_put_class(dump, (test_class){B, NULL, 30, B});
	test_put_instance(dump, 2, B, TEST_NUMBERS(0, 0));
	assert_string_equal(shallow(*state, dump),
						"<unknown class> 8\nFirst 10\nbyte[] 7\njava.lang.Class 0\n");
}

static void
tells_apart_ids_that_differ_in_any_bit(void **state)
{
	test_dump *dump = test_start_dump(*state, 8);
	uint64_t elements[64];

	for (int bit = 0; bit < 64; bit++)
	{
		elements[bit] = UINT64_MAX ^ UINT64_C(1) << bit;
		put_bytes(dump, elements[bit], bit);
	}
	test_put_object_array(dump, UINT64_MAX, 0, elements + 1, 62);
	test_put_root(dump, UINT64_MAX);
	assert_string_equal(retained(*state, dump),
						"<unknown class> 496\n<unknown class>;byte[] 1953\n");
}

static void
spells_names(void **state)
{
	static const char *const cases[][3] = {
		{"a/b/C$D", "a.b.C$D", "a.b"},
		{"I", "I", "[default package]"},
		{"La/B;", "La.B;", "La"},
		{"[[La/B;", "a.B[][]", "a"},
		{"[Z", "boolean[]", "java.lang"},
		{"a.B[]", "a.B[]", "a"},
		{"a/B$$Lambda+0x7f00", "a.B$$Lambda+0x7f00", "a"},
		{"a/B$$Lambda$7/0x7f00", "a.B$$Lambda$7.0x7f00", "a"},
		{"a/\xED\xA0\xBD\xED\xB8\x80", "a.\xF0\x9F\x98\x80", "a"},
		{"a/\xC0\x80\xFF\xED\xA0\xBD", "a.\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD", "a"},
		{"", "<unknown class>", "[default package]"},
	};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		test_dump *dump = test_start_dump(test, 4);
		px_profile *profile;

		test_put_instance(dump, 1, A, TEST_NUMBERS(0));
		test_end_segment(dump);
		test_put_load_class(dump, A, 1);
		test_put_dump_string(dump, px_text_of(cases[i][0]));
		profile = test_parse(test, test_finish_dump(dump));
		assert_string_equal(test_show_stacks(profile, "HEAP_SHALLOW"),
							test_format(test, "%s 4\n", cases[i][1]));
		assert_string_equal(
			test_show_stacks_by(profile, "HEAP_SHALLOW", PX_MEASURE_WEIGHT, PX_BY_MODULE),
			test_format(test, "%s 4\n", cases[i][2]));
	}
}

/* A rooted list whose nodes are of the classes A and B in turn. */
static test_dump *
alternating_list(test_host *test, const char *second_name, uint32_t length)
{
	test_dump *dump = test_start_dump(test, 4);

	put_root_class(dump, (test_class){A, "A", 1, .fields = {REFERENCE_FIELD("next")}});
	put_root_class(dump, (test_class){B, second_name, 1, A});
	for (uint32_t id = 1; id <= length; id++)
		test_put_instance(dump, id, id % 2 ? A : B, TEST_NUMBERS(id + 1));
	test_put_root(dump, 1);
	return dump;
}

static void
folds_a_list_of_classes_with_one_name(void **state)
{
	assert_string_equal(retained(*state, alternating_list(*state, "A", 100000)),
						"A 100000\njava.lang.Class<A> 0\n");
}

static void
ends_a_path_at_64_frames(void **state)
{
	test_host *test = *state;
	const char *path = "A;B";

	for (int frames = 2; frames < 64; frames += 2)
		path = test_format(test, "%s;A;B", path);
	assert_contains(retained(test, alternating_list(test, "B", 100)),
					test_format(test, "\n%s 37\njava.lang.Class<A>", path));
	test->host.limits.max_stack_depth = 63;
	assert_fails(test, retained(test, alternating_list(test, "B", 100)), PX_LIMIT,
				 "profilex.max_stack_depth");
}

static const char *
chains(test_host *test, test_dump *dump)
{
	return test_show_stacks(test_parse(test, test_finish_dump(dump)), "HEAP_PATHS");
}

static void
takes_the_shortest_chain_from_a_root(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);

	put_root_class(dump, (test_class){A, "Shop", .statics = {{"cart", HPROF_REFERENCE, 1}}});
	put_root_class(dump, (test_class){B, "Base", .fields = {REFERENCE_FIELD("near")}});
	put_root_class(dump, (test_class){C, "Cart", 1, B, .fields = {REFERENCE_FIELD("far")}});
	put_root_class(dump, (test_class){D, "[Ljava/lang/Object;"});
	test_put_instance(dump, 1, C, TEST_NUMBERS(2, 3));
	test_put_object_array(dump, 2, D, TEST_NUMBERS(3, 4));
	put_bytes(dump, 3, 30);
	put_bytes(dump, 4, 40);
	put_bytes(dump, 5, 50);
	test_put_tagged_id(dump, HPROF_ROOT_JAVA_FRAME, 5, 8);
	assert_contains(chains(*state, dump),
					"[Java frame];byte[] 50\n"
					"[unknown root];Shop.cart;Base.near;byte[] 30\n"
					"[unknown root];Shop.cart;Cart 1\n"
					"[unknown root];Shop.cart;Cart.far;byte[] 40\n"
					"[unknown root];Shop.cart;Cart.far;java.lang.Object[] 8\n");
}

static void
marks_where_a_chain_is_cut(void **state)
{
	test_host *test = *state;
	test_dump *dump = test_start_dump(test, 4);
	const char *chain = "[unknown root];A.b";

	put_root_class(dump, (test_class){A, "A", 1, .fields = {REFERENCE_FIELD("b")}});
	put_root_class(dump, (test_class){B, "B", 1, .fields = {REFERENCE_FIELD("a")}});
	for (uint32_t id = 1; id <= 100; id++)
		test_put_instance(dump, id, id % 2 ? A : B, TEST_NUMBERS(id + 1));
	test_put_root(dump, 1);
	for (int frames = 2; frames < 62; frames += 2)
		chain = test_format(test, "%s;B.a;A.b", chain);
	assert_contains(chains(test, dump), test_format(test, "%s;[more steps];A 19\n", chain));
}

/* hprof-conv leaves Android's own size of Object in a file that has a JDK's version. */
static void
sizes_objects_by_the_distances_between_them(void **state)
{
	for (uint32_t stated = 0; stated <= 8; stated += 8)
	{
		test_dump *dump = test_start_dump(*state, 8);

		test_put_class(dump, (test_class){A, "java/lang/Object", stated});
		test_put_class(dump, (test_class){B, "Pair", 16, A,
										  .fields = {REFERENCE_FIELD("a"), REFERENCE_FIELD("b")}});
		for (uint64_t id = 8; id < 400; id += 40)
		{
			test_put_instance(dump, id, A, NULL, 0);
			test_put_instance(dump, id + 8, B, TEST_NUMBERS(0, 0));
			put_bytes(dump, id + 24, 3);
		}
		assert_string_equal(shallow(*state, dump),
							stated
								? "Pair 160\nbyte[] 30\njava.lang.Class 0\njava.lang.Object 80\n"
								: "Pair 160\nbyte[] 160\njava.lang.Class 0\njava.lang.Object 80\n");
	}
}

static void
lets_a_sub_record_overrun_its_segment(void **state)
{
	test_dump *dump = test_start_dump(*state, 4);
	px_bytes class;

	test_put_class(dump, (test_class){A, "A", 24});
	class = px_buffer_bytes(&dump->segment);
	test_put_record(dump, 0x1C, (px_bytes){class.data, 10});
	px_put(&dump->file, class.data + 10, class.size - 10);
	dump->segment.size = 0;
	test_put_instance(dump, 1, A, NULL, 0);
	assert_string_equal(shallow(*state, dump), "A 24\njava.lang.Class 0\n");
}

static void
reads_an_unsegmented_dump_among_other_records(void **state)
{
	test_host *test = *state;
	test_dump *dump = test_start_dump(test, 8);
	px_bytes bytes;

	put_bytes(dump, 1, 5);
	test_put_record(dump, 0x05, TEST_BYTES("a trace"));
	test_put_record(dump, 0x0C, px_buffer_bytes(&dump->segment));
	test_put_record(dump, 0x77, TEST_BYTES("from the future"));
	bytes = test_patch(test, px_buffer_bytes(&dump->file), 17, TEST_BYTES("1"));
	assert_string_equal(test_show_events(test_parse(test, bytes)),
						"HEAP_PATHS other bytes 0 0\nHEAP_RETAINED heap bytes 0 0\n"
						"HEAP_SHALLOW other bytes 1 5\n");
	bytes = test_patch(test, bytes, HEADER_SIZE - 8, TEST_BYTES("\x80"));
	assert_int_equal(test_parse(test, bytes)->summary.started_us, PX_NO_TIME);
}

static void
refuses_a_bad_header_or_end(void **state)
{
	test_host *test = *state;
	px_bytes good = test_android_leak(test);

	assert_fails(test, test_parse(test, test_patch(test, good, 17, TEST_BYTES("4"))),
				 PX_UNSUPPORTED, "jcmd PID GC.heap_dump");
	assert_fails(test, test_parse(test, TEST_BYTES("JAVA PROFILE 1.0.1, created Mon\n")),
				 PX_UNSUPPORTED, "binary versions");
	assert_fails(test, test_parse(test, test_patch(test, good, 22, TEST_BYTES("\2"))), PX_MALFORMED,
				 "At byte 19, the size of an id is 2");
	assert_fails(test, test_parse(test, (px_bytes){good.data, HEADER_SIZE}), PX_MALFORMED,
				 "without having had a heap dump");
	assert_fails(test, test_parse(test, (px_bytes){good.data, good.size - 9}), PX_MALFORMED,
				 "ends before its heap dump does");
	assert_fails(test, test_parse(test, TEST_BYTES("JAVA PROFILE 1")), PX_MALFORMED, "HPROF");
	assert_string_equal(test_show_stacks(test_parse(test, TEST_BYTES("JAVA PROFILE 12\n")), NULL),
						"JAVA PROFILE 12\n");
}

static void
refuses_bad_sub_records(void **state)
{
	const struct
	{
		px_bytes bytes;
		const char *words;
	} cases[] = {
		{TEST_BYTES("\x91\0\0\0\1"), "At byte 40, a sub-record has the unknown tag 0x91"},
		{TEST_BYTES("\x23\0\0\0\1\0\0\0\0\0\0\0\0\2"),
		 "At byte 53, a value has the unknown type 2"},
		{TEST_BYTES("\xC3\0\0\0\1\0\0\0\0\0\0\0\0\x0C"), "unknown type 12"},
		{TEST_BYTES("\x23\0\0\0\1\0\0\0\0\x80\0\0\0\x0B"), "17179869184"},
		{TEST_BYTES("\x22\0\0\0\1\0\0\0\0\xFF\xFF\xFF\xFF\0\0\0\2"), "17179869180"},
		{TEST_BYTES("\x21\0\0\0\1\0\0\0\0\0\0\0\2\xFF\xFF\xFF\xFF"), "4294967295"},
	};
	test_host *test = *state;
	test_dump *dump;

	for (size_t i = 0; i < px_lengthof(cases); i++)
	{
		dump = test_start_dump(test, 4);
		px_put_text(&dump->segment, px_as_text(cases[i].bytes));
		assert_fails(test, shallow(test, dump), PX_MALFORMED, cases[i].words);
	}
	dump = test_start_dump(test, 4);
	test_put_class(dump, (test_class){A, "A", .fields = {{"f", 3}}});
	assert_fails(test, shallow(test, dump), PX_MALFORMED, "unknown type 3");
	dump = test_start_dump(test, 4);
	test_put_class(dump, (test_class){A, "A", 0, B});
	test_put_class(dump, (test_class){B, "B", 0, C});
	test_put_class(dump, (test_class){C, "C", 0, B});
	assert_fails(test, shallow(test, dump), PX_MALFORMED, "its own superclasses");
}

/* Every loop polls, so polls measure work. */
static const char *
events_with_little_work(test_host *test, test_dump *dump)
{
	px_bytes bytes = test_finish_dump(dump);

	test_cancel_at(test, 2 * bytes.size);
	return test_show_events(test_parse(test, bytes));
}

static void
passes_over_a_long_chain_of_superclasses(void **state)
{
	const uint32_t count = 10000;

	for (int has_fields = 0; has_fields <= 1; has_fields++)
	{
		test_dump *dump = test_start_dump(*state, 4);

		for (uint32_t i = 0; i < count; i++)
		{
			test_put_class(dump, (test_class){A + i, NULL, 1, A + i + 1,
											  .fields = {REFERENCE_FIELD(
												  has_fields || i == count - 1 ? "f" : NULL)}});
			test_put_instance(dump, 1 + i, A, TEST_NUMBERS(2 + i));
		}
		test_put_root(dump, 1);
		assert_contains(events_with_little_work(*state, dump),
						"HEAP_RETAINED heap bytes 20000 10000");
	}
}

static void
spells_a_shared_name_once(void **state)
{
	test_host *test = *state;
	test_dump *dump = test_start_dump(test, 4);
	const size_t size = 20000;
	uint64_t name = test_put_dump_string(
		dump, (px_text){memset(px_alloc(&test->arena, size, 1), '[', size), size});

	for (uint32_t i = 0; i < 2000; i++)
	{
		test_put_load_class(dump, A + i, name);
		if (i % 2)
			put_root_class(dump, (test_class){A + i, NULL, 4});
		test_put_instance(dump, 1 + i, A + i, TEST_NUMBERS(0));
	}
	assert_contains(events_with_little_work(test, dump), "HEAP_SHALLOW other bytes 3000 8000");
}

static void
counts_scattered_ids_against_the_memory_limit(void **state)
{
	test_host *test = *state;
	test_dump *dump = test_start_dump(test, 8);

	for (uint64_t i = 1; i <= 20000; i++)
		put_bytes(dump, i << 40, 1);
	assert_contains(events_with_little_work(test, dump), "HEAP_SHALLOW other bytes 20000 20000");
	test_cancel_at(test, 0);
	test->host.limits.max_memory = test->host.memory_used + (4 << 20);
	assert_fails(test, shallow(test, dump), PX_LIMIT, "profilex.max_memory");
}

static void
can_be_cancelled_at_any_poll(void **state)
{
	px_bytes bytes = test_android_leak(*state);
	bool failed = true;
	uint64_t poll = 0;

	while (failed)
	{
		test_host *test = test_host_create();

		test_cancel_at(test, ++poll);
		failed = test_fails(test, test_parse(test, bytes));
		assert_int_equal(test->was_cancelled, failed);
		test_host_destroy(test);
	}
	assert_true(poll > 200);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(shows_a_leak),
		host_test(takes_every_kind_of_root),
		host_test(sizes_arrays_in_64_bits),
		host_test(sizes_a_class_object_by_the_first_java_lang_class),
		host_test(follows_classes_superclasses_and_loaders),
		host_test(finds_inherited_fields_but_not_the_referent),
		host_test(reads_only_the_fields_that_an_instance_has),
		host_test(lets_the_first_of_an_id_win),
		host_test(tells_apart_ids_that_differ_in_any_bit),
		host_test(spells_names),
		host_test(folds_a_list_of_classes_with_one_name),
		host_test(ends_a_path_at_64_frames),
		host_test(takes_the_shortest_chain_from_a_root),
		host_test(marks_where_a_chain_is_cut),
		host_test(sizes_objects_by_the_distances_between_them),
		host_test(lets_a_sub_record_overrun_its_segment),
		host_test(reads_an_unsegmented_dump_among_other_records),
		host_test(refuses_a_bad_header_or_end),
		host_test(refuses_bad_sub_records),
		host_test(passes_over_a_long_chain_of_superclasses),
		host_test(spells_a_shared_name_once),
		host_test(counts_scattered_ids_against_the_memory_limit),
		host_test(can_be_cancelled_at_any_poll),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
