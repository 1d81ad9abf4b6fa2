/* The events of a JFR recording as rows: jfr_types and jfr_events. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/numeric.h"

#include "formats/jfr/listing.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"

/* A stack has one place in the cache, and takes it from whatever was there. */
#define CACHED_STACKS 1021
#define MAX_CACHED_STACK_BYTES 4096

typedef struct cached_stack
{
	uint64 id;
	struct varlena *array;
} cached_stack;

typedef struct event_rows
{
	px_rows *rows;
	const px_time_range *during;
	cached_stack *stacks;
} event_rows;

static Datum
list_types(FunctionCallInfo fcinfo, bool only_others)
{
	px_rows *rows = px_rows_begin(fcinfo);
	uint32 count;
	const px_jfr_type_count *types = px_jfr_count_types(
		&rows->scope->arena, px_datum_bytes(PG_GETARG_DATUM(0)), !only_others, &count);

	for (uint32 i = 0; i < count; i++)
	{
		if (only_others && types[i].is_in_profile)
			continue;
		px_row_begin(rows);
		px_row_put_text(rows, types[i].name);
		px_row_put_int64(rows, types[i].events);
		px_row_put(rows, px_pairs_datum(types[i].fields, types[i].field_count));
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_jfr_types)
{
	return list_types(fcinfo, false);
}

PX_FUNCTION(profilex_other_jfr_types)
{
	return list_types(fcinfo, true);
}

static Numeric
numeric_of(const jfr_token *token)
{
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

	if (token->type == JFR_TOKEN_FLOAT)
		float_to_shortest_decimal_buf((float) token->real, digits);
	else if (token->type == JFR_TOKEN_DOUBLE)
		double_to_shortest_decimal_buf(token->real, digits);
	else if (token->type == JFR_TOKEN_UNSIGNED && token->bits > PG_INT64_MAX)
		snprintf(digits, sizeof(digits), UINT64_FORMAT, (uint64) token->bits);
	else
		return int64_to_numeric((int64) token->bits);
	return DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(digits),
											   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static JsonbValue
scalar_of(const jfr_fields *fields, const jfr_token *token)
{
	px_text text;

	if (token->type == JFR_TOKEN_NULL)
		return (JsonbValue){jbvNull};
	if (token->type == JFR_TOKEN_BOOLEAN)
		return (JsonbValue){jbvBool, .val.boolean = token->bits};
	if (token->type != JFR_TOKEN_KEY && token->type != JFR_TOKEN_STRING)
		return (JsonbValue){jbvNumeric, .val.numeric = numeric_of(token)};
	text = jfr_token_text(fields, token);
	return (JsonbValue){jbvString, .val.string = {.len = text.size, .val = (char *) text.data}};
}

static Datum
fields_datum(const jfr_fields *fields)
{
	static const JsonbIteratorToken brackets[] = {
		[JFR_TOKEN_OBJECT] = WJB_BEGIN_OBJECT,
		[JFR_TOKEN_OBJECT_END] = WJB_END_OBJECT,
		[JFR_TOKEN_ARRAY] = WJB_BEGIN_ARRAY,
		[JFR_TOKEN_ARRAY_END] = WJB_END_ARRAY,
	};
	JsonbParseState *state = NULL;
	JsonbValue *whole = NULL;

	for (const jfr_token *token = fields->tokens; token < fields->tokens + fields->count; token++)
	{
		JsonbValue scalar;

		CHECK_FOR_INTERRUPTS();
		if (token->type < lengthof(brackets))
		{
			whole = pushJsonbValue(&state, brackets[token->type], NULL);
			continue;
		}
		scalar = scalar_of(fields, token);
		if (token->type == JFR_TOKEN_KEY)
			pushJsonbValue(&state, WJB_KEY, &scalar);
		else
			pushJsonbValue(&state, token[-1].type == JFR_TOKEN_KEY ? WJB_VALUE : WJB_ELEM, &scalar);
	}
	return JsonbPGetDatum(JsonbValueToJsonb(whole));
}

static Datum
stack_array(const px_jfr_event *event)
{
	uint32 depth;
	const px_text *stack = px_jfr_name_stack(event, &depth);
	Datum *names = palloc(depth * sizeof(Datum));

	for (uint32 i = 0; i < depth; i++)
		names[i] = px_text_datum(stack[i]);
	return PointerGetDatum(construct_array(names, (int) depth, TEXTOID, -1, false, TYPALIGN_INT));
}

static Datum
stack_datum(event_rows *result, const px_jfr_event *event)
{
	cached_stack *cached = &result->stacks[event->stack_id % CACHED_STACKS];
	const struct varlena *stack = cached->array;

	if (cached->id != event->stack_id)
	{
		stack = (struct varlena *) DatumGetPointer(px_compressed_stack(stack_array(event)));
		if (VARSIZE(stack) <= MAX_CACHED_STACK_BYTES)
		{
			cached->id = event->stack_id;
			cached->array =
				px_resize(&result->rows->scope->arena, cached->array, VARSIZE(stack), 1);
			memcpy(cached->array, stack, VARSIZE(stack));
		}
	}
	px_rows_expect(result->rows, VARSIZE(stack));
	return PointerGetDatum(stack);
}

static void
put_unless_null(px_rows *rows, Datum pointer)
{
	if (pointer)
		px_row_put(rows, pointer);
	else
		px_row_put_null(rows);
}

static bool
is_during(void *context, int64_t time_us)
{
	const px_time_range *during = ((const event_rows *) context)->during;

	return during == NULL || (time_us != PX_NO_TIME && px_range_contains(during, time_us));
}

static void
put_event(void *context, const px_jfr_event *event)
{
	px_rows *rows = ((const event_rows *) context)->rows;

	px_row_begin(rows);
	if (event->started_us == PX_NO_TIME)
		px_row_put_null(rows);
	else
		px_row_put(rows, px_time_datum(event->started_us));

	/* Rounded, so that a sum of many short ones is not short itself. */
	put_unless_null(rows, event->duration_ns ? px_interval_datum(*event->duration_ns / 1000 +
																 *event->duration_ns % 1000 / 500)
											 : 0);
	put_unless_null(rows, event->thread_name ? px_text_datum(*event->thread_name) : 0);
	put_unless_null(rows, event->stack_id ? stack_datum(context, event) : 0);
	px_row_put(rows, fields_datum(event->fields));
	px_row_end(rows);
}

PX_FUNCTION(profilex_jfr_events)
{
	event_rows result = {px_rows_begin(fcinfo)};

	if (!PG_ARGISNULL(0) && !PG_ARGISNULL(1))
	{
		px_jfr_visitor visitor = {*px_text_argument(fcinfo, 1), is_during, put_event, &result};

		result.stacks = palloc0(CACHED_STACKS * sizeof(cached_stack));
		result.during = px_range_argument(fcinfo, 2);
		px_jfr_visit_events(&result.rows->scope->arena, px_datum_bytes(PG_GETARG_DATUM(0)),
							&visitor);
	}
	return px_rows_end(result.rows);
}
