/* Judging many profiles at once: the parts of two versions, or those of a service's instances. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "core/views/findings.h"
#include "core/views/outliers.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"

typedef struct column
{
	Datum *values;
	bool *nulls;
	int count;
} column;

/* An array with an element for each profile. */
static column
column_argument(FunctionCallInfo fcinfo, int position, Oid type, int count)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(position);
	column given;
	int16 length;
	bool is_by_value;
	char alignment;

	get_typlenbyvalalign(type, &length, &is_by_value, &alignment);
	deconstruct_array(array, type, length, is_by_value, alignment, &given.values, &given.nulls,
					  &given.count);
	if (count >= 0 && given.count != count)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("there must be an element for each profile")));
	return given;
}

static px_profile **
open_profiles(FunctionCallInfo fcinfo, px_scope *scope, int *count)
{
	column given =
		column_argument(fcinfo, 0, get_element_type(get_fn_expr_argtype(fcinfo->flinfo, 0)), -1);
	px_profile **profiles = px_alloc_zeroed(&scope->arena, given.count, sizeof(px_profile *));

	for (int i = 0; i < given.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!given.nulls[i])
			profiles[i] = px_open_datum(scope, given.values[i], PX_READ_PARTS);
	}
	*count = given.count;
	return profiles;
}

static void
put_finding(px_rows *rows, const px_finding *finding, px_text unit)
{
	px_row_begin(rows);
	px_row_put_text(rows, finding->signature);
	for (int side = 0; side < PX_SIDES; side++)
		px_row_put(rows, Float8GetDatum(finding->share[side]));
	for (int side = 0; side < PX_SIDES; side++)
		px_row_put(rows, Float8GetDatum(finding->cost[side]));
	px_row_put(rows, Float8GetDatum(finding->q_value));
	px_row_put_text(rows, unit);
	px_row_end(rows);
}

/* Of profiles, whether each is the target's, their times and instances, the event and a divisor. */
PX_FUNCTION(profilex_compare_parts)
{
	px_rows *rows = px_rows_begin(fcinfo);
	int count;
	px_profile **profiles = open_profiles(fcinfo, rows->scope, &count);
	column sides = column_argument(fcinfo, 1, BOOLOID, count);
	column times = column_argument(fcinfo, 2, TIMESTAMPTZOID, count);
	column instances = column_argument(fcinfo, 3, INT4OID, count);
	px_part *parts = px_alloc(&rows->scope->arena, count, sizeof(px_part));
	px_findings found;

	for (int i = 0; i < count; i++)
		parts[i] = (px_part){
			profiles[i],
			DatumGetBool(sides.values[i]) ? PX_TARGET : PX_BASE,
			times.nulls[i] ? PX_NO_TIME : px_datum_time(times.values[i]),
			instances.nulls[i] ? PX_NONE : DatumGetUInt32(instances.values[i]),
		};
	found = px_compare_release(&rows->scope->arena, parts, count, *px_text_argument(fcinfo, 4),
							   PG_GETARG_INT32(5));
	for (uint32 i = 0; i < found.count; i++)
		put_finding(rows, &found.rows[i], found.unit);
	if (found.count == 0 && found.has_power)
	{
		px_row_begin(rows);
		while (rows->column < rows->result->setDesc->natts)
			px_row_put_null(rows);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_judge_outliers)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_profile **profiles;
	const px_outlier *outliers;
	int count;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	profiles = open_profiles(fcinfo, rows->scope, &count);
	outliers = px_find_outliers(&rows->scope->arena, profiles, count, px_text_argument(fcinfo, 1));
	for (const px_outlier *one = outliers; one < outliers + count; one++)
	{
		px_row_begin(rows);
		px_row_put_int64(rows, one->samples);
		if (one->is_judged)
			px_row_put(rows, Float8GetDatum(one->distance));
		else
			px_row_put_null(rows);
		if (one->signature.size > 0)
			px_row_put_text(rows, one->signature);
		else
			px_row_put_null(rows);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_has_event)
{
	px_scope *scope = px_scope_begin();
	const px_summary *summary = &px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY)->summary;
	const px_text *event = px_text_argument(fcinfo, 1);
	bool has_event = false;

	for (uint32 i = 0; i < summary->series_count; i++)
		has_event |= px_series_belongs_to(&summary->series[i], event);
	px_scope_end(scope);
	PG_RETURN_BOOL(has_event);
}
