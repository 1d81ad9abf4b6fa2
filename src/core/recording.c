/* The decisions that are made once for each recording, and that no later merge changes. */
#include "core/recording.h"

#include "core/base/times.h"
#include "core/occurrences.h"
#include "core/stored/summary_section.h"

#define YEAR_1_US INT64_C(-62135596800000000)

px_series
px_describe_event(px_text event, px_text unit, int64_t period_ns, bool is_only_event)
{
	return (px_series){
		.event = event,
		.unit = unit,
		.kind = px_event_claim(event, is_only_event).kind,
		.nature = px_event_nature(event),
		.period_ns = period_ns,
	};
}

uint32_t
px_recording_series(px_builder *builder, px_text event, px_text unit, int64_t period_ns,
					bool is_only_event)
{
	px_series series = px_describe_event(event, unit, period_ns, is_only_event);

	return px_builder_series(builder, &series);
}

bool
px_is_unsampled_time(const px_series *series)
{
	return series->role == PX_FOR_KIND_ONLY && px_text_is(series->event, "EXECUTION_SAMPLE") &&
		   px_text_is(series->unit, "nanoseconds");
}

void
px_recording_set_duration(px_builder *builder, int64_t duration_us)
{
	px_check_ceiling(builder->arena->host, "duration in microseconds", duration_us,
					 PX_MAX_TIME_US / 2);
	builder->summary.started_us = 0;
	builder->summary.ended_us = duration_us;
}

/* perf can count user code apart from the kernel, as "cycles:u" and "cycles/freq=99/k" do. */
typedef enum cpu_part
{
	ALL_CODE,
	USER_CODE,
	KERNEL_CODE,
} cpu_part;

static cpu_part
part_counted_by(px_text event)
{
	px_text modifiers = px_text_after_last(px_text_after_last(event, ':'), '/');
	bool has_user = px_text_before(modifiers, 'u').size < modifiers.size;
	bool has_kernel = px_text_before(modifiers, 'k').size < modifiers.size;

	if (modifiers.size == event.size || has_user == has_kernel ||
		!(px_event_is_perf_clock(event) || px_event_is_perf_cycles(event)))
		return ALL_CODE;
	return has_user ? USER_CODE : KERNEL_CODE;
}

/* What a reader has moved to another kind, such as the parks that only wait, joins rank 1 there. */
static px_claim
claim_of(const px_series *series)
{
	px_claim claim = px_event_claim(series->event, series->kind != PX_KIND_OTHER);

	return claim.kind == series->kind ? claim : (px_claim){series->kind, 1, true};
}

/* A counter of all code comes just before its parts. */
static uint32_t
rank_of(const px_series *series)
{
	return 2 * claim_of(series).rank + (part_counted_by(series->event) != ALL_CODE);
}

static void
settle_kinds(px_builder *builder, const uint32_t *order)
{
	const px_series *best[PX_KIND_COUNT][KERNEL_CODE + 1] = {0};
	uint32_t best_rank[PX_KIND_COUNT];

	for (px_kind kind = 0; kind < PX_KIND_COUNT; kind++)
		best_rank[kind] = PX_NONE;
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		const px_series *series = &builder->states[i].series;

		if (series->role != PX_FOR_NAME_ONLY && rank_of(series) < best_rank[series->kind])
			best_rank[series->kind] = rank_of(series);
	}

	/* Among equal claims to the same part, the first name in byte order wins. */
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		const px_series *series = &builder->states[order[i]].series;
		const px_series **winner = &best[series->kind][part_counted_by(series->event)];

		if (*winner == NULL && series->role != PX_FOR_NAME_ONLY &&
			rank_of(series) == best_rank[series->kind])
			*winner = series;
	}
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[i].series;
		const px_series *winner = best[series->kind][part_counted_by(series->event)];

		series->stands_for_kind |=
			best_rank[series->kind] == PX_NONE ||
			(winner && px_text_equal(series->event, winner->event)) ||
			(claim_of(series).is_shared && rank_of(series) == best_rank[series->kind]);
		if (px_is_count_event(series) && series->kind != PX_KIND_OTHER)
			series->stands_for_kind = false;
	}
}

void
px_count_recording(px_recording_count *count, px_series *series, int64_t duration_us)
{
	bool by_name = px_counts_under_name(series) &&
				   !(count->last_named && px_series_same_event(count->last_named, series));
	bool by_kind = px_counts_under_kind(series) && !count->has_kind[series->kind];

	if (by_name)
		count->last_named = series;
	count->has_kind[series->kind] |= by_kind;
	series->recordings = by_name;
	series->duration_us = by_name ? duration_us : 0;
	series->kind_recordings = by_kind;
	series->kind_duration_us = by_kind ? duration_us : 0;
}

/* After the samples beside it, so that a measure which leaves it out still has the recording. */
static void
count_unsampled_time_later(const px_builder *builder, uint32_t *order)
{
	for (uint32_t i = 0; i + 1 < builder->state_count; i++)
	{
		uint32_t series = order[i];

		if (px_is_unsampled_time(&builder->states[series].series))
		{
			order[i] = order[i + 1];
			order[i + 1] = series;
		}
	}
}

void
px_recording_finish(px_builder *builder, int64_t duration_us)
{
	uint32_t *order = px_builder_series_order(builder->arena, builder);
	px_recording_count count = {0};

	settle_kinds(builder, order);
	count_unsampled_time_later(builder, order);
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		px_series *series = &builder->states[order[i]].series;
		int64_t readings = series->recordings > 1 ? series->recordings : 1;

		px_count_recording(&count, series, duration_us);
		series->recordings *= readings;
		series->kind_recordings *= readings;
	}
	px_free(builder->arena, order);
}

void
px_recording_move(px_host *host, px_summary *summary, int64_t started_us)
{
	if (started_us < YEAR_1_US || started_us >= PX_YEAR_10000_US)
		px_fail(host, PX_BAD_ARGUMENT, "start of recording is out of range", NULL,
				"A recording must start in the years 1 to 9999.");
	if (summary->started_us == PX_NO_TIME)
		summary->started_us = summary->ended_us = 0;
	summary->shift_us += started_us - summary->started_us;
	summary->ended_us += started_us - summary->started_us;
	summary->started_us = started_us;
}

/* A far move can push a time out of range, and such a value could be dumped but not restored. */
static void
check_moved(px_host *host, int64_t time_us, int64_t least_us, int64_t greatest_us)
{
	if (time_us < least_us || time_us > greatest_us)
		px_fail(host, PX_BAD_ARGUMENT, "moved recording is out of range", NULL,
				"Its times must stay between the years 4000 BC and 20000.");
}

static void
check_times(px_profile *profile, const px_summary *moved)
{
	const int64_t span_us = PX_MAX_TIME_US - PX_MIN_TIME_US;
	px_host *host = profile->arena->host;
	int64_t distance_us = moved->shift_us - profile->summary.shift_us;
	px_sample_reader rows;
	px_sample sample;

	check_moved(host, moved->ended_us, PX_MIN_TIME_US, PX_MAX_TIME_US);
	check_moved(host, moved->shift_us, -span_us, span_us);
	for (uint32_t i = 0; moved->has_samples && i < moved->series_count; i++)
	{
		px_profile_samples(profile, i, &rows);
		while (px_next_sample(&rows, &sample))
			check_moved(host, sample.time_us + distance_us, PX_MIN_TIME_US, PX_MAX_TIME_US);
	}
}

px_bytes
px_write_moved(px_profile *profile, int64_t started_us)
{
	px_buffer section = {profile->arena};
	const px_container *whole = px_profile_whole(profile);
	px_summary summary = profile->summary;

	px_recording_move(profile->arena->host, &summary, started_us);
	check_times(profile, &summary);
	px_write_summary(&section, &summary);
	return px_container_replace(whole, PX_SECTION_SUMMARY, px_buffer_bytes(&section));
}
