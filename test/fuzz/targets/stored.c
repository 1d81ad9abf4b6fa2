/* The stored form, as a value that a client sends and as the state of a parallel aggregate. */
#include "core/merge.h"
#include "core/write.h"
#include "support/rewriting.h"
#include "targets/operations.h"

uint32_t
fuzz_split_values(px_bytes input, px_bytes values[FUZZ_MAX_VALUES])
{
	uint32_t count = 0;

	do
		values[count++] = fuzz_take_until(&input, FUZZ_VALUE_MARK);
	while (input.size > 0 && count < FUZZ_MAX_VALUES);
	return count;
}

static px_bytes
fetch_copy(const px_source *source, size_t offset, size_t size)
{
	const fuzz_case *value = source->handle;

	assert_true(offset <= source->size && size <= source->size - offset);
	return test_exact_copy(value->test, (px_bytes){value->input.data + offset, size});
}

/* As from TOAST.  Each section is then a block of its own, whose ends ASan guards. */
static px_profile *
open_in_slices(test_host *test, px_bytes value, bool was_validated)
{
	fuzz_case *handle = px_alloc(&test->arena, 1, sizeof(fuzz_case));

	*handle = (fuzz_case){test, value};
	return px_profile_open(&test->arena, &(px_source){.size = value.size,
													  .head = {value.data, 0},
													  .fetch = fetch_copy,
													  .handle = handle,
													  .was_validated = was_validated});
}

static bool
is_accepted(test_host *test, px_bytes value)
{
	if (!test_fails(test, px_profile_validate(open_in_slices(test, value, false))))
		return true;
	assert_true(fuzz_met_limit(test) || test->code == PX_MALFORMED || test->code == PX_UNSUPPORTED);
	return false;
}

static const px_text *
choose_event(fuzz_case *run, const px_summary *summary)
{
	static const px_text names[] = {{"cpu", 3}, {"ALLOC", 5}, {"LOCK", 4}, {"other", 5}, {"?", 1}};

	if (fuzz_one_in(run, 3))
		return NULL;
	if (summary->series_count == 0 || fuzz_one_in(run, 4))
		return &fuzz_choose(run, names);
	return &summary->series[test_random_below(&run->choices, summary->series_count)].event;
}

static void
call_with_arguments(fuzz_call *call, const fuzz_operation *operation, const px_bytes *values)
{
	static const px_measure measures[] = {PX_MEASURE_DEFAULT, PX_MEASURE_SUM, PX_MEASURE_WEIGHT,
										  PX_MEASURE_SAMPLES, PX_MEASURE_NANOSECONDS};
	static const px_granularity granularities[] = {PX_BY_FUNCTION, PX_BY_LINE, PX_BY_SITE,
												   PX_BY_MODULE, PX_BY_FILE};
	static const char *const patterns[] = {"%", "", "%a%", "%e%", "%n", "[%", "%1%"};
	static const uint32_t node_limits[] = {2, 3, 7, UINT32_MAX};
	fuzz_case *run = &call->run;

	for (int side = 0; side < PX_SIDES; side++)
		call->profiles[side] = open_in_slices(run->test, values[side], true);
	call->event = choose_event(run, &call->profiles[PX_BASE]->summary);
	call->measure = fuzz_choose(run, measures);
	call->granularity = fuzz_choose(run, granularities);
	call->pattern = test_pattern(run->test, fuzz_choose(run, patterns));
	call->max_nodes = fuzz_choose(run, node_limits);
	operation->run(call);
}

/* What was accepted is never found damaged later, and no operation makes a malformed value. */
static void
try_operation(fuzz_case *run, const fuzz_operation *operation, const px_bytes *values,
			  bool is_valid)
{
	fuzz_call call = {fuzz_begin(run->input, test_random_word(&run->choices)),
					  .is_valid = is_valid};
	test_host *test = call.run.test;

	if (test_fails(test, call_with_arguments(&call, operation, values)) && !fuzz_met_limit(test) &&
		test->code != PX_BAD_ARGUMENT && test->code != PX_TOO_LITTLE_DATA &&
		(is_valid || test->code == PX_MALFORMED))
		fail_msg("%s: %s", operation->name, test->error);
	fuzz_end(&call.run);
}

/*
 * The first value is the subject, and the last is what it is compared with.  If one is refused it
 * stands for a value that was damaged on disk, and a few operations are tried on it all the same.
 */
void
fuzz_stored(fuzz_case *run)
{
	static const fuzz_operation *const lists[] = {fuzz_views, fuzz_transforms};
	px_bytes values[FUZZ_MAX_VALUES];
	uint32_t count = fuzz_split_values(run->input, values);
	px_bytes sides[PX_SIDES] = {values[0], values[count - 1]};
	bool is_valid = is_accepted(run->test, sides[PX_BASE]) &&
					(count == 1 || is_accepted(run->test, sides[PX_TARGET]));

	for (size_t i = 0; i < px_lengthof(lists); i++)
		for (const fuzz_operation *operation = lists[i]; operation->name; operation++)
			if (is_valid || fuzz_one_in(run, 16))
				try_operation(run, operation, sides, is_valid);
}

static px_builder *
combine(test_host *test, px_builder *state, px_bytes serialized)
{
	px_profile *profile = open_in_slices(test, serialized, true);

	if (state == NULL)
		return px_merge_start(&test->arena, profile);
	px_merge_add(state, profile);
	return state;
}

/* One worker takes the states in order.  Another takes them backwards, and passes each step on. */
static void
check_groupings(test_host *test, const px_bytes *states, uint32_t count)
{
	px_builder *serial = NULL;
	px_bytes passed_on = states[count - 1];
	px_bytes result;

	for (uint32_t i = 0; i < count; i++)
		serial = combine(test, serial, states[i]);
	result = px_write_profile(&test->arena, serial);
	for (uint32_t i = count; i-- > 0;)
	{
		px_builder *partial = combine(test, NULL, passed_on);

		if (i > 0)
			combine(test, partial, states[i - 1]);
		passed_on = px_write_profile(&test->arena, partial);
		test_open(test, passed_on);
	}
	assert_string_equal(test_show_digest(test_open(test, result)),
						test_show_digest(test_open(test, passed_on)));

	/* A window function asks for the result of one state many times. */
	assert_true(
		px_text_equal(px_as_text(result), px_as_text(px_write_profile(&test->arena, serial))));
}

void
fuzz_aggregate(fuzz_case *run)
{
	px_bytes states[FUZZ_MAX_VALUES];
	uint32_t count = fuzz_split_values(run->input, states);

	for (uint32_t i = 0; i < count; i++)
		if (!is_accepted(run->test, states[i]))
			return;
	if (test_fails(run->test, check_groupings(run->test, states, count)) &&
		!fuzz_met_limit(run->test))
		fail_msg("%s", run->test->error);
}
