/* A thin value as an expanded object, and what the indexes of profiles ask of a stored_profile. */
#include "postgres.h"

#include "access/detoast.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#include "core/thin.h"
#include "pg/deferred.h"
#include "pg/dictionaries.h"

/* Less is not worth an update.  More is mostly single samples, and a batch must fit in memory. */
#define MIN_PACKED_BYTES 1024
#define MAX_PACKED_BYTES ((size_t) 4 << 20)

typedef struct deferred_profile
{
	ExpandedObjectHeader header;
	Datum thin;			   /* perhaps a pointer into TOAST */
	struct varlena *whole; /* NULL until it is asked for */
} deferred_profile;

static px_profile *
open_thin(px_scope *scope, const deferred_profile *deferred, px_extent extent)
{
	return px_thin_open(&scope->arena, px_datum_source(scope, deferred->thin, extent),
						px_find_dictionary);
}

/* No setting may stop a dump. */
static Size
get_flat_size(ExpandedObjectHeader *header)
{
	deferred_profile *deferred = (deferred_profile *) header;

	if (deferred->whole == NULL)
	{
		px_scope *scope = px_scope_begin();
		px_bytes bytes;

		px_scope_lift_limits(scope);
		bytes = px_profile_whole(open_thin(scope, deferred, PX_READ_PARTS))->source.head;
		deferred->whole = MemoryContextAlloc(header->eoh_context, VARHDRSZ + bytes.size);
		SET_VARSIZE(deferred->whole, VARHDRSZ + bytes.size);
		memcpy(VARDATA(deferred->whole), bytes.data, bytes.size);
		px_scope_end(scope);
	}
	return VARSIZE(deferred->whole);
}

static void
flatten_into(ExpandedObjectHeader *header, void *result, Size size)
{
	memcpy(result, ((deferred_profile *) header)->whole, size);
}

static const ExpandedObjectMethods methods = {get_flat_size, flatten_into};

bool
px_is_deferred(Datum profile)
{
	return VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(profile)) &&
		   DatumGetEOHP(profile)->eoh_methods == &methods;
}

px_profile *
px_open_deferred(px_scope *scope, Datum profile, px_extent extent)
{
	return open_thin(scope, (deferred_profile *) DatumGetEOHP(profile), extent);
}

bool
px_is_thin_datum(Datum stored)
{
	return !px_is_deferred(stored) && px_has_thin_header(px_datum_slice(stored, 0, PX_HEADER_SIZE));
}

Datum
px_as_profile(Datum stored)
{
	Size size = VARSIZE_ANY(DatumGetPointer(stored));
	MemoryContext context;
	deferred_profile *deferred;

	if (!px_is_thin_datum(stored))
		return stored;
	context = AllocSetContextCreate(CurrentMemoryContext, "profilex thin value",
									ALLOCSET_START_SMALL_SIZES);
	deferred = MemoryContextAllocZero(context, sizeof(deferred_profile));
	EOH_init_header(&deferred->header, &methods, context);
	deferred->thin =
		PointerGetDatum(memcpy(MemoryContextAlloc(context, size), DatumGetPointer(stored), size));
	return EOHPGetRODatum(&deferred->header);
}

PX_FUNCTION(profilex_from_stored)
{
	return px_as_profile(PG_GETARG_DATUM(0));
}

PX_FUNCTION(profilex_is_packable)
{
	Datum stored = PG_GETARG_DATUM(0);
	size_t size = toast_raw_datum_size(stored);

	PG_RETURN_BOOL(size >= MIN_PACKED_BYTES && size <= MAX_PACKED_BYTES &&
				   !px_is_thin_datum(stored));
}

/* It parses nothing, so that a damaged row can still be indexed and deleted. */
PX_FUNCTION(profilex_dictionary_of)
{
	Datum stored = PG_GETARG_DATUM(0);
	px_bytes id;

	if (!px_is_thin_datum(stored))
		PG_RETURN_NULL();
	id = px_datum_slice(stored, toast_raw_datum_size(stored) - VARHDRSZ - PX_DICTIONARY_ID_SIZE,
						PX_DICTIONARY_ID_SIZE);
	if (id.size != PX_DICTIONARY_ID_SIZE)
		PG_RETURN_NULL();
	PG_RETURN_INT64((int64) px_load_word(id.data));
}
