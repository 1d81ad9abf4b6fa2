/*
 * The typical share of a function is the median of the others' shares, so that no profile can drag
 * it along, however heavy.  A distance is half the sum of the differences from those, as in
 * compare.c, but without the ones that sampling explains: else the smallest would be the oddest.
 */
#include "core/views/outliers.h"

#include "core/base/sort.h"
#include "core/views/ledger.h"

#define MIN_SAMPLES 100

/* In standard errors. */
#define CLEAR_DIFFERENCE 3

/* Where one function gains what another loses, the first is named. */
#define WEIGHT_OF_EXCESS 1.1

typedef struct entry
{
	uint32_t item;
	uint32_t profile;
	double share;
} entry;

typedef struct standing
{
	uint32_t last_item; /* that it is known to have */
	double greatest;	/* difference so far */
} standing;

typedef struct census
{
	px_arena *arena;
	px_outlier *outliers;
	standing *standings;
	uint32_t count;
	uint32_t judged_count;
	double mean_inverse_samples;
	px_dict signatures;
	entry *entries;
	uint32_t entry_count;
} census;

static void
enter_profile(census *all, uint32_t profile, const px_selection *selection, px_shares *shares)
{
	px_outlier *one = &all->outliers[profile];

	for (uint32_t i = 0; i < selection->count; i++)
		one->samples =
			px_add(all->arena->host, one->samples, px_selected_series(selection, i)->samples);
	if (one->samples < MIN_SAMPLES)
		return;
	px_read_shares(all->arena, &(px_run){.selection = *selection}, PX_BY_FUNCTION, &all->signatures,
				   shares);
	one->is_judged = shares->count > 0;
	all->judged_count += one->is_judged;
	all->mean_inverse_samples += one->is_judged / (double) one->samples;
	all->entries =
		px_reserve(all->arena, all->entries, all->entry_count + shares->count + 1, sizeof(entry));
	for (const px_share *part = shares->items; part < shares->items + shares->count; part++)
		if (px_item_basis(part->item) == PX_SELF && part->share > 0)
			all->entries[all->entry_count++] = (entry){part->item, profile, part->share};
}

static int
compare_shares(uint32_t a, uint32_t b, const void *argument)
{
	const entry *entries = argument;

	return px_compare_reals(entries[a].share, entries[b].share);
}

/* The shares of one function in rising order: first the zeros of those that lack it. */
typedef struct ranking
{
	const px_sort_item *order;
	uint32_t zeros;
} ranking;

static double
median_without(const census *all, ranking shares, uint32_t left_out)
{
	uint32_t others = all->judged_count - 1;
	uint32_t middle[] = {(others - 1) / 2, others / 2};
	double median = 0;

	for (size_t i = 0; i < px_lengthof(middle); i++)
	{
		uint32_t rank = middle[i] + (middle[i] >= left_out);

		if (rank >= shares.zeros)
			median += all->entries[shares.order[rank - shares.zeros].id].share / 2;
	}
	return median;
}

static void
add_difference(const census *all, entry own, double typical)
{
	px_outlier *one = &all->outliers[own.profile];
	standing *so_far = &all->standings[own.profile];
	double size = fabs(own.share - typical);
	double weighted = own.share > typical ? size * WEIGHT_OF_EXCESS : size;
	double variance =
		fmax(own.share * (1 - own.share), typical * (1 - typical)) *
		(1 / (double) one->samples + all->mean_inverse_samples / (all->judged_count - 1));

	so_far->last_item = own.item;
	if (size <= CLEAR_DIFFERENCE * sqrt(variance))
		return;
	one->distance = fmin(1, one->distance + size / 2);
	if (weighted > so_far->greatest)
	{
		so_far->greatest = weighted;
		one->signature = px_item_name(&all->signatures, own.item);
	}
}

static void
judge_function(const census *all, const px_sort_item *order, uint32_t holders)
{
	ranking shares = {order, all->judged_count - holders};
	uint32_t item = all->entries[order->id].item;
	double missed = shares.zeros > 0 ? median_without(all, shares, 0) : 0;

	px_poll(all->arena->host);
	for (uint32_t i = 0; i < holders; i++)
		add_difference(all, all->entries[order[i].id],
					   median_without(all, shares, shares.zeros + i));
	for (uint32_t i = 0; missed > 0 && i < all->count; i++)
		if (all->outliers[i].is_judged && all->standings[i].last_item != item)
			add_difference(all, (entry){item, i}, missed);
}

px_outlier *
px_find_outliers(px_arena *arena, px_profile *const *profiles, uint32_t count, const px_text *event)
{
	px_selection *selections = px_select_sides(arena, profiles, count, event, PX_MEASURE_DEFAULT);
	census all = {arena, px_alloc_zeroed(arena, count, sizeof(px_outlier)),
				  px_alloc_zeroed(arena, count, sizeof(standing)), count};
	px_shares shares = {0};
	px_sort_item *order;

	px_dict_init(&all.signatures, arena);
	for (uint32_t i = 0; i < count; i++)
		enter_profile(&all, i, &selections[i], &shares);
	if (all.judged_count < 2)
	{
		for (uint32_t i = 0; i < count; i++)
			all.outliers[i].is_judged = false;
		return all.outliers;
	}
	all.mean_inverse_samples /= all.judged_count;

	order = px_alloc(arena, all.entry_count, sizeof(px_sort_item));
	for (uint32_t i = 0; i < all.entry_count; i++)
		order[i] = (px_sort_item){all.entries[i].item, i};
	px_sort(arena, order, all.entry_count, compare_shares, all.entries);
	for (uint32_t first = 0, end = 0; first < all.entry_count; first = end)
	{
		while (end < all.entry_count && order[end].key == order[first].key)
			end++;
		judge_function(&all, order + first, end - first);
	}
	return all.outliers;
}
