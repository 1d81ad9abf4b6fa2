/* Selectors as values: building them, taking them apart, and trying them on rows. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "regex/regex.h"
#include "utils/builtins.h"

#include "core/views/groups.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/selectors.h"

static const char *const column_keys[PX_KEY_COLUMNS] = {"service_name", "instance", "profile_id",
														"task_id"};

typedef struct cached_selector
{
	px_compiled_selector compiled;
	px_text source;
	px_scope *scope;
} cached_selector;

static px_text
text_or_empty(FunctionCallInfo fcinfo, int position)
{
	if (PG_ARGISNULL(position))
		return PX_EMPTY_TEXT;
	return px_as_text(px_datum_bytes(PG_GETARG_DATUM(position)));
}

/* Collation C, so that no locale can change what is selected. */
static bool
holds(const px_compiled_selector *selector, uint32 place, px_text value)
{
	const px_condition *condition = &selector->parsed.conditions[place];

	CHECK_FOR_INTERRUPTS();
	if (selector->expressions[place] == NULL)
		return px_text_equal(value, condition->value) == (condition->test == PX_EQUALS);
	return RE_compile_and_execute(selector->expressions[place], (char *) value.data, value.size,
								  REG_ADVANCED, C_COLLATION_OID, 0,
								  NULL) == (condition->test == PX_MATCHES);
}

static px_compiled_selector
compile(px_scope *scope, px_text source)
{
	MemoryContext caller = MemoryContextSwitchTo(scope->context);
	px_compiled_selector selector = {px_parse_selector(&scope->arena, source)};

	selector.expressions = px_alloc_zeroed(&scope->arena, selector.parsed.count, sizeof(text *));
	for (uint32 i = 0; i < selector.parsed.count; i++)
	{
		const px_condition *condition = &selector.parsed.conditions[i];

		if (condition->test == PX_EQUALS || condition->test == PX_DIFFERS)
			continue;
		selector.expressions[i] =
			DatumGetTextPP(px_text_datum(px_translate_regex(&scope->arena, condition->value)));

		/* A bad expression is an error even if there is no value to try it on. */
		holds(&selector, i, PX_EMPTY_TEXT);
	}
	MemoryContextSwitchTo(caller);
	return selector;
}

const px_compiled_selector *
px_selector_argument(FunctionCallInfo fcinfo)
{
	cached_selector *cached = fcinfo->flinfo->fn_extra;
	px_text source = text_or_empty(fcinfo, 0);
	px_scope *scope;

	if (cached && px_text_equal(cached->source, source))
		return &cached->compiled;
	fcinfo->flinfo->fn_extra = NULL;
	if (cached)
		px_scope_end(cached->scope);

	scope = px_scope_begin();
	cached = px_alloc(&scope->arena, 1, sizeof(cached_selector));
	cached->compiled = compile(scope, source);
	cached->source = px_text_copy(&scope->arena, source);
	cached->scope = scope;
	MemoryContextSetParent(scope->context, fcinfo->flinfo->fn_mcxt);
	fcinfo->flinfo->fn_extra = cached;
	return &cached->compiled;
}

/* A row without an instance is a rollup, and one without an id stands for several recordings. */
px_upload
px_upload_arguments(FunctionCallInfo fcinfo)
{
	px_upload upload = {.labels = PG_ARGISNULL(5) ? NULL : PG_GETARG_JSONB_P(5)};

	upload.columns[PX_SERVICE_COLUMN] = text_or_empty(fcinfo, 1);
	if (!PG_ARGISNULL(2))
		upload.columns[PX_INSTANCE_COLUMN] = text_or_empty(fcinfo, 2);
	if (!PG_ARGISNULL(3))
	{
		upload.columns[PX_ID_COLUMN] =
			px_text_of(DatumGetCString(DirectFunctionCall1(int8out, PG_GETARG_DATUM(3))));
		upload.columns[PX_TASK_COLUMN] = text_or_empty(fcinfo, 4);
	}
	return upload;
}

static bool
find_label(Jsonb *labels, px_text key, px_text *value)
{
	JsonbValue found;

	if (labels == NULL || !JB_ROOT_IS_OBJECT(labels) ||
		!getKeyJsonValueFromContainer(&labels->root, key.data, key.size, &found) ||
		found.type != jbvString)
		return false;
	*value = (px_text){found.val.string.val, found.val.string.len};
	return true;
}

bool
px_upload_value(const px_upload *upload, px_text key, px_text *value)
{
	for (int column = 0; column < PX_KEY_COLUMNS; column++)
	{
		if (!px_text_is(key, column_keys[column]))
			continue;
		*value = upload->columns[column];
		if (column == PX_INSTANCE_COLUMN && value->data && value->size == 0)
			find_label(upload->labels, key, value);
		return value->data != NULL;
	}
	return find_label(upload->labels, key, value);
}

bool
px_upload_passes(const px_compiled_selector *selector, const px_upload *upload)
{
	px_text value;

	for (uint32 i = 0; i < selector->parsed.count; i++)
		if (px_upload_value(upload, selector->parsed.conditions[i].key, &value) &&
			!holds(selector, i, value))
			return false;
	return true;
}

bool
px_samples_have_key(px_profile *profile, px_text key)
{
	const px_contexts *contexts =
		profile->summary.has_samples ? px_profile_contexts(profile) : NULL;

	for (uint32 i = 0; contexts && i < contexts->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (px_context_value(profile->arena, &contexts->items[i], key).size > 0)
			return true;
	}
	return false;
}

/* "places" are those of the conditions whose keys the samples have. */
static px_verdict
judge_samples(const px_compiled_selector *selector, const uint32 *places, uint32 count,
			  px_profile *profile)
{
	const px_contexts *contexts = px_profile_contexts(profile);
	bool *passes = px_alloc(profile->arena, contexts->count, sizeof(bool));
	uint32 passed = 0;

	for (uint32 i = 0; i < contexts->count; i++)
	{
		passes[i] = true;
		for (const uint32 *place = places; passes[i] && place < places + count; place++)
			passes[i] = holds(selector, *place,
							  px_context_value(profile->arena, &contexts->items[i],
											   selector->parsed.conditions[*place].key));
		passed += passes[i];
	}
	return (px_verdict){true, passed > 0, passed < contexts->count ? passes : NULL};
}

px_verdict
px_judge_recording(FunctionCallInfo fcinfo, const px_upload *upload, px_scope *scope,
				   px_profile **profile)
{
	const px_compiled_selector *selector = px_selector_argument(fcinfo);
	uint32 places[PX_MAX_CONDITIONS];
	uint32 count = 0;
	px_text value;

	*profile = NULL;
	if (!px_upload_passes(selector, upload))
		return (px_verdict){0};
	for (uint32 i = 0; i < selector->parsed.count; i++)
	{
		px_text key = selector->parsed.conditions[i].key;

		if (px_upload_value(upload, key, &value))
			continue;
		if (*profile == NULL && !PG_ARGISNULL(PX_PROFILE_ARGUMENT))
			*profile = px_open_datum(scope, PG_GETARG_DATUM(PX_PROFILE_ARGUMENT), PX_READ_SUMMARY);
		if (*profile && px_samples_have_key(*profile, key))
			places[count++] = i;
		else if (!holds(selector, i, PX_EMPTY_TEXT))
			return (px_verdict){0};
	}
	return count > 0 ? judge_samples(selector, places, count, *profile) : (px_verdict){true, true};
}

PX_FUNCTION(profilex_may_match)
{
	px_upload upload = px_upload_arguments(fcinfo);

	PG_RETURN_BOOL(px_upload_passes(px_selector_argument(fcinfo), &upload));
}

static bool
is_selected(FunctionCallInfo fcinfo, bool needs_all_samples)
{
	px_upload upload = px_upload_arguments(fcinfo);
	px_scope *scope = px_scope_begin();
	px_profile *profile;
	px_verdict verdict = px_judge_recording(fcinfo, &upload, scope, &profile);
	bool is_enough = verdict.has_match && !(needs_all_samples && verdict.contexts);

	px_scope_end(scope);
	return is_enough;
}

PX_FUNCTION(profilex_has_match)
{
	PG_RETURN_BOOL(is_selected(fcinfo, false));
}

PX_FUNCTION(profilex_matches_wholly)
{
	PG_RETURN_BOOL(is_selected(fcinfo, true));
}

/* Of selector, key and value. */
PX_FUNCTION(profilex_accepts)
{
	const px_compiled_selector *selector = px_selector_argument(fcinfo);
	px_text key = text_or_empty(fcinfo, 1);
	px_text value = text_or_empty(fcinfo, 2);

	for (uint32 i = 0; i < selector->parsed.count; i++)
		if (px_text_equal(selector->parsed.conditions[i].key, key) && !holds(selector, i, value))
			PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(true);
}

PX_FUNCTION(profilex_pinned_value)
{
	px_selector selector = px_selector_argument(fcinfo)->parsed;
	px_text key = text_or_empty(fcinfo, 1);

	for (uint32 i = 0; i < selector.count; i++)
		if (selector.conditions[i].test == PX_EQUALS &&
			px_text_equal(selector.conditions[i].key, key))
			return px_text_datum(selector.conditions[i].value);
	PG_RETURN_NULL();
}

PX_FUNCTION(profilex_selector_conditions)
{
	px_selector selector = px_selector_argument(fcinfo)->parsed;
	px_rows *rows = px_rows_begin(fcinfo);

	for (uint32 i = 0; i < selector.count; i++)
	{
		px_row_begin(rows);
		px_row_put_text(rows, selector.conditions[i].key);
		px_row_put_text(rows, px_text_of(px_operator_signs[selector.conditions[i].test]));
		px_row_put_text(rows, selector.conditions[i].value);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

/* Ends the scope.  The text is read back, so that what is wrong with it is said at once. */
static Datum
return_selector(px_scope *scope, px_selector selector)
{
	px_buffer written = {&scope->arena};
	Datum value;

	px_put_selector(&written, selector);
	compile(scope, px_buffer_text(&written));
	value = px_text_datum(px_buffer_text(&written));
	px_scope_end(scope);
	return value;
}

/* Of key, value and operator.  A NULL must not make a selector that admits everything. */
PX_FUNCTION(profilex_selector)
{
	px_condition condition = {text_or_empty(fcinfo, 0), px_operator_argument(fcinfo, 2),
							  text_or_empty(fcinfo, 1)};

	return return_selector(px_scope_begin(), (px_selector){&condition, 1});
}

PX_FUNCTION(profilex_selector_and)
{
	uint32 count;
	const px_text *parts = px_texts_argument(fcinfo, 0, &count);
	px_scope *scope = px_scope_begin();
	px_selector all = {px_alloc(&scope->arena, PX_MAX_CONDITIONS, sizeof(px_condition))};

	for (uint32 i = 0; i < count; i++)
	{
		px_selector part = px_parse_selector(&scope->arena, parts[i]);

		CHECK_FOR_INTERRUPTS();
		px_check_ceiling(&scope->host, "number of conditions in a selector", all.count + part.count,
						 PX_MAX_CONDITIONS);
		for (uint32 j = 0; j < part.count; j++)
			all.conditions[all.count++] = part.conditions[j];
	}
	return return_selector(scope, all);
}
