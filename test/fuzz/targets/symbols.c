/* Stored symbols: validating them, and naming a profile with them, also when they are damaged. */
#include "core/recording.h"
#include "core/write.h"
#include "formats/symbols/symbolize.h"
#include "fuzz.h"
#include "support/show.h"

#define STACK_COUNT 64

/* Offsets of all sizes, in stacks of one to four frames. */
static px_profile *
nameless_profile(fuzz_case *run)
{
	px_arena *arena = &run->test->arena;
	px_builder *builder = px_builder_create(arena, false);
	px_series key = px_describe_event(PX_TEXT("samples"), PX_TEXT("count"), 0, true);
	uint32_t series = px_builder_series(builder, &key);
	uint32_t name = px_builder_name(builder, PX_TEXT("0x"));
	uint32_t node = PX_ROOT;

	for (int i = 0; i < STACK_COUNT; i++)
	{
		px_frame frame = {name, .build_id = name};

		frame.offset = test_random_below(&run->choices, 2u << test_random_below(&run->choices, 18));
		node = px_tree_child(&builder->tree, i % 4 ? node : PX_ROOT,
							 px_builder_frame(builder, &frame), 0);
		px_builder_add_stack(builder, series, node, 1, 1);
	}
	return test_open(run->test, px_write_profile(arena, builder));
}

static void
check_naming(test_host *test, px_profile *profile, const px_source *source)
{
	px_symbols *by_name[] = {NULL, px_symbols_open(&test->arena, source)};
	px_bytes named = px_write_profile(&test->arena, px_symbolize(profile, by_name));

	assert_int_equal(test_open(test, named)->summary.series[0].weight, STACK_COUNT);
}

void
fuzz_symbols(fuzz_case *run)
{
	test_host *test = run->test;
	px_source source = px_source_of(run->input);
	px_profile *profile = nameless_profile(run);
	bool is_refused = test_fails(test, px_symbols_validate(px_symbols_open(&test->arena, &source)));

	if (is_refused)
		assert_true(fuzz_met_limit(test) || test->code == PX_MALFORMED ||
					test->code == PX_UNSUPPORTED);
	source.was_validated = true;
	if (test_fails(test, check_naming(test, profile, &source)))
		assert_true(fuzz_met_limit(test) || (is_refused && test->code != PX_MALFORMED));
}
