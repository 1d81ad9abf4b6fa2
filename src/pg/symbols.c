/* Stored symbols: checking them, naming frames with them, and listing what has no name. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "core/thin.h"
#include "core/views/unnamed.h"
#include "core/write.h"
#include "formats/symbols/symbolize.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/type.h"

/* A ceiling on what compression may ask for, as no setting may stop a restore. */
#define VALIDATION_WORK 2000000000

/* What the rows of one query share, so that each build is sought and each piece decoded once. */
typedef struct symbol_cache
{
	px_scope *scope;
	px_dict keys;		/* of a service and a build id */
	px_symbols **found; /* by key; NULL if there are none */
	px_buffer key;
} symbol_cache;

PX_FUNCTION(profilex_count_symbol_ranges)
{
	px_source source = px_source_of(px_datum_bytes(PG_GETARG_DATUM(0)));
	px_scope *scope = px_scope_begin();
	uint64 count;

	px_scope_lift_limits(scope);
	scope->host.limits.max_work = VALIDATION_WORK;
	px_earn_work(&scope->host, source.size, PX_RECORDING_RATE);
	count = px_symbols_validate(px_symbols_open(&scope->arena, &source));
	px_scope_end(scope);
	PG_RETURN_INT64(count);
}

static symbol_cache *
cache_of(FmgrInfo *call)
{
	symbol_cache *cache = call->fn_extra;
	px_scope *scope;

	if (cache && cache->scope->host.memory_used <= cache->scope->host.limits.max_memory / 4)
		return cache;
	call->fn_extra = NULL;
	if (cache)
		MemoryContextDelete(cache->scope->context);
	scope = px_scope_in(
		AllocSetContextCreate(call->fn_mcxt, "profilex symbols", ALLOCSET_DEFAULT_SIZES));
	cache = px_alloc(&scope->arena, 1, sizeof(symbol_cache));
	*cache = (symbol_cache){scope, .key = {&scope->arena}};
	px_dict_init(&cache->keys, &scope->arena);
	return call->fn_extra = cache;
}

static uint32
key_of(symbol_cache *cache, px_text service, px_text build_id)
{
	uint32 fresh = cache->keys.strings.count;

	cache->found = px_reserve(&cache->scope->arena, cache->found, fresh + 1, sizeof(px_symbols *));
	cache->found[fresh] = NULL;
	cache->key.size = 0;
	px_put_sized(&cache->key, service);
	px_put_text(&cache->key, build_id);
	return px_dict_add(&cache->keys, px_buffer_text(&cache->key));
}

static px_text
text_column(HeapTuple row, int column)
{
	bool is_null;

	return px_as_text(px_datum_bytes(SPI_getbinval(row, SPI_tuptable->tupdesc, column, &is_null)));
}

/* Services that use the symbols stored for all share them here too. */
static px_symbols *
open_row(symbol_cache *cache, HeapTuple row)
{
	uint32 key = key_of(cache, text_column(row, 2), text_column(row, 1));

	if (cache->found[key] == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(cache->scope->context);
		bool is_null;
		Datum value = datumCopy(SPI_getbinval(row, SPI_tuptable->tupdesc, 3, &is_null), false, -1);
		px_source source = px_datum_source(cache->scope, value, PX_READ_PARTS);

		MemoryContextSwitchTo(caller);
		cache->found[key] = px_symbols_open(&cache->scope->arena, &source);
	}
	return cache->found[key];
}

/* With the caller's rights.  A large value stays in TOAST, and only its pointer is kept. */
static void
fetch_symbols(symbol_cache *cache, px_text service, Datum *build_ids, int count)
{
	Oid types[] = {TEXTOID, TEXTARRAYOID};
	Datum arguments[] = {
		px_text_datum(service),
		PointerGetDatum(construct_array(build_ids, count, TEXTOID, -1, false, TYPALIGN_INT)),
	};
	int settings = NewGUCNestLevel();

	/* For the table's policy.  SQL has no way to set this in a parallel query. */
	set_config_option("_profilex.sought_builds", OidOutputFunctionCall(F_ARRAY_OUT, arguments[1]),
					  PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	SPI_connect();
	if (SPI_execute_with_args("SELECT * FROM _profilex.best_symbols($1, $2)", lengthof(types),
							  types, arguments, NULL, true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not read the stored symbols");
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		px_symbols *symbols = open_row(cache, SPI_tuptable->vals[i]);
		uint32 key = key_of(cache, service, text_column(SPI_tuptable->vals[i], 1));

		cache->found[key] = symbols;
	}
	SPI_finish();
	AtEOXact_GUC(true, settings);
}

/* NULL if there are no symbols for any of the profile's build ids. */
static px_symbols **
find_symbols(symbol_cache *cache, px_profile *profile, px_text service)
{
	const px_strings *names = px_profile_names(profile);
	uint32 count;
	const uint32 *ids = px_list_build_ids(profile, &count);
	uint32 *keys = px_alloc(profile->arena, count, sizeof(uint32));
	Datum *unsought = px_alloc(profile->arena, count, sizeof(Datum));
	int unsought_count = 0;
	px_symbols **by_name = NULL;

	px_spend(profile->arena->host, count, PX_PRICE_ROW);
	for (uint32 i = 0; i < count; i++)
	{
		uint32 fresh = cache->keys.strings.count;

		px_poll(profile->arena->host);
		keys[i] = key_of(cache, service, px_string(names, ids[i]));
		if (keys[i] == fresh)
			unsought[unsought_count++] = px_text_datum(px_string(names, ids[i]));
	}
	if (unsought_count > 0)
		fetch_symbols(cache, service, unsought, unsought_count);
	for (uint32 i = 0; i < count; i++)
	{
		if (cache->found[keys[i]] == NULL)
			continue;
		if (by_name == NULL)
			by_name = px_alloc_zeroed(profile->arena, names->count, sizeof(px_symbols *));
		by_name[ids[i]] = cache->found[keys[i]];
	}
	return by_name;
}

/* Asking its dictionary spares making a packed value whole. */
static bool
may_have_build_ids(px_profile *profile)
{
	const px_frames *frames =
		px_profile_frames(px_is_thin(profile) ? px_thin_dictionary(profile)->profile : profile);

	for (uint32 i = 0; i < frames->count; i++)
		if (frames->items[i].build_id != PX_NO_NAME)
			return true;
	return false;
}

/* A profile with nothing to name is returned as it came. */
PX_FUNCTION(profilex_name_frames)
{
	Datum value = PG_GETARG_DATUM(0);
	px_text service = px_as_text(px_datum_bytes(PG_GETARG_DATUM(1)));
	px_scope *scope = px_scope_begin();
	px_profile *profile = px_open_datum(scope, value, PX_READ_PARTS);
	px_symbols **by_name = NULL;

	if (may_have_build_ids(profile))
		by_name = find_symbols(cache_of(fcinfo->flinfo), profile, service);
	if (by_name)
		value = px_written_datum(px_write_profile(&scope->arena, px_symbolize(profile, by_name)));
	px_scope_end(scope);
	return value;
}

PX_FUNCTION(profilex_has_build_ids)
{
	px_scope *scope = px_scope_begin();
	bool may_have = may_have_build_ids(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS));

	px_scope_end(scope);
	PG_RETURN_BOOL(may_have);
}

static void
put_name(px_rows *rows, px_profile *profile, uint32 name)
{
	px_text text = px_string(px_profile_names(profile), name);

	px_rows_expect(rows, text.size);
	if (text.size > 0)
		px_row_put_text(rows, text);
	else
		px_row_put_null(rows);
}

PX_FUNCTION(profilex_missing_symbols)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_measure measure = px_measure_argument(fcinfo, 2);
	px_selection selection;
	const px_unnamed *modules;
	uint32 count;

	if (PG_ARGISNULL(0))
		return px_rows_end(rows);
	selection = px_select_arguments(fcinfo, rows->scope, measure);
	modules = px_list_unnamed(&selection, &count);
	for (uint32 i = 0; i < count; i++)
	{
		px_row_begin(rows);
		put_name(rows, selection.profile, modules[i].module);
		put_name(rows, selection.profile, modules[i].build_id);
		px_row_put_int64(rows, modules[i].self);
		px_row_put_int64(rows, modules[i].total);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}
