/*
 * Packing some rows of profiles.
 *
 * It changes how a value is kept and not what it is.  So, as with VACUUM FULL, no trigger fires,
 * and it takes no right to update the column, with which a role could change a recording.  The
 * right that it takes is that to lock the rows, which only an operator of their service has.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "core/batch.h"
#include "pg/datum.h"
#include "pg/deferred.h"
#include "pg/dictionaries.h"

#define MAX_BATCH_BYTES ((size_t) 64 << 20)

/* Thin rows may be taken along, but only after one that is due, or packing might never end. */
#define LOCK_ROWS \
	"SELECT ctid, profile, tableoid, _profilex.is_due(profile) AS is_due " \
	"FROM ONLY profilex.profiles " \
	"WHERE ctid = ANY ($2) AND (service = $1 COLLATE \"C\" AND profile IS NOT NULL) IS TRUE " \
	"ORDER BY is_due DESC, started_at FOR NO KEY UPDATE SKIP LOCKED"

enum
{
	ROW_ID = 1,
	PROFILE,
	TABLE_ID,
	IS_DUE
};

typedef struct row
{
	ItemPointer id;
	bool was_thin;
	Datum whole;
	const uint32_t *nodes; /* NULL if it is not in the batch */
	Datum thin;
} row;

static Datum
locked_value(uint64 place, int column)
{
	bool is_null;

	return SPI_getbinval(SPI_tuptable->vals[place], SPI_tuptable->tupdesc, column, &is_null);
}

static AttrNumber
find_column(Relation table, const char *name, const char *type)
{
	AttrNumber column = get_attnum(RelationGetRelid(table), name);
	Datum type_id = DirectFunctionCall1(regtypein, CStringGetDatum(type));

	if (column <= 0 || get_atttype(RelationGetRelid(table), column) != DatumGetObjectId(type_id))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("table profiles has no column \"%s\" of type %s", name, type)));
	return column;
}

/* Returns how many of the locked rows it took.  The others are left for the next batch. */
static uint64
fill_batch(px_batch *batch, row *rows, uint64 locked)
{
	size_t size = 0;
	uint64 count = 0;

	for (; count < locked && size < MAX_BATCH_BYTES && !px_batch_is_full(batch); count++)
	{
		row *next = &rows[count];
		Datum stored = locked_value(count, PROFILE);

		next->id = (ItemPointer) DatumGetPointer(locked_value(count, ROW_ID));
		next->was_thin = px_is_thin_datum(stored);
		next->whole = PointerGetDatum(PG_DETOAST_DATUM(px_as_profile(stored)));
		size += px_datum_bytes(next->whole).size;

		/* One alone has nothing to share.  It is not even opened, as it may be the damaged one. */
		if (locked > 1)
		{
			px_scope *scratch = px_scope_begin();

			next->nodes = px_batch_add(batch, px_open_datum(scratch, next->whole, PX_READ_PARTS));
			px_scope_end(scratch);
		}
	}
	return count;
}

/* Returns the bytes saved. */
static int64
make_thin(const px_batch *batch, row *rows, uint64 count)
{
	int64 saved = 0;

	for (row *next = rows; next < rows + count; next++)
	{
		px_scope *scratch;
		px_bytes thin;

		if (next->nodes == NULL)
			continue;
		scratch = px_scope_begin();
		thin = px_batch_write_thin(batch, px_open_datum(scratch, next->whole, PX_READ_PARTS),
								   next->nodes);
		next->thin = px_bytes_datum(thin);
		saved += (int64) px_datum_bytes(next->whole).size - (int64) thin.size;
		px_scope_end(scratch);
	}
	return saved;
}

static void
write_rows(Relation table, const row *rows, uint64 count, bool is_packed)
{
	AttrNumber profile = find_column(table, "profile", "profilex.stored_profile");
	AttrNumber stays_whole = find_column(table, "stays_whole", "boolean");
	TupleTableSlot *old = table_slot_create(table, NULL);
	TupleTableSlot *new = MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsVirtual);
	ResultRelInfo *target = makeNode(ResultRelInfo);
	EState *state = CreateExecutorState();

	state->es_snapshot = GetActiveSnapshot();
	InitResultRelInfo(target, table, 0, NULL, 0);
	target->ri_TrigDesc = NULL;
	ExecOpenIndices(target, false);
	for (const row *next = rows; next < rows + count; next++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!table_tuple_fetch_row_version(table, next->id, SnapshotAny, old))
			elog(ERROR, "could not fetch a locked row");
		ExecCopySlot(new, old);
		if (is_packed && next->nodes)
			new->tts_values[profile - 1] = next->thin;
		else
		{
			new->tts_values[stays_whole - 1] = BoolGetDatum(true);
			if (next->was_thin)
				new->tts_values[profile - 1] = next->whole;
		}
		ExecSimpleRelationUpdate(target, state, NULL, old, new);
		ResetPerTupleExprContext(state);
	}
	ExecCloseIndices(target);
	FreeExecutorState(state);
	ExecDropSingleTupleTableSlot(new);
	ExecDropSingleTupleTableSlot(old);
	CommandCounterIncrement();
}

static uint64
pack_locked_rows(uint64 locked)
{
	Relation table = table_open(DatumGetObjectId(locked_value(0, TABLE_ID)), RowExclusiveLock);
	px_scope *home = px_scope_in(CurrentMemoryContext);
	row *rows = palloc0(locked * sizeof(row));
	px_bytes dictionary;
	px_batch batch;
	uint64 count;
	uint64 id;
	bool saves_space;

	find_column(table, "profile", "profilex.stored_profile");
	if (!pg_strong_random(&id, sizeof(id)))
		elog(ERROR, "could not generate the id of a dictionary");
	batch = px_batch_start(&home->arena, id);
	count = fill_batch(&batch, rows, locked);
	dictionary = px_batch_write_dictionary(&batch);
	saves_space = make_thin(&batch, rows, count) > (int64) dictionary.size;
	if (saves_space)
		px_store_dictionary(id, dictionary);
	write_rows(table, rows, count, saves_space);
	table_close(table, NoLock);
	return count;
}

/* Of a service and row ids.  Returns how many rows it has packed, or marked to stay whole. */
PX_FUNCTION(profilex_pack)
{
	uint64 count = 0;

	SPI_connect();
	if (SPI_execute_with_args(LOCK_ROWS, 2, (Oid[]){TEXTOID, TIDARRAYOID},
							  (Datum[]){PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)}, NULL, false,
							  0) != SPI_OK_SELECT)
		elog(ERROR, "could not lock the rows to pack");
	if (SPI_processed > 0 && DatumGetBool(locked_value(0, IS_DUE)))
		count = pack_locked_rows(SPI_processed);
	SPI_finish();
	PG_RETURN_INT64(count);
}
