/* The stored form: what a query fetches of it, and what its validator refuses. */
#include "core/builder.h"
#include "core/recording.h"
#include "core/stored/name_table.h"
#include "core/stored/summary_section.h"
#include "support/bytes.h"
#include "support/recording.h"
#include "support/show.h"

/* A value on disk, of which each section notes whether it was fetched. */
typedef struct spied_value
{
	test_host *test;
	px_bytes bytes;
	const px_container *container;
	bool was_fetched[32];
} spied_value;

static px_bytes
stored_value(test_host *test)
{
	test_recording recording = test_random_recording(test, &(test_random){1}, 200);

	return test_store(test, &recording);
}

static px_bytes
fetch(const px_source *source, size_t offset, size_t size)
{
	spied_value *value = source->handle;

	for (uint32_t i = 0; i < value->container->section_count; i++)
	{
		const px_section *section = &value->container->sections[i];

		value->was_fetched[i] |=
			offset < section->offset + section->size && section->offset < offset + size;
	}
	return test_exact_copy(value->test, (px_bytes){value->bytes.data + offset, size});
}

static const char *
show_fetched(const spied_value *value)
{
	static const char *const names[] = {
		[PX_SECTION_SUMMARY] = "summary", [PX_SECTION_NAMES] = "names",
		[PX_SECTION_FRAMES] = "frames",	  [PX_SECTION_STACKS] = "stacks",
		[PX_SECTION_WEIGHTS] = "weights", [PX_SECTION_CONTEXTS] = "contexts",
		[PX_SECTION_SAMPLES] = "samples",
	};
	const char *list = "";

	for (uint32_t i = 0; i < value->container->section_count; i++)
		if (value->was_fetched[i])
			list =
				test_format(value->test, "%s%s ", list, names[value->container->sections[i].type]);
	return list;
}

static void
a_query_fetches_only_what_it_reads(void **state)
{
	test_host *test = *state;
	spied_value value = {test, stored_value(test)};
	px_source source = {value.bytes.size, TEST_BYTES(""), fetch, &value};
	px_profile *whole = test_open(test, value.bytes);
	px_profile *profile;

	value.container = &whole->container;
	profile = px_profile_open(&test->arena, &source);
	assert_string_equal(test_show_events(profile), test_show_events(whole));
	assert_string_equal(show_fetched(&value), "summary ");
	assert_string_equal(test_show_stacks(profile, "lock"), test_show_stacks(whole, "lock"));
	assert_string_equal(show_fetched(&value), "summary names frames stacks weights ");
	assert_string_equal(test_show_samples(profile, "lock"), test_show_samples(whole, "lock"));
	assert_string_equal(show_fetched(&value),
						"summary names frames stacks contexts samples weights ");
}

/* Puts a value together from its summary, which may have been changed, and its other sections. */
static px_bytes
reassemble(const px_profile *profile, const px_profile *source_of_samples)
{
	px_container_writer writer = {{profile->arena}, {profile->arena}};

	for (uint32_t i = 0; i < profile->container.section_count; i++)
	{
		const px_section *section = &profile->container.sections[i];
		const px_profile *from = section->type == PX_SECTION_SAMPLES ? source_of_samples : profile;
		px_cursor content = px_container_section(&from->container, section->type, section->number);

		if (section->type == PX_SECTION_SUMMARY)
			px_write_summary(&writer.body, &profile->summary);
		else
			px_put(&writer.body, content.at, px_left(&content));
		px_container_end_section(&writer, section->type, section->number);
	}
	return px_container_finish(&writer, PX_FORMAT_VERSION);
}

/* Makes the nth wrong claim, and tells whether there is one. */
static bool
falsify(px_summary *summary, int claim)
{
	px_series *series = &summary->series[0];

	series->weight += claim == 0;
	series->samples -= claim == 1;
	series->stack_count += (claim == 2) - (claim == 3);
	series->node_count += (claim == 4) - (claim == 5);
	series->row_count += (claim == 6) - (claim == 7);
	if (claim == 8)
		series->event = PX_TEXT("last in order");
	else if (claim == 9)
		series->unit = PX_TEXT("\xFF");
	else if (claim == 10)
		series->kind = PX_KIND_COUNT;
	else if (claim == 11)
		series->period_ns = -1;
	else if (claim == 12)
		summary->ended_us = summary->started_us - 1;
	else if (claim == 13)
		summary->shift_us = PX_MAX_TIME_US;
	else if (claim == 14)
		summary->format = PX_TEXT("a\0b");
	return claim <= 14;
}

static void
the_summary_must_tell_the_truth(void **state)
{
	test_host *test = *state;
	px_bytes value = stored_value(test);

	for (int claim = 0;; claim++)
	{
		px_profile *profile = test_open(test, value);

		assert_memory_equal(reassemble(profile, profile).data, value.data, value.size);
		if (!falsify(&profile->summary, claim))
			break;
		assert_fails(test, test_open(test, reassemble(profile, profile)), PX_MALFORMED,
					 "malformed profile value: At byte");
	}
}

static void
the_samples_must_add_up_to_their_stacks(void **state)
{
	test_host *test = *state;
	test_recording one = test_recording_of(test, "e", "u", "a 1\nb 2");
	test_recording other = test_recording_of(test, "e", "u", "a 2\nb 1");
	px_bytes mixed = reassemble(test_open(test, test_store(test, &one)),
								test_open(test, test_store(test, &other)));

	assert_fails(test, test_open(test, mixed), PX_MALFORMED, "do not add up");
}

static void
extreme_values_come_back(void **state)
{
	test_host *test = *state;
	test_recording recording = test_recording_of(
		test, "e", "u", "a:2147483647 9223372036854775807\na:2147483647 -9223372036854775808\nb 0");
	px_profile *profile;

	recording.started_us = 0;
	recording.samples[0].time_us = PX_MAX_TIME_US;
	recording.samples[1].time_us = PX_MIN_TIME_US;
	recording.samples[2].time_us = 0;
	recording.samples[2].thread_id = INT64_MIN;
	profile = test_open(test, test_store(test, &recording));
	assert_string_equal(test_show_samples(profile, NULL),
						"-188000000000000000 1/ a 1 -9223372036854775808\n"
						"0 -9223372036854775808/ b 1 0\n"
						"569000000000000000 1/ a 1 9223372036854775807\n");
	assert_string_equal(test_show_stacks_by(profile, NULL, PX_MEASURE_WEIGHT, PX_BY_LINE),
						"a:2147483647 -1\nb 0\n");
}

/* A contexts section in which so many threads share one name of this size. */
static px_bytes
threads_of_one_name(test_host *test, uint32_t count, size_t name_size, size_t *names_size)
{
	px_builder *builder = px_builder_create(&test->arena, true);
	px_buffer section = {&test->arena};
	px_dict names;

	for (uint32_t id = 0; id < count; id++)
		px_builder_context(builder, &(px_context){id, PX_TEXT("t")});
	px_dict_init(&names, &test->arena);
	px_dict_add(&names,
				(px_text){memset(px_alloc(&test->arena, name_size, 1), 't', name_size), name_size});
	px_write_names(&builder->packer, &section, &names.strings);
	*names_size = section.size;
	section.size = 0;
	px_write_contexts(&builder->packer, &section, &builder->contexts.strings, &names.strings);
	return px_buffer_bytes(&section);
}

static uint32_t
count_contexts(test_host *test, px_bytes section)
{
	px_input input = {&test->host, "malformed", PX_MALFORMED, section};

	return px_read_contexts(&(px_unpacker){&test->arena}, px_cursor_of(&input)).count;
}

static void
a_long_name_cannot_be_shared_without_end(void **state)
{
	test_host *test = *state;
	px_buffer forged = {&test->arena};
	size_t names_size;
	px_bytes section = threads_of_one_name(test, 2048, 1 << 20, &names_size);

	assert_int_equal(count_contexts(test, section), 2048);
	px_put(&forged, section.data, names_size);
	assert_fails(test, threads_of_one_name(test, 2049, 1 << 20, &names_size), PX_LIMIT,
				 "thread names and labels");

	section = threads_of_one_name(test, 2049, 1, &names_size);
	px_put_text(&forged, px_text_from(px_as_text(section), names_size));
	assert_fails(test, count_contexts(test, px_buffer_bytes(&forged)), PX_LIMIT,
				 "thread names and labels");
}

static uint32_t
store_and_count_names(test_host *test, px_text first, px_text second)
{
	px_builder *builder = px_builder_create(&test->arena, false);
	px_buffer section = {&test->arena};
	px_input input = {&test->host, "malformed", PX_MALFORMED};
	px_cursor cursor;
	px_dict names;

	px_dict_init(&names, &test->arena);
	px_dict_add(&names, first);
	px_dict_add(&names, second);
	px_write_names(&builder->packer, &section, &names.strings);
	input.bytes = px_buffer_bytes(&section);
	cursor = px_cursor_of(&input);
	return px_read_names(&(px_unpacker){&test->arena}, &cursor).count;
}

static void
a_shared_prefix_may_end_inside_a_character(void **state)
{
	test_host *test = *state;
	const px_text euro = PX_TEXT("a\xE2\x82\xAC");

	assert_int_equal(store_and_count_names(test, euro, PX_TEXT("a\xE2\x82\xAD")), 2);
	assert_fails(test, store_and_count_names(test, euro, PX_TEXT("a\xE2\x82\xC3\xA9")),
				 PX_MALFORMED, "not valid UTF-8");
	assert_fails(test, store_and_count_names(test, euro, PX_TEXT("a\xE2\x82\xAC\x80")),
				 PX_MALFORMED, "not valid UTF-8");
}

/* The section of one stack.  A forger begins it "unseen" levels above the root. */
static px_bytes
chain_section(test_host *test, uint32_t depth, uint32_t unseen)
{
	px_builder *builder = px_builder_create(&test->arena, false);
	px_buffer section = {&test->arena};
	px_table_writer writer;

	px_table_writer_start(&writer, &builder->packer, 1);
	writer.depth -= unseen;
	px_put_stack(&writer, 0, depth);
	for (uint32_t i = 0; i < depth; i++)
		px_put_step(&writer, 0, 0);
	px_table_writer_finish(&writer, &section);
	return px_buffer_bytes(&section);
}

static uint32_t
read_chain(test_host *test, px_bytes section)
{
	px_input input = {&test->host, "malformed", PX_MALFORMED, section};
	px_unpacker unpacker = {&test->arena};
	px_table_reader reader;

	px_table_reader_open(&reader, &unpacker, px_cursor_of(&input), 1);
	assert_true(px_next_path(&reader));
	return reader.depth;
}

static void
a_stack_has_a_ceiling_on_its_depth(void **state)
{
	test_host *test = *state;
	const uint32_t most = 1 << 23;

	assert_int_equal(read_chain(test, chain_section(test, most, 0)), most);
	assert_fails(test, chain_section(test, most + 1, 0), PX_LIMIT, "depth of a stack");
	assert_fails(test, read_chain(test, chain_section(test, most + 1, 1)), PX_MALFORMED,
				 "too deep");
}

static void
a_move_blames_its_argument_or_the_damage(void **state)
{
	test_host *test = *state;
	test_recording recording = test_recording_of(test, "LOCK", "nanoseconds", "a 1\n");
	px_profile *profile;

	recording.samples[0].time_us = PX_MAX_TIME_US;
	profile = test_open(test, test_store(test, &recording));
	test_open(test, px_write_moved(profile, recording.started_us));
	assert_fails(test, px_write_moved(profile, recording.started_us + 1), PX_BAD_ARGUMENT,
				 "moved recording is out of range");

	profile->container.source.was_validated = true;
	profile->summary.series[0].row_count++;
	assert_fails(test, px_write_moved(profile, 0), PX_DAMAGED, "stored profile is damaged");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_query_fetches_only_what_it_reads),
		host_test(the_summary_must_tell_the_truth),
		host_test(the_samples_must_add_up_to_their_stacks),
		host_test(extreme_values_come_back),
		host_test(a_long_name_cannot_be_shared_without_end),
		host_test(a_shared_prefix_may_end_inside_a_character),
		host_test(a_stack_has_a_ceiling_on_its_depth),
		host_test(a_move_blames_its_argument_or_the_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
