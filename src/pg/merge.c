/* merge, as a function and as a parallel aggregate, and compact, which is a merge of one. */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/merge.h"
#include "core/write.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/merge.h"
#include "pg/type.h"

px_builder *
px_merge_datum(px_builder *merged, px_scope *home, Datum value, const px_text *event)
{
	px_scope *scratch = px_scope_begin();
	px_profile *profile;

	scratch->host.memory_used = home->host.memory_used;
	profile = px_open_datum(scratch, value, PX_READ_PARTS);
	if (merged)
		px_merge_add_event(merged, profile, event);
	else
		merged = px_merge_start_event(&home->arena, profile, event);
	px_scope_end(scratch);
	return merged;
}

Datum
px_builder_datum(const px_builder *merged)
{
	px_scope *scratch = px_scope_begin();
	Datum value;

	scratch->host.memory_used = merged->arena->host->memory_used;
	scratch->host.limits.max_work = merged->arena->host->limits.max_work;
	value = px_written_datum(px_write_profile(&scratch->arena, merged));
	px_scope_end(scratch);
	return value;
}

/* Of all the arguments, however many the function is declared with. */
PX_FUNCTION(profilex_merge)
{
	px_scope *home = px_scope_in(
		AllocSetContextCreate(CurrentMemoryContext, "profilex merge", ALLOCSET_DEFAULT_SIZES));
	px_builder *merged = px_merge_datum(NULL, home, PG_GETARG_DATUM(0), NULL);
	Datum value;

	for (int i = 1; i < PG_NARGS(); i++)
		px_merge_datum(merged, home, PG_GETARG_DATUM(i), NULL);
	value = px_builder_datum(merged);
	px_scope_end(home);
	return value;
}

/*
 * The state is a px_builder, in the aggregate's context itself: a child context for each group
 * would make the memory accounting of a hash aggregate quadratic.
 *
 * This is also the combine function, because a deserialized state is just a profile.  A third
 * argument is the one event to merge.
 */
PX_FUNCTION(profilex_merge_step)
{
	px_builder *merged = PG_ARGISNULL(0) ? NULL : (px_builder *) PG_GETARG_POINTER(0);
	MemoryContext aggregate_context = px_aggregate_context(fcinfo);

	if (!PG_ARGISNULL(1))
		merged = px_merge_datum(
			merged, merged ? (px_scope *) merged->arena->host : px_scope_in(aggregate_context),
			PG_GETARG_DATUM(1), px_text_argument(fcinfo, 2));
	if (merged == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(merged);
}

/* The final function, and the serialization too. */
PX_FUNCTION(profilex_merge_result)
{
	return px_builder_datum((const px_builder *) PG_GETARG_POINTER(0));
}

PX_FUNCTION(profilex_tight_result)
{
	px_builder *merged = (px_builder *) PG_GETARG_POINTER(0);

	merged->packer.is_tight = true;
	return px_builder_datum(merged);
}

PX_FUNCTION(profilex_merge_deserialize)
{
	return px_accept_profile(px_datum_bytes(PG_GETARG_DATUM(0)));
}
