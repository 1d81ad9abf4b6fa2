/* The bytes of a value, wherever the server keeps them. */
#ifndef PX_PG_SOURCE_H
#define PX_PG_SOURCE_H

#include "core/stored/container.h"
#include "pg/host.h"

/* How much of a value the caller will read, which decides how it is fetched from TOAST. */
typedef enum px_extent
{
	PX_READ_SUMMARY,
	PX_READ_PARTS,
} px_extent;

extern px_source px_datum_source(px_scope *scope, Datum value, px_extent extent);

/* The contents of a bytea or a text, detoasted into the current context. */
extern px_bytes px_datum_bytes(Datum value);

/* The same for a part, which comes back short where the value ends. */
extern px_bytes px_datum_slice(Datum value, size_t offset, size_t size);

#endif
