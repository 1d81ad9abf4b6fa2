/* Rows go into a tuplestore, which spills to disk past work_mem. */
#include "postgres.h"

#include "access/toast_compression.h"
#include "access/toast_internals.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "pg/datum.h"
#include "pg/rows.h"

/* Below this, compressing a stack saves less than it costs. */
#define MIN_COMPRESSED_STACK_BYTES 512

px_rows *
px_rows_begin(FunctionCallInfo fcinfo)
{
	px_scope *scope;
	px_rows *rows;

	InitMaterializedSRF(fcinfo, 0);
	scope = px_scope_begin();
	rows = MemoryContextAlloc(scope->context, sizeof(px_rows));
	rows->scope = scope;
	rows->result = (ReturnSetInfo *) fcinfo->resultinfo;
	rows->row_context =
		AllocSetContextCreate(scope->context, "profilex row", ALLOCSET_DEFAULT_SIZES);
	rows->caller = MemoryContextSwitchTo(scope->context);
	return rows;
}

Datum
px_rows_end(px_rows *rows)
{
	MemoryContextSwitchTo(rows->caller);
	px_scope_end(rows->scope);
	return (Datum) 0;
}

void
px_rows_expect(px_rows *rows, uint64 size_bytes)
{
	CHECK_FOR_INTERRUPTS();
	px_spend(&rows->scope->host, size_bytes, PX_PRICE_RESULT_BYTE);
}

Datum
px_compressed_stack(Datum stack)
{
#ifdef USE_LZ4
	const char method = TOAST_LZ4_COMPRESSION;
#else
	const char method = TOAST_PGLZ_COMPRESSION;
#endif
	Datum smaller = (Datum) 0;

	if (VARSIZE(DatumGetPointer(stack)) >= MIN_COMPRESSED_STACK_BYTES)
		smaller = toast_compress_datum(stack, method);
	return smaller ? smaller : stack;
}

void
px_row_begin(px_rows *rows)
{
	CHECK_FOR_INTERRUPTS();
	px_spend(&rows->scope->host, 1, PX_PRICE_ROW);
	MemoryContextSwitchTo(rows->row_context);
	rows->column = 0;
}

/* A newer library may have trailing columns that an older declaration lacks, but never fewer. */
void
px_row_end(px_rows *rows)
{
	if (rows->column < rows->result->setDesc->natts)
		elog(ERROR, "function is declared with more columns than it returns");
	tuplestore_putvalues(rows->result->setResult, rows->result->setDesc, rows->values, rows->nulls);
	MemoryContextSwitchTo(rows->scope->context);
	MemoryContextReset(rows->row_context);
}

void
px_row_put(px_rows *rows, Datum value)
{
	Assert(rows->column < PX_MAX_COLUMNS);
	rows->nulls[rows->column] = false;
	rows->values[rows->column++] = value;
}

void
px_row_put_null(px_rows *rows)
{
	px_row_put(rows, (Datum) 0);
	rows->nulls[rows->column - 1] = true;
}

void
px_row_put_int32(px_rows *rows, int32 value)
{
	px_row_put(rows, Int32GetDatum(value));
}

void
px_row_put_int64(px_rows *rows, int64 value)
{
	px_row_put(rows, Int64GetDatum(value));
}

void
px_row_put_text(px_rows *rows, px_text text)
{
	px_row_put(rows, px_text_datum(text));
}
