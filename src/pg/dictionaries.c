/*
 * A dictionary never changes and its id is never used again, so it is read under SnapshotAny.  The
 * query's snapshot would not do: an UPDATE or a DELETE may return a row that was packed after it.
 * A dictionary is deleted after its rows, so a vacuum keeps it for any snapshot that has one.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/dictionaries.h"
#include "pg/source.h"

/* Four rows to a page. */
#define PART_BYTES 1992

#define MAX_CACHED_BYTES ((size_t) 64 << 20)

typedef struct cached_dictionary
{
	dlist_node link;
	px_scope *scope;
	px_dictionary *dictionary;
	MemoryContextCallback on_end;
} cached_dictionary;

/* The most recently used first. */
static dlist_head cache = DLIST_STATIC_INIT(cache);

/* InvalidOid if there is none.  Not a RangeVar, which would ask for the right to use the schema. */
static Oid
find_relation(const char *schema, const char *name)
{
	return get_relname_relid(name, get_namespace_oid(schema, false));
}

static void
insert_row(const char *table_name, Datum *values, bool *nulls)
{
	Relation table = table_open(find_relation("_profilex", table_name), RowExclusiveLock);

	CatalogTupleInsert(table, heap_form_tuple(RelationGetDescr(table), values, nulls));
	table_close(table, NoLock);
}

void
px_store_dictionary(uint64_t id, px_bytes bytes)
{
	insert_row("dictionaries", (Datum[]){Int64GetDatum(id), 0}, (bool[]){false, true});
	for (size_t at = 0; at < bytes.size; at += PART_BYTES)
	{
		text *part = cstring_to_text_with_len((const char *) bytes.data + at,
											  Min(PART_BYTES, bytes.size - at));

		CHECK_FOR_INTERRUPTS();
		insert_row("dictionary_parts",
				   (Datum[]){Int64GetDatum(id), Int32GetDatum(at), PointerGetDatum(part)},
				   (bool[]){false, false, false});
	}
}

static Oid
file_of(Oid relation, Snapshot snapshot)
{
	Relation classes = table_open(RelationRelationId, AccessShareLock);
	Oid file = InvalidOid;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_class_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(relation));
	scan = systable_beginscan(classes, ClassOidIndexId, true, snapshot, 1, &key);
	if (HeapTupleIsValid(row = systable_getnext(scan)))
		file = ((Form_pg_class) GETSTRUCT(row))->relfilenode;
	systable_endscan(scan);
	table_close(classes, AccessShareLock);
	return file;
}

/*
 * Logical decoding sees the catalog of the past.  The server leads it to the present file of a
 * user_catalog_table, but not to that of its index, which a REINDEX or VACUUM FULL has replaced.
 */
static bool
can_use_index(Oid index)
{
	Snapshot present;
	bool is_same;

	if (!HistoricSnapshotActive())
		return true;
	LockRelationOid(index, AccessShareLock);
	InvalidateCatalogSnapshot();
	present = RegisterSnapshot(GetNonHistoricCatalogSnapshot(RelationRelationId));
	is_same = file_of(index, present) == file_of(index, NULL);
	UnregisterSnapshot(present);
	return is_same;
}

static PX_NORETURN void
fail_missing(uint64_t id)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATA_CORRUPTED), errmsg("stored profile has no dictionary"),
			 errdetail("Dictionary " INT64_FORMAT " is missing, or a part of it is.", (int64) id),
			 errhint("A cursor WITH HOLD may have outlived its deleted recordings.")));
}

/* Without the index, parts come in any order. */
static px_bytes
read_dictionary(px_arena *arena, uint64_t id)
{
	Relation table = table_open(find_relation("_profilex", "dictionary_parts"), AccessShareLock);
	Oid index = find_relation("_profilex", "dictionary_parts_pkey");
	uint8_t *bytes = NULL;
	size_t size = 0;
	size_t found = 0;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_INT8EQ, Int64GetDatum(id));
	scan = systable_beginscan(table, index, can_use_index(index), SnapshotAny, 1, &key);
	while (HeapTupleIsValid(row = systable_getnext(scan)))
	{
		Datum values[3];
		bool nulls[3];
		px_bytes part;
		size_t at;

		CHECK_FOR_INTERRUPTS();
		heap_deform_tuple(row, RelationGetDescr(table), values, nulls);
		at = DatumGetUInt32(values[1]);
		part = px_datum_bytes(values[2]);
		if (at % PART_BYTES != 0 || at > PX_MAX_STORED_BYTES || part.size > PART_BYTES)
			fail_missing(id);
		size = Max(size, at + part.size);
		bytes = px_reserve(arena, bytes, size, 1);
		memcpy(bytes + at, part.data, part.size);
		found += part.size;
	}
	systable_endscan(scan);
	table_close(table, AccessShareLock);
	if (found == 0 || found != size)
		fail_missing(id);
	return (px_bytes){bytes, size};
}

static void
forget(void *entry)
{
	dlist_delete(&((cached_dictionary *) entry)->link);
}

static void
make_room(void)
{
	dlist_mutable_iter at;
	size_t kept = 0;

	dlist_foreach_modify(at, &cache)
	{
		px_scope *scope = dlist_container(cached_dictionary, link, at.cur)->scope;

		if ((kept += scope->host.memory_used) > MAX_CACHED_BYTES)
			px_scope_end(scope);
	}
}

px_dictionary *
px_find_dictionary(uint64_t id)
{
	cached_dictionary *entry;
	px_scope *scope;
	dlist_iter at;

	dlist_foreach(at, &cache)
	{
		entry = dlist_container(cached_dictionary, link, at.cur);
		if (entry->dictionary->id == id)
		{
			dlist_move_head(&cache, &entry->link);
			return entry->dictionary;
		}
	}
	make_room();
	scope = px_scope_begin();
	px_scope_lift_limits(scope);
	entry = px_alloc(&scope->arena, 1, sizeof(cached_dictionary));
	*entry = (cached_dictionary){
		.scope = scope,
		.dictionary = px_dictionary_open(&scope->arena, id, read_dictionary(&scope->arena, id)),
		.on_end = {forget, entry},
	};
	dlist_push_head(&cache, &entry->link);
	MemoryContextRegisterResetCallback(scope->context, &entry->on_end);
	MemoryContextSetParent(scope->context, TopTransactionContext);
	return entry->dictionary;
}

/*
 * The caller has a superuser's rights, and a query would run whatever the store's owner has put on
 * the table.  So this reads the index, and takes any doubt for a use.
 */
PX_FUNCTION(profilex_is_dictionary_used)
{
	Oid table_id = find_relation("profilex", "profiles");
	Oid index_id = find_relation("profilex", "profiles_dictionary");
	bool is_used = true;
	Relation table;
	Relation index;

	if (!OidIsValid(table_id) || !OidIsValid(index_id))
		PG_RETURN_BOOL(OidIsValid(table_id));
	table = table_open(table_id, AccessShareLock);
	index = index_open(index_id, AccessShareLock);
	if (index->rd_index->indrelid == table_id && index->rd_index->indisvalid &&
		index->rd_rel->relkind == RELKIND_INDEX && index->rd_rel->relam == BTREE_AM_OID &&
		index->rd_opcintype[0] == INT8OID && index->rd_index->indkey.values[0] == 0)
	{
		ScanKeyData key;
		SysScanDesc scan;

		ScanKeyInit(&key, 0, BTEqualStrategyNumber, F_INT8EQ, PG_GETARG_DATUM(0));
		scan = systable_beginscan_ordered(table, index, GetActiveSnapshot(), 1, &key);
		is_used = HeapTupleIsValid(systable_getnext_ordered(scan, ForwardScanDirection));
		systable_endscan_ordered(scan);
	}
	index_close(index, NoLock);
	table_close(table, NoLock);
	PG_RETURN_BOOL(is_used);
}
