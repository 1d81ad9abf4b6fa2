/*
 * Samples of one run are not independent of each other, but runs are.  So each recording gives one
 * observation of each function's self and total share, and:
 *
 * 1. A share is a hypothesis unless it is so rare that no division of the recordings into two sides
 *    could show a rise of min_change.  That does not look at the sides, so it biases nothing.
 * 2. A side's variance is that between its recordings, but no less than sampling alone would give.
 * 3. The p-value is the greater of Welch's and Student's one-sided t-tests.  The first errs when a
 *    small side happens to agree closely, and the second when a small side truly varies more.
 * 4. A rise below min_change has a p-value of 1.  Dropping it later instead would lift the rate of
 *    false discoveries among the rest.
 * 5. Benjamini and Hochberg's procedure turns the p-values into q-values.
 *
 * docs/reference/regressions.md has the assumptions.
 */
#include "core/views/regressions.h"

#include <math.h>

#include "core/base/sort.h"
#include "core/views/student.h"

#define MIN_RECORDINGS 3

/* An empty result is an error unless a new function with this share would have been reported. */
#define GLARING_SHARE 0.5

static const char *const side_names[PX_SIDES] = {"base", "target"};

/* One share, as the recordings of each side show it. */
typedef struct evidence
{
	double mean[PX_SIDES];
	double variance[PX_SIDES];
	double pooled_share; /* the mean of its size over both sides */
} evidence;

/* The shares that rose by min_change, among all the hypotheses. */
typedef struct candidates
{
	px_regression *rows; /* "q_value" starts as the p-value */
	uint32_t count;
	uint32_t hypotheses;
} candidates;

static double
square(double value)
{
	return value * value;
}

static evidence
evidence_of(const px_shares *shares, const px_share_sums *sums)
{
	const uint32_t *counts = shares->recordings;
	evidence seen = {.pooled_share =
						 px_exact_value(sums->magnitudes) / (counts[PX_BASE] + counts[PX_TARGET])};

	for (int side = 0; side < PX_SIDES; side++)
	{
		seen.mean[side] = px_exact_value(sums->shares[side]) / counts[side];
		seen.variance[side] =
			(px_exact_value(sums->squares[side]) - counts[side] * square(seen.mean[side])) /
			(counts[side] - 1);
	}
	return seen;
}

/*
 * The binomial variance of a share, averaged over the side's recordings.  It is kept above 0 for a
 * share that is all of every recording, since with negative weights even that can rise.
 */
static double
sampling_variance(const px_shares *shares, int side, double share)
{
	double inverse_samples =
		px_exact_value(shares->inverse_samples[side]) / shares->recordings[side];

	return inverse_samples * (share < 1 ? share * (1 - share) : inverse_samples);
}

static double
p_value_of(const px_shares *shares, const evidence *seen)
{
	double rise = seen->mean[PX_TARGET] - seen->mean[PX_BASE];
	double welch_variance = 0;
	double welch_divisor = 0;
	double pooled_squares = 0;
	double pooled_freedom = 0;
	double inverse_counts = 0;

	for (int side = 0; side < PX_SIDES; side++)
	{
		double count = shares->recordings[side];
		double variance =
			fmax(seen->variance[side], sampling_variance(shares, side, seen->pooled_share));

		welch_variance += variance / count;
		welch_divisor += square(variance / count) / (count - 1);
		pooled_squares += variance * (count - 1);
		pooled_freedom += count - 1;
		inverse_counts += 1 / count;
	}
	return fmax(
		px_student_tail(rise / sqrt(welch_variance), square(welch_variance) / welch_divisor),
		px_student_tail(rise / sqrt(pooled_squares / pooled_freedom * inverse_counts),
						pooled_freedom));
}

static bool
could_rise(const px_shares *shares, const px_share_sums *sums, double min_change)
{
	/* The greatest change comes of having all of it on the smaller side. */
	double fewest = fmin(shares->recordings[PX_BASE], shares->recordings[PX_TARGET]);

	return sums->magnitudes > 0 && px_exact_value(sums->magnitudes) / fewest >= min_change;
}

static candidates
test_shares(px_arena *arena, const px_shares *shares, double min_change)
{
	candidates found = {px_alloc(arena, 0, sizeof(px_regression))};

	for (uint32_t i = 0; i < shares->signatures.strings.count * PX_BASES; i++)
	{
		evidence seen = evidence_of(shares, &shares->sums[i]);
		double rise = seen.mean[PX_TARGET] - seen.mean[PX_BASE];

		px_poll(arena->host);
		if (!could_rise(shares, &shares->sums[i], min_change))
			continue;
		found.hypotheses++;
		if (rise <= 0 || rise < min_change)
			continue;
		found.rows = px_reserve(arena, found.rows, found.count + 1, sizeof(px_regression));
		found.rows[found.count++] = (px_regression){
			px_dict_get(&shares->signatures, i / PX_BASES),
			i % PX_BASES,
			{seen.mean[PX_BASE], seen.mean[PX_TARGET]},
			p_value_of(shares, &seen),
		};
	}
	return found;
}

/* Equal p-values get equal q-values, whichever of them is ranked first. */
static void
adjust_for_false_discoveries(px_arena *arena, candidates *found)
{
	px_sort_item *order = px_alloc(arena, found->count, sizeof(px_sort_item));
	double least = 1;

	for (uint32_t i = 0; i < found->count; i++)
		order[i] = (px_sort_item){px_size_key(found->rows[i].q_value), i};
	px_sort(arena, order, found->count, NULL, NULL);
	for (uint32_t rank = found->count; rank > 0; rank--)
	{
		px_regression *row = &found->rows[order[rank - 1].id];

		px_poll(arena->host);
		least = fmin(least, row->q_value * found->hypotheses / rank);
		row->q_value = least;
	}
	px_free(arena, order);
}

static int
compare_signatures(uint32_t a, uint32_t b, const void *argument)
{
	const px_regression *rows = argument;

	return px_text_compare(rows[a].signature, rows[b].signature);
}

static px_regressions
rank_discoveries(px_arena *arena, const candidates *found, double fdr)
{
	px_sort_item *order = px_alloc(arena, found->count, sizeof(px_sort_item));
	px_regressions ranked = {px_alloc(arena, found->count, sizeof(px_regression))};

	for (px_basis basis = 0; basis < PX_BASES; basis++)
	{
		uint32_t count = 0;

		for (uint32_t i = 0; i < found->count; i++)
		{
			const px_regression *row = &found->rows[i];

			px_poll(arena->host);
			if (row->basis == basis && row->q_value <= fdr)
				order[count++] =
					(px_sort_item){~px_size_key(row->share[PX_TARGET] - row->share[PX_BASE]), i};
		}
		px_sort(arena, order, count, compare_signatures, found->rows);
		for (uint32_t i = 0; i < count; i++)
			ranked.rows[ranked.count++] = found->rows[order[i].id];
	}
	return ranked;
}

static void
require_recordings(px_host *host, const uint32_t *counts)
{
	if (counts[PX_BASE] < MIN_RECORDINGS || counts[PX_TARGET] < MIN_RECORDINGS)
		px_fail(host, PX_TOO_LITTLE_DATA, "too few recordings to look for regressions",
				"Give each run as a recording of its own, not merged; ten a side is a good start.",
				"The base has %u and the target %u; each needs at least %d.", counts[PX_BASE],
				counts[PX_TARGET], MIN_RECORDINGS);
}

static void
require_event(px_host *host, const px_shares *shares, const uint32_t *given)
{
	const uint32_t *used = shares->recordings;

	for (int side = 0; side < PX_SIDES; side++)
		if (used[side] < MIN_RECORDINGS)
			px_fail(host, PX_TOO_LITTLE_DATA, "too few recordings have samples of the event",
					"Name an event that both sides recorded.",
					"Of the %s's %u recordings, %u have any; at least %d must.", side_names[side],
					given[side], used[side], MIN_RECORDINGS);
	for (int side = 0; side < PX_SIDES; side++)
		if (used[side] < given[side])
			px_warn(host, "recordings without samples of the event are left out", NULL,
					"Of the %s's %u recordings, %u have any.", side_names[side], given[side],
					used[side]);
}

/* At the default rate, so that this judges the recordings and not the caller's caution. */
static void
require_power(px_host *host, const px_shares *shares, uint32_t hypotheses)
{
	const uint32_t *counts = shares->recordings;
	evidence glaring = {
		.mean = {0, GLARING_SHARE},
		.pooled_share = GLARING_SHARE * counts[PX_TARGET] / (counts[PX_BASE] + counts[PX_TARGET]),
	};

	if (p_value_of(shares, &glaring) * (hypotheses + 1) > PX_DEFAULT_FDR)
		px_fail(host, PX_TOO_LITTLE_DATA, "too few samples to look for regressions",
				"Record for longer, at a higher rate, or more often.",
				"Even a new function with %.0f%% of the target would not stand out from chance.",
				100 * GLARING_SHARE);
}

px_regressions
px_find_regressions(px_arena *arena, const px_regression_query *query)
{
	uint32_t count = query->counts[PX_BASE] + query->counts[PX_TARGET];
	px_shares *shares = px_shares_create(arena);
	const px_selection *recordings;
	candidates found;
	px_regressions ranked;

	require_recordings(arena->host, query->counts);

	/* Only shares are compared, so the recordings need not have one unit. */
	recordings = px_select_sides(arena, query->recordings, count, query->event, query->measure);
	for (uint32_t i = 0; i < count; i++)
		px_shares_add(arena, shares, i < query->counts[PX_BASE] ? PX_BASE : PX_TARGET,
					  &recordings[i], query->granularity);
	require_event(arena->host, shares, query->counts);

	found = test_shares(arena, shares, query->min_change);
	adjust_for_false_discoveries(arena, &found);
	ranked = rank_discoveries(arena, &found, query->fdr);
	if (ranked.count == 0)
		require_power(arena->host, shares, found.hypotheses);
	return ranked;
}
