/* parse and parse_all, and the forms of them that the store uses. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/jsonb.h"

#include "formats/parse.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/type.h"

/* Of an upload's labels, which have been checked. */
static px_sender_word
hear_labels(Jsonb *labels)
{
	JsonbIterator *at = JsonbIteratorInit(&labels->root);
	px_sender_word word = {0};
	px_text key = PX_EMPTY_TEXT;
	JsonbIteratorToken token;
	JsonbValue item;

	while ((token = JsonbIteratorNext(&at, &item, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = (px_text){item.val.string.val, item.val.string.len};
		else if (token == WJB_VALUE && item.type == jbvString)
			px_hear_label(&word, key, (px_text){item.val.string.val, item.val.string.len});
	}
	return word;
}

/* Adds the arguments that both functions have to the options. */
static Datum
parse_arguments(FunctionCallInfo fcinfo, px_scope *scope, px_parse_options options)
{
	int64 started_us;

	options.format = px_text_argument(fcinfo, 1);
	if (!PG_ARGISNULL(2))
	{
		started_us = px_datum_time(PG_GETARG_DATUM(2));
		options.started_us = &started_us;
	}
	if (!PG_ARGISNULL(3))
		options.jfr_labels = px_datum_bytes(PG_GETARG_DATUM(3));
	options.counts = (px_count_meaning){
		.event = px_text_argument(fcinfo, 4),
		.unit = px_text_argument(fcinfo, 5),
		.period_ns = PG_ARGISNULL(6) ? 0 : PG_GETARG_INT64(6),
		.duration_us = px_duration_argument(fcinfo, 7, "duration"),
	};
	return px_written_datum(px_parse(&scope->arena, px_datum_bytes(PG_GETARG_DATUM(0)), &options));
}

/*
 * Until ALTER EXTENSION, uploads go through the ingest of 0.1.0, which takes no increase.  Running
 * totals that it stored as such would fail every later question about their time, rollups included.
 */
static bool
has_first_catalog(void)
{
	return !OidIsValid(get_namespace_oid("_profilex", true));
}

PX_FUNCTION(profilex_parse)
{
	px_scope *scope;
	Datum profile;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	scope = px_scope_begin();
	profile =
		parse_arguments(fcinfo, scope, (px_parse_options){.adds_totals = has_first_catalog()});
	px_scope_end(scope);
	return profile;
}

static void
take_counted(px_parse_options *options, ArrayType *counted)
{
	if (ARR_NDIM(counted) != 2 || ARR_DIMS(counted)[1] != sizeof(px_counted_part) / sizeof(int64) ||
		ARR_HASNULL(counted))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("counted must have two numbers for each chunk")));
	options->counted = (const px_counted_part *) ARR_DATA_PTR(counted);
	options->counted_count = ARR_DIMS(counted)[0];
}

static Datum
outlines_datum(const px_buffer *outlines)
{
	const int64 *numbers = (const int64 *) outlines->data;
	size_t count = outlines->size / sizeof(int64);
	int dimensions[] = {(int) (outlines->size / sizeof(px_chunk_outline)),
						sizeof(px_chunk_outline) / sizeof(int64)};
	Datum *items = palloc(count * sizeof(Datum));

	for (size_t i = 0; i < count; i++)
		items[i] = Int64GetDatum(numbers[i]);
	return PointerGetDatum(construct_md_array(items, NULL, 2, dimensions, (int[]){1, 1}, INT8OID,
											  sizeof(int64), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

PX_FUNCTION(profilex_parse_upload)
{
	px_parse_options options = {0};
	px_scope *scope;
	px_buffer outlines;
	Datum values[2] = {0};
	bool nulls[2] = {0};

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (!PG_ARGISNULL(8))
		options.sender = hear_labels(PG_GETARG_JSONB_P(8));
	if (!PG_ARGISNULL(9))
		px_hear_file_name(&options.sender, *px_text_argument(fcinfo, 9));
	if (!PG_ARGISNULL(10))
		take_counted(&options, PG_GETARG_ARRAYTYPE_P(10));
	scope = px_scope_begin();
	outlines = (px_buffer){&scope->arena};
	options.outlines = &outlines;
	values[0] = parse_arguments(fcinfo, scope, options);
	nulls[1] = outlines.size == 0;
	if (!nulls[1])
		values[1] = outlines_datum(&outlines);
	px_scope_end(scope);
	return px_row_datum(fcinfo, values, nulls, lengthof(values));
}

static void
put_unless_empty(px_rows *rows, px_text text)
{
	if (text.size > 0)
		px_row_put_text(rows, text);
	else
		px_row_put_null(rows);
}

static void
put_part(void *argument, const px_part *part)
{
	px_rows *rows = argument;
	uint64 size = part->service.size + part->instance.size + part->value.size;

	for (uint32 i = 0; i < part->label_count; i++)
		size += sizeof(px_pair) + part->labels[i].key.size + part->labels[i].value.size;
	px_rows_expect(rows, size);
	px_row_begin(rows);
	put_unless_empty(rows, part->service);
	px_row_put_text(rows, part->instance);
	px_row_put(rows, px_pairs_datum(part->labels, part->label_count));
	if (part->fault)
		px_row_put_null(rows);
	else
		px_row_put(rows, px_written_datum(part->value));
	px_row_put_int64(rows, part->profile_count);
	put_unless_empty(rows, px_text_of(part->fault ? part->fault : ""));
	px_row_end(rows);
}

/* Also parse_parts, which has one more argument and two more columns. */
PX_FUNCTION(profilex_parse_all)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_part_taker taker = {put_part, rows, PG_NARGS() > 2 && !PG_ARGISNULL(2) && PG_GETARG_BOOL(2)};

	if (!PG_ARGISNULL(0))
		px_parse_all(&rows->scope->host, px_datum_bytes(PG_GETARG_DATUM(0)),
					 px_text_argument(fcinfo, 1), &taker);
	return px_rows_end(rows);
}
