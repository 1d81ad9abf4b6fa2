/* What a selector leaves of one row of the store: as a profile, as totals, and as labels. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "core/views/groups.h"
#include "core/views/series_key.h"
#include "core/write.h"
#include "pg/arguments.h"
#include "pg/datum.h"
#include "pg/rows.h"
#include "pg/selectors.h"
#include "pg/type.h"

#define MAX_GROUP_KEYS 64

/* Then during and event.  A profile that is selected whole is returned as it came, unfetched. */
PX_FUNCTION(profilex_selected_part)
{
	px_upload upload = px_upload_arguments(fcinfo);
	px_scope *scope = px_scope_begin();
	px_profile *profile;
	px_verdict verdict = px_judge_recording(fcinfo, &upload, scope, &profile);
	px_sample_filter filter = {
		.during = px_range_argument(fcinfo, PX_PROFILE_ARGUMENT + 1),
		.contexts = verdict.contexts,
		.event = px_text_argument(fcinfo, PX_PROFILE_ARGUMENT + 2),
	};
	Datum value = PG_GETARG_DATUM(PX_PROFILE_ARGUMENT);

	fcinfo->isnull = !verdict.counts || PG_ARGISNULL(PX_PROFILE_ARGUMENT);
	if (!fcinfo->isnull && (filter.during || filter.contexts || filter.event))
	{
		if (profile == NULL)
			profile = px_open_datum(scope, value, PX_READ_PARTS);
		value = px_written_datum(px_write_profile(&scope->arena, px_slice(profile, &filter)));
	}
	px_scope_end(scope);
	return value;
}

/* How one row falls into the groups of select_series. */
typedef struct row_groups
{
	px_pair labels[MAX_GROUP_KEYS]; /* first those that all its samples share */
	uint32 shared_count;
	px_text open_keys[MAX_GROUP_KEYS]; /* those in which they may differ */
	uint32 open_count;
	px_grouping grouping;
	const px_context **examples; /* one for each group */
} row_groups;

static void
sort_out_keys(row_groups *groups, const px_upload *upload, px_profile *profile, const px_text *keys,
			  uint32 key_count)
{
	px_check_ceiling(profile->arena->host, "number of keys to group by", key_count, MAX_GROUP_KEYS);
	for (uint32 i = 0; i < key_count; i++)
	{
		px_text value;

		if (!px_upload_value(upload, keys[i], &value))
		{
			if (px_samples_have_key(profile, keys[i]))
				groups->open_keys[groups->open_count++] = keys[i];
		}
		else if (value.size > 0)
			groups->labels[groups->shared_count++] = (px_pair){keys[i], value};
	}
}

static void
group_contexts(row_groups *groups, px_profile *profile, const bool *passes)
{
	const px_contexts *contexts = px_profile_contexts(profile);
	uint32 *of_context = px_alloc_unset(profile->arena, contexts->count);
	px_buffer values = {profile->arena};
	px_dict seen;

	px_dict_init(&seen, profile->arena);
	groups->examples = px_alloc(profile->arena, contexts->count, sizeof(px_context *));
	for (uint32 i = 0; i < contexts->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (passes && !passes[i])
			continue;
		values.size = 0;
		for (uint32 key = 0; key < groups->open_count; key++)
			px_put_sized(&values, px_context_value(profile->arena, &contexts->items[i],
												   groups->open_keys[key]));
		of_context[i] = px_dict_add(&seen, px_buffer_text(&values));
		groups->examples[of_context[i]] = &contexts->items[i];
	}
	groups->grouping = (px_grouping){of_context, seen.strings.count};
}

/* Without an example, only the labels that all samples share. */
static void
put_group(px_rows *rows, row_groups *groups, const px_context *example)
{
	Datum open_keys[MAX_GROUP_KEYS];
	uint32 count = groups->shared_count;

	for (uint32 i = 0; i < groups->open_count; i++)
	{
		px_text key = groups->open_keys[i];

		open_keys[i] = px_text_datum(key);
		groups->labels[count] = (px_pair){
			key, example ? px_context_value(&rows->scope->arena, example, key) : PX_EMPTY_TEXT};
		px_rows_expect(rows, key.size + groups->labels[count].value.size);
		count += groups->labels[count].value.size > 0;
	}
	px_row_put(rows, px_pairs_datum(groups->labels, count));
	px_row_put(rows, PointerGetDatum(construct_array(open_keys, example ? 0 : groups->open_count,
													 TEXTOID, -1, false, TYPALIGN_INT)));
}

static void
put_total(px_rows *rows, px_group_total total)
{
	if (total.has_samples)
	{
		px_row_put_int64(rows, total.samples);
		px_row_put_int64(rows, total.weight);
	}
	else
	{
		px_row_put_null(rows);
		px_row_put_null(rows);
	}
}

static void
put_counts(px_rows *rows, const px_series *series)
{
	px_row_put(rows, BoolGetDatum(series->weight != 0));
	px_row_put_int64(rows, series->recordings);
	px_row_put_int64(rows, series->duration_us);
	px_row_put_int64(rows, series->kind_recordings);
	px_row_put_int64(rows, series->kind_duration_us);
}

/* The recording counts once, in a row that stands for all its groups. */
static void
put_series(px_rows *rows, row_groups *groups, px_profile *profile, uint32 series,
		   px_stack_filter *filter)
{
	px_group_total *totals = px_weigh_groups(profile, series, filter, groups->grouping);
	bool is_one_group = groups->open_count == 0 && groups->grouping.count == 1;
	Datum key = px_bytes_datum(px_series_key(profile->arena, &profile->summary, series));

	px_row_begin(rows);
	px_row_put(rows, key);
	put_group(rows, groups, NULL);
	put_total(rows, is_one_group ? totals[0] : (px_group_total){0});
	put_counts(rows, &profile->summary.series[series]);
	px_row_end(rows);
	for (uint32 i = 0; !is_one_group && i < groups->grouping.count; i++)
	{
		if (!totals[i].has_samples)
			continue;
		px_row_begin(rows);
		px_row_put(rows, key);
		put_group(rows, groups, groups->examples[i]);
		put_total(rows, totals[i]);
		put_counts(rows, &(px_series){0});
		px_row_end(rows);
	}
	px_free(profile->arena, totals);
}

/* Then event, pattern, granularity and group_by. */
PX_FUNCTION(profilex_selected_totals)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_upload upload = px_upload_arguments(fcinfo);
	const px_text *event = px_text_argument(fcinfo, PX_PROFILE_ARGUMENT + 1);
	const px_pattern *pattern = px_pattern_argument(fcinfo, PX_PROFILE_ARGUMENT + 2, rows->scope);
	px_granularity granularity = px_granularity_argument(fcinfo, PX_PROFILE_ARGUMENT + 3);
	uint32 key_count;
	const px_text *keys = px_texts_argument(fcinfo, PX_PROFILE_ARGUMENT + 4, &key_count);
	row_groups groups = {.grouping.count = 1};
	px_profile *profile;
	px_verdict verdict = px_judge_recording(fcinfo, &upload, rows->scope, &profile);
	px_stack_filter filter = {pattern, granularity};

	if (!verdict.counts || PG_ARGISNULL(PX_PROFILE_ARGUMENT))
		return px_rows_end(rows);
	if (profile == NULL)
		profile = px_open_datum(rows->scope, PG_GETARG_DATUM(PX_PROFILE_ARGUMENT),
								pattern ? PX_READ_PARTS : PX_READ_SUMMARY);
	sort_out_keys(&groups, &upload, profile, keys, key_count);
	if (verdict.contexts || groups.open_count > 0)
		group_contexts(&groups, profile, verdict.contexts);
	for (uint32 i = 0; i < profile->summary.series_count; i++)
		if (px_series_belongs_to(&profile->summary.series[i], event))
			put_series(rows, &groups, profile, i, &filter);
	return px_rows_end(rows);
}

static const int64 *
numbers_argument(FunctionCallInfo fcinfo, int position, uint32 count)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(position);

	if (ARR_HASNULL(array) || ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) != (int) count)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("there must be a number for each series")));
	return (const int64 *) ARR_DATA_PTR(array);
}

/* Of keys, their weights and recordings, event, measure, and whether units may differ. */
PX_FUNCTION(profilex_choose_series)
{
	px_rows *rows = px_rows_begin(fcinfo);
	px_measure measure = px_measure_argument(fcinfo, 4);
	px_keyed_series all;
	const px_series_choice *choices;
	uint32 count;

	all.keys = px_texts_argument(fcinfo, 0, &all.count);
	if (all.count == 0 || PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return px_rows_end(rows);
	all.weights = numbers_argument(fcinfo, 1, all.count);
	all.recordings = numbers_argument(fcinfo, 2, all.count);
	choices = px_choose_series(&rows->scope->arena, all, px_text_argument(fcinfo, 3), measure,
							   !PG_ARGISNULL(5) && PG_GETARG_BOOL(5), &count);
	for (const px_series_choice *choice = choices; choice < choices + count; choice++)
	{
		px_row_begin(rows);
		px_row_put_text(rows, all.keys[choice->key]);
		px_row_put_text(rows, choice->unit);
		px_row_put_int64(rows, choice->per_sample);
		px_row_put_int64(rows, choice->per_weight);
		px_row_put(rows, BoolGetDatum(choice->is_by_kind));
		px_row_put(rows, BoolGetDatum(choice->is_level));
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_sample_labels)
{
	px_rows *rows = px_rows_begin(fcinfo);
	uint32 count;
	const px_pair *labels = px_list_sample_labels(
		px_open_datum(rows->scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY), &count);

	for (uint32 i = 0; i < count; i++)
	{
		px_rows_expect(rows, labels[i].key.size + labels[i].value.size);
		px_row_begin(rows);
		px_row_put_text(rows, labels[i].key);
		px_row_put_text(rows, labels[i].value);
		px_row_end(rows);
	}
	return px_rows_end(rows);
}

PX_FUNCTION(profilex_has_times)
{
	px_scope *scope = px_scope_begin();
	const px_summary *summary = &px_open_datum(scope, PG_GETARG_DATUM(0), PX_READ_SUMMARY)->summary;
	bool has_times = summary->has_samples && summary->has_times;

	px_scope_end(scope);
	PG_RETURN_BOOL(has_times);
}
