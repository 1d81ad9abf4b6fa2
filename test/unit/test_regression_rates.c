/* Seeded trials of regressions(): how often it finds a rise in cost, and how often it errs. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "core/recording.h"
#include "core/views/regressions.h"
#include "core/write.h"
#include "support/rewriting.h"

#define MAX_RUNS 10

/* A trial draws its runs from a pool for each side, since making a run costs more than a trial. */
#define POOL_SIZE 150
#define TRIALS 100

/* This function has 2% of a run's 18,000 samples, whatever the program's shape. */
#define LIGHT 0
#define HEAVIEST 1
#define LAST INT_MAX

typedef struct shape
{
	int functions; /* besides the light one; the nth costs in proportion to n ^ -skew */
	double skew;
} shape;

static const shape many_functions = {30, 1};
static const shape two_functions = {1};
static const shape one_dominant = {5, 4};

typedef struct trial
{
	shape program;
	double noise; /* the deviation of the logarithm of a run's speed */
	int runs;

	/* In the target, the functions from "first" to "last" cost "factor" times as much. */
	int first;
	int last;
	double factor;
	bool is_renamed; /* they have other names there, too */
	bool is_new;	 /* the base lacks them */
} trial;

/* Percentages of the trials. */
typedef struct outcome
{
	int passed;
	int named; /* the function "first" */
	int whole;
	int blamed; /* a function that did not change, for its self cost */
} outcome;

static double
samples_of(const trial *plan, int function)
{
	double sum = 0;

	for (int i = 1; i <= plan->program.functions; i++)
		sum += pow(i, -plan->program.skew);
	return 18000 * (function == LIGHT ? 0.02 : 0.98 * pow(function, -plan->program.skew) / sum);
}

static bool
is_changed(const trial *plan, int function)
{
	return function >= plan->first && function <= plan->last;
}

static uint32_t
add_call(px_builder *builder, uint32_t caller, const char *name)
{
	uint32_t frame = px_builder_named_frame(builder, px_text_of(name), PX_EMPTY_TEXT, 0);

	return px_tree_child(&builder->tree, caller, frame, 0);
}

static px_profile *
record_run(test_host *test, test_random *random, const trial *plan, int side)
{
	px_arena building = {&test->host};
	px_builder *builder = px_builder_create(&building, false);
	uint32_t series = px_recording_series(builder, PX_TEXT("samples"), PX_TEXT("count"), 0, true);
	double slowness = exp(plan->noise * test_random_normal(random));
	px_profile *run;

	for (int i = 0; i <= plan->program.functions; i++)
	{
		bool is_changed_here = side == PX_TARGET && is_changed(plan, i);
		int64_t samples = test_random_poisson(random, samples_of(plan, i) * slowness *
														  (is_changed_here ? plan->factor : 1));
		const char *name =
			test_format(test, is_changed_here && plan->is_renamed ? "g%d" : "f%d", i);

		if (samples > 0 && !(plan->is_new && side == PX_BASE && is_changed(plan, i)))
			px_builder_add_stack(builder, series,
								 add_call(builder, add_call(builder, PX_ROOT, "main"), name),
								 samples, samples);
	}
	px_recording_finish(builder, 0);
	run = test_written(test, builder);
	px_arena_reset(&building);
	return run;
}

static void
score(outcome *sum, const trial *plan, px_regressions found)
{
	bool is_blamed = false;

	sum->passed += found.count == 0;
	for (const px_regression *row = found.rows; row < found.rows + found.count; row++)
	{
		int function = (int) strtol(row->signature.data + 1, NULL, 10);

		sum->whole += px_text_is(row->signature, "all");
		sum->named += row->basis == PX_SELF && function == plan->first;
		is_blamed |= row->basis == PX_SELF && !is_changed(plan, function);
	}
	sum->blamed += is_blamed;
}

static outcome
run_trials(trial plan)
{
	test_host *test = test_host_create();
	test_random random = {1};
	px_profile *pools[PX_SIDES][POOL_SIZE];
	px_profile *runs[PX_SIDES * MAX_RUNS];
	px_regression_query query = {
		runs, {plan.runs, plan.runs}, .min_change = PX_DEFAULT_MIN_CHANGE, .fdr = PX_DEFAULT_FDR};
	outcome sum = {0};

	for (int side = 0; side < PX_SIDES; side++)
		for (int i = 0; i < POOL_SIZE; i++)
			pools[side][i] = record_run(test, &random, &plan, side);
	for (int number = 0; number < TRIALS; number++)
	{
		px_arena arena = {&test->host};

		for (int side = 0; side < PX_SIDES; side++)
		{
			test_shuffle(&random, pools[side], POOL_SIZE, sizeof(px_profile *));
			memcpy(runs + (size_t) side * plan.runs, pools[side], plan.runs * sizeof(px_profile *));
		}
		score(&sum, &plan, px_find_regressions(&arena, &query));
		px_arena_reset(&arena);
	}
	test_host_destroy(test);
	print_message("passed %d%%, named %d%%, all %d%%, blamed another %d%%\n", sum.passed, sum.named,
				  sum.whole, sum.blamed);
	return sum;
}

#define assert_at_least(percent, least) assert_in_range(percent, least, 100)
#define assert_at_most(percent, most) assert_in_range(percent, 0, most)

static void
tells_slower_from_faster(void **state)
{
	const shape programs[] = {many_functions, two_functions, one_dominant};

	for (const shape *program = programs; program < programs + px_lengthof(programs); program++)
	{
		outcome light = run_trials((trial){*program, 0.08, 10, LIGHT, LIGHT, 1.5});

		assert_at_least(light.named, 90);
		assert_at_most(light.blamed, 10);
		assert_at_most(light.whole, 10);
		assert_at_least(run_trials((trial){*program, 0.08, 10, LIGHT, LAST, 1.5}).whole, 95);
		assert_at_least(run_trials((trial){*program, 0.08, 10, LIGHT, LAST, 1}).passed, 90);
		assert_at_least(run_trials((trial){*program, 0.08, 10, HEAVIEST, HEAVIEST, 0.5}).passed,
						90);
	}
}

static void
names_a_dominant_function(void **state)
{
	outcome slower = run_trials((trial){two_functions, 0.08, 10, HEAVIEST, HEAVIEST, 1.5});

	assert_at_least(slower.named, 95);
	assert_at_most(slower.blamed, 10);
}

static void
a_busy_machine_hides_no_function(void **state)
{
	assert_at_least(run_trials((trial){many_functions, 0.3, 10, LIGHT, LIGHT, 1.5}).named, 90);
	assert_at_least(run_trials((trial){many_functions, 0.3, 10, LIGHT, LAST, 1}).passed, 90);
}

/* What is left then gains on most functions, as if it were slower on a faster machine. */
static void
a_speed_up_of_most_functions_passes(void **state)
{
	assert_at_least(run_trials((trial){many_functions, 0.08, 10, 2, LAST, 0.7}).passed, 90);
	assert_at_least(run_trials((trial){many_functions, 0.08, 10, 2, LAST, 0.9}).passed, 90);
	assert_at_least(run_trials((trial){many_functions, 0.08, 10, 2, LAST, 0.93}).passed, 90);
	assert_at_least(run_trials((trial){many_functions, 0.08, 10, 2, LAST, 0.95}).passed, 90);
	assert_at_least(run_trials((trial){two_functions, 0.08, 10, 1, LAST, 0.9}).passed, 90);
}

static void
three_runs_are_enough_for_twice_the_cost(void **state)
{
	assert_at_most(run_trials((trial){many_functions, 0.08, 3, LIGHT, LAST, 2}).passed, 10);
	assert_at_least(run_trials((trial){many_functions, 0.08, 3, LIGHT, LAST, 1}).passed, 90);
}

static void
a_new_name_is_no_new_cost(void **state)
{
	trial renamed = {many_functions, 0.08, 10, LIGHT, 3, 1, .is_renamed = true};
	trial renamed_and_slower = {many_functions, 0.08, 10, LIGHT, LIGHT, 1.5, .is_renamed = true};
	trial added = {many_functions, 0.08, 10, LIGHT, LIGHT, 0.25, .is_new = true};

	assert_at_least(run_trials(renamed).passed, 90);
	assert_at_least(run_trials(renamed_and_slower).named, 90);
	assert_at_least(run_trials(added).named, 90);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tells_slower_from_faster),
		cmocka_unit_test(names_a_dominant_function),
		cmocka_unit_test(a_busy_machine_hides_no_function),
		cmocka_unit_test(a_speed_up_of_most_functions_passes),
		cmocka_unit_test(three_runs_are_enough_for_twice_the_cost),
		cmocka_unit_test(a_new_name_is_no_new_cost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
