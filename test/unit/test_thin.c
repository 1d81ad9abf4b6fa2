/* Thin values give back each single sample, in its order, however their columns are laid out. */
#include "core/batch.h"
#include "support/recording.h"
#include "support/show.h"

static px_dictionary *dictionary;

static px_dictionary *
find_dictionary(uint64_t id)
{
	return dictionary;
}

static px_bytes
random_value(test_host *test, uint32_t rows, uint32_t stacks)
{
	test_random random = {rows};
	test_recording recording = test_random_recording(test, &random, rows);

	for (test_sample *sample = recording.samples; sample < recording.samples + rows; sample++)
	{
		sample->stack[0] = (test_frame){"main", .line = test_random_below(&random, stacks)};
		sample->depth = 1;
	}
	return test_store(test, &recording);
}

static px_bytes
made_thin(test_host *test, px_bytes value)
{
	px_batch batch = px_batch_start(&test->arena, 1);
	const uint32_t *nodes = px_batch_add(&batch, test_open(test, value));

	dictionary = px_dictionary_open(&test->arena, 1, px_batch_write_dictionary(&batch));
	return px_batch_write_thin(&batch, test_open(test, value), nodes);
}

static void
single_samples_are_kept_with_few_stacks_and_with_many(void **state)
{
	static const uint32_t shapes[][2] = {{20, 1}, {20, 1000}, {3000, 5}, {3000, 280}, {3000, 900}};
	test_host *test = *state;

	for (size_t i = 0; i < px_lengthof(shapes); i++)
	{
		px_bytes value = random_value(test, shapes[i][0], shapes[i][1]);
		px_profile *whole = test_open(test, value);
		px_profile *thin =
			px_thin_open(&test->arena, px_source_of(made_thin(test, value)), find_dictionary);

		px_profile_validate(thin);
		assert_string_equal(test_show_digest(thin), test_show_digest(whole));
		assert_string_equal(test_show_samples(thin, "cpu"), test_show_samples(whole, "cpu"));
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(single_samples_are_kept_with_few_stacks_and_with_many),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
