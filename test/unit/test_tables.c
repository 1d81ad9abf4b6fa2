/* Tables of stacks and the weights over them, build ids, and the values of stored form 1. */
#include <stdio.h>

#include "core/merge.h"
#include "core/recording.h"
#include "core/transforms/frames.h"
#include "core/write.h"
#include "support/bytes.h"
#include "support/random.h"
#include "support/rewriting.h"

/* A series for each text, named a, b and so on.  A word is a stack, and its letters are frames. */
static px_bytes
value_of(test_host *test, const char *const *series, uint32_t count)
{
	px_builder *builder = px_builder_create(&test->arena, false);

	for (uint32_t i = 0; i < count; i++)
	{
		px_text event = px_text_of(test_format(test, "%c", 'a' + i));
		uint32_t id = px_recording_series(builder, event, PX_TEXT("count"), 0, false);
		uint32_t node = PX_ROOT;

		for (const char *at = series[i]; *at; at++)
		{
			uint32_t frame;

			if (*at == ' ')
				continue;
			frame = px_builder_named_frame(builder, (px_text){at, 1}, PX_EMPTY_TEXT, 0);
			node = px_tree_child(&builder->tree, node, frame, 0);
			if (at[1] == ' ' || at[1] == '\0')
			{
				px_builder_add_stack(builder, id, node, 1, 10 * (int64_t) (i + 1));
				node = PX_ROOT;
			}
		}
	}
	px_recording_finish(builder, 0);
	return px_write_profile(&test->arena, builder);
}

static const char *
show_tables(test_host *test, px_profile *profile)
{
	const char *list = "";

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		px_weight_reader weights;

		px_profile_weights(profile, i, &weights);
		list = test_format(test, "%s%u", list, weights.table);
	}
	return list;
}

static px_bytes
compacted(test_host *test, px_profile *profile)
{
	return px_write_profile(&test->arena, px_merge_start(&test->arena, profile));
}

static void
series_share_a_table_unless_they_use_little_of_it(void **state)
{
	static const char *const series[] = {
		"mab mac mad mb mbc", "mab mac mad mb mbc", "mab mad mbc mx", "mab", "mab", "x", "",
	};
	test_host *test = *state;
	px_profile *profile = test_open(test, value_of(test, series, px_lengthof(series)));

	assert_string_equal(show_tables(test, profile), "0001123");
	assert_string_equal(test_show_stacks(profile, "b"),
						"m;a;b 20\nm;a;c 20\nm;a;d 20\nm;b 20\nm;b;c 20\n");
	assert_string_equal(test_show_stacks(profile, "c"), "m;a;b 30\nm;a;d 30\nm;b;c 30\nm;x 30\n");
	assert_string_equal(test_show_stacks(profile, "e"), "m;a;b 50\n");
	assert_string_equal(test_show_stacks(profile, "g"), "");
}

static void
a_series_reads_the_same_over_a_shared_table_as_alone(void **state)
{
	static const char *const words[] = {"a",  "aa", "aab", "aaba", "aabb", "ab", "abab",
										"ac", "b",	"bab", "baba", "bb",   "c",	 "cabc"};
	test_host *test = *state;
	test_random random = {1};
	int shared = 0;

	for (int round = 0; round < 200; round++)
	{
		const char *series[3] = {"", "", ""};
		px_bytes value;
		px_profile *together;

		for (size_t i = 0; i < px_lengthof(series); i++)
			for (size_t word = 0; word < px_lengthof(words); word++)
				if (test_random_below(&random, 4) > 0)
					series[i] = test_format(test, "%s %s", words[word], series[i]);
		value = value_of(test, series, px_lengthof(series));
		together = test_open(test, value);
		shared += strcmp(show_tables(test, together), "000") == 0;
		assert_string_equal(test_show_stacks(together, "a"),
							test_show_stacks(test_open(test, value_of(test, series, 1)), "a"));
		assert_true(px_text_equal(px_as_text(compacted(test, together)), px_as_text(value)));
	}
	assert_in_range(shared, 20, 180);
}

static px_bytes
with_weights(test_host *test, uint32_t table, uint32_t place)
{
	px_profile *profile = test_open(test, value_of(test, (const char *[]){"ab"}, 1));
	px_packer packer = {&test->arena};
	px_buffer section = {&test->arena};
	px_weight_writer writer;

	px_weight_writer_start(&writer, &packer, 5);
	px_put_weight(&writer, place, 1, 10);
	px_weight_writer_finish(&writer, &section, table);
	return px_container_replace(&profile->container, PX_SECTION_WEIGHTS, px_buffer_bytes(&section));
}

static void
weights_must_lie_within_a_table(void **state)
{
	test_host *test = *state;

	assert_string_equal(test_show_stacks(test_open(test, with_weights(test, 0, 0)), "a"),
						"a;b 10\n");
	assert_fails(test, test_open(test, with_weights(test, 1, 0)), PX_MALFORMED,
				 "table of stacks does not exist");
	assert_fails(test, test_open(test, with_weights(test, 0, 1)), PX_MALFORMED,
				 "stack does not exist");
}

static void
weights_are_stored_only_if_one_differs_from_its_samples(void **state)
{
	test_host *test = *state;

	for (int64_t last = 10; last <= 15; last += 5)
	{
		px_series totals = {.stack_count = 2, .samples = -1, .weight = last - 15};
		px_packer packer = {&test->arena};
		px_unpacker unpacker = {&test->arena};
		px_buffer section = {&test->arena};
		px_input input = {&test->host, "malformed weights", PX_MALFORMED};
		px_weight_writer writer;
		px_weight_reader reader;

		px_weight_writer_start(&writer, &packer, 5);
		px_put_weight(&writer, 0, -3, -15);
		px_put_weight(&writer, 1, 2, last);
		px_weight_writer_finish(&writer, &section, 0);
		input.bytes = px_buffer_bytes(&section);
		px_weight_reader_open(&reader, &unpacker, px_cursor_of(&input), &totals, 1);
		reader.table_stacks = 2;
		assert_int_equal(reader.has_own_weights, last != 10);
		assert_true(px_next_weight(&reader) && reader.weight == -15);
		assert_true(px_next_weight(&reader) && reader.weight == last);
		assert_false(px_next_weight(&reader));
	}
}

static void
the_common_factor_ignores_signs_and_zeros(void **state)
{
	assert_int_equal(px_common_factor(px_common_factor(px_common_factor(0, 0), -12), 18), 6);
	assert_int_equal(px_common_factor(6, 0), 6);
	assert_int_equal(px_common_factor(6, 35), 1);
	assert_int_equal(px_common_factor(0, INT64_MIN), UINT64_C(1) << 63);
}

static px_profile *
nameless(test_host *test, const char *build_id, uint64_t offset)
{
	px_builder *builder = px_builder_create(&test->arena, false);
	px_frame frame = {.offset = offset};

	frame.name = px_builder_name(builder, PX_TEXT("app+0x10"));
	frame.build_id = px_builder_name(builder, px_text_of(build_id));
	px_builder_add_stack(
		builder, px_recording_series(builder, PX_TEXT("e"), PX_TEXT("count"), 0, false),
		px_tree_child(&builder->tree, PX_ROOT, px_builder_frame(builder, &frame), 0), 1, 1);
	px_recording_finish(builder, 0);
	return test_open(test, px_write_profile(&test->arena, builder));
}

static void
a_merge_keeps_the_frames_of_two_builds_apart(void **state)
{
	test_host *test = *state;
	px_builder *merged = px_merge_start(&test->arena, nameless(test, "ff", UINT64_MAX));
	px_profile *profile;

	px_merge_add(merged, nameless(test, "0a", 16));
	px_merge_add(merged, nameless(test, "", 0));
	px_merge_add(merged, nameless(test, "0a", 16));
	profile = test_open(test, px_write_profile(&test->arena, merged));
	assert_string_equal(test_show_build_ids(profile),
						"app+0x10 0a 10\napp+0x10 ff ffffffffffffffff\n");
	assert_int_equal(px_profile_frames(profile)->count, 3);
	assert_string_equal(test_show_stacks(profile, "e"), "app+0x10 4\n");
	assert_string_not_equal(test_show_digest(nameless(test, "0a", 16)),
							test_show_digest(nameless(test, "0b", 16)));
}

static px_text
same_name(const px_renamer *renamer, px_text name)
{
	return name;
}

static px_text
other_name(const px_renamer *renamer, px_text name)
{
	return PX_TEXT("other");
}

static void
a_frame_keeps_its_build_id_until_it_gets_a_name(void **state)
{
	test_host *test = *state;
	px_profile *profile = nameless(test, "0a", 16);

	assert_string_equal(test_show_build_ids(test_written(
							test, px_rename_frames(profile, &(px_renamer){same_name}))),
						"app+0x10 0a 10\n");
	assert_string_equal(test_show_build_ids(test_written(
							test, px_rename_frames(profile, &(px_renamer){other_name}))),
						"");
}

static px_bytes
released_value(test_host *test, const char *name)
{
	FILE *file = fopen(test_format(test, "test/releases/0.1.0/values/%s", name), "rb");
	const size_t room = 1 << 17;
	uint8_t *bytes = px_alloc(&test->arena, room, 1);
	size_t size;

	assert_non_null(file);
	size = fread(bytes, 1, room, file);
	assert_int_equal(fclose(file), 0);
	return test_exact_copy(test, (px_bytes){bytes, size});
}

static const char *
show_samples_by_line(px_profile *profile, const char *event)
{
	return test_show_stacks_by(profile, event, PX_MEASURE_SAMPLES, PX_BY_LINE);
}

static void
form_1_gives_what_it_gives_once_written_again(void **state)
{
	static const char *const names[] = {"alloc", "collapsed", "hiperf", "hprof",
										"jfr",	 "merge",	  "pprof",	"simpleperf"};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(names); i++)
	{
		px_profile *old = test_open(test, released_value(test, names[i]));
		px_profile *rewritten = test_open(test, compacted(test, old));
		px_profile *moved = test_open(test, px_write_moved(old, 0));

		assert_int_equal(old->container.version, 1);
		assert_int_equal(rewritten->container.version, 2);
		assert_string_equal(test_show_events(rewritten), test_show_events(old));
		for (uint32_t series = 0; series < old->summary.series_count; series++)
		{
			px_text name = old->summary.series[series].event;
			const char *event = test_format(test, "%.*s", (int) name.size, name.data);
			const char *stacks = show_samples_by_line(old, event);

			assert_string_equal(show_samples_by_line(rewritten, event), stacks);
			assert_string_equal(show_samples_by_line(moved, event), stacks);
		}
		if (!old->summary.has_samples)
			assert_string_equal(test_show_digest(rewritten), test_show_digest(old));
	}
}

static void
form_1_is_refused_under_the_number_of_form_2(void **state)
{
	test_host *test = *state;
	px_bytes value = released_value(test, "pprof");

	((uint8_t *) value.data)[4] = 2;
	assert_fails(test, test_open(test, value), PX_MALFORMED, "malformed profile value");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(series_share_a_table_unless_they_use_little_of_it),
		host_test(a_series_reads_the_same_over_a_shared_table_as_alone),
		host_test(weights_must_lie_within_a_table),
		host_test(weights_are_stored_only_if_one_differs_from_its_samples),
		host_test(the_common_factor_ignores_signs_and_zeros),
		host_test(a_merge_keeps_the_frames_of_two_builds_apart),
		host_test(a_frame_keeps_its_build_id_until_it_gets_a_name),
		host_test(form_1_gives_what_it_gives_once_written_again),
		host_test(form_1_is_refused_under_the_number_of_form_2),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
