/* Fetching a stored value slice by slice. */
#include "postgres.h"

#include "access/detoast.h"
#include "access/heaptoast.h"

#include "pg/source.h"

/* Each slice costs an index scan, so a smaller value is cheaper to fetch whole. */
#define FETCH_WHOLE_BYTES (64 * 1024)

typedef struct toasted_value
{
	px_scope *scope;
	struct varlena *pointer;
} toasted_value;

static px_bytes
varlena_bytes(const struct varlena *value)
{
	return (px_bytes){(const uint8_t *) VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

static px_bytes
fetch_slice(const px_source *source, size_t offset, size_t size)
{
	const toasted_value *value = source->handle;
	MemoryContext caller = MemoryContextSwitchTo(value->scope->context);
	px_bytes slice = varlena_bytes(detoast_attr_slice(value->pointer, offset, size));

	MemoryContextSwitchTo(caller);
	if (slice.size != size)
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED), errmsg("stored profile is damaged"),
						errdetail("At byte %zu, %zu bytes were fetched and not %zu.", offset,
								  slice.size, size)));
	return slice;
}

/* A column can override the type's storage, and a slice of a compressed value costs all of it. */
static bool
is_sliceable(struct varlena *value)
{
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(value))
		return false;
	VARATT_EXTERNAL_GET_POINTER(pointer, value);
	return !VARATT_EXTERNAL_IS_COMPRESSED(pointer);
}

px_source
px_datum_source(px_scope *scope, Datum value, px_extent extent)
{
	struct varlena *pointer = (struct varlena *) DatumGetPointer(value);
	px_source source = {.size = toast_raw_datum_size(value) - VARHDRSZ, .was_validated = true};

	if (is_sliceable(pointer) && (source.size > FETCH_WHOLE_BYTES || extent == PX_READ_SUMMARY))
	{
		toasted_value *handle = px_alloc(&scope->arena, 1, sizeof(toasted_value));

		*handle = (toasted_value){scope, pointer};
		source.handle = handle;
		source.fetch = fetch_slice;
		source.head = fetch_slice(&source, 0, Min(source.size, TOAST_MAX_CHUNK_SIZE));
	}
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(scope->context);

		source.head = px_datum_bytes(value);
		MemoryContextSwitchTo(caller);
	}
	return source;
}

px_bytes
px_datum_bytes(Datum value)
{
	return varlena_bytes(PG_DETOAST_DATUM_PACKED(value));
}

px_bytes
px_datum_slice(Datum value, size_t offset, size_t size)
{
	return varlena_bytes(PG_DETOAST_DATUM_SLICE(value, offset, size));
}
