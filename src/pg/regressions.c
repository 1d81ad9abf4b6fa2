/* Comparing two arrays of recordings. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/array.h"

#include "core/views/regressions.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"

typedef struct profile_list
{
	px_profile **items;
	uint32 count;
} profile_list;

/* Returns how many it added.  NULL is no recording, as an element or as the array. */
static uint32
open_elements(FunctionCallInfo fcinfo, int position, px_scope *scope, profile_list *list)
{
	uint32 count_before = list->count;
	ArrayIterator elements;
	Datum element;
	bool is_null;

	if (PG_ARGISNULL(position))
		return 0;
	elements = array_create_iterator(PG_GETARG_ARRAYTYPE_P(position), 0, NULL);
	while (array_iterate(elements, &element, &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		if (is_null)
			continue;
		list->items = px_reserve(&scope->arena, list->items, list->count + 1, sizeof(px_profile *));
		list->items[list->count++] = px_open_datum(scope, element, PX_READ_PARTS);
	}
	return list->count - count_before;
}

static double
fraction_argument(FunctionCallInfo fcinfo, int position, const char *name, double fallback)
{
	double value = PG_ARGISNULL(position) ? fallback : PG_GETARG_FLOAT8(position);

	/* Written so that NaN fails. */
	if (!(value >= 0 && value <= 1))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s must be from 0 to 1", name),
				 errhint("Give a fraction, such as 0.01 for one in a hundred.")));
	return value;
}

PX_FUNCTION(profilex_regressions)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_regression_query query = {
		.event = px_text_argument(fcinfo, 2),
		.min_change = fraction_argument(fcinfo, 3, "min_change", PX_DEFAULT_MIN_CHANGE),
		.fdr = fraction_argument(fcinfo, 4, "fdr", PX_DEFAULT_FDR),
		.measure = px_measure_argument(fcinfo, 5),
		.granularity = px_granularity_argument(fcinfo, 6),
		.per = px_per_argument(fcinfo, 7),
	};
	profile_list recordings = {0};
	px_regressions found;

	if (query.fdr == 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("fdr must be above 0"),
						errdetail("At a rate of 0, nothing could be reported.")));
	for (int side = 0; side < PX_SIDES; side++)
		query.counts[side] = open_elements(fcinfo, side, rows->scope, &recordings);
	query.recordings = recordings.items;
	found = px_find_regressions(&rows->scope->arena, &query);
	for (const px_regression *row = found.rows; row < found.rows + found.count; row++)
	{
		px_row_begin(rows);
		px_row_put_text(rows, row->signature);
		px_row_put_text(rows, row->basis == PX_SELF ? PX_TEXT("self") : PX_TEXT("total"));
		px_row_put(rows, Float8GetDatum(row->share[PX_BASE]));
		px_row_put(rows, Float8GetDatum(row->share[PX_TARGET]));
		px_row_put(rows, Float8GetDatum(row->q_value));
		px_row_put(rows, Float8GetDatum(row->cost[PX_BASE]));
		px_row_put(rows, Float8GetDatum(row->cost[PX_TARGET]));
		px_row_end(rows);
	}
	return px_rows_end(rows);
}
