/*
 * Returning a set of rows.  From px_rows_begin to px_rows_end the current memory context is the
 * call's own, and between px_row_begin and px_row_end it is one that is emptied after the row.
 */
#ifndef PX_PG_ROWS_H
#define PX_PG_ROWS_H

#include "funcapi.h"

#include "core/base/text.h"
#include "pg/host.h"

#define PX_MAX_COLUMNS 16

typedef struct px_rows
{
	px_scope *scope;
	ReturnSetInfo *result;
	MemoryContext caller;
	MemoryContext row_context;
	int column;
	Datum values[PX_MAX_COLUMNS];
	bool nulls[PX_MAX_COLUMNS];
} px_rows;

extern px_rows *px_rows_begin(FunctionCallInfo fcinfo);
extern Datum px_rows_end(px_rows *rows);

/*
 * A value holds a name or a path once, and rows repeat it, so a small value could fill the disk.
 * Declare what is repeated before the first row: it counts against the limit on work.
 */
extern void px_rows_expect(px_rows *rows, uint64 size_bytes);

/* Every row repeats its stack, so the stack is most of what the tuplestore writes. */
extern Datum px_compressed_stack(Datum stack);

extern void px_row_begin(px_rows *rows);
extern void px_row_end(px_rows *rows);

/* Each of these fills the row's next column. */
extern void px_row_put(px_rows *rows, Datum value);
extern void px_row_put_null(px_rows *rows);
extern void px_row_put_int32(px_rows *rows, int32 value);
extern void px_row_put_int64(px_rows *rows, int64 value);
extern void px_row_put_text(px_rows *rows, px_text text);

#endif
