/* Packing keeps every value, and a damaged thin value or dictionary gives an error. */
#include "core/batch.h"
#include "core/merge.h"
#include "core/views/groups.h"
#include "core/write.h"
#include "support/rewriting.h"
#include "targets/operations.h"

typedef struct packed_values
{
	px_bytes dictionary;
	px_bytes whole[FUZZ_MAX_VALUES];
	px_bytes thin[FUZZ_MAX_VALUES];
	uint32_t count;
} packed_values;

static px_dictionary *opened;

static px_dictionary *
find_opened(uint64_t id)
{
	return opened;
}

static px_profile *
open_whole(test_host *test, px_bytes value)
{
	px_source source = px_source_of(test_exact_copy(test, value));

	return px_profile_open(&test->arena, &source);
}

static px_profile *
open_thin(test_host *test, px_bytes value)
{
	return px_thin_open(&test->arena, px_source_of(test_exact_copy(test, value)), find_opened);
}

/* Leaves out the values that stay whole. */
static void
pack(test_host *test, const px_bytes *values, uint32_t count, packed_values *packed)
{
	px_batch batch = px_batch_start(&test->arena, 1);
	const uint32_t *nodes[FUZZ_MAX_VALUES];

	for (uint32_t i = 0; i < count; i++)
	{
		px_profile_validate(open_whole(test, values[i]));
		nodes[packed->count] = px_batch_add(&batch, open_whole(test, values[i]));
		if (nodes[packed->count])
			packed->whole[packed->count++] = values[i];
	}
	packed->dictionary = px_batch_write_dictionary(&batch);
	for (uint32_t i = 0; i < packed->count; i++)
		packed->thin[i] = px_batch_write_thin(&batch, open_whole(test, packed->whole[i]), nodes[i]);
}

static int64_t
matching_samples(test_host *test, px_profile *profile, uint32_t series)
{
	px_stack_filter filter = {test_pattern(test, "%a%"), PX_BY_LINE};

	return px_weigh_groups(profile, series, &filter, (px_grouping){.count = 1})->samples;
}

static const char *
digest_of_merge(test_host *test, const px_bytes *values, uint32_t count,
				px_profile *(*open)(test_host *, px_bytes))
{
	px_builder *merged = px_merge_start(&test->arena, open(test, values[0]));

	for (uint32_t i = 1; i < count; i++)
		px_merge_add(merged, open(test, values[i]));
	return test_show_digest(test_written(test, merged));
}

static void
check_equal(test_host *test, const packed_values *packed)
{
	opened = px_dictionary_open(&test->arena, 1, packed->dictionary);
	for (uint32_t i = 0; i < packed->count; i++)
	{
		px_profile *whole = open_whole(test, packed->whole[i]);
		px_profile *thin = open_thin(test, packed->thin[i]);
		px_profile *made_whole = open_thin(test, packed->thin[i]);

		px_profile_validate(made_whole);
		assert_string_equal(test_show_digest(made_whole), test_show_digest(whole));
		for (uint32_t series = 0; series < whole->summary.series_count; series++)
			assert_int_equal(matching_samples(test, thin, series),
							 matching_samples(test, whole, series));
	}
	assert_string_equal(digest_of_merge(test, packed->thin, packed->count, open_thin),
						digest_of_merge(test, packed->whole, packed->count, open_whole));
}

static px_bytes
with_a_changed_byte(fuzz_case *run, px_bytes value)
{
	px_bytes copy = test_exact_copy(run->test, value);

	((uint8_t *) copy.data)[test_random_below(&run->choices, copy.size)] ^=
		1 << test_random_below(&run->choices, 8);
	return copy;
}

static void
read_damaged(fuzz_case *run, px_bytes dictionary, px_bytes thin)
{
	test_host *test = run->test;

	opened = px_dictionary_open(&test->arena, 1, test_exact_copy(test, dictionary));
	if (fuzz_one_in(run, 3))
		digest_of_merge(test, &thin, 1, open_thin);
	else if (fuzz_one_in(run, 2))
		test_show_digest(open_thin(test, thin));
	else if (open_thin(test, thin)->summary.series_count > 0)
		matching_samples(test, open_thin(test, thin), 0);
}

/* Any value of the input, valid or not, also stands for a damaged dictionary. */
void
fuzz_packed(fuzz_case *run)
{
	px_bytes values[FUZZ_MAX_VALUES];
	uint32_t count = fuzz_split_values(run->input, values);
	packed_values packed = {0};

	if (test_fails(run->test, pack(run->test, values, count, &packed)))
	{
		assert_int_not_equal(run->test->code, PX_DAMAGED);
		packed.count = 0;
		if (test_fails(run->test, pack(run->test, values, 1, &packed)))
			return;
	}
	if (packed.count == 0)
		return;
	if (test_fails(run->test, check_equal(run->test, &packed)) && !fuzz_met_limit(run->test))
		fail_msg("%s", run->test->error);
	for (int i = 0; i < 8; i++)
	{
		fuzz_case attempt = fuzz_begin(run->input, test_random_word(&run->choices));
		px_bytes dictionary = i == 0 ? values[count - 1] : packed.dictionary;
		px_bytes thin = packed.thin[0];

		if (i % 2 == 1)
			thin = with_a_changed_byte(&attempt, thin);
		else if (i > 0)
			dictionary = with_a_changed_byte(&attempt, dictionary);
		(void) test_fails(attempt.test, read_damaged(&attempt, dictionary, thin));
		fuzz_end(&attempt);
	}
}
