/* Checking arguments, and matching patterns. */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "lib/stringinfo.h"
#include "regex/regex.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"

#include "core/views/flame.h"
#include "pg/arguments.h"
#include "pg/datum.h"

/* Until ALTER EXTENSION, the catalog lacks the arguments that a function has gained. */
static bool
is_omitted(FunctionCallInfo fcinfo, int position)
{
	return position >= PG_NARGS() || PG_ARGISNULL(position);
}

const px_text *
px_text_argument(FunctionCallInfo fcinfo, int position)
{
	px_text *given;

	if (is_omitted(fcinfo, position))
		return NULL;
	given = palloc(sizeof(px_text));
	*given = px_as_text(px_datum_bytes(PG_GETARG_DATUM(position)));
	return given;
}

const px_text *
px_texts_argument(FunctionCallInfo fcinfo, int position, uint32 *count)
{
	ArrayType *array;
	Datum *elements;
	bool *nulls;
	int length;
	px_text *texts;

	*count = 0;
	if (is_omitted(fcinfo, position))
		return NULL;
	array = PG_GETARG_ARRAYTYPE_P(position);
	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_INT, &elements, &nulls,
					  &length);
	texts = palloc(length * sizeof(px_text));
	for (int i = 0; i < length; i++)
		if (!nulls[i])
			texts[(*count)++] = px_as_text(px_datum_bytes(elements[i]));
	return texts;
}

const px_time_range *
px_range_argument(FunctionCallInfo fcinfo, int position)
{
	const RangeType *range;
	px_time_range *given;
	RangeBound lower;
	RangeBound upper;
	bool is_empty;

	if (is_omitted(fcinfo, position))
		return NULL;
	range = PG_GETARG_RANGE_P(position);
	range_deserialize(lookup_type_cache(RangeTypeGetOid(range), TYPECACHE_RANGE_INFO), range,
					  &lower, &upper, &is_empty);
	given = palloc(sizeof(px_time_range));
	if (is_empty)
		*given = (px_time_range){PG_INT64_MAX, PG_INT64_MIN};
	else
		*given = (px_time_range){lower.infinite ? PG_INT64_MIN : px_datum_time(lower.val),
								 upper.infinite ? PG_INT64_MAX : px_datum_time(upper.val),
								 lower.inclusive, upper.inclusive};
	return given;
}

/* As for date_bin, a day is 24 hours and a month has no fixed length. */
int64
px_duration_argument(FunctionCallInfo fcinfo, int position, const char *name)
{
	const Interval *length;
	int64 length_us;

	if (is_omitted(fcinfo, position))
		return 0;
	length = PG_GETARG_INTERVAL_P(position);
	if (length->month != 0 || pg_mul_s64_overflow(length->day, USECS_PER_DAY, &length_us) ||
		pg_add_s64_overflow(length_us, length->time, &length_us) || length_us <= 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s must be a positive interval without months or years", name)));
	return length_us;
}

px_selection
px_select_arguments(FunctionCallInfo fcinfo, px_scope *scope, px_measure measure)
{
	return px_select(px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_PARTS),
					 px_text_argument(fcinfo, 1), measure);
}

px_selection *
px_select_side_arguments(FunctionCallInfo fcinfo, px_scope *scope, px_measure measure)
{
	px_profile *profiles[PX_SIDES] = {0};

	for (int side = 0; side < PX_SIDES; side++)
		if (!PG_ARGISNULL(side))
			profiles[side] = px_open_datum(scope, PG_GETARG_DATUM(side), PX_READ_PARTS);

	/* With no profile at all, there is nothing to check a name against. */
	return px_select_sides(&scope->arena, profiles, PX_SIDES,
						   PG_ARGISNULL(0) && PG_ARGISNULL(1) ? NULL : px_text_argument(fcinfo, 2),
						   measure);
}

/* The place of the argument among the choices, of which the first is the default. */
static int
choice_argument(FunctionCallInfo fcinfo, int position, const char *argument,
				const char *const *choices, int count)
{
	const px_text *given = px_text_argument(fcinfo, position);
	StringInfoData list;

	for (int i = 0; i < count; i++)
		if (given == NULL || px_text_equal_any_case(*given, px_text_of(choices[i])))
			return i;
	initStringInfo(&list);
	for (int i = 0; i < count; i++)
		appendStringInfo(&list, "%s'%s'", i == 0 ? "" : i + 1 < count ? ", " : " or ", choices[i]);
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("unknown %s \"%s\"", argument, TextDatumGetCString(PG_GETARG_DATUM(position))),
			 errhint("Use %s.", list.data)));
}

px_measure
px_measure_argument(FunctionCallInfo fcinfo, int position)
{
	static const char *const names[] = {"weight", "samples", "nanoseconds", "sum"};
	static const px_measure measures[] = {PX_MEASURE_WEIGHT, PX_MEASURE_SAMPLES,
										  PX_MEASURE_NANOSECONDS, PX_MEASURE_SUM};

	if (is_omitted(fcinfo, position))
		return PX_MEASURE_DEFAULT;
	return measures[choice_argument(fcinfo, position, "measure", names, lengthof(names))];
}

px_granularity
px_granularity_argument(FunctionCallInfo fcinfo, int position)
{
	static const char *const granularities[] = {
		[PX_BY_FUNCTION] = "function", [PX_BY_LINE] = "line", [PX_BY_SITE] = "site",
		[PX_BY_MODULE] = "module",	   [PX_BY_FILE] = "file",
	};

	return choice_argument(fcinfo, position, "granularity", granularities, lengthof(granularities));
}

px_per
px_per_argument(FunctionCallInfo fcinfo, int position)
{
	static const char *const choices[] = {
		[PX_PER_RECORDING] = "recording",
		[PX_PER_SECOND] = "second",
		[PX_PER_SHARE] = "share",
	};

	if (is_omitted(fcinfo, position))
		return PX_PER_UNSTATED;
	return choice_argument(fcinfo, position, "per", choices, lengthof(choices));
}

px_operator
px_operator_argument(FunctionCallInfo fcinfo, int position)
{
	return choice_argument(fcinfo, position, "operator", px_operator_signs, PX_OPERATOR_COUNT);
}

const px_group_member *
px_event_type_argument(FunctionCallInfo fcinfo, int position)
{
	/* A type has the name of its first event. */
	static const px_group_member groups[][4] = {
		{{"EXECUTION_SAMPLE"}, {"NATIVE_METHOD_SAMPLE"}, {"WALL_CLOCK_SAMPLE"}},
		{{"LOCK"}},
		{{"OBJECT_ALLOCATION_IN_NEW_TLAB"}},
		{{"OBJECT_ALLOCATION_OUTSIDE_TLAB"}, {"OBJECT_ALLOCATION_SAMPLE", .only_for_kind = true}},
		{{"PROFILER_LIVE_OBJECT"}},
	};
	const char *types[lengthof(groups)];

	for (size_t i = 0; i < lengthof(groups); i++)
		types[i] = groups[i][0].event;
	return groups[choice_argument(fcinfo, position, "event type", types, lengthof(types))];
}

uint32
px_max_nodes_argument(FunctionCallInfo fcinfo, int position)
{
	if (is_omitted(fcinfo, position))
		return PX_ALL_NODES;
	if (PG_GETARG_INT32(position) < 2)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("max_nodes must be at least 2"),
				 errdetail("The root and one [other] node are always needed.")));
	return PG_GETARG_INT32(position);
}

typedef struct regex_pattern
{
	px_pattern base;
	text *expression;
} regex_pattern;

static bool
matches_wildcards(const px_pattern *pattern, px_text name)
{
	px_spend(pattern->host, name.size, PX_PRICE_BYTE);
	return px_text_matches(pattern->host, name, pattern->source);
}

/* Collation C, so that no locale can change an immutable function's answer. */
static bool
matches_regex(const px_pattern *pattern, px_text name)
{
	px_spend(pattern->host, 1, PX_PRICE_ROW);
	px_spend(pattern->host, name.size, PX_PRICE_PARSED_BYTE);
	return RE_compile_and_execute(((const regex_pattern *) pattern)->expression, (char *) name.data,
								  name.size, REG_ADVANCED, C_COLLATION_OID, 0, NULL);
}

const px_pattern *
px_pattern_argument(FunctionCallInfo fcinfo, int position, px_scope *scope)
{
	const px_text *source = px_text_argument(fcinfo, position);
	regex_pattern *pattern;

	if (source == NULL)
		return NULL;
	pattern = palloc(sizeof(regex_pattern));
	pattern->base = (px_pattern){matches_wildcards, &scope->host, *source};
	if (px_text_starts_with(*source, PX_TEXT("~")))
	{
		pattern->base.matches = matches_regex;
		pattern->expression = DatumGetTextPP(px_text_datum(px_text_from(*source, 1)));

		/* A bad expression is an error even if there is no name to try it on. */
		matches_regex(&pattern->base, PX_EMPTY_TEXT);
	}
	return &pattern->base;
}
