/*
 * The aggregates from_stacks and from_allocations.  Their state is that of merge, whose other
 * functions they use.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "formats/named_stacks.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/merge.h"

/* A NULL element becomes an empty name. */
static px_text *
names_of(ArrayType *stack, int *depth)
{
	Datum *elements;
	bool *nulls;
	px_text *names;

	if (ARR_NDIM(stack) > 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("stack must be a one-dimensional array")));
	deconstruct_array(stack, TEXTOID, -1, false, TYPALIGN_INT, &elements, &nulls, depth);
	names = palloc(*depth * sizeof(px_text));
	for (int i = 0; i < *depth; i++)
	{
		CHECK_FOR_INTERRUPTS();
		names[i] = nulls[i] ? PX_EMPTY_TEXT : px_as_text(px_datum_bytes(elements[i]));
	}
	return names;
}

static px_text
text_or_default(FunctionCallInfo fcinfo, int position, px_text fallback)
{
	const px_text *given = px_text_argument(fcinfo, position);

	return given && given->size > 0 ? *given : fallback;
}

/* A row without a weight is skipped, as by sum.  One without a stack keeps its weight. */
PX_FUNCTION(profilex_from_stacks_step)
{
	px_builder *builder = PG_ARGISNULL(0) ? NULL : (px_builder *) PG_GETARG_POINTER(0);
	MemoryContext aggregate_context = px_aggregate_context(fcinfo);

	if (!PG_ARGISNULL(2))
	{
		int depth = 0;
		px_text *names = PG_ARGISNULL(1) ? NULL : names_of(PG_GETARG_ARRAYTYPE_P(1), &depth);

		if (builder == NULL)
			builder = px_builder_create(&px_scope_in(aggregate_context)->arena, false);
		px_add_named_stack(builder, names, depth, PG_GETARG_INT64(2),
						   text_or_default(fcinfo, 3, PX_TEXT("samples")),
						   text_or_default(fcinfo, 4, PX_TEXT("count")));
	}
	if (builder == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(builder);
}

static const int32 *
lines_of(ArrayType *lines, int depth)
{
	if (ARR_HASNULL(lines) || ArrayGetNItems(ARR_NDIM(lines), ARR_DIMS(lines)) != depth)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("each method of a stack must have one line")));
	return (const int32 *) ARR_DATA_PTR(lines);
}

PX_FUNCTION(profilex_from_allocations_step)
{
	px_builder *builder = PG_ARGISNULL(0) ? NULL : (px_builder *) PG_GETARG_POINTER(0);
	px_allocation_site site = {.class = text_or_default(fcinfo, 3, PX_TEXT("<unknown class>"))};
	MemoryContext aggregate_context = px_aggregate_context(fcinfo);

	if (PG_ARGISNULL(4) || PG_ARGISNULL(5) || PG_GETARG_INT64(4) < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("allocations must have a count and a size")));
	site.objects = PG_GETARG_INT64(4);
	site.size_bytes = PG_GETARG_INT64(5);
	if (!PG_ARGISNULL(1))
	{
		int depth;

		site.methods = names_of(PG_GETARG_ARRAYTYPE_P(1), &depth);
		site.lines = lines_of(
			PG_ARGISNULL(2) ? construct_empty_array(INT4OID) : PG_GETARG_ARRAYTYPE_P(2), depth);
		site.depth = depth;
	}
	if (builder == NULL)
		builder = px_builder_create(&px_scope_in(aggregate_context)->arena, false);
	px_add_allocation_site(builder, &site, text_or_default(fcinfo, 6, PX_TEXT("ALLOCATION")));
	PG_RETURN_POINTER(builder);
}

PX_FUNCTION(profilex_from_stacks_final)
{
	px_builder *builder = (px_builder *) PG_GETARG_POINTER(0);

	px_settle_named_stacks(builder);
	return px_builder_datum(builder);
}
