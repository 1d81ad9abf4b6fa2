/*
 * The names of a profile's functions, read without its stacks.  A list of them is itself a profile,
 * with a stack of one frame for each, and so needs no stored form of its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "utils/array.h"

#include "core/digest.h"
#include "core/recording.h"
#include "pg/arguments.h"
#include "pg/datum.h"

/* With these, a filter lets 1 absent name in 400 through. */
#define FILTER_BYTES_PER_NAME 2
#define FILTER_PROBES (PX_DIGEST_SIZE / 4)

static void
add_names(px_builder *list, px_profile *profile)
{
	const px_frames *frames = px_profile_frames(profile);
	const px_strings *names = px_profile_names(profile);
	uint32 series = px_recording_series(list, PX_TEXT("names"), PX_TEXT("count"), 0, true);

	for (uint32 i = 0; i < frames->count; i++)
	{
		uint32 known = list->frames.strings.count;
		uint32 frame = px_builder_named_frame(list, px_string(names, frames->items[i].name),
											  PX_EMPTY_TEXT, PX_FRAME_UNKNOWN);

		CHECK_FOR_INTERRUPTS();
		if (frame >= known)
			px_builder_add_stack(list, series, px_tree_child(&list->tree, PX_ROOT, frame, 0), 1, 1);
	}
}

/* The state is a px_builder, as that of merge is. */
PX_FUNCTION(profilex_names_step)
{
	px_builder *list = PG_ARGISNULL(0) ? NULL : (px_builder *) PG_GETARG_POINTER(0);
	MemoryContext aggregate_context = px_aggregate_context(fcinfo);

	if (list == NULL)
	{
		list = px_builder_create(&px_scope_in(aggregate_context)->arena, false);
		list->packer.is_tight = true;
	}
	if (!PG_ARGISNULL(1))
	{
		px_scope *scratch = px_scope_begin();

		add_names(list, px_open_datum(scratch, PG_GETARG_DATUM(1), PX_READ_PARTS));
		px_scope_end(scratch);
	}
	PG_RETURN_POINTER(list);
}

/* Names of files and modules are among them, which is cheaper than to tell them apart. */
PX_FUNCTION(profilex_matching_names)
{
	px_scope *scope = px_scope_begin();
	const px_pattern *pattern = px_pattern_argument(fcinfo, 1, scope);
	const px_strings *names =
		px_profile_names(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS));
	ArrayBuildState *matches = initArrayResult(TEXTOID, CurrentMemoryContext, false);

	for (uint32 i = 0; i < names->count; i++)
	{
		px_text name = px_string(names, i);

		CHECK_FOR_INTERRUPTS();
		if (name.size > 0 && pattern->matches(pattern, name))
			accumArrayResult(matches, px_text_datum(name), false, TEXTOID, CurrentMemoryContext);
	}
	px_scope_end(scope);
	return makeArrayResult(matches, CurrentMemoryContext);
}

/* Filters are stored and dumped, and PostgreSQL's own hashes change with the byte order. */
static void
find_filter_bits(px_text name, size_t filter_size, uint32 places[FILTER_PROBES])
{
	px_digest_bytes((px_bytes){(const uint8 *) name.data, name.size}, (uint8 *) places);
	for (int probe = 0; probe < FILTER_PROBES; probe++)
		places[probe] = pg_ntoh32(places[probe]) % (filter_size * BITS_PER_BYTE);
}

PX_FUNCTION(profilex_name_filter)
{
	px_scope *scope = px_scope_begin();
	const px_strings *names =
		px_profile_names(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS));
	size_t size = (size_t) names->count * FILTER_BYTES_PER_NAME;
	uint8 *bits = px_alloc_zeroed(&scope->arena, size, 1);
	Datum filter;

	for (uint32 i = 0; i < names->count; i++)
	{
		uint32 places[FILTER_PROBES];

		CHECK_FOR_INTERRUPTS();
		find_filter_bits(px_string(names, i), size, places);
		for (int probe = 0; probe < FILTER_PROBES; probe++)
			bits[places[probe] / BITS_PER_BYTE] |= 1 << (places[probe] % BITS_PER_BYTE);
	}
	filter = px_bytes_datum((px_bytes){bits, size});
	px_scope_end(scope);
	return filter;
}

PX_FUNCTION(profilex_may_have_name)
{
	const bytea *filter = PG_GETARG_BYTEA_PP(0);
	const uint8 *bits = (const uint8 *) VARDATA_ANY(filter);
	size_t size = VARSIZE_ANY_EXHDR(filter);
	uint32 places[FILTER_PROBES];

	if (size == 0)
		PG_RETURN_BOOL(true);
	find_filter_bits(*px_text_argument(fcinfo, 1), size, places);
	for (int probe = 0; probe < FILTER_PROBES; probe++)
		if ((bits[places[probe] / BITS_PER_BYTE] & (1 << (places[probe] % BITS_PER_BYTE))) == 0)
			PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(true);
}
