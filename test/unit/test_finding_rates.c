/*
 * Seeded releases of a simulated fleet: how often px_compare_release finds a rise, and how often it
 * errs.  Ten pods use half a core each at 100 Hz, on a daily curve of load.  TRIALS in the
 * environment gives the manual's figures.
 */
#include <math.h>
#include <stdlib.h>

#include "core/recording.h"
#include "core/views/findings.h"
#include "core/write.h"
#include "support/rewriting.h"

#define PODS 10
#define FUNCTIONS 20
#define SAMPLES_PER_SECOND 50
#define RECORDING_S 600
#define STEPS_PER_HOUR (3600 / RECORDING_S)
#define TARGET_STEPS (2 * STEPS_PER_HOUR)

/* The first has 2% of the samples.  The second costs the same at any load, the third its square. */
enum
{
	LIGHT,
	TIMER,
	CONTENDED,
	HEAVIEST,
};

/* Deviations of logarithms, for each function. */
#define POD_DEVIATION 0.1
#define POD_DRIFT 0.15
#define FLEET_DRIFT 0.03
#define DAILY_MIX 0.1
#define LIKENESS 0.8 /* of a drift's neighbouring steps */

typedef enum move
{
	STAYS,
	RENAMED,
	INLINED,
	OUTLINED, /* the heaviest gives a third of its cost to a new callee */
} move;

typedef struct release
{
	int base_hours;
	int function;
	double factor;
	move move;
	bool is_second_event; /* alloc beside cpu: it has other noise, and half the false alarms */
	bool is_watched_long; /* for a day, as when two hours were too little */
	bool is_canary;		  /* one pod has it, and the others go on */
	bool is_nightly; /* the light one costs five times as much in the target's hours of each day */
} release;

typedef struct fleet
{
	test_host *test;
	px_arena arena;
	test_random random;
	release plan;
	double start_hour;
	double phases[FUNCTIONS];
	double drifts[PODS + 1][FUNCTIONS]; /* the last is the fleet's */
	double habits[PX_SIDES][PODS][FUNCTIONS];
	px_part *parts;
	uint32_t count;
} fleet;

/* Percentages of the releases, at any look. */
typedef struct outcome
{
	int named;
	int blamed; /* another function */
	int passed; /* at the last look */
} outcome;

static double
mean_samples(const fleet *world, int side, int pod, int function, double hour)
{
	double angle = (world->start_hour + hour) * M_PI / 12;
	double load = 1 + 0.6 * sin(angle);
	double share = function < HEAVIEST ? 0.02 : 0.273 / (function - HEAVIEST + 1);
	bool is_job = world->plan.is_nightly && function == LIGHT && fmod(hour + 48, 24) < 2;

	return SAMPLES_PER_SECOND * RECORDING_S * share * (is_job ? 5 : 1) *
		   pow(load, function == TIMER ? 0 : 1 + (function == CONTENDED)) *
		   (side == PX_TARGET && function == world->plan.function ? world->plan.factor : 1) *
		   exp(world->habits[side][pod][function] + world->drifts[pod][function] +
			   world->drifts[PODS][function] + DAILY_MIX * sin(angle + world->phases[function]));
}

static uint32_t
add_call(px_builder *builder, uint32_t caller, char prefix, int function)
{
	char name[] = {prefix, (char) ('a' + function), '\0'};
	uint32_t frame = px_builder_named_frame(builder, px_text_of(name), PX_EMPTY_TEXT, 0);

	return px_tree_child(&builder->tree, caller, frame, 0);
}

/* The timer calls the light one. */
static void
add_function(px_builder *builder, uint32_t series, move how, int function, int64_t samples)
{
	uint32_t node = add_call(builder, PX_ROOT, 'm', 0);

	if (function == LIGHT)
		node = add_call(builder, node, 'f', TIMER);
	if (function != LIGHT || how != INLINED)
		node = add_call(builder, node, function == LIGHT && how == RENAMED ? 'g' : 'f', function);
	if (function == HEAVIEST && how == OUTLINED)
	{
		px_builder_add_stack(builder, series, add_call(builder, node, 'g', function), samples / 3,
							 samples / 3);
		samples -= samples / 3;
	}
	px_builder_add_stack(builder, series, node, samples, samples);
}

static px_builder *
begin_recording(px_arena *arena)
{
	px_builder *builder = px_builder_create(arena, false);

	px_recording_series(builder, PX_TEXT("samples"), PX_TEXT("count"), 0, true);
	return builder;
}

static void
add_part(fleet *world, int side, const double *means, int recordings, int64_t time_us, uint32_t pod)
{
	px_arena building = {&world->test->host};
	px_builder *builder = begin_recording(&building);

	for (int function = 0; function < FUNCTIONS; function++)
		add_function(builder, 0, side == PX_TARGET ? world->plan.move : STAYS, function,
					 1 + test_random_poisson(&world->random, means[function]));
	px_recording_finish(builder, recordings * INT64_C(1000000) * RECORDING_S);
	world->parts = px_reserve(&world->arena, world->parts, world->count + 1, sizeof(px_part));
	world->parts[world->count++] =
		(px_part){test_written(world->test, builder), side, time_us, pod};
	px_arena_reset(&building);
}

static void
drift(fleet *world, double likeness)
{
	for (int pod = 0; pod <= PODS; pod++)
		for (int function = 0; function < FUNCTIONS; function++)
			world->drifts[pod][function] = likeness * world->drifts[pod][function] +
										   sqrt(1 - likeness * likeness) *
											   (pod < PODS ? POD_DRIFT : FLEET_DRIFT) *
											   test_random_normal(&world->random);
}

static void
start_fleet(fleet *world)
{
	world->start_hour = 24 * test_random_fraction(&world->random);
	for (int function = 0; function < FUNCTIONS; function++)
	{
		world->phases[function] = 2 * M_PI * test_random_fraction(&world->random);
		for (int pod = 0; pod < PX_SIDES * PODS; pod++)
			world->habits[pod / PODS][pod % PODS][function] =
				POD_DEVIATION * test_random_normal(&world->random);
	}
	drift(world, 0);
}

/*
 * Writing a value is what a trial costs.  So the recordings of a step are one part for their
 * period, and those of a pod one for their instance, which gives the sums that single ones would.
 */
static void
run_steps(fleet *world, int first, int end)
{
	double by_pod[PX_SIDES][PODS][FUNCTIONS] = {0};

	for (int step = first; step < end; step++)
	{
		double hour = step * (RECORDING_S / 3600.0);
		double by_side[PX_SIDES][FUNCTIONS] = {0};
		int pods[PX_SIDES] = {0};

		drift(world, LIKENESS);
		for (int pod = 0; pod < PODS; pod++)
		{
			int side = step >= 0 && (!world->plan.is_canary || pod == 0) ? PX_TARGET : PX_BASE;

			pods[side]++;
			for (int function = 0; function < FUNCTIONS; function++)
			{
				double mean = mean_samples(world, side, pod, function, hour);

				by_side[side][function] += mean;
				by_pod[side][pod][function] += mean;
			}
		}
		for (int side = 0; side < PX_SIDES; side++)
			if (pods[side] > 0)
				add_part(world, side, by_side[side], pods[side],
						 (int64_t) ((48 + world->start_hour + hour) * 3.6e9), PX_NONE);
	}
	for (int side = 0; side < PX_SIDES; side++)
		for (uint32_t pod = 0; pod < PODS; pod++)
			if (by_pod[side][pod][LIGHT] > 0)
				add_part(world, side, by_pod[side][pod], end - first, PX_NO_TIME, pod);
}

static void
run_release(outcome *sum, release plan, uint64_t seed)
{
	static const int looks[] = {3, 4, 6, 9, TARGET_STEPS, 21, 32, 48, 72, 108, 144};
	test_host *test = test_host_create();
	fleet world = {test, {&test->host}, {plan.is_second_event ? ~seed : seed}, plan};
	bool is_named = false, is_blamed = false;
	px_findings found = {0};

	start_fleet(&world);
	run_steps(&world, -plan.base_hours * STEPS_PER_HOUR, 0);
	for (size_t look = 0; look < px_lengthof(looks); look++)
	{
		if (looks[look] > TARGET_STEPS && !plan.is_watched_long)
			break;
		run_steps(&world, look > 0 ? looks[look - 1] : 0, looks[look]);
		found = px_compare_release(&world.arena, world.parts, world.count, PX_TEXT("cpu"),
								   1 + plan.is_second_event);
		is_named = false;
		for (const px_finding *row = found.rows; row < found.rows + found.count; row++)
		{
			bool is_planted = plan.factor > 1 && row->signature.data[1] == 'a' + plan.function;

			is_named |= is_planted;
			is_blamed |= !is_planted;
		}
	}
	sum->named += is_named;
	sum->blamed += is_blamed;
	sum->passed += found.count == 0 && found.has_power;
	px_arena_reset(&world.arena);
	test_host_destroy(test);
}

static outcome
run_releases(release plan, int trials)
{
	outcome sum = {0};
	const char *asked = getenv("TRIALS");

	trials = asked ? (int) strtol(asked, NULL, 10) : trials;
	for (int seed = 1; seed <= trials; seed++)
		run_release(&sum, plan, seed);
	print_message("of %d: named %d, blamed another %d, passed %d\n", trials, sum.named, sum.blamed,
				  sum.passed);
	return (outcome){100 * sum.named / trials, (100 * sum.blamed + trials - 1) / trials,
					 100 * sum.passed / trials};
}

#define assert_at_least(percent, least) assert_in_range(percent, least, 100)
#define assert_at_most(percent, most) assert_in_range(percent, 0, most)

static void
an_unchanged_release_passes(void **state)
{
	for (int hours = 2; hours <= 24; hours += 22)
	{
		outcome same = run_releases((release){hours, LIGHT, 1}, 40);

		assert_at_most(same.blamed, 5);
		assert_at_least(same.passed, 90);
	}
}

static void
two_percent_to_three_is_found(void **state)
{
	for (int hours = 2; hours <= 24; hours += 22)
	{
		outcome slower = run_releases((release){hours, LIGHT, 1.5}, hours == 24 ? 40 : 100);

		assert_at_least(slower.named, 90);
		assert_at_most(slower.blamed, 5);
	}
}

static void
a_second_event_keeps_within_the_false_alarms(void **state)
{
	release first = {2, LIGHT, 1};
	release second = {2, LIGHT, 1, .is_second_event = true};

	assert_at_most(run_releases(first, 50).blamed + run_releases(second, 50).blamed, 5);
	second.factor = 1.5;
	assert_at_least(run_releases(second, 20).named, 75);
}

static void
a_long_target_allows_for_the_time_of_day(void **state)
{
	outcome slower = run_releases((release){2, LIGHT, 1.5, .is_watched_long = true}, 20);

	assert_at_least(slower.named, 90);
}

static void
a_speed_up_blames_no_other(void **state)
{
	assert_at_most(run_releases((release){2, HEAVIEST, 0.2}, 20).blamed, 5);
}

static void
a_nightly_job_is_no_finding(void **state)
{
	assert_at_most(run_releases((release){24, LIGHT, 1, .is_nightly = true}, 10).blamed, 10);
}

static void
a_canary_is_judged_by_the_spread_of_the_others(void **state)
{
	assert_at_most(run_releases((release){0, LIGHT, 1, .is_canary = true}, 100).blamed, 5);
	assert_at_least(run_releases((release){0, LIGHT, 4, .is_canary = true}, 10).named, 90);
}

static void
cost_that_moved_is_no_finding(void **state)
{
	for (move how = RENAMED; how <= OUTLINED; how++)
		assert_at_most(run_releases((release){2, LIGHT, 1, how}, 20).blamed, 10);
	assert_at_least(run_releases((release){2, LIGHT, 2, RENAMED}, 10).named, 90);
	assert_at_least(run_releases((release){2, HEAVIEST + 5, 2, RENAMED}, 10).named, 90);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unchanged_release_passes),
		cmocka_unit_test(two_percent_to_three_is_found),
		cmocka_unit_test(a_second_event_keeps_within_the_false_alarms),
		cmocka_unit_test(a_long_target_allows_for_the_time_of_day),
		cmocka_unit_test(a_speed_up_blames_no_other),
		cmocka_unit_test(a_nightly_job_is_no_finding),
		cmocka_unit_test(a_canary_is_judged_by_the_spread_of_the_others),
		cmocka_unit_test(cost_that_moved_is_no_finding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
