/*
 * How many samples a value stands for, which is what tests of significance go by.  It is the value
 * of another type that counts them; or else a time over the period; or else one for each record.
 */
#include "core/views/selection.h"
#include "formats/pprof/contents.h"
#include "formats/pprof/type_names.h"

/* No profiler samples at more than 100 kHz.  Pyroscope's .NET agent gives a period of 1 ns. */
#define MIN_PERIOD_NS 10000

/* With fewer, a common divisor could be chance. */
#define VALUES_TO_INFER_PERIOD 16

static bool
is_count(const pprof_type *type)
{
	return px_text_is(type->series.unit, "count");
}

static bool
counts_samples(const pprof_type *type)
{
	return px_pprof_counts_samples(type->series.event, type->series.unit);
}

/* As cpu_samples is for cpu, which it follows in the files of the .NET agent. */
static bool
is_named_for(const pprof_type *counter, const pprof_type *counted)
{
	px_text name = counter->series.event;

	return is_count(counter) && px_text_starts_with(name, counted->series.event) &&
		   px_text_is(px_text_from(name, counted->series.event.size), "_samples");
}

static void
pair(pprof_type *types, uint32_t counter, uint32_t counted)
{
	if (is_count(&types[counter]) && !counts_samples(&types[counted]) &&
		types[counter].counted_by == PX_NONE && types[counted].counted_by == PX_NONE)
		types[counter].counted_by = types[counted].counted_by = counter;
}

/*
 * Types come in pairs, such as samples and cpu, or alloc_objects and alloc_space, and no type is in
 * two.  Two counts are a pair too, as perf's converter writes cycles_sample and cycles_event, but
 * that is the weakest claim.
 */
static void
pair_types(pprof_type *types, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		types[i].counted_by = PX_NONE;
	for (uint32_t i = 1; i < count; i++)
		if (is_named_for(&types[i], &types[i - 1]))
			pair(types, i, i - 1);
		else if (is_named_for(&types[i - 1], &types[i]))
			pair(types, i - 1, i);
	for (uint32_t i = 1; i < count; i++)
		if (!is_count(&types[i]))
			pair(types, i - 1, i);
	for (uint32_t i = 1; i < count; i++)
		pair(types, i - 1, i);
	for (uint32_t i = 0; i < count; i++)
		if (types[i].counted_by == PX_NONE && (is_count(&types[i]) || counts_samples(&types[i])))
			types[i].counted_by = i;
}

/* The least of a type's values, if many are all multiples of it; otherwise 0. */
static int64_t
evident_period(const pprof_contents *file, uint32_t type)
{
	uint64_t least = INT64_MAX;
	uint32_t value_count = 0;

	px_spend(file->arena->host, file->row_count, PX_PRICE_ITEM);
	for (uint32_t row = 0; row < file->row_count; row++)
	{
		uint64_t value = px_magnitude(px_pprof_value(file, row, type));

		px_poll(file->arena->host);
		value_count += value != 0;
		if (value != 0 && value < least)
			least = value;
	}
	for (uint32_t row = 0; row < file->row_count; row++)
	{
		px_poll(file->arena->host);
		if (px_magnitude(px_pprof_value(file, row, type)) % least != 0)
			return 0;
	}
	return value_count >= VALUES_TO_INFER_PERIOD ? (int64_t) least : 0;
}

/* Alloy's Java profiles state no period, and Pyroscope's exports a second whatever it was. */
static int64_t
period_of(const pprof_contents *file, uint32_t type)
{
	const px_series *series = &file->types[type].series;
	int64_t unit_ns = px_unit_nanoseconds(series->unit);
	int64_t stated;
	int64_t evident;

	if (unit_ns == 0 || (series->kind != PX_KIND_CPU && series->kind != PX_KIND_WALL &&
						 !px_text_equal_any_case(series->event, file->period_type)))
		return 0;
	stated = file->period_ns >= MIN_PERIOD_NS ? file->period_ns / unit_ns : 0;
	evident = evident_period(file, type);
	return evident > (MIN_PERIOD_NS - 1) / unit_ns && (stated == 0 || evident < stated) ? evident
																						: stated;
}

void
px_pprof_find_counts(pprof_contents *file)
{
	pair_types(file->types, file->type_count);
	for (uint32_t i = 0; i < file->type_count; i++)
	{
		pprof_type *type = &file->types[i];

		/* Other values are already scaled, and a weight of 1 does not stand for the period. */
		if (counts_samples(type) && file->period_ns > 1)
			type->series.period_ns = file->period_ns;
		if (type->counted_by == PX_NONE)
			type->period = period_of(file, i);
	}
}

/* A record is at least one sample, or in a diff one taken away. */
int64_t
px_pprof_samples(const pprof_contents *file, uint32_t row, uint32_t type)
{
	int64_t period = file->types[type].period;
	int64_t value = px_pprof_value(file, row, type);
	int sign = (value > 0) - (value < 0);

	if (file->types[type].counted_by != PX_NONE)
		return px_pprof_value(file, row, file->types[type].counted_by);
	if (period == 0 || value / period == 0)
		return sign;
	return value / period + (2 * px_magnitude(value % period) >= (uint64_t) period ? sign : 0);
}
