/* The functions from profile to profile. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "regex/regex.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "core/transforms/arithmetic.h"
#include "core/transforms/frames.h"
#include "core/transforms/slice.h"
#include "core/transforms/units.h"
#include "core/write.h"
#include "pg/arguments.h"
#include "pg/datum.h"

typedef struct regex_renamer
{
	px_renamer base;
	px_host *host;
	text *expression;
	text *replacement;
	MemoryContext name_context; /* emptied before each name */
} regex_renamer;

static px_profile *
profile_argument(FunctionCallInfo fcinfo, int position, px_scope *scope)
{
	return px_open_datum(scope, PG_GETARG_DATUM(position), PX_READ_PARTS);
}

/* Ends the scope. */
static Datum
return_profile(px_scope *scope, const px_builder *builder)
{
	Datum value = px_bytes_datum(px_write_profile(&scope->arena, builder));

	px_scope_end(scope);
	return value;
}

static Datum
transform_by_pattern(FunctionCallInfo fcinfo, px_frame_transform transform)
{
	px_granularity granularity = px_granularity_argument(fcinfo, 2);
	px_scope *scope;
	const px_pattern *pattern;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	scope = px_scope_begin();
	pattern = px_pattern_argument(fcinfo, 1, scope);
	return return_profile(scope,
						  transform(profile_argument(fcinfo, 0, scope), pattern, granularity));
}

PX_FUNCTION(profilex_only_unit)
{
	px_scope *scope = px_scope_begin();

	return return_profile(
		scope, px_only_unit(profile_argument(fcinfo, 0, scope), *px_text_argument(fcinfo, 1)));
}

PX_FUNCTION(profilex_focus)
{
	return transform_by_pattern(fcinfo, px_focus);
}

PX_FUNCTION(profilex_ignore)
{
	return transform_by_pattern(fcinfo, px_ignore);
}

PX_FUNCTION(profilex_hide)
{
	return transform_by_pattern(fcinfo, px_hide);
}

PX_FUNCTION(profilex_callees)
{
	return transform_by_pattern(fcinfo, px_callees);
}

PX_FUNCTION(profilex_callers)
{
	return transform_by_pattern(fcinfo, px_callers);
}

PX_FUNCTION(profilex_keep_matches)
{
	px_scope *scope = px_scope_begin();
	const px_pattern *pattern = px_pattern_argument(fcinfo, 1, scope);

	return return_profile(scope, px_keep_matches(profile_argument(fcinfo, 0, scope), pattern));
}

PX_FUNCTION(profilex_invert)
{
	px_scope *scope = px_scope_begin();

	return return_profile(scope, px_invert(profile_argument(fcinfo, 0, scope)));
}

/* As regexp_replace with the flag g, under collation C. */
static px_text
replace_matches(const px_renamer *base, px_text name)
{
	const regex_renamer *renamer = (const regex_renamer *) base;
	MemoryContext caller = MemoryContextSwitchTo(renamer->name_context);
	text *renamed;

	px_spend(renamer->host, 4, PX_PRICE_ROW);
	px_spend(renamer->host, name.size, PX_PRICE_ITEM);
	MemoryContextReset(renamer->name_context);
	renamed = replace_text_regexp(DatumGetTextPP(px_text_datum(name)), renamer->expression,
								  renamer->replacement, REG_ADVANCED, C_COLLATION_OID, 0, 0);
	MemoryContextSwitchTo(caller);
	return px_as_text(px_datum_bytes(PointerGetDatum(renamed)));
}

PX_FUNCTION(profilex_rename_frames)
{
	px_scope *scope = px_scope_begin();
	regex_renamer renamer = {
		.base = {replace_matches},
		.host = &scope->host,
		.expression = PG_GETARG_TEXT_PP(1),
		.replacement = PG_GETARG_TEXT_PP(2),
		.name_context =
			AllocSetContextCreate(scope->context, "profilex name", ALLOCSET_DEFAULT_SIZES),
	};

	/* A bad expression is an error even if there is no name to try it on. */
	replace_matches(&renamer.base, PX_EMPTY_TEXT);
	return return_profile(scope,
						  px_rename_frames(profile_argument(fcinfo, 0, scope), &renamer.base));
}

PX_FUNCTION(profilex_subtract)
{
	px_scope *scope = px_scope_begin();
	px_profile *a = profile_argument(fcinfo, 0, scope);

	return return_profile(scope, px_subtract_profiles(a, profile_argument(fcinfo, 1, scope)));
}

PX_FUNCTION(profilex_scale)
{
	px_scope *scope = px_scope_begin();

	return return_profile(scope, px_scale(profile_argument(fcinfo, 0, scope), PG_GETARG_FLOAT8(1)));
}

static px_text
json_text(const JsonbValue *string)
{
	return (px_text){string->val.string.val, string->val.string.len};
}

static void
read_labels(px_arena *arena, Jsonb *object, px_sample_filter *filter)
{
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	px_pair *labels = px_alloc(arena, JB_ROOT_COUNT(object), sizeof(px_pair));
	uint32 count = 0;
	JsonbValue key;
	JsonbValue value;

	if (JsonbIteratorNext(&iterator, &key, true) != WJB_BEGIN_OBJECT)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("labels must be a JSON object"),
				 errhint("Write them as {\"key\": \"value\"}.")));
	while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
	{
		px_poll(arena->host);
		JsonbIteratorNext(&iterator, &value, true);
		if (value.type != jbvString)
			ereport(
				ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("value of label \"%.*s\" is not a string", key.val.string.len,
						key.val.string.val),
				 errhint("Put the value in double quotes, and write an id in unsigned decimal.")));
		labels[count++] = (px_pair){json_text(&key), json_text(&value)};
	}
	filter->labels = labels;
	filter->label_count = px_order_labels(arena, labels, count);
}

PX_FUNCTION(profilex_slice)
{
	px_sample_filter filter = {0};
	px_scope *scope;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	scope = px_scope_begin();
	filter.during = px_range_argument(fcinfo, 1);
	filter.thread = px_pattern_argument(fcinfo, 2, scope);
	if (!PG_ARGISNULL(3))
		read_labels(&scope->arena, PG_GETARG_JSONB_P(3), &filter);
	return return_profile(scope, px_slice(profile_argument(fcinfo, 0, scope), &filter));
}
