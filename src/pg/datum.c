/* Opening a profile, and making the server's values. */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/datum.h"
#include "pg/deferred.h"

#define UNIX_TO_POSTGRES_US ((POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY)

px_profile *
px_open_datum(px_scope *scope, Datum value, px_extent extent)
{
	px_source source;

	if (px_is_deferred(value))
		return px_open_deferred(scope, value, extent);
	source = px_datum_source(scope, value, extent);
	return px_profile_open(&scope->arena, &source);
}

Datum
px_bytes_datum(px_bytes bytes)
{
	return px_text_datum(px_as_text(bytes));
}

Datum
px_text_datum(px_text text)
{
	if (text.size > MaxAllocSize - VARHDRSZ)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("result is too large"),
				 errdetail("It has %zu bytes, and a value holds less than 1 GB.", text.size)));
	return PointerGetDatum(cstring_to_text_with_len(text.data, text.size));
}

Datum
px_interval_datum(int64 microseconds)
{
	Interval *interval = palloc(sizeof(Interval));

	*interval = (Interval){.time = microseconds};
	return IntervalPGetDatum(interval);
}

static JsonbValue
json_string(px_text text)
{
	return (JsonbValue){.type = jbvString,
						.val.string = {.len = text.size, .val = (char *) text.data}};
}

Datum
px_pairs_datum(const px_pair *pairs, uint32 count)
{
	JsonbParseState *state = NULL;

	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (uint32 i = 0; i < count; i++)
	{
		JsonbValue key = json_string(pairs[i].key);
		JsonbValue value = json_string(pairs[i].value);

		CHECK_FOR_INTERRUPTS();
		pushJsonbValue(&state, WJB_KEY, &key);
		pushJsonbValue(&state, WJB_VALUE, &value);
	}
	return JsonbPGetDatum(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

Datum
px_row_datum(FunctionCallInfo fcinfo, Datum *values, bool *nulls, int count)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
		columns->natts > count)
		elog(ERROR, "function is declared with the wrong columns");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

Datum
px_time_datum(int64 time_us)
{
	return TimestampTzGetDatum(time_us - UNIX_TO_POSTGRES_US);
}

/* The infinities, and the last years before one, become the ends of the core's range. */
int64
px_datum_time(Datum timestamp)
{
	TimestampTz time = DatumGetTimestampTz(timestamp);

	if (time > PG_INT64_MAX - UNIX_TO_POSTGRES_US)
		return PG_INT64_MAX;
	return TIMESTAMP_IS_NOBEGIN(time) ? PG_INT64_MIN : time + UNIX_TO_POSTGRES_US;
}
