/* The aggregate increase, and the two functions with which the store takes one step at a time. */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/base/sort.h"
#include "core/increase.h"
#include "pg/datum.h"
#include "pg/merge.h"

typedef struct reading
{
	px_text kind;
	int64 time_us;
	int64 weight; /* of one of its running totals */
	struct varlena *value;
} reading;

/* Readings must wait to be sorted.  Other rows are merged as they come. */
typedef struct increase_state
{
	px_scope *home;
	px_builder *others;
	reading *readings;
	uint32 count;
} increase_state;

/* "last" is 0 if there is none. */
static Datum
increase_since(Datum value, Datum last, bool keeps_samples, bool *is_latest)
{
	px_scope *scope = px_scope_begin();
	px_increase increase =
		px_increase_since(px_open_datum(scope, value, PX_READ_PARTS),
						  last ? px_open_datum(scope, last, PX_READ_PARTS) : NULL, keeps_samples);
	Datum result = px_builder_datum(increase.builder);

	*is_latest = increase.is_latest;
	px_scope_end(scope);
	return result;
}

PX_FUNCTION(profilex_reading_kind)
{
	px_scope *scope = px_scope_begin();
	px_text kind = px_reading_kind(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY));
	Datum result = kind.size > 0 ? px_text_datum(kind) : 0;

	px_scope_end(scope);
	fcinfo->isnull = result == 0;
	return result;
}

PX_FUNCTION(profilex_increase_since)
{
	Datum values[2];
	bool nulls[2] = {0};
	bool is_latest;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	values[0] = increase_since(PG_GETARG_DATUM(0), PG_ARGISNULL(1) ? 0 : PG_GETARG_DATUM(1), true,
							   &is_latest);
	values[1] = BoolGetDatum(is_latest);
	return px_row_datum(fcinfo, values, nulls, lengthof(values));
}

static void
keep_reading(increase_state *state, const px_summary *summary, px_text kind, Datum value)
{
	px_arena *arena = &state->home->arena;
	struct varlena *whole = PG_DETOAST_DATUM(value);
	reading kept = {px_text_copy(arena, kind), summary->ended_us,
					.value = memcpy(px_alloc(arena, VARSIZE(whole), 1), whole, VARSIZE(whole))};

	for (uint32 i = 0; i < summary->series_count; i++)
		if (summary->series[i].nature == PX_RUNNING_TOTAL)
			kept.weight = summary->series[i].weight;
	state->readings = px_reserve(arena, state->readings, state->count + 1, sizeof(reading));
	state->readings[state->count++] = kept;
}

static void
add_row(increase_state *state, Datum value)
{
	px_scope *scratch = px_scope_begin();
	px_profile *profile = px_open_datum(scratch, value, PX_READ_SUMMARY);
	px_text kind = px_reading_kind(profile);

	if (kind.size > 0)
		keep_reading(state, &profile->summary, kind, value);
	else
		state->others = px_merge_datum(state->others, state->home, value, NULL);
	px_scope_end(scratch);
}

PX_FUNCTION(profilex_increase_step)
{
	increase_state *state = PG_ARGISNULL(0) ? NULL : (increase_state *) PG_GETARG_POINTER(0);
	MemoryContext aggregate_context = px_aggregate_context(fcinfo);

	if (state == NULL && PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (state == NULL)
	{
		state = MemoryContextAllocZero(aggregate_context, sizeof(increase_state));
		state->home = px_scope_in(aggregate_context);
	}
	if (!PG_ARGISNULL(1))
		add_row(state, PG_GETARG_DATUM(1));
	PG_RETURN_POINTER(state);
}

/* In the end by their bytes, so that the order of the rows decides nothing. */
static int
compare_readings(uint32_t a, uint32_t b, const void *argument)
{
	const reading *first = (const reading *) argument + a;
	const reading *second = (const reading *) argument + b;
	int order = px_text_compare(first->kind, second->kind);

	if (order == 0)
		order = px_compare(first->time_us, second->time_us);
	if (order == 0)
		order = px_compare(first->weight, second->weight);
	return order ? order
				 : px_text_compare(px_as_text(px_datum_bytes(PointerGetDatum(first->value))),
								   px_as_text(px_datum_bytes(PointerGetDatum(second->value))));
}

static px_builder *
merge_and_free(px_builder *merged, px_scope *home, Datum value)
{
	merged = px_merge_datum(merged, home, value, NULL);
	pfree(DatumGetPointer(value));
	return merged;
}

/* Leaves the state as it is, since a window may add to it. */
PX_FUNCTION(profilex_increase_result)
{
	const increase_state *state = (const increase_state *) PG_GETARG_POINTER(0);
	px_scope *home = px_scope_in(
		AllocSetContextCreate(CurrentMemoryContext, "profilex increase", ALLOCSET_DEFAULT_SIZES));
	px_sort_item *order = px_alloc(&home->arena, state->count, sizeof(px_sort_item));
	px_builder *merged = NULL;
	const reading *last = NULL;
	Datum result;

	for (uint32 i = 0; i < state->count; i++)
		order[i] = (px_sort_item){0, i};
	px_sort(&home->arena, order, state->count, compare_readings, state->readings);
	if (state->others)
		merged = merge_and_free(NULL, home, px_builder_datum(state->others));
	for (uint32 i = 0; i < state->count; i++)
	{
		const reading *next = &state->readings[order[i].id];
		bool has_last = last && px_text_equal(last->kind, next->kind);
		bool is_latest;

		merged = merge_and_free(merged, home,
								increase_since(PointerGetDatum(next->value),
											   has_last ? PointerGetDatum(last->value) : 0, false,
											   &is_latest));
		if (is_latest)
			last = next;
	}
	result = px_builder_datum(merged);
	px_scope_end(home);
	return result;
}
