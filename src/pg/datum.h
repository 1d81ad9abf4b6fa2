/* Between the server's values and the core's. */
#ifndef PX_PG_DATUM_H
#define PX_PG_DATUM_H

#include "core/profile.h"
#include "pg/source.h"

extern px_profile *px_open_datum(px_scope *scope, Datum value, px_extent extent);

/* These allocate in the current context.  The first makes a bytea or a profile. */
extern Datum px_bytes_datum(px_bytes bytes);
extern Datum px_text_datum(px_text text);
extern Datum px_interval_datum(int64 microseconds);
extern Datum px_pairs_datum(const px_pair *pairs, uint32 count);

/* The row that a call returns.  An older catalog may declare fewer than "count" columns. */
extern Datum px_row_datum(FunctionCallInfo fcinfo, Datum *values, bool *nulls, int count);

/* The core counts microseconds from 1970. */
extern Datum px_time_datum(int64 time_us);
extern int64 px_datum_time(Datum timestamp);

#endif
