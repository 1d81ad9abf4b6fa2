/* What a profile says of itself: events, selection, info and digest; and the hash of an upload. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "core/digest.h"
#include "core/views/selected_stacks.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"

static void
put_totals(px_rows *rows, const px_series *series)
{
	px_row_put_text(rows, series->event);
	px_row_put_text(rows, px_text_of(px_kind_name(series->kind)));
	px_row_put_text(rows, series->unit);
	px_row_put_int64(rows, series->samples);
	px_row_put_int64(rows, series->weight);
	px_row_put_int64(rows, series->recordings);
	px_row_put(rows, px_interval_datum(series->duration_us));
}

PX_FUNCTION(profilex_events)
{
	px_rows *rows = px_rows_begin(fcinfo);
	uint32 count;
	const px_series *events =
		px_list_events(px_open_datum(rows->scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY), &count);

	for (uint32 i = 0; i < count; i++)
	{
		px_row_begin(rows);
		put_totals(rows, &events[i]);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_event_names)
{
	px_scope *scope = px_scope_begin();
	ArrayBuildState *names = initArrayResult(TEXTOID, CurrentMemoryContext, false);
	uint32 count;
	const px_series *events =
		px_list_events(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY), &count);

	for (uint32 i = 0; i < count; i++)
		if (i == 0 || !px_text_equal(events[i].event, events[i - 1].event))
			accumArrayResult(names, px_text_datum(events[i].event), false, TEXTOID,
							 CurrentMemoryContext);
	px_scope_end(scope);
	return makeArrayResult(names, CurrentMemoryContext);
}

/*
 * What is offered to a user who names no event: a kind's estimate, or else the event as it is.  A
 * row depends on its series alone, so the rows of a merge add up to those of its parts.
 */
static void
put_series(px_rows *rows, px_series series)
{
	bool is_change = series.kind == PX_KIND_HEAP && series.nature != PX_LEVEL;
	int64 ns_per_weight = px_series_ns_per_weight(&series);

	if (!series.stands_for_kind || is_change)
		series.kind = PX_KIND_OTHER;
	if (series.kind == PX_KIND_OTHER && !px_counts_under_name(&series))
		return;
	if (series.kind != PX_KIND_OTHER && !px_counts_under_kind(&series))
		series.samples = series.weight = 0;
	px_row_begin(rows);
	put_totals(rows, &series);
	px_row_put_int64(rows,
					 series.kind == PX_KIND_OTHER ? series.recordings : series.kind_recordings);
	px_row_put(rows, BoolGetDatum(series.nature == PX_LEVEL));
	px_row_put(rows, BoolGetDatum(px_event_counts_samples(series.event, series.unit)));
	if (ns_per_weight > 0)
		px_row_put_int64(rows, ns_per_weight);
	else
		px_row_put_null(rows);
	px_row_end(rows);
}

PX_FUNCTION(profilex_series)
{
	px_rows *rows = px_rows_begin(fcinfo);
	const px_summary *summary =
		&px_open_datum(rows->scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY)->summary;

	for (uint32 i = 0; i < summary->series_count; i++)
		put_series(rows, summary->series[i]);
	return px_rows_end(rows);
}

/* A row for each event, whose series are next to each other. */
static void
put_selected_events(px_rows *rows, const px_selection *selection, px_text unit)
{
	static const char *const natures[] = {
		[PX_FLOW] = "flow", [PX_LEVEL] = "level", [PX_RUNNING_TOTAL] = "running total"};
	px_host *host = &rows->scope->host;
	const px_series *all = selection->profile->summary.series;
	const px_selected *end = selection->items + selection->count;
	px_measurer measurer = {selection};

	for (const px_selected *item = selection->items; item < end;)
	{
		px_text event = all[item->series].event;
		px_amounts sum = {0};

		for (; item < end && px_text_equal(all[item->series].event, event); item++)
		{
			const px_series *series = &all[item->series];
			px_amounts part = px_measure_next(&measurer, item, series->samples, series->weight);

			sum.samples = px_add(host, sum.samples, part.samples);
			sum.value = px_add(host, sum.value, part.value);
		}
		px_row_begin(rows);
		px_row_put_text(rows, event);
		px_row_put_text(rows, unit);
		px_row_put_int64(rows, sum.samples);
		px_row_put_int64(rows, sum.value);
		px_row_put_int64(rows, selection->recordings);
		px_row_put(rows, px_interval_datum(selection->duration_us));
		px_row_put_text(rows, px_text_of(natures[selection->nature]));
		px_row_put_text(rows, selection->choice);
		px_row_end(rows);
	}
}

PX_FUNCTION(profilex_selection)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_measure measure = px_measure_argument(fcinfo, 2);
	px_profile *profiles[PX_SIDES] = {0};
	px_selection *sides;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	profiles[0] = px_open_datum(rows->scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY);
	if (!PG_ARGISNULL(3))
		profiles[1] = px_open_datum(rows->scope, PG_GETARG_DATUM(3), PX_READ_SUMMARY);
	sides = px_select_sides(&rows->scope->arena, profiles, PX_SIDES, px_text_argument(fcinfo, 1),
							measure);
	px_align_units(sides, PX_SIDES);
	put_selected_events(rows, &sides[0], px_selection_unit(sides, PX_SIDES));
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_info)
{
	px_scope *scope = px_scope_begin();
	const px_summary *summary = &px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY)->summary;
	bool is_undated = summary->started_us == PX_NO_TIME;
	Datum values[] = {
		px_text_datum(summary->format),
		px_time_datum(is_undated ? 0 : summary->started_us),
		px_time_datum(is_undated ? 0 : summary->ended_us),
		BoolGetDatum(summary->has_samples),
		BoolGetDatum(summary->complete),
		Int64GetDatum(summary->lost),
		px_pairs_datum(summary->metadata, summary->metadata_count),
	};
	bool nulls[lengthof(values)] = {summary->format.size == 0, is_undated, is_undated};

	px_scope_end(scope);
	return px_row_datum(fcinfo, values, nulls, lengthof(values));
}

PX_FUNCTION(profilex_digest)
{
	px_scope *scope = px_scope_begin();
	uint8_t digest[PX_DIGEST_SIZE];

	px_digest(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS), digest);
	px_scope_end(scope);
	return px_bytes_datum((px_bytes){digest, sizeof(digest)});
}

PX_FUNCTION(profilex_hash_bytes)
{
	uint8_t digest[PX_DIGEST_SIZE];

	px_digest_bytes(px_datum_bytes(PG_GETARG_DATUM(0)), digest);
	return px_bytes_datum((px_bytes){digest, sizeof(digest)});
}
