/* A key holds what keeps a series apart, and the default event of its recording. */
#include "core/views/series_key.h"

#include "core/builder.h"
#include "core/views/measure.h"

px_bytes
px_series_key(px_arena *arena, const px_summary *summary, uint32_t place)
{
	const px_series *series = &summary->series[place];
	px_buffer key = {arena};

	px_put_sized(&key, summary->default_event);
	px_put_sized(&key, series->event);
	px_put_sized(&key, series->unit);
	px_put_varint(&key, series->kind);
	px_put_varint(&key, series->stands_for_kind);
	px_put_varint(&key, series->role);
	px_put_varint(&key, series->nature);
	px_put_varint(&key, series->period_ns);
	return px_buffer_bytes(&key);
}

static px_text
read_text(px_cursor *cursor)
{
	px_text text = px_as_text(px_read_bytes(cursor, px_read_varint(cursor)));

	if (!px_utf8_is_valid(text))
		px_malformed(cursor->input, cursor->at, "a name is not valid text");
	return text;
}

static int64_t
read_up_to(px_cursor *cursor, int64_t most)
{
	uint64_t number = px_read_varint(cursor);

	if (number > (uint64_t) most)
		px_malformed(cursor->input, cursor->at, "a number is out of range");
	return (int64_t) number;
}

static px_series
read_key(px_host *host, px_text key, px_text *default_event)
{
	px_input input = {
		host, "malformed key of a series", PX_BAD_ARGUMENT, {(const uint8_t *) key.data, key.size}};
	px_cursor cursor = px_cursor_of(&input);
	px_series series = {0};

	*default_event = read_text(&cursor);
	series.event = read_text(&cursor);
	series.unit = read_text(&cursor);
	series.kind = read_up_to(&cursor, PX_KIND_COUNT - 1);
	series.stands_for_kind = read_up_to(&cursor, true);
	series.role = read_up_to(&cursor, PX_FOR_KIND_ONLY);
	series.nature = read_up_to(&cursor, PX_RUNNING_TOTAL);
	series.period_ns = read_up_to(&cursor, INT64_MAX);
	px_expect_end(&cursor);
	return series;
}

/* A profile that has only the summary of the merge.  "places" gets the series of each key. */
static px_profile
merge_keys(px_arena *arena, px_keyed_series all, uint32_t *places)
{
	px_builder *builder = px_builder_create(arena, false);
	px_profile merged = {arena};
	const uint32_t *order;
	uint32_t *ranks;

	for (uint32_t i = 0; i < all.count; i++)
	{
		px_text default_event;
		px_series key = read_key(arena->host, all.keys[i], &default_event);
		px_series *series;

		px_poll(arena->host);
		places[i] = px_builder_series(builder, &key);
		series = &builder->states[places[i]].series;
		series->weight |= all.weights[i] != 0;
		series->recordings = px_add(arena->host, series->recordings, all.recordings[i]);
		series->kind_recordings = series->recordings;
		if (i > 0 && !px_text_equal(default_event, merged.summary.default_event))
			default_event = PX_EMPTY_TEXT;
		merged.summary.default_event = default_event;
	}

	order = px_builder_series_order(arena, builder);
	ranks = px_alloc(arena, builder->state_count, sizeof(uint32_t));
	merged.summary.series = px_alloc(arena, builder->state_count, sizeof(px_series));
	merged.summary.series_count = builder->state_count;
	for (uint32_t i = 0; i < builder->state_count; i++)
	{
		merged.summary.series[i] = builder->states[order[i]].series;
		ranks[order[i]] = i;
	}
	for (uint32_t i = 0; i < all.count; i++)
		places[i] = ranks[places[i]];
	return merged;
}

static void
measure_series(px_selection selection, px_measure measure, px_series_choice *by_series)
{
	px_text unit;

	px_apply_measure((px_side_list){&selection, &selection + 1}, measure);
	unit = px_selection_unit(&selection, 1);
	for (const px_selected *item = selection.items; item < selection.items + selection.count;
		 item++)
		by_series[item->series] = (px_series_choice){
			.unit = unit,
			.per_sample = selection.measure == PX_MEASURE_SAMPLES,
			.per_weight = selection.measure == PX_MEASURE_SAMPLES ? 0 : item->factor,
			.is_by_kind = px_is_selected_by_kind(&selection,
												 &selection.profile->summary.series[item->series]),
			.is_level = selection.nature == PX_LEVEL,
		};
}

static void
measure_each_alone(px_selection selection, px_series_choice *by_series)
{
	px_selection alone = selection;

	for (alone.count = 1; alone.items < selection.items + selection.count; alone.items++)
		measure_series(alone,
					   px_series_ns_per_weight(px_selected_series(&alone, 0))
						   ? PX_MEASURE_NANOSECONDS
						   : PX_MEASURE_WEIGHT,
					   by_series);
}

px_series_choice *
px_choose_series(px_arena *arena, px_keyed_series all, const px_text *event, px_measure measure,
				 bool units_may_differ, uint32_t *count)
{
	uint32_t *places = px_alloc(arena, all.count, sizeof(uint32_t));
	px_profile merged = merge_keys(arena, all, places);
	px_selection selection = px_select_unmeasured(&merged, event, measure == PX_MEASURE_SUM);
	px_series_choice *by_series =
		px_alloc_zeroed(arena, merged.summary.series_count, sizeof(px_series_choice));
	px_series_choice *choices = px_alloc(arena, all.count, sizeof(px_series_choice));

	if (units_may_differ && !px_can_measure(&selection, measure))
		measure_each_alone(selection, by_series);
	else
		measure_series(selection, measure, by_series);
	*count = 0;
	for (uint32_t i = 0; i < all.count; i++)
		if (by_series[places[i]].per_sample || by_series[places[i]].per_weight)
		{
			choices[*count] = by_series[places[i]];
			choices[(*count)++].key = i;
		}
	return choices;
}
