/* The t distribution, and what a search for regressions costs. */
#include <math.h>

#include "core/views/regressions.h"
#include "core/views/student.h"
#include "support/rewriting.h"

#define assert_close(got, expected, tolerance) \
	assert_true(fabs((got) / (expected) -1) < (tolerance))

static void
tails_match_their_closed_forms(void **state)
{
	for (int step = -40; step <= 80; step++)
	{
		double t = pow(1.2, step);
		double root = sqrt(2 + t * t);

		assert_close(px_student_tail(t, 1), atan(1 / t) / M_PI, 1e-12);
		assert_close(px_student_tail(t, 2), 1 / (root * (root + t)), 1e-12);
		assert_close(px_student_tail(-t, 2), 1 - 1 / (root * (root + t)), 1e-12);
		if (t < 6)
			assert_close(px_student_tail(t, 1e8), erfc(t / M_SQRT2) / 2, 1e-4);
	}
	assert_true(px_student_tail(0, 7.5) == 0.5);
	assert_true(px_student_tail(1e30, 1e4) == 0);
}

/* A query over copies of two profiles of 300 functions, in which "slow" doubles. */
static px_regression_query
query_of(test_host *test, uint32_t count)
{
	px_profile **recordings =
		px_alloc(&test->arena, (size_t) count * PX_SIDES, sizeof(px_profile *));

	for (int side = 0; side < PX_SIDES; side++)
	{
		px_buffer lines = {&test->arena};
		px_source source;

		for (int i = 0; i < 300; i++)
			px_put_format(&lines, "main;f%d 10\n", i);
		px_put_format(&lines, "main;slow %d\n", 1000 << side);
		px_put_byte(&lines, '\0');
		source = test_profile_of(test, (const char *) lines.data)->container.source;
		for (uint32_t i = 0; i < count; i++)
			recordings[side * count + i] = px_profile_open(&test->arena, &source);
	}
	return (px_regression_query){
		recordings, {count, count}, .min_change = PX_DEFAULT_MIN_CHANGE, .fdr = PX_DEFAULT_FDR};
}

static void
assert_finds_slow(test_host *test, const px_regression_query *query)
{
	px_regressions found = px_find_regressions(&test->arena, query);

	assert_int_equal(found.count, 4); /* with its caller, and the whole */
	assert_text_equal(test, found.rows[0].signature, "slow");
}

/* One double for each function of each recording would be 2.4 MB. */
static void
memory_does_not_follow_functions_times_recordings(void **state)
{
	test_host *test = *state;
	px_regression_query query = query_of(test, 500);

	test->host.limits.max_memory = test->host.memory_used + 1024 * 1024;
	assert_finds_slow(test, &query);
}

static void
can_be_cancelled_throughout(void **state)
{
	test_host *test = *state;
	px_regression_query query = query_of(test, 10);

	/* There is a poll for each function of each recording, at the least. */
	for (uint64_t poll = 1; poll < 20 * 300; poll *= 2)
	{
		test_cancel_at(test, poll);
		assert_true(test_fails(test, px_find_regressions(&test->arena, &query)));
		assert_true(test->was_cancelled);
	}
	test_cancel_at(test, 0);
	assert_finds_slow(test, &query);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tails_match_their_closed_forms),
		host_test(memory_does_not_follow_functions_times_recordings),
		host_test(can_be_cancelled_throughout),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
