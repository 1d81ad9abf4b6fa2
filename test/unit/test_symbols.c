/* Stored symbols: what is written is found, damage is refused, and stacks get the right lines. */
#include "core/recording.h"
#include "core/views/unnamed.h"
#include "core/write.h"
#include "formats/symbols/symbolize.h"
#include "formats/symbols/write.h"
#include "support/show.h"

/* The code lies at the offset 0x1000, and is loaded at 0x402000. */
static const px_segment code = {0x1000, 0x402000, 0x100000};

static px_symbols *
open_symbols(test_host *test, px_bytes bytes)
{
	px_source source = px_source_of(bytes);

	return px_symbols_open(&test->arena, &source);
}

/* main has the lines 1 and 2, and on 3 it inlines step.  next follows it, and then a gap. */
static px_bytes
small_symbols(test_host *test)
{
	px_symbol_writer *writer = px_symbol_writer_create(&test->arena, &code, 1);
	px_text file = PX_TEXT("a.c");

	px_put_symbol_range(writer, 0x402000, 0x402010, &(px_calls){1, {{PX_TEXT("main"), file, 1}}});
	px_put_symbol_range(writer, 0x402010, 0x402020, &(px_calls){1, {{PX_TEXT("main"), file, 2}}});
	px_put_symbol_range(writer, 0x402020, 0x402030,
						&(px_calls){2, {{PX_TEXT("main"), file, 3}, {PX_TEXT("step"), file, 9}}});
	px_put_symbol_range(writer, 0x402030, 0x402040, &(px_calls){1, {{PX_TEXT("next"), file, 20}}});
	return px_symbol_writer_finish(writer);
}

/* Each stack ends with 0, and weighs 1.  The offset 1 stands for a frame of the kernel. */
static px_profile *
profile_of(test_host *test, const uint64_t *offsets, size_t count)
{
	px_builder *builder = px_builder_create(&test->arena, false);
	px_series key = px_describe_event(PX_TEXT("samples"), PX_TEXT("count"), 0, true);
	uint32_t series = px_builder_series(builder, &key);
	uint32_t node = PX_ROOT;

	for (const uint64_t *offset = offsets; offset < offsets + count; offset++)
	{
		px_frame frame = {.type = PX_FRAME_KERNEL};

		if (*offset == 0)
		{
			px_builder_add_stack(builder, series, node, 1, 1);
			node = PX_ROOT;
			continue;
		}
		if (*offset != 1)
			frame =
				(px_frame){.build_id = px_builder_name(builder, PX_TEXT("ab")), .offset = *offset};
		frame.name = px_builder_name(
			builder, px_text_of(*offset == 1 ? "irq" : test_format(test, "0x%" PRIx64, *offset)));
		node = px_tree_child(&builder->tree, node, px_builder_frame(builder, &frame), 0);
	}
	return test_open(test, px_write_profile(&test->arena, builder));
}

static px_profile *
named(test_host *test, px_profile *profile)
{
	px_symbols **by_name =
		px_alloc_zeroed(&test->arena, px_profile_names(profile)->count, sizeof(px_symbols *));
	uint32_t count;

	by_name[px_list_build_ids(profile, &count)[0]] = open_symbols(test, small_symbols(test));
	return test_open(test, px_write_profile(&test->arena, px_symbolize(profile, by_name)));
}

#define PROFILE(...) \
	profile_of(test, (uint64_t[]){__VA_ARGS__}, px_lengthof(((uint64_t[]){__VA_ARGS__})))
#define assert_lines(profile, lines) \
	assert_string_equal( \
		test_show_stacks_by(named(test, profile), NULL, PX_MEASURE_WEIGHT, PX_BY_LINE), lines)

static void
tells_a_return_address_from_a_leaf(void **state)
{
	test_host *test = *state;

	assert_lines(PROFILE(0x1010, 0, 0x1010, 0x1020, 0), "main:1;main:3;step:9 1\nmain:2 1\n");
	assert_lines(PROFILE(0x100f, 0x1030, 0, 0x1011, 0x1030, 0),
				 "main:1;next:20 1\nmain:2;next:20 1\n");
	assert_lines(PROFILE(0x1010, 1, 0, 0x1010, 0x1030, 0), "main:1;next:20 1\nmain:2;irq 1\n");
	assert_lines(PROFILE(0x1030, 0x1000, 0), "next:20;main:1 1\n");
	assert_lines(PROFILE(0x1040, 0, 0x1040, 0x1040, 0, 0x1040, 1, 0),
				 "0x1040 1\n0x1040;irq 1\nnext:20;0x1040 1\n");
}

static void
takes_an_address_where_no_code_has_that_offset(void **state)
{
	test_host *test = *state;

	assert_lines(PROFILE(0x402010, 0, 0x10, 0), "0x10 1\nmain:2 1\n");
}

static void
counts_a_stack_once_for_its_nameless_frames(void **state)
{
	test_host *test = *state;
	px_profile *profile = named(test, PROFILE(0x50, 0x1000, 0x60, 0, 0x50, 0x1000, 0, 0x1000, 0));
	px_selection selection = test_select(profile, NULL, PX_MEASURE_WEIGHT);
	uint32_t count;
	const px_unnamed *rows = px_list_unnamed(&selection, &count);

	assert_int_equal(count, 1);
	assert_int_equal(rows->self, 1);
	assert_int_equal(rows->total, 2);
}

/* Ranges of 1 to 7 bytes, every 8, over many pieces, with so little memory that those are dropped.
 */
static void
finds_every_address(void **state)
{
	test_host *test = *state;
	px_symbol_writer *writer = px_symbol_writer_create(&test->arena, &code, 1);
	const uint32_t count = 5000;
	px_symbols *symbols;
	px_calls calls;

	for (uint32_t i = 0; i < count; i++)
	{
		calls.count = 1 + i % 5;
		for (uint32_t depth = 0; depth < calls.count; depth++)
			calls.places[depth] = (px_place){px_text_of(test_format(test, "f%u", i / 9 + depth)),
											 PX_EMPTY_TEXT, i + depth};
		px_put_symbol_range(writer, code.address + UINT64_C(8) * i,
							code.address + UINT64_C(8) * i + 1 + i % 7, &calls);
	}
	symbols = open_symbols(test, px_symbol_writer_finish(writer));
	assert_int_equal(px_symbols_validate(symbols), count);
	test->host.limits.max_memory = 4 * (test->host.memory_used + 200000);
	for (uint32_t byte = 0; byte < 8 * count; byte++)
	{
		uint32_t i = byte / 8;

		px_find_calls(symbols, code.offset + byte, false, &calls);
		assert_int_equal(calls.count, byte % 8 <= i % 7 ? 1 + i % 5 : 0);
		for (uint32_t depth = 0; depth < calls.count; depth++)
			assert_int_equal(calls.places[depth].line, i + depth);
		if (calls.count > 0 && byte % 8 == 0)
			assert_text_equal(test, calls.places[0].function, test_format(test, "f%u", i / 9));
	}
}

static void
refuses_what_is_cut_short(void **state)
{
	test_host *test = *state;
	px_bytes whole = small_symbols(test);

	for (size_t size = 0; size < whole.size; size++)
		assert_fails(test, px_symbols_validate(open_symbols(test, (px_bytes){whole.data, size})),
					 PX_MALFORMED, "malformed symbols");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(tells_a_return_address_from_a_leaf),
		host_test(takes_an_address_where_no_code_has_that_offset),
		host_test(counts_a_stack_once_for_its_nameless_frames),
		host_test(finds_every_address),
		host_test(refuses_what_is_cut_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
