/* The operations that give a profile.  Each result must validate, and account for the weight. */
#include <math.h>

#include "core/increase.h"
#include "core/merge.h"
#include "core/recording.h"
#include "core/transforms/arithmetic.h"
#include "core/transforms/frames.h"
#include "core/transforms/slice.h"
#include "core/views/match.h"
#include "formats/named_stacks.h"
#include "support/rewriting.h"
#include "targets/operations.h"

static uint64_t
weight_of(const px_profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
		sum += profile->summary.series[i].weight;
	return sum;
}

static px_profile *
written(const fuzz_call *call, const px_builder *builder)
{
	return test_written(call->run.test, builder);
}

static px_profile *
transformed(const fuzz_call *call, px_frame_transform transform)
{
	return written(call, transform(call->profiles[PX_BASE], call->pattern, call->granularity));
}

static void
expect_weight(const fuzz_call *call, const px_profile *result, uint64_t weight)
{
	fuzz_expect_equal(call, weight_of(result), weight);
}

static void
expect_same_digest(const fuzz_call *call, px_profile *a, px_profile *b)
{
	const char *digest = test_show_digest(a);

	if (call->is_valid)
		assert_string_equal(digest, test_show_digest(b));
}

static void
choose_stacks(fuzz_call *call)
{
	static const px_frame_transform keepers[] = {px_focus, px_callees, px_callers};
	px_profile *kept = transformed(call, fuzz_choose(&call->run, keepers));

	expect_weight(call, transformed(call, px_ignore),
				  weight_of(call->profiles[PX_BASE]) - weight_of(kept));
}

/* With no event given, a focus that leaves nothing of one kind would move on to the next. */
static void
weight(fuzz_call *call)
{
	px_selection all = px_select(call->profiles[PX_BASE], call->event, call->measure);
	px_selection focused = px_select(transformed(call, px_focus),
									 call->event ? call->event : &all.choice, call->measure);

	fuzz_expect_equal(call, px_matching_weight(&all, call->pattern, call->granularity),
					  px_matching_weight(&focused, NULL, call->granularity));
}

static void
hide(fuzz_call *call)
{
	expect_weight(call, transformed(call, px_hide), weight_of(call->profiles[PX_BASE]));
}

static void
invert(fuzz_call *call)
{
	px_profile *profile = call->profiles[PX_BASE];

	expect_weight(call, written(call, px_invert(profile)), weight_of(profile));
}

static px_text
before_first_e(const px_renamer *renamer, px_text name)
{
	return px_text_before(name, 'e');
}

static void
rename_frames(fuzz_call *call)
{
	px_profile *profile = call->profiles[PX_BASE];

	expect_weight(call, written(call, px_rename_frames(profile, &(px_renamer){before_first_e})),
				  weight_of(profile));
}

static px_profile *
sliced(const fuzz_call *call, px_sample_filter filter)
{
	return written(call, px_slice(call->profiles[PX_BASE], &filter));
}

/* The samples before a moment and those from then on are all of them. */
static void
slice_by_time(fuzz_call *call)
{
	const px_summary *summary = &call->profiles[PX_BASE]->summary;
	const int64_t moments_us[] = {INT64_MIN, summary->started_us, summary->ended_us,
								  summary->started_us / 2 + summary->ended_us / 2, INT64_MAX};
	int64_t moment_us = fuzz_choose(&call->run, moments_us);
	px_profile *before = sliced(call, (px_sample_filter){&(px_time_range){INT64_MIN, moment_us}});
	px_profile *after =
		sliced(call, (px_sample_filter){&(px_time_range){moment_us, INT64_MAX, true}});

	expect_weight(call, call->profiles[PX_BASE], weight_of(before) + weight_of(after));
}

static void
slice_by_context(fuzz_call *call)
{
	const px_contexts *contexts = px_profile_contexts(call->profiles[PX_BASE]);
	px_sample_filter filter = {.thread = fuzz_one_in(&call->run, 2) ? call->pattern : NULL};
	px_profile *once;

	if (contexts->count > 0)
	{
		filter.labels = contexts->items[contexts->count - 1].labels;
		filter.label_count = contexts->items[contexts->count - 1].label_count;
	}
	once = sliced(call, filter);
	expect_same_digest(call, once, written(call, px_slice(once, &filter)));
}

/* What some series weigh together: their levels as a mean, and the others as they are. */
typedef struct tally
{
	uint64_t others;
	__int128 levels;
	__int128 recordings;
} tally;

static void
add_to_tally(tally *sum, const px_series *series, bool counts, int64_t recordings)
{
	int64_t weight = counts ? series->weight : 0;

	if (series->nature != PX_LEVEL)
		sum->others += weight;
	else
	{
		sum->levels += weight;
		sum->recordings += recordings;
	}
}

static uint64_t
weight_of_tally(tally sum)
{
	__int128 divisor = sum.recordings > 1 ? sum.recordings : 1;

	return sum.others + (2 * sum.levels + (sum.levels < 0 ? -divisor : divisor)) / (2 * divisor);
}

static uint64_t
weight_by_names(const px_profile *profile)
{
	const px_series *end = profile->summary.series + profile->summary.series_count;
	uint64_t weight = 0;
	tally event = {0};

	for (const px_series *series = profile->summary.series; series < end; series++)
	{
		add_to_tally(&event, series, px_counts_under_name(series), series->recordings);
		if (series + 1 == end || !px_series_same_event(series, series + 1))
		{
			weight += weight_of_tally(event);
			event = (tally){0};
		}
	}
	return weight;
}

/* Counts the levels too. */
static uint64_t
weight_by_kind(const px_profile *profile, px_kind kind, uint64_t *levels)
{
	tally sum = {0};

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];

		if (series->kind != kind)
			continue;
		add_to_tally(&sum, series, px_counts_under_kind(series), series->kind_recordings);
		*levels += series->nature == PX_LEVEL;
	}
	return weight_of_tally(sum);
}

/*
 * A level may become two series, one for its name and one for its kind, so the plain sum of a
 * difference says nothing.  If it stays one it is rounded for its name, and its kind may be 1 off.
 */
static void
subtract(fuzz_call *call)
{
	px_profile *a = call->profiles[PX_BASE];
	px_profile *b = call->profiles[PX_TARGET];
	px_profile *difference = written(call, px_subtract_profiles(a, b));
	bool has_levels = false;

	fuzz_expect_equal(call, weight_by_names(difference), weight_by_names(a) - weight_by_names(b));
	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
	{
		uint64_t levels = 0;
		uint64_t error = weight_by_kind(a, kind, &levels);

		error -= weight_by_kind(b, kind, &levels);
		error -= weight_by_kind(difference, kind, &(uint64_t){0});
		fuzz_expect_equal(call, error + levels <= 2 * levels, true);
		has_levels |= levels > 0;
	}
	if (!has_levels)
		expect_weight(call, difference, weight_of(a) - weight_of(b));
}

static void
scale(fuzz_call *call)
{
	static const double factors[] = {0, 1, -1, 3, 0.5, 1e-3, 1e18, 0x1p-1074, 1e300, NAN};
	px_profile *profile = call->profiles[PX_BASE];
	double factor = fuzz_choose(&call->run, factors);
	px_profile *scaled = written(call, px_scale(profile, factor));

	if (fabs(factor) <= 3 && factor == trunc(factor))
		expect_weight(call, scaled, weight_of(profile) * (int64_t) factor);
}

/* A baseline keeps all its weight.  The store and the aggregate check the kind first, as here. */
static void
increase(fuzz_call *call)
{
	px_profile *reading = call->profiles[PX_BASE];
	px_profile *last = fuzz_one_in(&call->run, 4) ? NULL : call->profiles[PX_TARGET];
	px_profile *result;

	px_reading_kind(reading);
	result = written(call, px_increase_since(reading, last, fuzz_one_in(&call->run, 2)).builder);
	assert_int_equal(px_reading_kind(result).size, 0);
	if (last == NULL)
		expect_weight(call, result, weight_of(reading));
}

static px_profile *
moved(fuzz_call *call, px_profile *profile, int64_t started_us)
{
	return test_open(call->run.test, px_write_moved(profile, started_us));
}

/* Only the last move counts.  A move copies the other sections unread, damage and all. */
static void
move_to(fuzz_call *call)
{
	static const int64_t starts_us[] = {INT64_MIN, INT64_C(-62135596800000000), 0, 1,
										INT64_C(253402300799999999)};
	px_profile *profile = call->profiles[PX_BASE];
	int64_t first_us = fuzz_choose(&call->run, starts_us);
	int64_t last_us = fuzz_choose(&call->run, starts_us);

	if (call->is_valid)
		expect_same_digest(call, moved(call, moved(call, profile, first_us), last_us),
						   moved(call, profile, last_us));
	else
		px_write_moved(profile, first_us);
}

static void
merge(fuzz_call *call)
{
	px_profile *a = call->profiles[PX_BASE];
	px_profile *b = call->profiles[PX_TARGET];
	px_builder *merged = px_merge_start(a->arena, a);

	px_merge_add(merged, b);
	expect_weight(call, written(call, merged), weight_of(a) + weight_of(b));
}

/* Each series becomes one stack, of its event and unit. */
static void
from_stacks(fuzz_call *call)
{
	const px_profile *profile = call->profiles[PX_BASE];
	px_builder *builder = px_builder_create(profile->arena, false);

	for (uint32_t i = 0; i < profile->summary.series_count; i++)
	{
		const px_series *series = &profile->summary.series[i];
		const px_text names[] = {series->event, series->unit};
		const int32_t lines[] = {-1, INT32_MAX};

		if (fuzz_one_in(&call->run, 2))
			px_add_named_stack(builder, names, i % 3, series->weight, series->event, series->unit);
		else
			px_add_allocation_site(builder,
								   &(px_allocation_site){names, lines, i % 3, series->unit,
														 series->samples, series->weight},
								   series->event);
	}
	px_settle_named_stacks(builder);
	expect_weight(call, written(call, builder), weight_of(profile));
}

const fuzz_operation fuzz_transforms[] = {
	{"focus and its like", choose_stacks},
	{"weight", weight},
	{"hide", hide},
	{"invert", invert},
	{"rename_frames", rename_frames},
	{"slice by time", slice_by_time},
	{"slice by context", slice_by_context},
	{"subtract", subtract},
	{"scale", scale},
	{"move_to", move_to},
	{"merge", merge},
	{"increase", increase},
	{"from_stacks", from_stacks},
	{NULL},
};
