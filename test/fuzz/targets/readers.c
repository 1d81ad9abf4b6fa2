/*
 * The readers of recordings, their wrappers, and the demangler.  What a reader accepts must be a
 * valid stored value, and the same one whatever the hash seed and the state of fresh memory.
 */
#include "formats/demangle.h"
#include "formats/jfr/listing.h"
#include "formats/parse.h"
#include "formats/unwrap.h"
#include "fuzz.h"
#include "support/archive.h"
#include "support/show.h"

/* Freeing the result must undo all that the parse allocated. */
static px_bytes
parse_and_copy(test_host *test, px_bytes recording, const px_parse_options *options)
{
	size_t at_start = test->host.memory_used;
	px_bytes value = px_parse(&test->arena, recording, options);
	size_t with_value = test->host.memory_used;
	px_bytes copy = test_exact_copy(test, value);
	size_t copy_memory = test->host.memory_used - with_value;

	px_free(&test->arena, (void *) value.data);
	assert_int_equal(test->host.memory_used - copy_memory, at_start);
	return copy;
}

/* Returns no bytes if the recording is refused. */
static px_bytes
parse(test_host *test, px_bytes recording, const px_parse_options *options)
{
	px_bytes value;

	if (!test_fails(test, value = parse_and_copy(test, recording, options)))
		return value;
	if (!fuzz_met_limit(test) && test->code != PX_MALFORMED && test->code != PX_UNSUPPORTED)
		fail_msg("refused with code %d: %s", test->code, test->error);
	return (px_bytes){0};
}

static void
check_reader(fuzz_case *run, px_bytes recording, px_parse_options options)
{
	static const int64_t starts_us[] = {INT64_C(-62135596800000000), 0,
										INT64_C(253402300799999999)};
	static const px_counted_part counted_parts[] = {
		{1, 0}, {7, 500}, {INT64_MAX, INT64_MAX}, {-1, -1}};
	px_bytes value;
	px_bytes repeated;
	fuzz_case again;

	if (fuzz_one_in(run, 8))
		options.started_us = &fuzz_choose(run, starts_us);
	if (fuzz_one_in(run, 8))
	{
		options.counted = &fuzz_choose(run, counted_parts);
		options.counted_count = 1;
	}
	value = parse(run->test, recording, &options);
	if (value.size == 0)
		return;
	if (test_fails(run->test, test_open(run->test, value)) && !fuzz_met_limit(run->test))
		fail_msg("the result is not valid: %s", run->test->error);
	if (!fuzz_one_in(run, 4))
		return;

	again = fuzz_begin(recording, test_random_word(&run->choices));
	repeated = parse(again.test, recording, &options);
	assert_true(repeated.size > 0 ? px_text_equal(px_as_text(value), px_as_text(repeated))
								  : fuzz_met_limit(again.test));
	fuzz_end(&again);
}

static bool
wants_any(void *count, int64_t started_us)
{
	return true;
}

/* The tokens must be one object, with a key before each member, as jsonb trusts them to be. */
static void
check_event(void *count, const px_jfr_event *event)
{
	const jfr_fields *fields = event->fields;
	bool is_object[2 * JFR_MAX_FIELD_DEPTH + 2] = {false};
	size_t depth = 0;
	uint32_t frame_count = 0;
	const px_text *stack = event->stack_id ? px_jfr_name_stack(event, &frame_count) : NULL;

	for (uint32_t i = 0; i < frame_count; i++)
		assert_true(px_utf8_is_valid(stack[i]));
	for (const jfr_token *token = fields->tokens; token < fields->tokens + fields->count; token++)
	{
		bool follows_key = depth > 0 && token[-1].type == JFR_TOKEN_KEY;
		bool is_end = token->type == JFR_TOKEN_OBJECT_END || token->type == JFR_TOKEN_ARRAY_END;

		assert_int_equal(depth == 0, token == fields->tokens);
		assert_int_equal(token->type == JFR_TOKEN_KEY || token->type == JFR_TOKEN_OBJECT_END,
						 is_object[depth] && !follows_key);
		if (token->type == JFR_TOKEN_KEY || token->type == JFR_TOKEN_STRING)
			assert_true(px_utf8_is_valid(jfr_token_text(fields, token)));
		if (token->type == JFR_TOKEN_OBJECT || token->type == JFR_TOKEN_ARRAY)
			is_object[++depth] = token->type == JFR_TOKEN_OBJECT;
		depth -= is_end;
	}
	assert_int_equal(depth, 0);
	++*(int64_t *) count;
}

static void
list_one_type(fuzz_case *run, px_bytes recording)
{
	uint32_t count;
	const px_jfr_type_count *types = px_jfr_count_types(&run->test->arena, recording, true, &count);
	const px_jfr_type_count *type;
	int64_t visited = 0;

	if (count == 0)
		return;
	type = &types[test_random_below(&run->choices, count)];
	px_jfr_visit_events(&run->test->arena, recording,
						&(px_jfr_visitor){type->name, wants_any, check_event, &visited});

	/* Its name may also be the end of another's. */
	assert_true(visited >= type->events);
}

void
fuzz_jfr(fuzz_case *run)
{
	px_bytes labels = run->input;
	px_bytes recording = test_exact_copy(run->test, fuzz_take_until(&labels, FUZZ_LABELS_MARK));

	if (!fuzz_one_in(run, 3))
		check_reader(run, recording, (px_parse_options){&PX_TEXT("jfr"), .jfr_labels = labels});
	else if (test_fails(run->test, list_one_type(run, recording)) && !fuzz_met_limit(run->test))
		assert_true(run->test->code == PX_MALFORMED || run->test->code == PX_UNSUPPORTED);
}

void
fuzz_hiperf(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("hiperf")});
}

void
fuzz_simpleperf(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("simpleperf")});
}

static void
check_part(void *argument, const px_part *part)
{
	fuzz_case *run = argument;

	assert_true(px_utf8_is_valid(part->service) && px_utf8_is_valid(part->instance));
	for (uint32_t i = 0; i < part->label_count; i++)
		assert_true(px_utf8_is_valid(part->labels[i].key) &&
					px_utf8_is_valid(part->labels[i].value));
	if (part->fault == NULL)
		test_open(run->test, test_exact_copy(run->test, part->value));
}

/* What reads as one value must also read as several. */
void
fuzz_otlp(fuzz_case *run)
{
	test_host *test = run->test;
	px_part_taker taker = {check_part, run, fuzz_one_in(run, 2)};
	bool is_readable = parse(test, run->input, &(px_parse_options){&PX_TEXT("otlp")}).size > 0;

	check_reader(run, run->input, (px_parse_options){&PX_TEXT("otlp")});
	if (test_fails(test, px_parse_all(&test->host, run->input, &PX_TEXT("otlp"), &taker)) &&
		is_readable && !fuzz_met_limit(test))
		fail_msg("it cannot be split: %s", test->error);
}

void
fuzz_pprof(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("pprof")});
}

void
fuzz_collapsed(fuzz_case *run)
{
	const px_count_meaning meanings[] = {
		{0},
		{&PX_TEXT("cpu"), &PX_TEXT("samples"), .period_ns = 10000000, .duration_us = 10000000},
		{&PX_TEXT("alloc_space"), &PX_TEXT("bytes"), .duration_us = PX_MAX_TIME_US / 2},
		{&PX_TEXT("\xC3"), &PX_TEXT("\xFF"), .period_ns = INT64_MAX},
	};

	check_reader(run, run->input,
				 (px_parse_options){&PX_TEXT("collapsed"), .counts = fuzz_choose(run, meanings)});
}

void
fuzz_perf_script(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("perf-script")});
}

void
fuzz_cpuprofile(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("cpuprofile")});
}

void
fuzz_heapprofile(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("heapprofile")});
}

void
fuzz_speedscope(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("speedscope")});
}

void
fuzz_hprof(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("hprof")});
}

void
fuzz_alloc(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){&PX_TEXT("alloc")});
}

static px_bytes
wrap(fuzz_case *run, px_bytes content)
{
	if (fuzz_one_in(run, 3))
		return test_gzip(run->test, content);
	if (fuzz_one_in(run, 2))
		return test_zstd(run->test, content);
	return test_zip(run->test, &(test_zip_file){"a", content}, 1,
					test_random_below(&run->choices, TEST_ZIP_ENCRYPTED));
}

/* A mutation would break an outer checksum, so nested wrappers are made here. */
static void
check_another_wrapper(fuzz_case *run)
{
	test_host *test = run->test;
	px_bytes content;
	px_bytes unwrapped;

	if (test_fails(test, content = px_unwrap(&test->arena, run->input)))
		return;
	if (test_fails(test, unwrapped = px_unwrap(&test->arena, wrap(run, run->input))))
		assert_true(fuzz_met_limit(test));
	else
		assert_true(px_text_equal(px_as_text(unwrapped), px_as_text(content)));
}

/* With no format named, so this is also the target for detection. */
void
fuzz_wrappers(fuzz_case *run)
{
	check_reader(run, run->input, (px_parse_options){0});
	if (fuzz_one_in(run, 8))
		check_another_wrapper(run);
}

void
fuzz_demangle(fuzz_case *run)
{
	px_text symbol = px_as_text(run->input);
	px_buffer name = {&run->test->arena};

	if (px_utf8_is_valid(symbol) && !test_fails(run->test, px_put_demangled(&name, symbol)))
	{
		assert_true(px_utf8_is_valid(px_buffer_text(&name)));
		assert_int_equal(name.size > 0, symbol.size > 0);
	}
}
