/* Each part is decoded once, and added to its side, its period and its instance. */
#include "core/views/observations.h"

#include <math.h>

#include "core/views/costs.h"
#include "core/views/yardstick.h"

/* A side has at most so many periods, and one has at least so many samples if it can. */
#define PERIODS 24
#define MIN_PERIOD_SAMPLES 1000

/* Instances differ by more than periods show, and that must not thin the yardstick out. */
#define YARDSTICK_TOLERANCE 0.15

/* An observation that has next to nothing of the yardstick is read as if it had this share. */
#define MIN_READING 0.01

#define HOUR_US 3.6e9

typedef struct observer
{
	px_arena *arena;
	px_observations *seen;
	bool has_durations;
	double timed_samples[PX_SIDES];
	int64_t last_time_us[PX_SIDES];
} observer;

static double
samples_of(const px_selection *selection)
{
	double samples = 0;

	for (uint32_t i = 0; i < selection->count; i++)
		samples += (double) px_magnitude(px_selected_series(selection, i)->samples);
	return samples;
}

static void
add_part(const observer *watch, px_observation *sum, const px_run *run, const px_shares *shares)
{
	uint32_t item_count = px_item(watch->seen->signatures.strings.count, PX_SELF);
	double whole = shares->whole * (double) px_selection_divisor(&run->selection);

	sum->weights = px_reserve(watch->arena, sum->weights, item_count, sizeof(double));
	memset(sum->weights + sum->item_count, 0, (item_count - sum->item_count) * sizeof(double));
	sum->item_count = item_count;
	for (size_t i = 0; i < shares->count; i++)
		sum->weights[shares->items[i].item] += fmax(0, shares->items[i].share) * whole;
	sum->whole += whole;
	sum->samples += run->samples;
	sum->length +=
		watch->has_durations ? run->seconds : fmax(1, (double) run->selection.recordings);
}

static void
add_time(px_observation *sum, int64_t time_us, double samples)
{
	double hour = fmod(fmod((double) time_us / HOUR_US, 24) + 24, 24);

	sum->hours |= UINT32_C(1) << (int) hour;
	sum->clock[0] += samples * cos(hour * M_PI / 12);
	sum->clock[1] += samples * sin(hour * M_PI / 12);
}

/* Parts of one instant stay together, and a small remainder goes to the last period. */
static px_observation *
period_of(observer *watch, const px_part *part)
{
	px_observation_list *periods = &watch->seen->periods[part->side];
	double all = watch->timed_samples[part->side];
	double size = fmax(all / PERIODS, fmin(MIN_PERIOD_SAMPLES, all / (2 * PX_MIN_RUNS)));
	double left = all - watch->seen->totals[part->side].samples;

	if (periods->count == 0 ||
		(periods->items[periods->count - 1].samples >= 0.8 * size && left >= size / 2 &&
		 part->time_us != watch->last_time_us[part->side] && periods->count < PX_MAX_OBSERVATIONS))
		periods->count++;
	watch->last_time_us[part->side] = part->time_us;
	return &periods->items[periods->count - 1];
}

/* Many instances are observed in groups, which are as independent as they are. */
static px_observation *
instance_of(const observer *watch, const px_part *part)
{
	px_observation_list *instances = &watch->seen->instances[part->side];
	uint32_t place = part->instance % PX_MAX_OBSERVATIONS;

	if (place >= instances->count)
		instances->count = place + 1;
	return &instances->items[place];
}

static void
enter_part(observer *watch, const px_part *part, const px_selection *selection, px_shares *shares)
{
	px_run run = {part->side, *selection, samples_of(selection),
				  (double) selection->duration_us / 1e6};
	px_observation *sums[2];

	px_read_shares(watch->arena, &run, PX_BY_SITE, &watch->seen->signatures, shares);
	if (shares->count == 0 || run.samples == 0)
		return;
	if (part->instance != PX_NONE)
		add_part(watch, instance_of(watch, part), &run, shares);
	if (part->time_us == PX_NO_TIME)
		return;
	sums[0] = period_of(watch, part);
	sums[1] = &watch->seen->totals[part->side];
	for (size_t i = 0; i < px_lengthof(sums); i++)
	{
		add_part(watch, sums[i], &run, shares);
		add_time(sums[i], part->time_us, run.samples);
	}
}

static void
list_shares(px_arena *arena, const px_observation *observation, px_shares *shares)
{
	*shares = (px_shares){
		px_reserve(arena, shares->items, observation->item_count + 1, sizeof(px_share))};
	px_spend(arena->host, observation->item_count, PX_PRICE_ITEM);
	px_poll(arena->host);
	for (uint32_t item = 0; item < observation->item_count; item++)
		if (observation->weights[item] > 0)
			shares->items[shares->count++] =
				(px_share){item, observation->weights[item] / observation->whole};
}

static px_yardstick
choose_yardstick(px_arena *arena, const px_observations *seen, px_shares *shares)
{
	px_ledger ledger = {.is_of_shares = true};

	for (int side = 0; side < PX_SIDES; side++)
		for (uint32_t i = 0; i < seen->periods[side].count; i++)
		{
			const px_observation *period = &seen->periods[side].items[i];

			list_shares(arena, period, shares);
			px_ledger_add(arena, &ledger, &(px_run){side, .samples = period->samples}, shares, 1);
		}
	return px_choose_yardstick(arena, &ledger, YARDSTICK_TOLERANCE);
}

/* The yardstick knows just the items of the periods. */
static void
read_yardstick(const px_observations *seen, const px_yardstick *yardstick,
			   px_observation *observations, uint32_t count)
{
	uint32_t known =
		(uint32_t) fmax(seen->totals[PX_BASE].item_count, seen->totals[PX_TARGET].item_count);

	for (px_observation *one = observations; one < observations + count; one++)
	{
		double reading = yardstick->function_count > 0 ? 0 : one->whole;

		for (uint32_t item = 0; yardstick->function_count > 0 && item < known; item++)
			if (px_observed_weight(&seen->totals[PX_BASE], item) > 0)
				reading += yardstick->factors[item] * px_observed_weight(one, item);
		one->yardstick = fmax(reading, MIN_READING * one->whole);
	}
}

static px_selection *
select_parts(px_arena *arena, const px_part *parts, uint32_t count, px_text event)
{
	px_profile **profiles = px_alloc(arena, count, sizeof(px_profile *));
	px_selection *selections;

	for (uint32_t i = 0; i < count; i++)
		profiles[i] = parts[i].profile;
	selections = px_select_sides(arena, profiles, count, &event, PX_MEASURE_DEFAULT);
	px_align_units(selections, count);
	return selections;
}

px_observations *
px_observe(px_arena *arena, const px_part *parts, uint32_t count, px_text event)
{
	px_selection *selections = select_parts(arena, parts, count, event);
	px_observations *seen = px_alloc_zeroed(arena, 1, sizeof(px_observations));
	observer watch = {arena, seen, .has_durations = true};
	px_shares shares = {0};
	px_yardstick yardstick;

	px_dict_init(&seen->signatures, arena);
	seen->unit = px_selection_unit(selections, count);
	for (uint32_t i = 0; i < count; i++)
	{
		if (selections[i].count > 0 && selections[i].duration_us <= 0)
			watch.has_durations = false;
		if (parts[i].time_us != PX_NO_TIME)
			watch.timed_samples[parts[i].side] += samples_of(&selections[i]);
	}
	for (uint32_t i = 0; i < count; i++)
		if (selections[i].count > 0)
			enter_part(&watch, &parts[i], &selections[i], &shares);
	if (seen->periods[PX_BASE].count < PX_MIN_RUNS || seen->periods[PX_TARGET].count < PX_MIN_RUNS)
		return NULL;

	yardstick = choose_yardstick(arena, seen, &shares);
	read_yardstick(seen, &yardstick, seen->totals, PX_SIDES);
	for (int side = 0; side < PX_SIDES; side++)
	{
		read_yardstick(seen, &yardstick, seen->periods[side].items, seen->periods[side].count);
		read_yardstick(seen, &yardstick, seen->instances[side].items, seen->instances[side].count);
	}
	return seen;
}
