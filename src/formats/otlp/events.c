/* The kinds of OTLP's types, beyond those that any format may have. */
#include "formats/otlp/events.h"

#include "core/recording.h"

/* async-profiler names a type after its engine, and its converter after an option. */
static const struct
{
	const char *name;
	px_kind kind;
} engines[] = {
	{"itimer", PX_KIND_CPU},
	{"ctimer", PX_KIND_CPU},
	{"perf_events", PX_KIND_CPU},
	{"alloc_tracer", PX_KIND_ALLOC},
	{"object_sampler", PX_KIND_ALLOC},
	{"malloc_tracer", PX_KIND_ALLOC},
	{"allocations", PX_KIND_ALLOC},
	{"lock_tracer", PX_KIND_LOCK},
	{"native_lock_tracer", PX_KIND_LOCK},
	{"locks", PX_KIND_LOCK},
};

int64_t
px_otlp_period_ns(const otlp_profile *profile)
{
	int64_t period_ns;

	if (profile->period <= 0 ||
		__builtin_mul_overflow(profile->period, px_unit_nanoseconds(profile->period_type.value),
							   &period_ns))
		return 0;
	return period_ns;
}

/* One name serves for a count of events and for their total, and perf_events for any counter. */
static px_kind
kind_of(const otlp_profile *profile, const px_series *series)
{
	bool is_count = px_text_is(series->unit, "count");
	bool is_time = px_unit_nanoseconds(series->unit) > 0;
	px_kind kind = series->kind;

	for (size_t i = 0; i < px_lengthof(engines); i++)
		if (px_text_is(series->event, engines[i].name) &&
			(engines[i].kind != PX_KIND_CPU || is_time ||
			 px_unit_nanoseconds(profile->period_type.value) > 0))
			kind = engines[i].kind;
	if (kind == PX_KIND_CPU && px_text_is(series->event, "samples") &&
		px_event_claim(profile->period_type.key, false).kind == PX_KIND_WALL)
		return PX_KIND_WALL;
	return is_count && kind != PX_KIND_CPU && kind != PX_KIND_WALL ? PX_KIND_OTHER : kind;
}

px_series
px_otlp_describe_event(const otlp_profile *profile, bool is_alone)
{
	px_pair type = profile->type;
	px_series series =
		px_describe_event(type.key.size > 0 ? type.key : PX_TEXT("samples"),
						  type.value.size > 0 ? type.value : PX_TEXT("count"), 0, is_alone);

	series.kind = kind_of(profile, &series);

	/* A count of a clock's ticks is one of samples, each of which stands for the period. */
	if ((series.kind == PX_KIND_CPU || series.kind == PX_KIND_WALL) &&
		px_text_is(series.unit, "count") && !px_text_is(series.event, "samples") &&
		px_otlp_period_ns(profile) > 0)
		series.unit = PX_TEXT("samples");
	return series;
}

bool
px_otlp_may_be_running_total(const otlp_profile *profile)
{
	px_text name = profile->type.key;

	if (profile->counting != PX_COUNTING_UNSAID)
		return profile->counting == PX_SINCE_PROCESS_START;
	return profile->duration_us == 0 &&
		   (px_text_is(name, "alloc_space") || px_text_is(name, "alloc_objects") ||
			px_text_is(name, "delay") || px_text_is(name, "contentions"));
}

static px_claim
claim_of(const otlp_profile *profile)
{
	px_series series = px_otlp_describe_event(profile, true);
	px_claim claim = px_event_claim(series.event, true);

	return claim.kind == series.kind ? claim : (px_claim){series.kind, 1, true};
}

static void
rank_profiles(otlp_profile *profiles, uint32_t count, px_host *host)
{
	const otlp_profile *best[PX_KIND_COUNT] = {0};
	uint32_t best_rank[PX_KIND_COUNT] = {0};

	for (uint32_t i = 0; i < count; i++)
	{
		px_claim claim = claim_of(&profiles[i]);

		px_poll(host);
		px_spend(host, 8, PX_PRICE_ROW);
		if (!profiles[i].fault && (best[claim.kind] == NULL || claim.rank < best_rank[claim.kind]))
		{
			best[claim.kind] = &profiles[i];
			best_rank[claim.kind] = claim.rank;
		}
	}
	for (uint32_t i = 0; i < count; i++)
	{
		px_claim claim = claim_of(&profiles[i]);

		px_poll(host);
		profiles[i].is_outranked = best[claim.kind] &&
								   !(claim.is_shared && claim.rank == best_rank[claim.kind]) &&
								   !px_text_equal(profiles[i].type.key, best[claim.kind]->type.key);
	}
}

void
px_otlp_rank_events(otlp_request *request)
{
	for (uint32_t i = 0; i < request->resource_count; i++)
		if (request->resources[i].profile_count > 1)
			rank_profiles(&request->profiles[request->resources[i].first_profile],
						  request->resources[i].profile_count, request->arena->host);
}
